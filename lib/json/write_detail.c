#include "json/write_detail.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

const char *const st_json_op_names[] = {"begin", "end", "mark", "set", "add", "mark"};
const char *const st_json_gpu_state_names[] = {"none", "pending", "measured", "unmeasured"};

/* Sums are strings, so that tools which hold numbers as doubles pass them on unchanged. */
static void add_sum(struct st_json *json, cJSON *to, const char *key, st_wide sum)
{
    char buffer[ST_JSON_DIGITS];
    st_json_string_copy(json, to, key, st_json_integer_digits(buffer, sum));
}

static void add_long_double(struct st_json *json, cJSON *to, const char *key, long double number)
{
    char digits[64];
    snprintf(digits, sizeof digits, "%.*Lg", LDBL_DECIMAL_DIG, number);
    st_json_string_copy(json, to, key, digits);
}

static void add_distribution(struct st_json *json, cJSON *exact, const char *key,
                             const struct st_distribution *durations)
{
    if (!durations->count)
        return;
    cJSON *to = st_json_object(json, exact, key);
    add_sum(json, to, "sum", durations->sum);
    add_sum(json, to, "sum_squares", durations->sum_squares);
    cJSON *buckets = st_json_array(json, to, "buckets");
    cJSON *counts = st_json_array(json, to, "counts");
    for (uint32_t i = 0; i < durations->bucket_count; i++) {
        if (durations->buckets[i]) {
            st_json_integer(json, buckets, NULL, durations->first_bucket + i);
            st_json_integer(json, counts, NULL, durations->buckets[i]);
        }
    }
}

/* Whether the sums say everything, because no point has two entries. */
static bool is_single(const struct st_series *series, uint32_t points)
{
    for (uint32_t i = 0; i < points; i++)
        if (series->points[i].count > 1)
            return false;
    return true;
}

static void add_figure(struct st_json *json, cJSON *column, uint64_t count, double figure)
{
    st_json_number(json, column, NULL, count ? figure : NAN);
}

/* Counted from each point's first iteration, so at width 1 there is nothing to say. */
static void add_places_of_maxima(struct st_json *json, cJSON *to, const struct st_series *series,
                                 const struct st_history *history)
{
    bool known = false;
    for (uint32_t i = 0; history->width > 1 && i < history->points; i++)
        known |= series->points[i].after_max > 0;
    cJSON *places = known ? st_json_array(json, to, "max_at") : NULL;
    for (uint32_t i = 0; known && i < history->points; i++) {
        uint64_t after_max = series->points[i].after_max;
        add_figure(json, places, after_max, (double)((after_max - 1) % history->width));
    }
}

static void add_series(struct st_json *json, const char *key, const struct st_series *series,
                       const struct st_history *history)
{
    uint32_t points = history->points;
    if (!series || !points)
        return;
    cJSON *to = st_json_object(json, json->root, key);
    if (series->occurred) {
        st_json_integer(json, to, "first_iteration", series->first_iteration);
        st_json_integer(json, to, "last_iteration", series->last_iteration);
        st_json_integer(json, to, "min_gap", series->min_gap);
        st_json_integer(json, to, "max_gap", series->max_gap);
    }
    const struct st_point *end = series->points + points;
    cJSON *sums = st_json_array(json, to, "sum");
    for (const struct st_point *point = series->points; point < end; point++)
        add_figure(json, sums, point->count, point->sum);
    add_places_of_maxima(json, to, series, history);
    if (is_single(series, points))
        return;

    cJSON *counts = st_json_array(json, to, "count");
    cJSON *mins = st_json_array(json, to, "min");
    cJSON *maxes = st_json_array(json, to, "max");
    for (const struct st_point *point = series->points; point < end; point++) {
        st_json_integer(json, counts, NULL, point->count);
        add_figure(json, mins, point->count, point->min);
        add_figure(json, maxes, point->count, point->max);
    }
}

void st_json_row_detail(struct st_json *json, const struct st_loop *loop, const struct st_row *row)
{
    const struct st_figures *figures = &row->figures;
    cJSON *exact = st_json_object(json, json->root, "exact");
    add_sum(json, exact, "start_sum", figures->start_sum_ns);
    if (row->kind != ST_KIND_MARK) {
        add_distribution(json, exact, "call", &figures->call);
        add_distribution(json, exact, "iteration", &figures->iteration);
    }
    add_distribution(json, exact, "gpu", &figures->gpu.call);
    if (figures->threads.count) {
        st_json_integer(json, exact, "thread_iterations", figures->threads.iterations);
        add_sum(json, exact, "imbalance_sum", figures->threads.imbalance_sum);
    }
    if (row->ranks.total_ns.count)
        add_sum(json, exact, "rank_sum_squares", row->ranks.sum_squares);
    add_series(json, "history", row->history, &loop->history);
    add_series(json, "gpu_history", row->gpu_history, &loop->history);
}

void st_json_value_detail(struct st_json *json, const struct st_loop *loop,
                          const struct st_value *value)
{
    if (value->samples.count) {
        cJSON *exact = st_json_object(json, json->root, "exact");
        add_long_double(json, exact, "total", value->samples.total);
        add_long_double(json, exact, "mean", value->samples.mean);
        add_long_double(json, exact, "squares", value->samples.squares);
    }
    add_series(json, "history", value->history, &loop->history);
}

static void add_trace_gpu(struct st_json *json, const struct st_trace_gpu *gpu)
{
    cJSON *to = st_json_object(json, json->root, "gpu");
    st_json_string(json, to, "state", st_json_gpu_state_names[gpu->state]);
    if (gpu->state == ST_GPU_UNMEASURED)
        st_json_string(json, to, "reason", st_gpu_reason_names[gpu->reason]);
    if (gpu->state == ST_GPU_MEASURED) {
        st_json_integer(json, to, "device", gpu->device);
        st_json_integer(json, to, "stream", gpu->stream);
        st_json_integer(json, to, "start_ns", gpu->start_ns);
        st_json_integer(json, to, "duration_ns", gpu->duration_ns);
    }
}

void st_json_record(struct st_json *json, const struct st_trace_record *record)
{
    cJSON *to = json->root;
    st_json_integer(json, to, "t_ns", record->t_ns);
    st_json_string(json, to, "op", st_json_op_names[record->op]);
    st_json_string(json, to, "name", record->name);
    if (record->object)
        st_json_string(json, to, "object", record->object);
    if (record->op == ST_TRACE_SET || record->op == ST_TRACE_ADD)
        st_json_number(json, to, "value", record->value);
    else if (record->row == ST_NONE)
        st_json_null(json, to, "row");
    else
        st_json_integer(json, to, "row", record->row);
    if (record->infinity)
        st_json_number(json, to, "infinity", record->infinity);
    if (record->op == ST_TRACE_TIME)
        st_json_integer(json, to, "duration_ns", record->duration_ns);
    if (record->thread)
        st_json_integer(json, to, "thread", record->thread);
    if (record->is_loop)
        st_json_bool(json, to, "loop", true);
    if (record->repaired)
        st_json_bool(json, to, "repaired", true);
    if (record->gpu.state != ST_GPU_NONE)
        add_trace_gpu(json, &record->gpu);
}
