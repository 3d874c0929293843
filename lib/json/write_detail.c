#include "json/write_detail.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

const char *const st_json_op_names[] = {"begin", "end", "mark", "set", "add", "mark"};
const char *const st_json_gpu_state_names[] = {"none", "pending", "measured", "unmeasured"};

/* Sums are strings, so that tools which hold numbers as doubles pass them on unchanged. */
static void add_sum(struct st_json *json, const char *key, st_wide sum)
{
    st_json_string(json, key, st_integer_text(sum).text);
}

static void add_long_double(struct st_json *json, const char *key, long double number)
{
    char digits[64];
    snprintf(digits, sizeof digits, "%.*Lg", LDBL_DECIMAL_DIG, number);
    st_json_string(json, key, digits);
}

static void add_distribution(struct st_json *json, const char *key,
                             const struct st_distribution *durations)
{
    if (!durations->count)
        return;
    st_json_object(json, key);
    add_sum(json, "sum", durations->sum);
    add_sum(json, "sum_squares", durations->sum_squares);
    st_json_array(json, "buckets");
    for (uint32_t i = 0; i < durations->bucket_count; i++)
        if (durations->buckets[i])
            st_json_integer(json, NULL, durations->first_bucket + i);
    st_json_end(json);
    st_json_array(json, "counts");
    for (uint32_t i = 0; i < durations->bucket_count; i++)
        st_json_nonzero(json, NULL, durations->buckets[i]);
    st_json_end(json);
    st_json_end(json);
}

/* Whether the sums say everything, because no point has two entries. */
static bool is_single(const struct st_series *series, uint32_t points)
{
    for (uint32_t i = 0; i < points; i++)
        if (series->points[i].count > 1)
            return false;
    return true;
}

/* `offset` is that of a double in struct st_point. */
static void add_column(struct st_json *json, const char *key, const struct st_series *series,
                       uint32_t points, size_t offset)
{
    st_json_array(json, key);
    for (const struct st_point *point = series->points; point < series->points + points; point++)
        st_json_number(json, NULL,
                       point->count ? *(const double *)((const char *)point + offset) : NAN);
    st_json_end(json);
}

/* Counted from each point's first iteration, so at width 1 there is nothing to say. */
static void add_places_of_maxima(struct st_json *json, const struct st_series *series,
                                 const struct st_history *history)
{
    bool known = false;
    for (uint32_t i = 0; history->width > 1 && i < history->points; i++)
        known |= series->points[i].after_max > 0;
    if (!known)
        return;
    st_json_array(json, "max_at");
    for (uint32_t i = 0; i < history->points; i++) {
        uint64_t after_max = series->points[i].after_max;
        st_json_integer_or_null(json, NULL, after_max,
                                (after_max - 1 - history->first_iteration) % history->width);
    }
    st_json_end(json);
}

static void add_series(struct st_json *json, const char *key, const struct st_series *series,
                       const struct st_history *history)
{
    uint32_t points = history->points;
    if (!series || !points)
        return;
    st_json_object(json, key);
    if (series->occurred) {
        st_json_integer(json, "first_iteration", series->first_iteration);
        st_json_integer(json, "last_iteration", series->last_iteration);
        st_json_integer(json, "min_gap", series->min_gap);
        st_json_integer(json, "max_gap", series->max_gap);
    }
    add_column(json, "sum", series, points, offsetof(struct st_point, sum));
    add_places_of_maxima(json, series, history);
    if (!is_single(series, points)) {
        st_json_array(json, "count");
        for (uint32_t i = 0; i < points; i++)
            st_json_integer(json, NULL, series->points[i].count);
        st_json_end(json);
        add_column(json, "min", series, points, offsetof(struct st_point, min));
        add_column(json, "max", series, points, offsetof(struct st_point, max));
    }
    st_json_end(json);
}

static void add_gaps(struct st_json *json, const struct st_pace *pace)
{
    st_json_array(json, "longest_gaps");
    for (const struct st_gap *gap = pace->gaps; gap < pace->gaps + pace->gap_count; gap++) {
        st_json_object(json, NULL);
        st_json_integer(json, "iteration", gap->iteration);
        st_json_integer(json, "gap_ns", gap->gap_ns);
        st_json_integer(json, "period_ns", gap->period_ns);
        st_json_nonzero(json, "steptrace_ns", gap->ours_ns);
        st_json_rank(json, gap->rank);
        st_json_end(json);
    }
    st_json_end(json);
}

void st_json_history_axis(struct st_json *json, const struct st_history *history)
{
    if (!history->points)
        return;
    st_json_object(json, "history");
    st_json_integer(json, "width", history->width);
    st_json_integer(json, "points", history->points);
    st_json_nonzero(json, "first_iteration", history->first_iteration);
    st_json_end(json);
}

void st_json_loop_detail(struct st_json *json, const struct st_loop *loop)
{
    if (loop->pace.period.count) {
        st_json_object(json, "exact");
        add_distribution(json, "period", &loop->pace.period);
        st_json_end(json);
    }
    if (loop->pace.gap_count)
        add_gaps(json, &loop->pace);
    st_json_history_axis(json, &loop->history);
}

void st_json_row_detail(struct st_json *json, const struct st_loop *loop, const struct st_row *row)
{
    const struct st_figures *figures = &row->figures;
    st_json_object(json, "exact");
    add_sum(json, "start_sum", figures->start_sum_ns);
    if (row->kind != ST_KIND_MARK) {
        add_distribution(json, "call", &figures->call);
        add_distribution(json, "iteration", &figures->iteration);
    }
    add_distribution(json, "gpu", &figures->gpu.call);
    if (figures->threads.count) {
        st_json_integer(json, "thread_iterations", figures->threads.iterations);
        add_sum(json, "imbalance_sum", figures->threads.imbalance_sum);
    }
    if (row->ranks.total_ns.count)
        add_sum(json, "rank_sum_squares", row->ranks.sum_squares);
    st_json_end(json);
    add_series(json, "history", row->history, &loop->history);
    add_series(json, "gpu_history", row->gpu_history, &loop->history);
}

void st_json_value_detail(struct st_json *json, const struct st_loop *loop,
                          const struct st_value *value)
{
    if (value->samples.count) {
        st_json_object(json, "exact");
        add_long_double(json, "total", value->samples.total);
        add_long_double(json, "mean", value->samples.mean);
        add_long_double(json, "squares", value->samples.squares);
        st_json_end(json);
    }
    add_series(json, "history", value->history, &loop->history);
}

static void add_trace_gpu(struct st_json *json, const struct st_trace_gpu *gpu)
{
    st_json_object(json, "gpu");
    st_json_string(json, "state", st_json_gpu_state_names[gpu->state]);
    if (gpu->state == ST_GPU_UNMEASURED)
        st_json_string(json, "reason", st_gpu_reason_names[gpu->reason]);
    if (gpu->state == ST_GPU_MEASURED) {
        st_json_integer(json, "device", gpu->device);
        st_json_integer(json, "stream", gpu->stream);
        st_json_integer(json, "start_ns", gpu->start_ns);
        st_json_integer(json, "duration_ns", gpu->duration_ns);
    }
    st_json_end(json);
}

void st_json_record_fields(struct st_json *json, const struct st_trace_record *record)
{
    st_json_integer(json, "t_ns", record->t_ns);
    st_json_string(json, "op", st_json_op_names[record->op]);
    st_json_string(json, "name", record->name);
    if (record->object)
        st_json_string(json, "object", record->object);
    if (record->op == ST_TRACE_SET || record->op == ST_TRACE_ADD)
        st_json_number(json, "value", record->value);
    else
        st_json_integer_or_null(json, "row", record->row != ST_NONE, record->row);
    if (record->infinity)
        st_json_number(json, "infinity", record->infinity);
    if (record->op == ST_TRACE_TIME)
        st_json_integer(json, "duration_ns", record->duration_ns);
    st_json_nonzero(json, "thread", record->thread);
    if (record->is_loop)
        st_json_bool(json, "loop", true);
    if (record->repaired)
        st_json_bool(json, "repaired", true);
    if (record->gpu.state != ST_GPU_NONE)
        add_trace_gpu(json, &record->gpu);
}
