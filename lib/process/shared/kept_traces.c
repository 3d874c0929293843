#include "process/shared/kept_traces.h"

enum { SMALLEST_TRACE = 16 };

/* What the loops' trace capacities should add up to. Each has a trace in every slot, and two more
 * on its thread. */
#define TRACE_ROOM (((size_t)48 << 20) / sizeof(struct st_raw_entry) / (ST_SLOWEST + 4))

static struct st_kept_trace *free_slot(struct st_loop_state *loop_state)
{
    unsigned taken = loop_state->last ? 1U << (loop_state->last - loop_state->traces) : 0;
    for (size_t i = 0; i < loop_state->slowest_count; i++)
        taken |= 1U << (loop_state->slowest[i] - loop_state->traces);
    return &loop_state->traces[__builtin_ctz(~taken)];
}

/* Half of the room that other loops leave, so that busy loops come to equal shares. Loops that have
 * stopped give nothing back, so a latecomer gets a small share on top of the budget. */
static size_t trace_share(const struct st_loop_state *loop_state)
{
    const struct st_run_state *run_state = loop_state->run_state;
    size_t left =
        TRACE_ROOM - ST_MIN(run_state->trace_capacities - loop_state->trace_capacity, TRACE_ROOM);
    size_t share = ST_MAX(left / 2, TRACE_ROOM / 4 / run_state->tracing_loops);
    size_t limit = ST_TRACE_RECORDS;
    while (limit > share && limit > SMALLEST_TRACE)
        limit /= 2;
    return limit;
}

/* Traces change places, so small ones grow together: one left behind would allocate at any time
 * later. */
static void resize_traces(struct st_loop_state *loop_state, struct st_raw_trace *newcomer)
{
    loop_state->run_state->tracing_loops += !loop_state->trace_limit;
    loop_state->trace_limit = trace_share(loop_state);
    st_raw_shrink(newcomer, loop_state->trace_limit);
    size_t capacity =
        ST_MIN(ST_MAX(newcomer->capacity, loop_state->trace_capacity), loop_state->trace_limit);
    if (capacity == loop_state->trace_capacity)
        return;
    loop_state->run_state->trace_capacities += capacity - loop_state->trace_capacity;
    loop_state->trace_capacity = capacity;
    for (struct st_kept_trace *trace = loop_state->traces;
         trace < loop_state->traces + ST_COUNT(loop_state->traces); trace++) {
        st_raw_shrink(&trace->raw, capacity);
        if (capacity <= ST_SMALL_TRACE)
            (void)ST_RESERVE(trace->raw.entries, trace->raw.capacity, capacity);
    }
}

static void rank_among_slowest(struct st_loop_state *loop_state, struct st_kept_trace *trace)
{
    loop_state->slowest_count += loop_state->slowest_count < ST_SLOWEST;
    size_t at = loop_state->slowest_count - 1;
    for (; at > 0 && loop_state->slowest[at - 1]->duration_ns < trace->duration_ns; at--)
        loop_state->slowest[at] = loop_state->slowest[at - 1];
    loop_state->slowest[at] = trace;
    if (loop_state->slowest_count == ST_SLOWEST)
        loop_state->slow_from_ns = loop_state->slowest[ST_SLOWEST - 1]->duration_ns + 1;
}

void st_traces_offer(struct st_loop_state *loop_state, struct st_kept_trace *offered, bool counted)
{
    struct st_raw_trace *raw = &offered->raw;
    bool is_last = !loop_state->last || loop_state->last->iteration < offered->iteration;
    bool is_slow = counted && st_traces_is_slow(loop_state, offered->duration_ns);
    if (raw->capacity > loop_state->trace_capacity || raw->count > ST_SMALL_TRACE || raw->dropped)
        resize_traces(loop_state, raw);
    if (is_last)
        loop_state->last = NULL;
    struct st_kept_trace *trace = free_slot(loop_state);
    struct st_raw_trace emptied = trace->raw;
    *trace = *offered;
    *raw = emptied;
    raw->limit = loop_state->trace_limit;
    st_raw_clear(raw);

    if (is_last)
        loop_state->last = trace;
    if (is_slow)
        rank_among_slowest(loop_state, trace);
}
