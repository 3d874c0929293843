#include "profile/moments.h"

#include <math.h>

#include "base/array.h"

void st_moments_add(struct st_moments *moments, double x)
{
    if (!moments->count) {
        *moments = (struct st_moments){1, x, x, x, x, 0};
        return;
    }
    long double distance = x - moments->mean, shift = distance / (int64_t)(moments->count + 1);
    moments->squares += distance * shift * (int64_t)moments->count++;
    moments->mean += shift;
    moments->total += x;
    moments->min = ST_MIN(moments->min, x);
    moments->max = ST_MAX(moments->max, x);
}

void st_moments_merge(struct st_moments *into, const struct st_moments *from)
{
    if (from->count <= 1) {
        if (from->count)
            st_moments_add(into, from->min);
        return;
    }
    if (!into->count) {
        *into = *from;
        return;
    }
    uint64_t count = into->count + from->count;
    long double distance = from->mean - into->mean;
    long double shift = distance * from->count / count;
    into->squares += from->squares + distance * shift * into->count;
    into->mean += shift;
    into->total += from->total;
    into->min = ST_MIN(into->min, from->min);
    into->max = ST_MAX(into->max, from->max);
    into->count = count;
}

double st_moments_mean(const struct st_moments *moments)
{
    return moments->count ? (double)moments->mean : NAN;
}

double st_moments_stddev(const struct st_moments *moments)
{
    return moments->count ? (double)sqrtl(moments->squares / moments->count) : NAN;
}
