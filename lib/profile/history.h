/* A loop's counted iterations over time, in a fixed number of buckets that widen as it runs. */
#ifndef ST_PROFILE_HISTORY_H
#define ST_PROFILE_HISTORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ST_HISTORY_POINTS = 512, ST_HISTORY_ROWS = 256, ST_HISTORY_VALUES = 256 };

/* Point i covers `width` iterations, from the one numbered first_iteration + i * width. */
struct st_history {
    uint64_t width;           /* a power of two */
    uint32_t points;          /* in use; 0 if the loop has no history */
    uint64_t first_iteration; /* the setting of that name */
};

/* Over the bucket's iterations in which the row ran or the value had a finite sample: the row's
 * time, or the sum of the value's samples, in each. The extremes keep a spike visible. */
struct st_point {
    uint64_t count;
    double sum, min, max;
    uint64_t after_max; /* one more than the first iteration that had `max`; 0 if unknown */
};

/* Released with free. In a profile it has ST_HISTORY_POINTS, at its loop's width. */
struct st_series {
    /* When it occurred. Equal gaps mean that it is periodic; they are 0 until it occurs twice. */
    uint64_t first_iteration, last_iteration, min_gap, max_gap;
    bool occurred;
    uint8_t width_bits; /* while it is being recorded, it has a width of its own */
    uint16_t capacity;
    struct st_point points[];
};

/* NaN for an empty point. */
static inline double st_point_mean(const struct st_point *point)
{
    return point->sum / (double)point->count;
}

static inline void st_point_merge(struct st_point *into, const struct st_point *from)
{
    if (!from->count)
        return;
    into->min = into->count && into->min < from->min ? into->min : from->min;
    if (!into->count || from->max > into->max ||
        (from->max == into->max && from->after_max < into->after_max)) {
        into->max = from->max;
        into->after_max = from->after_max;
    }
    into->sum += from->sum;
    into->count += from->count;
}

/* NULL without memory. */
struct st_series *st_series_new(uint32_t capacity);

/* The points from `from` up to `to`, as one. */
struct st_point st_series_pool(const struct st_series *series, size_t from, size_t to);

/* Pools neighbouring points, for a history whose width doubles. */
void st_series_widen(struct st_series *series);

/* With `capacity` points, each of which pools 2^`shift` of the series'. NULL without memory. */
struct st_series *st_series_copy(const struct st_series *series, uint32_t capacity, unsigned shift);

/* For a series that threads have shared: one thread's gaps may all have been filled by others. */
void st_series_close_filled_gaps(struct st_series *series);

#endif
