#include "process/thread/thread_loop.h"

#include <stdlib.h>

#include "process/shared/gpu.h"
#include "process/shared/kept_traces.h"
#include "process/shared/loop_history.h"

struct st_lane *st_lane_new(struct st_account *account, enum st_lane_kind kind, uint32_t thread)
{
    struct st_lane *lane = calloc(1, sizeof *lane);
    if (!lane)
        return NULL;
    lane->account = account;
    lane->kind = kind;
    lane->thread = thread;
    lane->counted = st_account_is_implicit(account);
    lane->sheet.roomy_histograms = lane->meeting.sheet.roomy_histograms =
        &account->ledger->roomy_histograms;
    return lane;
}

void st_lane_free(struct st_lane *lane)
{
    st_sheet_free(&lane->sheet);
    st_sheet_free(&lane->meeting.sheet);
    st_log_free(&lane->ended.log);
    free(lane);
}

void st_lane_add_call(struct st_lane *lane, struct st_cell *cell, const struct st_log_entry *entry)
{
    cell->unusual |= entry->argument != 0;
    cell->sums.added_ns += entry->argument;
    st_lane_end_call(lane, cell, entry->argument, entry->argument);
    st_log_append(&lane->sheet.log, entry);
}

void st_lane_open_meeting(struct st_lane *lane)
{
    if (st_lane_is_worker(lane) || lane->meeting_open)
        return;
    struct st_account *account = lane->account;
    st_lock(&account->lock);
    lane->meeting.iteration = lane->iteration;
    lane->meeting.next = account->meetings;
    account->meetings = &lane->meeting;
    st_unlock(&account->lock);
    account->ledger->open_meetings++;
    lane->meeting_open = true;
}

/* The caller holds the account's lock. */
static bool close_meeting(struct st_lane *lane)
{
    if (!lane->meeting_open)
        return true;
    struct st_meeting **link = &lane->account->meetings;
    while (*link != &lane->meeting)
        link = &(*link)->next;
    *link = lane->meeting.next;
    lane->account->ledger->open_meetings--;
    lane->meeting_open = false;
    st_gpu_close_meeting(lane->account, &lane->meeting);
    return st_sheet_absorb(&lane->sheet, &lane->meeting.sheet, lane->start_ns);
}

/* The first half of emptying a cell's column of iterations. It needs no lock. */
static bool count_waiting_iterations(struct st_cell *cell, struct st_figures *into,
                                     struct st_extremes *ns)
{
    if (!into)
        return false;
    into->self_ns += cell->self_sum_ns;
    into->start_sum_ns += cell->start_sum_ns;
    return st_durations_add(&into->iteration, cell->iteration_ns, cell->iteration_count, ns);
}

static void empty_waiting_iterations(struct st_cell *cell)
{
    cell->iteration_count = 0;
    cell->self_sum_ns = cell->start_sum_ns = 0;
}

static void drain_iterations(struct st_lane *lane, struct st_cell *cell)
{
    struct st_extremes ns;
    bool whole = count_waiting_iterations(cell, st_cell_figures(cell), &ns);
    if (whole) {
        st_lock(&lane->account->lock);
        st_history_note_waiting(lane->account, cell, &ns);
        st_unlock(&lane->account->lock);
    }
    empty_waiting_iterations(cell);
    cell->iteration_room = ST_WAITING_ITERATIONS;
    st_lane_check(lane, whole);
}

static void count_long_iteration(struct st_lane *lane, struct st_cell *cell)
{
    struct st_account *account = lane->account;
    if (cell->iteration_count)
        drain_iterations(lane, cell);
    struct st_figures *figures = st_cell_figures(cell);
    if (!figures || !st_distribution_add(&figures->iteration, cell->ns)) {
        st_lane_check(lane, false);
        return;
    }
    figures->self_ns += cell->self_ns;
    figures->start_sum_ns += cell->start_ns;
    st_lock(&account->lock);
    st_history_note(account, &account->rows[cell->label.row].history, lane->iteration,
                    (double)cell->ns);
    st_unlock(&account->lock);
}

static void count_unusual(struct st_lane *lane, struct st_cell *cell)
{
    struct st_figures *figures = st_cell_figures(cell);
    st_lane_check(lane, st_cell_count_calls(cell, figures));
    if (figures && cell->shares.threads && !cell->shares.has_span) {
        figures->threads.count = ST_MAX(figures->threads.count, cell->shares.threads);
        figures->threads.iterations++;
        figures->threads.imbalance_sum += st_cell_imbalance(cell);
    }
    cell->shares = (struct st_shares){0};
    cell->unusual = false;
}

static void count_rows(struct st_lane *lane)
{
    const uint64_t iteration = lane->iteration;
    ST_FOR_EACH_LISTED (cell, &lane->sheet) {
        if (cell->unusual)
            count_unusual(lane, cell);
        cell->ended_calls = cell->call_count;
        cell->listed = false;
        cell->last_ns = cell->ns;
        /* After a long absence, the low bits would not tell the iterations' numbers. */
        if ((cell->ns | (iteration - cell->after_last)) >= ST_SHORT_NS) {
            count_long_iteration(lane, cell);
            cell->after_last = iteration + 1;
            continue;
        }
        size_t at = cell->iteration_count++;
        cell->iteration_ns[at] = (uint32_t)cell->ns;
        cell->iterations[at] = (uint32_t)iteration;
        cell->after_last = iteration + 1;
        cell->self_sum_ns += cell->self_ns;
        cell->start_sum_ns += cell->start_ns;
        if (cell->iteration_count == cell->iteration_room)
            drain_iterations(lane, cell);
    }
    lane->sheet.listed = NULL;
}

static void forget_iteration(struct st_lane *lane)
{
    ST_FOR_EACH_LISTED (cell, &lane->sheet)
        st_cell_forget_calls(cell);
    st_sheet_clear(&lane->sheet);
}

static void end_warmup_iteration(struct st_lane *lane, uint64_t duration_ns)
{
    struct st_account *account = lane->account;
    for (int scope = 0; scope < ST_SCOPES; scope++) {
        account->in[scope].warmup_iterations++;
        account->in[scope].warmup_ns += duration_ns;
    }
    if (account->in[ST_SCOPE_RUN].warmup_iterations >= account->ledger->rules.warmup)
        account->after_warmup_ns = lane->sheet.origin_ns + duration_ns + 1;
    ST_FOR_EACH_LISTED (cell, &lane->sheet) {
        cell->last_ns = cell->ns;
        cell->after_last = lane->iteration + 1;
    }
    forget_iteration(lane);
}

static void hold_trace(struct st_lane *lane, uint64_t duration_ns)
{
    struct st_log *log = &lane->sheet.log, spare = lane->ended.log;
    lane->ended = (struct st_kept_trace){lane->iteration, lane->start_ns, duration_ns, *log};
    spare.limit = log->limit;
    *log = spare;
    st_log_clear(log);
    lane->holds_last_trace = true;
}

/* Most iterations have nothing that other threads must see before the next report. */
static bool needs_account(const struct st_lane *lane, uint64_t duration_ns)
{
    const struct st_log *log = &lane->sheet.log;
    return lane->meeting_open || !lane->counted || log->count > ST_SMALL_LOG || log->dropped ||
           st_traces_is_slow(lane->account, duration_ns);
}

static void enter_in_account(struct st_lane *lane, uint64_t duration_ns)
{
    struct st_account *account = lane->account;
    struct st_sheet *sheet = &lane->sheet;
    bool offers_trace = needs_account(lane, duration_ns);
    st_lock(&account->lock);
    bool whole = close_meeting(lane);
    if (lane->counted)
        st_account_count_values(account, sheet, lane->iteration, true);
    if (offers_trace) {
        struct st_kept_trace trace = {lane->iteration, lane->start_ns, duration_ns, sheet->log};
        st_traces_offer(account, &trace, lane->counted);
        sheet->log = trace.log;
        lane->ended.iteration = lane->iteration;
        lane->holds_last_trace = false;
    } else {
        hold_trace(lane, duration_ns);
    }
    if (!lane->counted)
        end_warmup_iteration(lane, duration_ns);
    st_unlock(&account->lock);
    st_sheet_clear_values(sheet);
    st_lane_check(lane, whole);
}

void st_lane_end_iteration(struct st_lane *lane, uint64_t duration_ns)
{
    if (lane->sheet.values.count || needs_account(lane, duration_ns))
        enter_in_account(lane, duration_ns);
    else
        hold_trace(lane, duration_ns);
    count_rows(lane);
    lane->unpublished_iterations++;
}

void st_lane_abandon_iteration(struct st_lane *lane)
{
    struct st_account *account = lane->account;
    st_lock(&account->lock);
    st_gpu_abandon(account, lane->iteration);
    close_meeting(lane);
    for (int scope = 0; scope < ST_SCOPES; scope++)
        account->in[scope].unfinished++;
    st_unlock(&account->lock);
    forget_iteration(lane);
}

void st_lane_publish_last_times(struct st_lane *lane)
{
    struct st_account *account = lane->account;
    uint64_t after_last = lane->ended.iteration + 1;
    st_lock(&account->lock);
    bool is_news = account->rows[0].after_last < after_last;
    for (size_t row = 0; is_news && row < lane->sheet.cell_capacity; row++) {
        const struct st_cell *cell = lane->sheet.cells[row];
        if (cell && cell->after_last == after_last) {
            account->rows[row].last_ns = cell->last_ns;
            account->rows[row].after_last = after_last;
        }
    }
    st_unlock(&account->lock);
}

/* The caller holds the account's lock. */
static bool publish_row(struct st_account *account, struct st_cell *cell)
{
    struct st_figures *window = &account->rows[cell->label.row].window;
    bool whole = st_cell_drain_calls(cell, window);
    if (cell->iteration_count) {
        struct st_extremes ns;
        whole &= count_waiting_iterations(cell, window, &ns);
        st_history_note_waiting(account, cell, &ns);
        empty_waiting_iterations(cell);
    }
    return (!cell->figures || st_figures_move(window, cell->figures)) && whole;
}

void st_lane_publish(struct st_lane *lane)
{
    if (!lane->unpublished_iterations)
        return;
    st_lane_publish_last_times(lane);
    struct st_account *account = lane->account;
    bool whole = true;
    st_lock(&account->lock);
    account->ended += lane->unpublished_iterations;
    if (lane->holds_last_trace)
        st_traces_offer(account, &lane->ended, false);
    for (size_t row = 0; row < lane->sheet.cell_capacity; row++)
        whole &= !lane->sheet.cells[row] || publish_row(account, lane->sheet.cells[row]);
    st_unlock(&account->lock);
    lane->unpublished_iterations = 0;
    lane->holds_last_trace = false;
    st_lane_check(lane, whole);
}
