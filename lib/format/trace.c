/* The `trace` format: each loop's last iteration, record by record. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "format/printers.h"
#include "profile/pairs.h"
#include "text/grid.h"
#include "text/labels.h"
#include "text/number.h"
#include "text/wording.h"
#include "view/loop_view.h"

enum { NAME_WIDTH = 60 };

struct listing {
    const struct st_trace *trace;
    struct st_pair *pairs;
    struct st_labels *labels;
    enum st_unit unit, offset_unit;
    struct st_grid grid;
};

/* Three digits could not tell neighbouring records apart. */
static enum st_unit unit_for_offsets(enum st_unit unit, uint64_t duration_ns)
{
    if (unit != ST_UNIT_AUTO)
        return unit;
    return duration_ns < 1000000 ? ST_UNIT_US : duration_ns < 1000000000 ? ST_UNIT_MS : ST_UNIT_S;
}

static void add_duration(struct listing *listing, uint32_t at)
{
    const struct st_trace_record *records = listing->trace->records;
    uint32_t begin = records[at].op == ST_TRACE_END ? listing->pairs[at].partner : ST_NONE;
    if (begin == ST_NONE && records[at].op != ST_TRACE_TIME) {
        st_grid_skip(&listing->grid, 1);
        return;
    }
    uint64_t ns =
        begin == ST_NONE ? records[at].duration_ns : records[at].t_ns - records[begin].t_ns;
    st_grid_cell(&listing->grid, st_duration_text(ns, listing->unit).text);
}

static void add_gpu_time(struct listing *listing, const struct st_trace_gpu *gpu)
{
    if (gpu->state == ST_GPU_MEASURED)
        st_grid_cell(&listing->grid, st_duration_text(gpu->duration_ns, listing->unit).text);
    else if (gpu->state == ST_GPU_NONE)
        st_grid_skip(&listing->grid, 1);
    else
        st_grid_cell(&listing->grid, gpu->state == ST_GPU_PENDING ? "pending" : "unmeasured");
}

static void describe_ending(char *text, size_t size, const struct st_trace_record *record)
{
    const struct st_trace_gpu *gpu = &record->gpu;
    double value = st_given_value(record);
    if (record->op == ST_TRACE_SET || record->op == ST_TRACE_ADD)
        snprintf(text, size, " %s %s", record->op == ST_TRACE_SET ? "=" : "+=",
                 isnan(value) ? "nan" : st_scalar_text(value).text);
    else if (gpu->state == ST_GPU_MEASURED)
        snprintf(text, size, " (device %u, stream %u)", gpu->device, gpu->stream);
    else if (gpu->state == ST_GPU_UNMEASURED)
        snprintf(text, size, " (%s)", st_gpu_reason_phrases[gpu->reason]);
    else
        snprintf(text, size, "%s", record->repaired ? " (unclosed: ended by steptrace)" : "");
}

static void add_description(struct listing *listing, uint32_t at)
{
    static const char *const verbs[] = {
        [ST_TRACE_BEGIN] = "begin", [ST_TRACE_END] = "end", [ST_TRACE_MARK] = "mark",
        [ST_TRACE_SET] = "set",     [ST_TRACE_ADD] = "add", [ST_TRACE_TIME] = "timed elsewhere:",
    };
    const struct st_trace_record *record = &listing->trace->records[at];
    char ending[96];
    describe_ending(ending, sizeof ending, record);
    struct st_label name = st_label(listing->labels, record->name, NAME_WIDTH), object = {""};
    if (record->object)
        object = st_label(listing->labels, record->object, NAME_WIDTH);
    st_grid_cellf(&listing->grid, "%*s%s %s%s%s%s%s",
                  (int)(ST_GRID_INDENT * listing->pairs[at].depth), "", verbs[record->op],
                  name.text, record->is_loop ? " (loop)" : "", record->object ? " on " : "",
                  object.text, ending);
}

static void add_record(struct listing *listing, uint32_t at)
{
    const struct st_trace_record *record = &listing->trace->records[at];
    st_grid_row(&listing->grid, record->repaired ? ST_STYLE_BAD : ST_STYLE_PLAIN, 0);
    st_grid_cell(&listing->grid, st_duration_text(record->t_ns, listing->offset_unit).text);
    add_duration(listing, at);
    add_gpu_time(listing, &record->gpu);
    st_grid_cell(&listing->grid, record->thread ? st_integer_text(record->thread).text : "");
    add_description(listing, at);
}

static void print_heading(struct st_buffer *out, const struct st_run *run,
                          const struct st_loop *loop, struct st_labels *labels)
{
    const struct st_trace *trace = &loop->last;
    st_putf(out, "Trace of %s, ", st_label(labels, loop->name, NAME_WIDTH).text);
    if (loop->implicit)
        st_put(out, "outside loops");
    else
        st_putf(out, "iteration %" PRIu64 "%s", trace->iteration,
                st_loop_iterations(loop) ? "" : " (warm-up)");
    if (run->window)
        st_putf(out, ", window %" PRIu64, run->window);
    if (trace->rank >= 0)
        st_putf(out, ", rank %" PRId64, trace->rank);
    else if (run->sources > 1)
        st_putf(out, ", run %" PRIu64 " of %" PRIu64, trace->source + 1, run->sources);
    st_putf(out, ": %s\n", st_duration_text(trace->duration_ns, run->unit).text);
}

static bool print_records(struct st_buffer *out, const struct st_trace *trace, enum st_unit unit,
                          struct st_labels *labels, const struct st_print_options *options)
{
    static const struct st_column columns[] = {
        {.title = "at"},           {"took", .optional = true},
        {"GPU", .optional = true}, {"worker", .optional = true},
        {"record", .left = true},
    };
    struct listing listing = {
        .trace = trace,
        .pairs = st_trace_pairs(trace),
        .labels = labels,
        .unit = unit,
        .offset_unit = unit_for_offsets(unit, trace->duration_ns),
        .grid = {.columns = columns, .column_count = ST_COUNT(columns)},
    };
    if (!listing.pairs)
        return false;
    for (uint32_t at = 0; at < trace->record_count; at++)
        add_record(&listing, at);
    free(listing.pairs);
    if (!st_grid_print(&listing.grid, out, options->colour))
        return false;
    if (trace->dropped)
        st_putf(out, "%" PRIu64 " more record%s dropped from this trace.\n", trace->dropped,
                trace->dropped == 1 ? " was" : "s were");
    return true;
}

bool st_print_trace(struct st_buffer *out, const struct steptrace_profile *profile,
                    const struct st_print_options *options)
{
    struct st_labels labels = {0};
    const char *separator = "";
    bool ok = true;
    for (size_t i = 0; ok && i < profile->loop_count; i++) {
        const struct st_loop *loop = profile->loops[i];
        if (!st_has_last_iteration(&profile->run, loop))
            continue;
        st_put(out, separator);
        separator = "\n";
        print_heading(out, &profile->run, loop, &labels);
        ok = print_records(out, &loop->last, profile->run.unit, &labels, options);
    }
    return st_labels_free(&labels) && ok;
}
