#include "format/html_view.h"

#include <stdlib.h>

#include "format/explain_json.h"
#include "format/findings.h"
#include "text/wording.h"
#include "view/efficiency.h"
#include "view/function_view.h"
#include "view/history_view.h"
#include "view/loop_view.h"
#include "view/machine_view.h"
#include "view/pace_view.h"
#include "view/ratios.h"
#include "view/slices.h"

static void add_objects(struct st_json *json, const struct st_loop *loop, const struct st_row *row)
{
    struct st_object_view views[ST_OBJECTS];
    size_t count = st_view_objects(loop, row, views);
    if (!count)
        return;
    st_json_array(json, "objects");
    for (size_t i = 0; i < count; i++) {
        st_json_object(json, NULL);
        st_json_string(json, "name", views[i].object->name);
        st_json_number(json, "share", views[i].share);
        st_json_number(json, "per_call_ns", views[i].per_call_ns);
        st_json_number(json, "time_ns", views[i].per_iteration_ns);
        st_json_bool(json, "at_least", views[i].object->doubt_ns);
        st_json_end(json);
    }
    st_json_end(json);
}

static void add_functions(struct st_json *json, const struct st_loop *loop,
                          const struct st_row *row)
{
    struct st_function_view view = st_view_functions(loop, row);
    if (!view.count)
        return;
    st_json_array(json, "functions");
    for (const struct st_function_part *part = view.parts; part < view.parts + view.count; part++) {
        st_json_object(json, NULL);
        st_json_string(json, "name", part->name ? part->name : "(" ST_OFF_CPU_NAME ")");
        st_json_number(json, "time_ns", part->per_iteration_ns);
        st_json_number(json, "share", part->share);
        st_json_bool(json, "is_notable", part->is_notable);
        st_json_end(json);
    }
    st_json_end(json);
}

static void add_ratios(struct st_json *json, const struct steptrace_profile *profile,
                       const struct st_row *row)
{
    if (!row->figures.amounts.present)
        return;
    st_json_array(json, "ratios");
    for (size_t i = 0; i < ST_RATIOS; i++) {
        double ratio = st_view_ratio(profile, row, &st_counter_ratios[i]);
        if (isnan(ratio))
            continue;
        st_json_array(json, NULL);
        st_json_string(json, NULL, st_counter_ratios[i].title);
        st_json_string(json, NULL, st_ratio_text(&st_counter_ratios[i], ratio).text);
        st_json_end(json);
    }
    st_json_end(json);
}

/* Takes the buffer's text. */
static void add_prose(struct st_json *json, const char *key, struct st_buffer *prose)
{
    char *text = st_buffer_take(prose, NULL);
    json->out->failed |= !text;
    st_json_string(json, key, text);
    free(text);
}

static void add_pace(struct st_json *json, const struct st_run *run, const struct st_loop *loop)
{
    struct st_pace_view view = st_view_pace(loop);
    st_json_number(json, "period_ns", view.period_ns);
    st_json_number(json, "jitter_ns", view.jitter_ns);
    st_json_number(json, "missed_share", view.missed_share);
    st_json_bool(json, "is_steady", view.is_steady);

    struct st_labels labels = {.for_page = true};
    struct st_buffer sentences = {0};
    for (int part = ST_PACE_MISSES; part < ST_PACE_PARTS; part++)
        if (st_pace_writers[part](&sentences, run, loop, &labels))
            st_put_char(&sentences, ' ');
    json->out->failed |= !st_labels_free(&labels);
    add_prose(json, "misses", &sentences);
}

static void add_efficiency(struct st_json *json, const struct steptrace_profile *profile,
                           const struct st_loop *loop)
{
    struct st_efficiency view;
    if (!st_view_efficiency(profile, loop, &view))
        return;
    st_json_efficiency(json, &view);
    struct st_buffer waiting = {0};
    st_write_waiting(&waiting, &view);
    add_prose(json, "waiting", &waiting);
}

static void add_history(struct st_json *json, const struct st_loop *loop, const struct st_row *row)
{
    uint32_t index = row - loop->rows;
    if (!st_history_is_whole(loop, index))
        return;
    st_json_bool(json, "has_whole_history", true);
    double self_ns[ST_HISTORY_POINTS];
    if (row->figures.self_ns == row->figures.call.sum ||
        !st_view_self_history(loop, index, self_ns))
        return;
    st_json_array(json, "self_history");
    for (uint32_t i = 0; i < loop->history.points; i++)
        st_json_number(json, NULL, self_ns[i]);
    st_json_end(json);
}

static void add_row(struct st_json *json, const struct steptrace_profile *profile,
                    const struct st_loop *loop, const struct st_row_view *view)
{
    st_json_object(json, NULL);
    st_json_number(json, "share", view->share);
    st_json_number(json, "time_ns", view->time.value);
    st_json_number(json, "self_ns", view->self.value);
    st_json_number(json, "calls", view->calls.value);
    st_json_number(json, "gpu_ns", view->gpu.value);
    st_json_number(json, "ns_per_rank", view->ns_per_rank);
    st_json_number(json, "calls_per_rank", view->calls_per_rank);
    st_json_number(json, "iterations_per_rank", view->iterations_per_rank);
    st_json_number(json, "rank_imbalance", view->rank_imbalance);
    add_history(json, loop, view->row);
    add_objects(json, loop, view->row);
    add_functions(json, loop, view->row);
    add_ratios(json, profile, view->row);
    st_json_array(json, "quantities");
    ST_FOR_EACH_BIT (at, view->row->figures.amounts.present) {
        struct st_quantity_view quantity = st_view_quantity(profile, loop, view, at);
        if (!quantity.present)
            continue;
        st_json_object(json, NULL);
        st_json_string(json, "title", profile->quantities[at].title);
        st_json_string(json, "unit", st_quantity_unit_names[profile->quantities[at].unit]);
        st_json_number(json, "per_rank", quantity.per_rank.value);
        st_json_number(json, "per_iteration", quantity.per_iteration.value);
        st_json_number(json, "rate", quantity.rate);
        st_json_string(json, "rate_heading", st_rate_heading(profile, at));
        st_json_end(json);
    }
    st_json_end(json);
    st_json_end(json);
}

/* A trace may have 65,536 slices, so they are arrays. */
static void add_trace(struct st_json *json, const struct st_trace *trace)
{
    struct st_slices slices = {0};
    json->out->failed |= !st_slices_lay_out(&slices, trace);
    st_json_object(json, NULL);
    st_json_array(json, "tracks");
    for (size_t i = 0; i < slices.track_count; i++) {
        const struct st_track *track = &slices.tracks[i];
        st_json_object(json, NULL);
        st_json_integer(json, "thread", track->thread);
        st_json_bool(json, "is_gpu", track->is_gpu);
        st_json_integer(json, "device", track->device);
        st_json_integer(json, "stream", track->stream);
        st_json_integer(json, "busy_ns", track->busy_ns);
        st_json_bool(json, "at_least", track->is_cut_short || trace->dropped);
        st_json_end(json);
    }
    st_json_end(json);
    st_json_array(json, "slices");
    for (size_t i = 0; i < slices.count; i++) {
        const struct st_slice *slice = &slices.items[i];
        st_json_array(json, NULL);
        st_json_integer(json, NULL, slice->track);
        st_json_integer(json, NULL, slice->depth);
        st_json_integer(json, NULL, slice->start_ns);
        st_json_integer(json, NULL, slice->end_ns);
        st_json_integer(json, NULL, slice->begin - trace->records);
        if (slice->end)
            st_json_integer(json, NULL, slice->end - trace->records);
        st_json_end(json);
    }
    st_json_end(json);
    st_json_end(json);
    st_slices_free(&slices);
}

static void add_loop(struct st_json *json, const struct steptrace_profile *profile,
                     const struct st_loop *loop)
{
    struct st_loop_view view = st_view_loop(loop);
    st_json_object(json, NULL);
    st_json_integer(json, "ranks", view.ranks);
    st_json_integer(json, "open_calls", view.open_calls);
    st_json_number(json, "iterations", view.iterations);
    st_json_number(json, "warmup_iterations", view.warmup_iterations);
    st_json_number(json, "warmup_ns", view.warmup_ns);
    st_json_bool(json, "compares_common", loop->compares_common);
    struct st_run run = st_run_for_page(&profile->run);
    add_pace(json, &run, loop);
    add_efficiency(json, profile, loop);
    struct st_buffer division = {0};
    st_write_time_division(&division, profile, loop);
    add_prose(json, "time_division", &division);
    st_html_findings(json, profile, loop);
    st_html_stutters(json, loop);
    st_html_fits(json, loop);

    struct st_row_view *rows = st_view_rows(loop);
    json->out->failed |= !rows;
    st_json_array(json, "rows");
    for (size_t i = 0; rows && i < loop->row_count; i++)
        add_row(json, profile, loop, &rows[i]);
    st_json_end(json);
    free(rows);

    st_json_array(json, "samples_per_rank");
    for (size_t i = 0; i < loop->value_count; i++)
        st_json_number(json, NULL, st_view_value(loop, &loop->values[i]).samples_per_rank);
    st_json_end(json);

    st_json_array(json, "traces");
    if (loop->has_last)
        add_trace(json, &loop->last);
    for (size_t i = 0; i < loop->slowest_count; i++)
        add_trace(json, &loop->slowest[i]);
    st_json_end(json);
    st_json_end(json);
}

void st_html_view(struct st_json *json, const struct steptrace_profile *profile)
{
    struct st_run run = st_run_for_page(&profile->run);
    struct st_buffer footer = {0};
    if (profile->run.records)
        st_write_overhead(&footer, &run);
    for (size_t i = 0; i < ST_RUN_NOTES; i++) {
        size_t length = footer.size;
        st_put(&footer, length ? " " : "");
        if (!st_run_notes[i](&footer, profile))
            footer.size = length;
    }
    st_json_object(json, NULL);
    add_prose(json, "overhead", &footer);
    st_json_array(json, "loops");
    for (size_t i = 0; i < profile->loop_count; i++)
        add_loop(json, profile, profile->loops[i]);
    st_json_end(json);
    st_json_end(json);
}
