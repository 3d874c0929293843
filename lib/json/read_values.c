/* A loop's `values`. */
#include <float.h>
#include <math.h>

#include "profile/rebuild.h"
#include "json/read_parts.h"

static double load_sample(const struct st_node *node, const char *key, double absent)
{
    return st_read_number(node, key, -DBL_MAX, DBL_MAX, absent);
}

static void use_exact(const struct st_node *value, struct st_moments *samples, double total)
{
    struct st_node node = st_read_object(value, "exact");
    struct st_moments exact = *samples;
    exact.total = st_read_long_double(&node, "total", samples->total);
    exact.mean = st_read_long_double(&node, "mean", samples->mean);
    exact.squares = st_read_long_double(&node, "squares", samples->squares);
    if (fabsl(exact.total) <= (long double)DBL_MAX * ST_MAX_COUNT &&
        st_read_agrees((double)exact.total, total) &&
        st_read_agrees(st_moments_mean(&exact), st_moments_mean(samples)) &&
        st_read_agrees(st_moments_stddev(&exact), st_moments_stddev(samples)))
        *samples = exact;
}

static void load_samples(const struct st_node *node, struct st_moments *samples)
{
    /* The total is null where it is too large for a double. */
    double total = load_sample(node, "total", NAN);
    if (isnan(total))
        st_read_require(node, "mean");
    double mean = load_sample(node, "mean", total / (double)samples->count);
    samples->min = load_sample(node, "min", mean);
    samples->max = load_sample(node, "max", mean);
    if (samples->min > samples->max)
        st_read_fail(node, "min", "is greater than max");
    st_rebuild_moments(samples, isnan(total) ? (long double)mean * samples->count : total, mean,
                       st_read_number(node, "stddev", 0, DBL_MAX, 0));
    use_exact(node, samples, total);
}

static void load_value(const struct st_node *node, struct st_value *value,
                       const struct st_history *history)
{
    st_read_require(node, "samples");
    value->samples.count = st_read_integer(node, "samples", ST_MAX_COUNT, 0);
    if (value->samples.count)
        load_samples(node, &value->samples);
    value->non_finite = st_read_integer(node, "non_finite", ST_MAX_COUNT, 0);
    value->first_non_finite_iteration =
        st_read_integer(node, "first_non_finite_iteration", UINT64_MAX, 0);
    value->history = st_read_series(node, "history", history, false);
}

void st_read_values(const struct st_node *node, struct st_loop *loop)
{
    struct st_node values = st_read_array(node, "values");
    ST_FOR_EACH (element, &values) {
        st_read_require(&element, "name");
        const char *name = st_read_string(&element, "name");
        struct st_value *value = name ? st_loop_value(loop, name) : NULL;
        if (!value)
            st_read_no_memory(&element);
        else if (value != &loop->values[element.index])
            st_read_fail(&element, NULL, "repeats the value \"%.100s\"", name);
        else
            load_value(&element, value, &loop->history);
        if (st_read_ok(node))
            st_read_sampled_value(&element, loop, element.index);
    }
}
