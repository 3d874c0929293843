#include "process/value_samples.h"

#include <math.h>
#include <string.h>

static void count(struct st_value_samples *samples, double x)
{
    if (isfinite(x))
        st_moments_add(&samples->finite, x);
    else
        samples->non_finite++;
}

static void set(struct st_value_samples *samples, double x)
{
    if (samples->has_latest)
        count(samples, samples->latest);
    samples->has_latest = true;
    samples->latest = x;
}

static void add(struct st_value_samples *samples, double x)
{
    if (samples->has_latest) {
        samples->latest += x;
    } else {
        samples->head = samples->has_head ? samples->head + x : x;
        samples->has_head = true;
    }
}

void st_value_samples_take(struct st_value_samples *samples, bool is_set, uint64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    if (is_set)
        set(samples, x);
    else
        add(samples, x);
}

void st_value_samples_continue(struct st_value_samples *samples,
                               const struct st_value_samples *later)
{
    if (later->has_head)
        add(samples, later->head);
    if (later->has_latest)
        set(samples, later->latest);
    st_moments_merge(&samples->finite, &later->finite);
    samples->non_finite += later->non_finite;
}

void st_value_samples_finish(struct st_value_samples *samples)
{
    if (samples->has_head)
        count(samples, samples->head);
    if (samples->has_latest)
        count(samples, samples->latest);
    samples->has_head = samples->has_latest = false;
}
