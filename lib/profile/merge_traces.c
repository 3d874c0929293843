/* Pools the slowest traces, and chooses the last. */
#include <stdlib.h>

#include "base/array.h"
#include "profile/keep.h"
#include "profile/merge_loop.h"

static bool copy_trace(struct st_trace *into, const struct st_trace *from, const uint32_t *place,
                       const struct st_merger *merger)
{
    st_trace_free(into);
    *into = *from;
    into->source += merger->source_offset;
    into->rank = st_merged_rank(merger, from->rank);

    into->record_count = into->sample_count = 0;
    into->samples = NULL;
    into->records = from->record_count ? calloc(from->record_count, sizeof *from->records) : NULL;
    for (size_t i = 0; i < from->record_count; i++) {
        struct st_trace_record record = from->records[i];
        if (!into->records || !st_merge_string(merger, &record.name) ||
            !st_merge_string(merger, &record.object))
            return false;
        if (record.row != ST_NONE)
            record.row = place[record.row];
        into->records[into->record_count++] = record;
    }
    if (!ST_ASSIGN(into->samples, 0, from->samples, from->sample_count))
        return false;
    for (; into->sample_count < from->sample_count; into->sample_count++)
        if (!st_merge_string(merger, &into->samples[into->sample_count].function))
            return false;
    return true;
}

/* Of runs, the later run's. Of ranks, the furthest iteration, on the rank where it took longest. */
static bool is_later(const struct st_trace *trace, const struct st_trace *known, enum st_merge mode)
{
    return mode == ST_MERGE_RUNS || trace->iteration > known->iteration ||
           (trace->iteration == known->iteration && trace->duration_ns > known->duration_ns);
}

bool st_merge_traces(struct st_loop *into, const struct st_loop *from, const uint32_t *place,
                     const struct st_merger *merger)
{
    for (size_t i = 0; i < from->slowest_count; i++) {
        struct st_trace *kept = st_keep_slow_trace(into, from->slowest[i].duration_ns);
        if (kept && !copy_trace(kept, &from->slowest[i], place, merger))
            return false;
    }
    if (!from->has_last || (into->has_last && !is_later(&from->last, &into->last, merger->mode)))
        return true;
    into->has_last = true;
    return copy_trace(&into->last, &from->last, place, merger);
}
