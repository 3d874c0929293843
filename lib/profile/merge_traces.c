/* Pools the slowest traces, and chooses the last. */
#include <stdlib.h>

#include "base/array.h"
#include "profile/keep.h"
#include "profile/merge_loop.h"

static uint64_t waited_ns(const struct st_trace *trace, const struct st_merger *merger)
{
    return merger->waits.profile ? st_waited_in_trace(&merger->waits, trace) : trace->wait_ns;
}

static bool copy_trace(struct st_trace *into, const struct st_trace *from, const uint32_t *place,
                       const struct st_merger *merger)
{
    st_trace_free(into);
    *into = *from;
    into->source += merger->source_offset;
    into->rank = st_merged_rank(merger, from->rank);
    into->wait_ns = waited_ns(from, merger);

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
static bool is_later(const struct st_trace *trace, const struct st_trace *known,
                     const struct st_merger *merger)
{
    if (merger->mode == ST_MERGE_RUNS || trace->iteration != known->iteration)
        return merger->mode == ST_MERGE_RUNS || trace->iteration > known->iteration;
    if (trace->duration_ns != known->duration_ns)
        return trace->duration_ns > known->duration_ns;
    return st_merged_rank(merger, trace->rank) < known->rank;
}

/* Ranks that meet take equally long, so waiting counts half. An iteration then comes from the rank
 * that the others waited for, and one in which all waited long is still among the slowest. */
static bool outweighs(const struct st_trace *a, const struct st_trace *b)
{
    uint64_t weight = a->duration_ns - a->wait_ns / 2, other = b->duration_ns - b->wait_ns / 2;
    if (weight != other)
        return weight > other;
    return a->iteration != b->iteration ? a->iteration < b->iteration : a->rank < b->rank;
}

/* Where the trace of a rank goes, or NULL. An iteration has one place. */
static struct st_trace *contest(struct st_loop *loop, const struct st_trace *offered)
{
    struct st_trace *rival = NULL;
    for (struct st_trace *kept = loop->slowest; kept < loop->slowest + loop->slowest_count;
         kept++) {
        if (kept->iteration == offered->iteration)
            return outweighs(offered, kept) ? kept : NULL;
        if (!rival || outweighs(rival, kept))
            rival = kept;
    }
    if (loop->slowest_count == ST_SLOWEST)
        return outweighs(offered, rival) ? rival : NULL;
    loop->slowest[loop->slowest_count] = (struct st_trace){0};
    return &loop->slowest[loop->slowest_count++];
}

static int by_duration(const void *left, const void *right)
{
    const struct st_trace *a = left, *b = right;
    if (a->duration_ns != b->duration_ns)
        return ST_COMPARE(b->duration_ns, a->duration_ns);
    return ST_COMPARE(a->iteration, b->iteration);
}

bool st_merge_traces(struct st_loop *into, const struct st_loop *from, const uint32_t *place,
                     const struct st_merger *merger)
{
    for (size_t i = 0; i < from->slowest_count; i++) {
        struct st_trace offered = from->slowest[i];
        offered.rank = st_merged_rank(merger, offered.rank);
        offered.wait_ns = waited_ns(&offered, merger);
        struct st_trace *kept = merger->mode == ST_MERGE_RANKS
                                    ? contest(into, &offered)
                                    : st_keep_slow_trace(into, offered.duration_ns);
        if (kept && !copy_trace(kept, &from->slowest[i], place, merger))
            return false;
    }
    if (merger->mode == ST_MERGE_RANKS)
        qsort(into->slowest, into->slowest_count, sizeof *into->slowest, by_duration);
    if (!from->has_last || (into->has_last && !is_later(&from->last, &into->last, merger)))
        return true;
    into->has_last = true;
    return copy_trace(&into->last, &from->last, place, merger);
}
