#include "format/frames.h"

#include <math.h>
#include <stdlib.h>

#include "format/explain_json.h"
#include "view/loop_view.h"
#include "json/writer.h"

static void add_calls(struct st_json *json, const struct st_row *row)
{
    const struct st_distribution *calls = &row->figures.call;
    if (row->kind == ST_KIND_MARK || !calls->count)
        return;
    st_json_number(json, "min_ns", (double)calls->min);
    st_json_number(json, "mean_ns", st_distribution_mean(calls));
    st_json_number(json, "max_ns", (double)calls->max);
    st_json_number(json, "stddev_ns", st_distribution_stddev(calls));
    st_json_number(json, "median_ns", st_distribution_percentile(calls, 50));
    st_json_number(json, "p99_ns", st_distribution_percentile(calls, 99));
}

static void add_pair(struct st_json *json, const char *name, double number)
{
    st_json_array(json, NULL);
    st_json_string(json, NULL, name);
    st_json_number(json, NULL, number);
    st_json_end(json);
}

static void add_history(struct st_json *json, const struct st_history *history,
                        const struct st_series *series)
{
    st_json_array(json, "history");
    for (uint32_t i = 0; series && i < history->points; i++) {
        const struct st_point *point = &series->points[i];
        if (!point->count)
            continue;
        st_json_object(json, NULL);
        st_json_integer(json, "iteration", history->first_iteration + i * history->width);
        st_json_integer(json, "width", history->width);
        st_json_integer(json, "count", point->count);
        st_json_number(json, "min", point->min);
        st_json_number(json, "mean", point->sum / (double)point->count);
        st_json_number(json, "max", point->max);
        st_json_end(json);
    }
    st_json_end(json);
}

static void add_row(struct st_json *json, const struct steptrace_profile *profile,
                    const struct st_loop *loop, const struct st_row_view *view)
{
    const struct st_row *row = view->row;
    st_json_object(json, NULL);
    st_json_path(json, loop, row - loop->rows);
    st_json_string(json, "name", row->name);
    st_json_string(json, "kind", st_kind_names[row->kind]);
    st_json_integer(json, "depth", row->depth);
    st_json_bool(json, "wait", row->is_wait);
    st_json_number(json, "calls", view->calls_per_rank);
    st_json_number(json, "calls_per_iteration", view->calls.value);
    add_calls(json, row);
    if (row->kind != ST_KIND_MARK) {
        st_json_number(json, "total_ns", view->ns_per_rank);
        st_json_number(json, "self_ns", view->self_ns_per_rank);
        st_json_number(json, "ns_per_iteration", view->time.value);
        st_json_number(json, "self_ns_per_iteration", view->self.value);
        st_json_number(json, "share", view->share);
        st_json_number(json, "gpu_ns_per_iteration", view->gpu.value);
        st_json_number(json, "rank_imbalance", view->rank_imbalance);
    }
    if (row->figures.threads.iterations)
        st_json_number(json, "thread_imbalance", st_thread_imbalance(&row->figures.threads));
    st_json_array(json, "quantities");
    ST_FOR_EACH_BIT (at, row->figures.amounts.present) {
        struct st_quantity_view quantity = st_view_quantity(profile, loop, view, at);
        if (quantity.present)
            add_pair(json, profile->quantities[at].name, quantity.per_rank.value);
    }
    st_json_end(json);
    add_history(json, &loop->history, row->history);
    st_json_end(json);
}

static void add_value(struct st_json *json, const struct st_loop *loop,
                      const struct st_value *value)
{
    const struct st_moments *samples = &value->samples;
    struct st_value_view view = st_view_value(loop, value);
    st_json_object(json, NULL);
    st_json_string(json, "name", value->name);
    st_json_number(json, "samples", view.samples_per_rank);
    st_json_number(json, "min", samples->count ? samples->min : NAN);
    st_json_number(json, "mean", st_moments_mean(samples));
    st_json_number(json, "max", samples->count ? samples->max : NAN);
    st_json_number(json, "stddev", st_moments_stddev(samples));
    st_json_number(json, "per_iteration", view.per_iteration);
    st_json_integer(json, "non_finite", value->non_finite);
    add_history(json, &loop->history, value->history);
    st_json_end(json);
}

/* The caller ends the object. */
static void begin_iteration(struct st_json *json, const struct steptrace_profile *profile,
                            const struct st_loop *loop, const struct st_iteration *iteration)
{
    st_json_object(json, NULL);
    st_json_integer(json, "iteration", iteration->number);
    st_json_integer(json, "duration_ns", iteration->duration_ns);
    st_json_array(json, "steps");
    for (uint32_t i = 0; i < iteration->row_count; i++) {
        st_json_array(json, NULL);
        st_json_integer(json, NULL, iteration->rows[i].row);
        st_json_number(json, NULL, iteration->rows[i].ns);
        st_json_end(json);
    }
    st_json_end(json);
    for (int quantities = 0; quantities < 2; quantities++) {
        st_json_array(json, quantities ? "quantities" : "values");
        for (uint32_t i = 0; i < iteration->tally_count; i++) {
            const struct st_tally *tally = &iteration->tallies[i];
            if (tally->is_quantity == quantities)
                add_pair(json,
                         quantities ? profile->quantities[tally->index].name
                                    : loop->values[tally->index].name,
                         tally->sum);
        }
        st_json_end(json);
    }
}

static void add_iterations(struct st_json *json, const struct steptrace_profile *profile,
                           const struct st_loop *loop)
{
    st_json_array(json, "sampled");
    for (size_t i = 0; i < loop->sampled_count; i++) {
        begin_iteration(json, profile, loop, &loop->sampled[i]);
        st_json_end(json);
    }
    st_json_end(json);
    st_json_array(json, "outliers");
    for (size_t i = 0; i < loop->outliers.kept_count; i++) {
        const struct st_outlier *outlier = &loop->outliers.kept[i];
        begin_iteration(json, profile, loop, &outlier->whole);
        st_json_string(json, "cause", st_slowdown_names[outlier->cause]);
        st_json_rank(json, outlier->rank);
        st_json_end(json);
    }
    st_json_end(json);
}

static void add_loop(struct st_json *json, const struct steptrace_profile *profile,
                     const struct st_loop *loop)
{
    struct st_row_view *rows = st_view_rows(loop);
    json->out->failed |= !rows;
    st_json_object(json, NULL);
    st_json_string(json, "name", loop->name);
    st_json_array(json, "steps");
    for (size_t i = 0; rows && i < loop->row_count; i++)
        add_row(json, profile, loop, &rows[i]);
    st_json_end(json);
    free(rows);
    st_json_array(json, "values");
    for (size_t i = 0; i < loop->value_count; i++)
        add_value(json, loop, &loop->values[i]);
    st_json_end(json);
    add_iterations(json, profile, loop);
    st_json_end(json);
}

bool st_print_frames(struct st_buffer *out, const struct steptrace_profile *profile,
                     const struct st_print_options *options)
{
    struct st_json json = {.out = out};
    st_put(out, "{\"figures\":");
    st_json_object(&json, NULL);
    st_json_array(&json, "loops");
    for (size_t i = 0; i < profile->loop_count; i++)
        add_loop(&json, profile, profile->loops[i]);
    st_json_end(&json);
    st_json_end(&json);
    st_put(out, ",\"findings\":");
    bool explained = st_print_explain_json(out, profile, options);
    st_put(out, "}\n");
    return explained;
}
