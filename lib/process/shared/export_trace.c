#include "process/shared/export_trace.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "process/shared/export_samples.h"
#include "profile/pairs.h"

/* Workers' entries were appended thread by thread. Ties keep their order. */
static int by_time(const void *left, const void *right)
{
    const struct st_raw_entry *a = *(const struct st_raw_entry *const *)left;
    const struct st_raw_entry *b = *(const struct st_raw_entry *const *)right;
    return a->ns != b->ns ? ST_COMPARE(a->ns, b->ns) : ST_COMPARE(a, b);
}

static struct st_trace_gpu find_gpu(const struct st_raw_trace *raw, const struct st_map *spans,
                                    uint64_t launch, uint64_t t_ns)
{
    uint32_t at = st_map_get(spans, launch, 0);
    if (at == ST_NONE)
        return (struct st_trace_gpu){.state = ST_GPU_PENDING};
    struct st_trace_gpu gpu = raw->spans[at].gpu;
    if (gpu.state == ST_GPU_MEASURED)
        gpu.start_ns += t_ns;
    return gpu;
}

static bool convert(struct st_export *export, const struct st_kept_trace *kept,
                    const struct st_map *spans, const struct st_raw_entry *entry, uint64_t t_ns,
                    struct st_trace_record *record)
{
    bool is_value = entry->label.op == ST_TRACE_SET || entry->label.op == ST_TRACE_ADD;
    *record = (struct st_trace_record){
        .t_ns = t_ns,
        .op = entry->label.op,
        .thread = entry->label.thread,
        .row = is_value ? ST_NONE : export->places[entry->label.row],
        .is_loop = entry->label.flags & ST_RAW_LOOP,
        .repaired = entry->label.flags & ST_RAW_REPAIRED,
        .name = st_export_name(export, entry->label.name),
    };
    if (is_value) {
        memcpy(&record->value, &entry->argument, sizeof record->value);
        if (isinf(record->value))
            record->infinity = record->value < 0 ? -1 : 1;
        record->value = isfinite(record->value) ? record->value : NAN;
    } else if (entry->label.op == ST_TRACE_TIME) {
        record->duration_ns = entry->argument;
    } else if (entry->label.flags & ST_RAW_LAUNCH) {
        record->gpu = find_gpu(&kept->raw, spans, entry->argument, record->t_ns);
    }
    if (entry->label.object)
        record->object = st_profile_string(
            export->profile, st_names_text(export->run_state->rules.objects, entry->label.object));
    return record->name && (record->object || !entry->label.object);
}

/* A step beneath a parent starts its depth anew, and one may be dropped while open. Either can
 * break what printers count on: that each thread's records nest, within the limit. */
static bool drop_what_does_not_nest(struct st_trace *trace)
{
    struct st_pair *pairs = st_trace_pairs(trace);
    if (!pairs)
        return false;
    st_trace_drop_strays(trace, pairs);
    free(pairs);
    return true;
}

bool st_export_trace(struct st_export *export, const struct st_kept_trace *kept,
                     struct st_trace *trace)
{
    const struct st_raw_trace *raw = &kept->raw;
    *trace = (struct st_trace){.iteration = kept->iteration,
                               .duration_ns = kept->duration_ns,
                               .dropped = raw->dropped,
                               .rank = export->profile->run.rank};
    if (!raw->count)
        return true;

    struct st_map spans = {0};
    const struct st_raw_entry **sorted = calloc(raw->count, sizeof *sorted);
    trace->records = calloc(raw->count, sizeof *trace->records);
    bool ok = sorted && trace->records;
    for (size_t i = 0; ok && i < raw->span_count; i++)
        ok = st_map_put(&spans, raw->spans[i].launch, 0, i);
    if (ok) {
        for (size_t i = 0; i < raw->count; i++)
            sorted[i] = &raw->entries[i];
        qsort(sorted, raw->count, sizeof *sorted, by_time);
    }
    /* The trace's time stands still during our pauses, as its steps' did. */
    uint64_t paused_ns = 0, resumed_ns = 0;
    struct st_sample_export samples = {.export = export, .trace = trace};
    for (size_t i = 0; ok && i < raw->count; i++) {
        const struct st_raw_entry *entry = sorted[i];
        if (entry->label.flags & ST_RAW_PAUSE) {
            paused_ns += entry->argument;
            resumed_ns = entry->ns + entry->argument;
            continue;
        }
        uint64_t ns = ST_MAX(ST_MAX(entry->ns, resumed_ns) - paused_ns, kept->start_ns);
        uint64_t t_ns = ST_MIN(ns - kept->start_ns, kept->duration_ns);
        ok = (!export->profile->run.sampling.taken ||
              st_sample_export_take(&samples, entry, t_ns)) &&
             (entry->label.flags & (ST_RAW_SAMPLE | ST_RAW_OFF_CPU) ||
              convert(export, kept, &spans, entry, t_ns, &trace->records[trace->record_count++]));
    }
    st_sample_export_finish(&samples);
    st_map_free(&spans);
    free(sorted);
    return ok && drop_what_does_not_nest(trace);
}
