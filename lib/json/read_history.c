/* A loop's `history`, and the series of its rows and values. */
#include <stdlib.h>

#include "json/read_parts.h"

void st_read_history(const struct st_node *node, struct st_history *history)
{
    struct st_node stated = st_read_object(node, "history");
    history->width = st_read_integer(&stated, "width", ST_MAX_COUNT / ST_HISTORY_POINTS, 1);
    history->points = st_read_integer(&stated, "points", ST_HISTORY_POINTS, 0);
    history->first_iteration = st_read_integer(&stated, "first_iteration", ST_MAX_COUNT, 0);
    if (__builtin_popcountll(history->width) != 1)
        st_read_fail(&stated, "width", "must be a power of two");
}

static double load_figure(const struct st_node *element, bool is_time, double absent)
{
    double largest = is_time ? (double)ST_MAX_TOTAL : ST_MAX_SUM;
    return st_read_number(element, NULL, is_time ? 0 : -largest, largest, absent);
}

static struct st_node load_column(const struct st_node *node, const char *key, uint32_t points)
{
    struct st_node column = st_read_array(node, key);
    if (column.json && st_read_length(&column) != points)
        st_read_fail(&column, NULL, "must have the %u points of the loop's history", points);
    return column;
}

static void load_points(const struct st_node *node, struct st_series *series, uint32_t points,
                        bool is_time)
{
    st_read_require(node, "sum");
    struct st_node sums = load_column(node, "sum", points);
    struct st_node counts = load_column(node, "count", points);
    struct st_node mins = load_column(node, "min", points);
    struct st_node maxes = load_column(node, "max", points);
    struct st_node count = st_read_first(&counts);
    struct st_node min = st_read_first(&mins);
    struct st_node max = st_read_first(&maxes);
    ST_FOR_EACH (sum, &sums) {
        struct st_point *point = &series->points[sum.index];
        point->count = st_read_integer(&count, NULL, ST_MAX_COUNT, st_read_has(&sum, NULL));
        if (point->count)
            point->min = point->max = point->sum = load_figure(&sum, is_time, 0);
        if (point->count > 1) {
            point->min = load_figure(&min, is_time, point->sum / (double)point->count);
            point->max = load_figure(&max, is_time, point->sum / (double)point->count);
        }
        if (point->min > point->max)
            st_read_fail(&min, NULL, "is greater than its max");
        st_read_next(&count);
        st_read_next(&min);
        st_read_next(&max);
    }
}

static void load_places_of_maxima(const struct st_node *node, struct st_series *series,
                                  const struct st_history *history)
{
    for (uint32_t i = 0; history->width == 1 && i < history->points; i++)
        series->points[i].after_max =
            series->points[i].count ? history->first_iteration + i + 1 : 0;
    struct st_node places = load_column(node, "max_at", history->points);
    ST_FOR_EACH (place, &places)
        if (place.index < history->points && series->points[place.index].count &&
            st_read_has(&place, NULL))
            series->points[place.index].after_max =
                history->first_iteration + place.index * history->width +
                st_read_integer(&place, NULL, history->width - 1, 0) + 1;
}

static void load_occurrence(const struct st_node *node, struct st_series *series)
{
    series->occurred = true;
    series->first_iteration = st_read_integer(node, "first_iteration", ST_MAX_COUNT, 0);
    series->last_iteration =
        st_read_integer(node, "last_iteration", ST_MAX_COUNT, series->first_iteration);
    series->min_gap = st_read_integer(node, "min_gap", ST_MAX_COUNT, 0);
    series->max_gap = st_read_integer(node, "max_gap", ST_MAX_COUNT, series->min_gap);
    if (series->first_iteration > series->last_iteration)
        st_read_fail(node, "first_iteration", "is greater than last_iteration");
    if (series->min_gap > series->max_gap)
        st_read_fail(node, "min_gap", "is greater than max_gap");
}

struct st_series *st_read_series(const struct st_node *node, const char *key,
                                 const struct st_history *history, bool is_time)
{
    struct st_node stated = st_read_object(node, key);
    if (!stated.json || !history->points)
        return NULL;
    struct st_series *series = st_series_new(ST_HISTORY_POINTS);
    if (!series) {
        st_read_no_memory(node);
        return NULL;
    }
    if (st_read_has(&stated, "first_iteration"))
        load_occurrence(&stated, series);
    load_points(&stated, series, history->points, is_time);
    load_places_of_maxima(&stated, series, history);
    return series;
}
