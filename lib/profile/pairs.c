#include "profile/pairs.h"

#include <stdlib.h>

#include "base/array.h"

/* An end that was read from a file has no row yet. */
static bool is_end_of(const struct st_trace_record *end, const struct st_trace_record *begin)
{
    return end->name == begin->name && (end->row == ST_NONE || end->row == begin->row);
}

/* `open` maps each thread to its innermost open begin. False without memory. */
static bool pair_record(const struct st_trace *trace, uint32_t at, struct st_pair *pairs,
                        struct st_map *open)
{
    const struct st_trace_record *record = &trace->records[at];
    uint32_t own = st_map_get(open, record->thread, 0);
    struct st_pair *pair = &pairs[at];
    if (record->op == ST_TRACE_END && own != ST_NONE && is_end_of(record, &trace->records[own])) {
        *pair = pairs[own];
        pair->partner = own;
        pairs[own].partner = at;
        return st_map_put(open, record->thread, 0, pair->thread_depth ? pair->outer : ST_NONE);
    }
    *pair = (struct st_pair){ST_NONE, .outer = own != ST_NONE ? own : st_map_get(open, 0, 0)};
    if (pair->outer != ST_NONE)
        pair->depth = ST_MIN(pairs[pair->outer].depth + 1, ST_MAX_DEPTH);
    if (own != ST_NONE)
        pair->thread_depth = pairs[own].thread_depth + 1;
    pair->stray = record->op == ST_TRACE_END ||
                  (record->op == ST_TRACE_BEGIN && pair->thread_depth >= ST_MAX_DEPTH);
    return record->op != ST_TRACE_BEGIN || st_map_put(open, record->thread, 0, at);
}

struct st_pair *st_trace_pairs(const struct st_trace *trace)
{
    struct st_pair *pairs = calloc(trace->record_count + 1, sizeof *pairs);
    struct st_map open = {0};
    for (uint32_t at = 0; pairs && at < trace->record_count; at++) {
        if (!pair_record(trace, at, pairs, &open)) {
            free(pairs);
            pairs = NULL;
        }
    }
    st_map_free(&open);
    return pairs;
}

void st_trace_drop_strays(struct st_trace *trace, const struct st_pair *pairs)
{
    size_t kept = 0;
    for (size_t i = 0; i < trace->record_count; i++) {
        const struct st_trace_record *record = &trace->records[i];
        if (record->op == ST_TRACE_BEGIN && pairs[i].partner != ST_NONE) {
            struct st_trace_record *end = &trace->records[pairs[i].partner];
            end->row = record->row;
            end->is_loop = record->is_loop;
            end->object = record->object;
        }
        if (!pairs[i].stray)
            trace->records[kept++] = *record;
    }
    trace->dropped += trace->record_count - kept;
    trace->record_count = kept;
}
