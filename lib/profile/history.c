#include "profile/history.h"

#include <stdlib.h>

struct st_series *st_series_new(uint32_t capacity)
{
    struct st_series *series = calloc(1, sizeof *series + capacity * sizeof *series->points);
    if (series)
        series->capacity = capacity;
    return series;
}

struct st_point st_series_pool(const struct st_series *series, size_t from, size_t to)
{
    struct st_point all = {0};
    for (size_t i = from; i < to; i++)
        st_point_merge(&all, &series->points[i]);
    return all;
}

void st_series_widen(struct st_series *series)
{
    for (int i = 0; i < series->capacity; i++) {
        struct st_point point = series->points[i];
        series->points[i] = (struct st_point){0};
        st_point_merge(&series->points[i / 2], &point);
    }
    series->width_bits++;
}

struct st_series *st_series_copy(const struct st_series *series, uint32_t capacity, unsigned shift)
{
    struct st_series *copy = st_series_new(capacity);
    if (!copy)
        return NULL;
    *copy = *series;
    copy->capacity = capacity;
    copy->width_bits += shift;
    for (uint64_t i = 0; i < series->capacity && i >> shift < capacity; i++)
        st_point_merge(&copy->points[i >> shift], &series->points[i]);
    return copy;
}

void st_series_close_filled_gaps(struct st_series *series)
{
    uint64_t count = 0;
    for (size_t i = 0; i < series->capacity; i++)
        count += series->points[i].count;
    if (count > 1 && count == series->last_iteration - series->first_iteration + 1)
        series->min_gap = series->max_gap = 1;
}
