#include "profile/history.h"

#include <stdlib.h>

void st_series_widen(struct st_series *series)
{
    for (int i = 0; i < ST_HISTORY_POINTS; i++) {
        struct st_point point = series->points[i];
        series->points[i] = (struct st_point){0};
        st_point_merge(&series->points[i / 2], &point);
    }
}

struct st_series *st_series_copy(const struct st_series *series)
{
    struct st_series *copy = series ? malloc(sizeof *copy) : NULL;
    if (copy)
        *copy = *series;
    return copy;
}
