#include "profile/keep.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

struct st_trace *st_keep_slow_trace(struct st_loop *loop, uint64_t duration_ns)
{
    size_t at = loop->slowest_count;
    while (at > 0 && loop->slowest[at - 1].duration_ns < duration_ns)
        at--;
    if (at == ST_SLOWEST)
        return NULL;
    if (loop->slowest_count == ST_SLOWEST)
        free(loop->slowest[--loop->slowest_count].records);
    struct st_trace *trace = &loop->slowest[at];
    memmove(trace + 1, trace, (loop->slowest_count++ - at) * sizeof *trace);
    *trace = (struct st_trace){.duration_ns = duration_ns, .rank = -1};
    return trace;
}

static struct st_series **series_of(struct st_row *row, bool gpu)
{
    return gpu ? &row->gpu_history : &row->history;
}

static void keep_rows(struct st_loop *loop, bool gpu, uint32_t room)
{
    /* First how many rows of each depth have history, then how many may. */
    uint32_t at_depth[ST_MAX_DEPTH + 1] = {0};
    struct st_row *end = loop->rows + loop->row_count;
    for (struct st_row *row = loop->rows; row < end; row++)
        at_depth[row->depth] += *series_of(row, gpu) != NULL;
    for (size_t depth = 0; depth <= ST_MAX_DEPTH; depth++) {
        at_depth[depth] = ST_MIN(at_depth[depth], room);
        room -= at_depth[depth];
    }
    for (struct st_row *row = loop->rows; row < end; row++) {
        struct st_series **series = series_of(row, gpu);
        if (at_depth[row->depth]) {
            at_depth[row->depth] -= *series != NULL;
        } else {
            free(*series);
            *series = NULL;
        }
    }
}

static void keep_values(struct st_loop *loop, uint32_t room)
{
    for (size_t i = 0; i < loop->value_count; i++) {
        struct st_value *value = &loop->values[i];
        if (room) {
            room -= value->history != NULL;
        } else {
            free(value->history);
            value->history = NULL;
        }
    }
}

void st_keep_outer_history(struct st_loop *loop)
{
    keep_rows(loop, false, ST_HISTORY_ROWS + 1); /* the root comes on top of the limit */
    keep_rows(loop, true, ST_HISTORY_ROWS);
    keep_values(loop, ST_HISTORY_VALUES);
}

void st_keep_no_history(struct st_loop *loop)
{
    keep_rows(loop, false, 0);
    keep_rows(loop, true, 0);
    keep_values(loop, 0);
    loop->history = (struct st_history){0};
}
