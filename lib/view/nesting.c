#include "view/nesting.h"

#include <stdlib.h>

#include "base/array.h"

/* `open` maps each thread to its innermost open begin. False without memory. */
static bool place(const struct st_trace *trace, uint32_t at, struct st_nesting *nesting,
                  struct st_map *open)
{
    const struct st_trace_record *record = &trace->records[at];
    uint32_t own = st_map_get(open, record->thread, 0);
    if (record->op == ST_TRACE_END && own != ST_NONE) {
        uint32_t outer = nesting[own].outer;
        nesting[at] = (struct st_nesting){nesting[own].depth, outer, own};
        bool same_thread = outer != ST_NONE && trace->records[outer].thread == record->thread;
        return st_map_put(open, record->thread, 0, same_thread ? outer : ST_NONE);
    }
    uint32_t outer = own != ST_NONE ? own : st_map_get(open, 0, 0);
    uint32_t depth = outer == ST_NONE ? 0 : ST_MIN(nesting[outer].depth + 1, ST_MAX_DEPTH);
    nesting[at] = (struct st_nesting){depth, outer, ST_NONE};
    return record->op != ST_TRACE_BEGIN || st_map_put(open, record->thread, 0, at);
}

struct st_nesting *st_trace_nesting(const struct st_trace *trace)
{
    struct st_nesting *nesting = calloc(trace->record_count + 1, sizeof *nesting);
    struct st_map open = {0};
    for (uint32_t at = 0; nesting && at < trace->record_count; at++) {
        if (!place(trace, at, nesting, &open)) {
            free(nesting);
            nesting = NULL;
        }
    }
    st_map_free(&open);
    return nesting;
}
