/* Aligns the history of two ranks by iteration, at the greater of their widths. */
#include "base/array.h"
#include "profile/merge_loop.h"

static void widen(struct st_loop *loop)
{
    for (size_t i = 0; i < loop->row_count; i++) {
        if (loop->rows[i].history)
            st_series_widen(loop->rows[i].history);
        if (loop->rows[i].gpu_history)
            st_series_widen(loop->rows[i].gpu_history);
    }
    for (size_t i = 0; i < loop->value_count; i++)
        if (loop->values[i].history)
            st_series_widen(loop->values[i].history);
    loop->history.width *= 2;
    loop->history.points = (loop->history.points + 1) / 2;
}

static void merge_occurrence(struct st_series *into, const struct st_series *from)
{
    if (!from->occurred)
        return;
    if (!into->occurred || from->first_iteration < into->first_iteration)
        into->first_iteration = from->first_iteration;
    if (!into->min_gap || (from->min_gap && from->min_gap < into->min_gap))
        into->min_gap = from->min_gap;
    into->last_iteration = ST_MAX(into->last_iteration, from->last_iteration);
    into->max_gap = ST_MAX(into->max_gap, from->max_gap);
    into->occurred = true;
}

/* 2^shift points of `from` make one of `into`. */
static bool merge_series(struct st_series **into, const struct st_series *from, uint64_t points,
                         int shift)
{
    if (!from)
        return true;
    if (!*into)
        *into = st_series_new(ST_HISTORY_POINTS);
    if (!*into)
        return false;
    merge_occurrence(*into, from);
    for (uint64_t i = 0; i < points; i++)
        st_point_merge(&(*into)->points[i >> shift], &from->points[i]);
    return true;
}

bool st_merge_history(struct st_loop *into, const struct st_loop *from, const uint32_t *place)
{
    uint64_t points = from->history.points;
    if (!points)
        return true;
    if (!into->history.points)
        into->history = from->history;
    while (into->history.width < from->history.width)
        widen(into);
    int shift = __builtin_ctzll(into->history.width / from->history.width);
    into->history.points = ST_MAX(into->history.points, ((points - 1) >> shift) + 1);

    for (size_t i = 0; i < from->row_count; i++) {
        if (place[i] == ST_NONE)
            continue;
        struct st_row *row = &into->rows[place[i]];
        if (!merge_series(&row->history, from->rows[i].history, points, shift) ||
            !merge_series(&row->gpu_history, from->rows[i].gpu_history, points, shift))
            return false;
    }
    place += from->row_count;
    for (size_t i = 0; i < from->value_count; i++)
        if (place[i] != ST_NONE &&
            !merge_series(&into->values[place[i]].history, from->values[i].history, points, shift))
            return false;
    return true;
}
