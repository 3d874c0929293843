#include "process/shared/export_samples.h"

#include <stdlib.h>

struct st_sample_lane {
    uint64_t edge_ns;    /* its latest begin or end */
    size_t after_latest; /* one more than its latest sample since then, or 0 */
};

static struct st_sample_lane *lane_of(struct st_sample_export *samples, uint32_t thread)
{
    uint32_t at = st_map_get(&samples->lane_index, thread, 0);
    if (at != ST_NONE)
        return &samples->lanes[at];
    at = samples->lane_index.count;
    return ST_RESERVE(samples->lanes, samples->lane_capacity, at + 1) &&
                   st_map_put(&samples->lane_index, thread, 0, at)
               ? &samples->lanes[at]
               : NULL;
}

bool st_sample_export_take(struct st_sample_export *samples, const struct st_raw_entry *entry,
                           uint64_t t_ns)
{
    struct st_trace *trace = samples->trace;
    bool is_off = entry->label.flags & ST_RAW_OFF_CPU;
    bool is_sample = is_off || entry->label.flags & ST_RAW_SAMPLE;
    if (!is_sample && entry->label.op > ST_TRACE_END)
        return true;
    struct st_sample_lane *lane = lane_of(samples, entry->label.thread);
    if (!lane)
        return false;
    bool has_latest = lane->after_latest;
    struct st_trace_sample *latest = has_latest ? &trace->samples[lane->after_latest - 1] : NULL;
    uint64_t length_ns = is_off ? entry->argument : is_sample ? ST_SAMPLE_PERIOD_NS / 2 : 0;
    /* Time off the CPU is exact, so a sample gives way to it. */
    uint64_t earliest_ns =
        has_latest ? latest->t_ns + (latest->function ? 0 : latest->duration_ns) : lane->edge_ns;
    uint64_t start_ns = ST_MAX(t_ns - ST_MIN(t_ns, length_ns), earliest_ns);
    if (has_latest)
        latest->duration_ns = ST_MIN(latest->duration_ns, start_ns - latest->t_ns);
    if (!is_sample) {
        *lane = (struct st_sample_lane){t_ns, 0};
        return true;
    }

    const char *function = is_off ? NULL : st_export_function(samples->export, entry->argument);
    uint64_t end_ns = ST_MIN(t_ns + (is_off ? 0 : length_ns), trace->duration_ns);
    if (has_latest && latest->function == function &&
        start_ns - (latest->t_ns + latest->duration_ns) < (is_off ? 1 : length_ns)) {
        latest->duration_ns = end_ns - latest->t_ns;
        return true;
    }
    if ((!is_off && !function) ||
        !ST_RESERVE(trace->samples, samples->capacity, trace->sample_count + 1))
        return false;
    trace->samples[trace->sample_count++] =
        (struct st_trace_sample){start_ns, end_ns - start_ns, function, entry->label.thread};
    lane->after_latest = trace->sample_count;
    return true;
}

void st_sample_export_finish(struct st_sample_export *samples)
{
    st_map_free(&samples->lane_index);
    free(samples->lanes);
}
