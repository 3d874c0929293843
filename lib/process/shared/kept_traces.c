#include "process/shared/kept_traces.h"

#include "process/shared/run_state.h"

enum { SMALLEST_LOG = 16 };

/* What the loops' trace capacities should add up to. Each has a log in every slot, and two more
 * on its thread. */
#define TRACE_ROOM (((size_t)48 << 20) / sizeof(struct st_log_entry) / (ST_SLOWEST + 4))

static struct st_kept_trace *free_slot(struct st_account *account)
{
    unsigned taken = account->last ? 1U << (account->last - account->traces) : 0;
    for (size_t i = 0; i < account->slowest_count; i++)
        taken |= 1U << (account->slowest[i] - account->traces);
    return &account->traces[__builtin_ctz(~taken)];
}

/* Half of the room that other loops leave, so that busy loops come to equal shares. Loops that have
 * stopped give nothing back, so a latecomer gets a small share on top of the budget. */
static size_t trace_share(const struct st_account *account)
{
    const struct st_ledger *ledger = account->ledger;
    size_t left =
        TRACE_ROOM - ST_MIN(ledger->trace_capacities - account->trace_capacity, TRACE_ROOM);
    size_t share = ST_MAX(left / 2, TRACE_ROOM / 4 / ledger->tracing_loops);
    size_t limit = ST_TRACE_RECORDS;
    while (limit > share && limit > SMALLEST_LOG)
        limit /= 2;
    return limit;
}

/* Logs change places, so small ones grow together: one left behind would allocate at any time
 * later. */
static void resize_logs(struct st_account *account, struct st_log *newcomer)
{
    account->ledger->tracing_loops += !account->trace_limit;
    account->trace_limit = trace_share(account);
    st_log_shrink(newcomer, account->trace_limit);
    size_t capacity =
        ST_MIN(ST_MAX(newcomer->capacity, account->trace_capacity), account->trace_limit);
    if (capacity == account->trace_capacity)
        return;
    account->ledger->trace_capacities += capacity - account->trace_capacity;
    account->trace_capacity = capacity;
    for (struct st_kept_trace *trace = account->traces;
         trace < account->traces + ST_COUNT(account->traces); trace++) {
        st_log_shrink(&trace->log, capacity);
        if (capacity <= ST_SMALL_LOG)
            (void)ST_RESERVE(trace->log.entries, trace->log.capacity, capacity);
    }
}

static void rank_among_slowest(struct st_account *account, struct st_kept_trace *trace)
{
    account->slowest_count += account->slowest_count < ST_SLOWEST;
    size_t at = account->slowest_count - 1;
    for (; at > 0 && account->slowest[at - 1]->duration_ns < trace->duration_ns; at--)
        account->slowest[at] = account->slowest[at - 1];
    account->slowest[at] = trace;
    if (account->slowest_count == ST_SLOWEST)
        account->slow_from_ns = account->slowest[ST_SLOWEST - 1]->duration_ns + 1;
}

void st_traces_offer(struct st_account *account, struct st_kept_trace *offered, bool counted)
{
    struct st_log *log = &offered->log;
    bool is_last = !account->last || account->last->iteration < offered->iteration;
    bool is_slow = counted && st_traces_is_slow(account, offered->duration_ns);
    if (log->capacity > account->trace_capacity || log->count > ST_SMALL_LOG || log->dropped)
        resize_logs(account, log);
    if (is_last)
        account->last = NULL;
    struct st_kept_trace *trace = free_slot(account);
    struct st_log emptied = trace->log;
    *trace = *offered;
    *log = emptied;
    log->limit = account->trace_limit;
    st_log_clear(log);

    if (is_last)
        account->last = trace;
    if (is_slow)
        rank_among_slowest(account, trace);
}
