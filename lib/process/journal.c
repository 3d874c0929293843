#include "process/journal.h"

#include <stdlib.h>

#include "process/gpu.h"
#include "process/ledger.h"

/* Sums of any number of values up to this size stay finite. */
#define LARGEST_IN_HISTORY 1e280L

enum { SMALLEST_LOG = 16, SMALL_LOG = 4096 };

/* What the loops' trace capacities should add up to. Each has a log in every slot, and one more
 * that is being written. */
#define TRACE_ROOM (((size_t)48 << 20) / sizeof(struct st_log_entry) / (ST_SLOWEST + 3))

struct st_series *st_journal_new_series(struct st_account *account)
{
    if (st_account_is_implicit(account))
        return NULL;
    if (account->ledger->series >= ST_MAX_SERIES) {
        st_account_report_locked(
            account, 0,
            (struct st_problem){.kind = ST_PROBLEM_LIMIT,
                                .cause = ST_CAUSE_HISTORY_FULL,
                                .count = 1,
                                .first_iteration = ST_MAX(account->begun, 1) - 1});
        return NULL;
    }
    struct st_series *series = calloc(1, sizeof *series);
    account->ledger->series += series != NULL;
    st_ledger_check(account->ledger, series != NULL);
    return series;
}

static void forget_deepest(struct st_account *account)
{
    struct st_account_row *rows = account->rows;
    uint32_t victim = 0, count = account->row_index.count;
    for (uint32_t row = 1; row < count; row++)
        if (rows[row].history && rows[row].depth >= rows[victim].depth)
            victim = row;
    free(rows[victim].history);
    rows[victim].history = NULL;
    account->ledger->series--;
    account->rows_with_history--;

    account->deepest_with_history = 0;
    for (uint32_t row = 1; row < count; row++)
        if (rows[row].history)
            account->deepest_with_history = ST_MAX(account->deepest_with_history, rows[row].depth);
}

void st_journal_follow_row(struct st_account *account, uint32_t row)
{
    struct st_account_row *entry = &account->rows[row];
    /* A mark has no time to follow, and the root comes on top of the limit. */
    if (entry->kind == ST_KIND_MARK)
        return;
    if (row && account->rows_with_history == ST_HISTORY_ROWS) {
        if (entry->depth >= account->deepest_with_history)
            return;
        forget_deepest(account);
    }
    entry->history = st_journal_new_series(account);
    if (row && entry->history) {
        account->rows_with_history++;
        account->deepest_with_history = ST_MAX(account->deepest_with_history, entry->depth);
    }
}

void st_journal_follow_value(struct st_account *account, uint32_t value)
{
    if (account->values_with_history == ST_HISTORY_VALUES)
        return;
    account->values[value].history = st_journal_new_series(account);
    account->values_with_history += account->values[value].history != NULL;
}

static void widen(struct st_series *series)
{
    if (series)
        st_series_widen(series);
}

uint32_t st_journal_point(struct st_account *account, uint64_t iteration)
{
    struct st_history *history = &account->history;
    while (iteration / ST_HISTORY_POINTS >= history->width) {
        for (uint32_t row = 0; row < account->row_index.count; row++) {
            widen(account->rows[row].history);
            widen(account->rows[row].gpu ? account->rows[row].gpu->history : NULL);
        }
        for (uint32_t value = 0; value < account->value_index.count; value++)
            widen(account->values[value].history);
        history->width *= 2;
        history->points = (history->points + 1) / 2;
    }
    uint32_t point = iteration >> __builtin_ctzll(history->width);
    if (point >= history->points)
        history->points = point + 1;
    return point;
}

void st_journal_enter_values(struct st_account *account, struct st_sheet *sheet, uint64_t iteration)
{
    for (size_t i = 0; i < sheet->values.count; i++) {
        uint32_t value = sheet->values.items[i];
        struct st_samples *samples = &sheet->samples[value];
        st_samples_finish(samples);
        st_account_count_samples(account, value, samples, iteration);
        if (account->values[value].history && samples->finite.count) {
            long double total =
                ST_MAX(-LARGEST_IN_HISTORY, ST_MIN(samples->finite.total, LARGEST_IN_HISTORY));
            st_series_note(account->values[value].history, st_journal_point(account, iteration),
                           iteration, (double)total);
        }
    }
}

bool st_journal_is_among_slowest(const struct st_account *account, uint64_t duration_ns)
{
    return account->slowest_count < ST_SLOWEST ||
           duration_ns > account->slowest[ST_SLOWEST - 1]->duration_ns;
}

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
        if (capacity <= SMALL_LOG)
            (void)ST_RESERVE(trace->log.entries, trace->log.capacity, capacity);
    }
}

void st_journal_keep_trace(struct st_account *account, const struct st_ended_iteration *ended,
                           struct st_log *log, bool is_last)
{
    if (log->capacity > account->trace_capacity || log->count > SMALL_LOG || log->dropped)
        resize_logs(account, log);
    if (is_last)
        account->last = NULL;
    struct st_kept_trace *trace = free_slot(account);
    if (is_last) {
        account->last = trace;
        account->last_serial++;
    }
    struct st_log emptied = trace->log;
    *trace = (struct st_kept_trace){ended->number, ended->start_ns, ended->duration_ns, *log};
    *log = emptied;
    log->limit = account->trace_limit;
    st_log_clear(log);

    if (!ended->counted || !st_journal_is_among_slowest(account, ended->duration_ns))
        return;
    account->slowest_count += account->slowest_count < ST_SLOWEST;
    size_t at = account->slowest_count - 1;
    for (; at > 0 && account->slowest[at - 1]->duration_ns < trace->duration_ns; at--)
        account->slowest[at] = account->slowest[at - 1];
    account->slowest[at] = trace;
}

void st_journal_enter(struct st_account *account, const struct st_ended_iteration *ended,
                      struct st_sheet *sheet)
{
    account->ended++;
    st_journal_keep_trace(account, ended, &sheet->log, true);
    uint32_t point = ended->counted ? st_journal_point(account, ended->number) : 0;
    for (size_t i = 0; i < sheet->rows.count; i++) {
        uint32_t row = sheet->rows.items[i];
        const struct st_cell *cell = &sheet->cells[row];
        if (!cell->ran)
            continue;
        st_journal_note_last_time(account, row, cell->ns);
        if (ended->counted && account->rows[row].history)
            st_series_note(account->rows[row].history, point, ended->number, (double)cell->ns);
    }
    if (ended->counted)
        st_journal_enter_values(account, sheet, ended->number);
    for (int scope = 0; !ended->counted && scope < ST_SCOPES; scope++) {
        account->in[scope].warmup_iterations++;
        account->in[scope].warmup_ns += ended->duration_ns;
    }
}
