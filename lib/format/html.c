/* One self-contained page: the profile's JSON, its view and findings, and the script that draws
 * them. */
#include <stdlib.h>

#include "base/buffer.h"
#include "format/findings.h"
#include "format/html_assets.h"
#include "format/printers.h"
#include "text/wording.h"
#include "view/function_view.h"
#include "view/loop_view.h"
#include "view/machine_view.h"
#include "view/pace_view.h"
#include "view/ratios.h"
#include "view/slices.h"
#include "json/write.h"

/* The policy forbids the page any use of the network. */
static const char page_head[] =
    "<!DOCTYPE html>\n"
    "<html lang=\"en\">\n"
    "<head>\n"
    "<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<title>steptrace</title>\n"
    "<link rel=\"icon\" href=\"data:,\">\n";

static void add_index(struct st_json *json, const char *key, uint32_t index)
{
    if (index != ST_NONE)
        st_json_integer(json, key, index);
}

static uint32_t oddest_value(const struct st_odd_tallies *odd)
{
    for (size_t i = 0; i < odd->count; i++)
        if (!odd->items[i].is_quantity)
            return odd->items[i].index;
    return ST_NONE;
}

static void add_spike_links(struct st_json *json, const struct st_loop *loop,
                            const struct st_spike *spike)
{
    add_index(json, "value", oddest_value(&spike->odd));
    for (uint32_t i = 0; i < loop->slowest_count; i++)
        if (spike->trace == &loop->slowest[i])
            add_index(json, "slowest", i);
}

static void add_finding(struct st_json *json, const struct steptrace_profile *profile,
                        const struct st_loop *loop, const struct st_finding *finding)
{
    static const char *const kinds[ST_FINDING_KINDS] = {
        [ST_FINDING_NON_FINITE] = "non-finite",
        [ST_FINDING_BUDGET] = "budget",
        [ST_FINDING_STUTTER] = "stutter",
        [ST_FINDING_SPIKE] = "spike",
        [ST_FINDING_LATE_START] = "late",
        [ST_FINDING_DRIFT] = "drift",
        [ST_FINDING_MEMORY] = "memory",
        [ST_FINDING_PHASE] = "phase",
        [ST_FINDING_RANK_IMBALANCE] = "ranks",
        [ST_FINDING_THREAD_IMBALANCE] = "threads",
        [ST_FINDING_COST] = "cost",
        [ST_FINDING_OCCASIONAL] = "occasional",
        [ST_FINDING_OBJECT] = "object",
        [ST_FINDING_PERIODIC] = "periodic",
        [ST_FINDING_FUNCTIONS] = "functions",
    };
    char *sentence = st_finding_sentence(profile, loop, finding);
    json->out->failed |= !sentence;
    st_json_object(json, NULL);
    st_json_string(json, "kind", kinds[finding->kind]);
    st_json_string(json, "sentence", sentence);
    free(sentence);
    if (finding->kind == ST_FINDING_SPIKE) {
        add_spike_links(json, loop, &finding->spike);
    } else {
        add_index(json, "row", finding->row);
        bool is_stutter = finding->kind == ST_FINDING_STUTTER;
        add_index(json, "value", is_stutter ? oddest_value(&finding->stutter.odd) : finding->value);
    }
    st_json_end(json);
}

static void add_findings(struct st_json *json, const struct steptrace_profile *profile,
                         const struct st_loop *loop)
{
    struct st_findings findings = {0};
    json->out->failed |= !st_explain(profile, loop, &findings);
    st_json_bool(json, "unusual", st_findings_unusual(&findings));
    st_json_integer(json, "more_spikes", findings.more_spikes);
    st_json_array(json, "findings");
    for (size_t at = 0; at < findings.count; at++)
        add_finding(json, profile, loop, &findings.items[at]);
    st_json_end(json);
    st_findings_free(&findings);
}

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

    struct st_labels labels = {0};
    struct st_buffer sentences = {0};
    for (int part = ST_PACE_MISSES; part < ST_PACE_PARTS; part++)
        if (st_pace_writers[part](&sentences, run, loop, &labels))
            st_put_char(&sentences, ' ');
    json->out->failed |= !st_labels_free(&labels);
    add_prose(json, "misses", &sentences);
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
    add_pace(json, &profile->run, loop);
    struct st_buffer division = {0};
    st_write_time_division(&division, profile, loop);
    add_prose(json, "time_division", &division);
    add_findings(json, profile, loop);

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

/* script/profile.js has its types. */
static void add_view(struct st_json *json, const struct steptrace_profile *profile)
{
    struct st_buffer footer = {0};
    if (profile->run.records)
        st_write_overhead(&footer, &profile->run);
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

/* Without a "<", no name can end the element or open a comment. */
static bool is_markup(uint32_t code_point)
{
    return code_point == '<';
}

/* The caller ends the element. */
static struct st_json begin_data(struct st_buffer *out, const char *id)
{
    st_putf(out, "<script type=\"application/json\" id=\"%s\">\n", id);
    return (struct st_json){.out = out, .layout = ST_JSON_LINES, .escapes = is_markup};
}

bool st_print_html(struct st_buffer *out, const struct steptrace_profile *profile,
                   const struct st_print_options *options)
{
    (void)options;
    st_putf(out, "%s<style>\n%s</style>\n</head>\n<body>\n", page_head,
            (const char *)st_html_style);
    st_put(out, "<noscript>This report draws itself with JavaScript.</noscript>\n");
    struct st_json json = begin_data(out, "profile-data");
    st_json_profile(&json, profile, true);
    st_put(out, "</script>\n");
    json = begin_data(out, "view-data");
    add_view(&json, profile);
    st_put(out, "</script>\n");
    st_putf(out, "<script type=\"module\">\n%s</script>\n</body>\n</html>\n",
            (const char *)st_html_script);
    return true;
}
