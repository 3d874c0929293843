#include "process/lane.h"

#include <stdlib.h>

#include "process/batch.h"
#include "process/gpu.h"

enum { FEWEST_CALLS = 8, MOST_CALLS = 2048, CALLS_A_ROW = 8 };

bool st_lane_introduce(struct st_lane *lane, uint32_t row, uint64_t start_ns)
{
    if (!st_tally_row(&lane->tally, row, !st_lane_is_worker(lane), lane->roomy))
        return false;
    st_account_row_appears(lane->account, row, start_ns);
    return true;
}

void st_lane_count_calls(struct st_lane *lane, struct st_tally *tally)
{
    bool whole = true;
    for (size_t i = 0; i < lane->call_count; i++) {
        struct st_call_time call = lane->calls[i];
        struct st_figures *figures = st_tally_find(tally, call.row);
        if (!figures)
            figures = st_tally_row(tally, call.row, false, lane->roomy);
        whole &= figures && st_distribution_add(&figures->call, call.ns);
    }
    lane->call_count = 0;
    st_lane_check(lane, whole);
}

void st_lane_make_room(struct st_lane *lane)
{
    /* The implicit loop's list fills slowly, and must not go on growing long into a run. */
    size_t most = st_account_is_implicit(lane->account) ? FEWEST_CALLS : MOST_CALLS;
    /* A spill costs a merge of histograms for each row, which only many calls a row pay for. */
    if (!st_lane_is_worker(lane))
        most = ST_MAX(most, CALLS_A_ROW * lane->sheet.rows.count);
    size_t wanted = st_lane_is_worker(lane) ? most : ST_MAX(FEWEST_CALLS, lane->call_count + 1);
    if (lane->call_capacity < most && ST_RESERVE(lane->calls, lane->call_capacity, wanted))
        return;
    st_lane_check(lane, lane->call_capacity > 0);
    lane->spilled = !st_lane_is_worker(lane);
    st_lane_count_calls(lane, st_lane_is_worker(lane) ? &lane->tally : &lane->spill);
}

void st_lane_add_call(struct st_lane *lane, const struct st_log_entry *entry)
{
    struct st_cell *cell = &lane->sheet.cells[entry->row];
    cell->sums.self_ns += entry->argument;
    cell->sums.added_ns += entry->argument;
    st_lane_end_call(lane, entry->row, cell, entry->argument);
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
    return st_sheet_absorb(&lane->sheet, &lane->meeting.sheet);
}

static void count_threads(struct st_thread_figures *threads, const struct st_cell *cell)
{
    threads->count = ST_MAX(threads->count, cell->threads);
    threads->iterations++;
    threads->imbalance_sum += st_cell_imbalance(cell);
}

static void count_iteration(struct st_lane *lane, uint64_t start_ns)
{
    st_lane_count_calls(lane, &lane->tally);
    bool whole = !lane->spilled || st_tally_move(&lane->tally, &lane->spill);
    lane->spilled = false;

    const struct st_sheet *sheet = &lane->sheet;
    for (size_t i = 0; i < sheet->rows.count; i++) {
        uint32_t row = sheet->rows.items[i];
        const struct st_cell *cell = &sheet->cells[row];
        struct st_figures *figures = st_tally_find(&lane->tally, row);
        if (!figures)
            figures = st_tally_row(&lane->tally, row, true, lane->roomy);
        struct st_figures *workers =
            cell->threads ? st_tally_find(&lane->meeting.calls, row) : NULL;
        whole &= !workers || st_figures_move(figures, workers);
        if (!figures || !cell->ran || !st_distribution_add(&figures->iteration, cell->ns)) {
            whole = false;
            continue;
        }
        figures->start_sum_ns += ST_MAX(cell->start_ns, start_ns) - start_ns;
        st_figures_add_sums(figures, &cell->sums);
        if (cell->threads && !cell->has_span)
            count_threads(&figures->threads, cell);
    }
    st_lane_check(lane, whole);
}

void st_lane_end_iteration(struct st_lane *lane, uint64_t start_ns, uint64_t duration_ns)
{
    struct st_account *account = lane->account;
    struct st_ended_iteration ended = {lane->iteration, start_ns, duration_ns, lane->counted};
    st_lock(&account->lock);
    bool whole = close_meeting(lane);
    st_journal_enter(account, &ended, &lane->sheet);
    if (!lane->counted &&
        account->in[ST_SCOPE_RUN].warmup_iterations >= account->ledger->rules.warmup)
        account->after_warmup_ns = start_ns + duration_ns + 1;
    st_unlock(&account->lock);
    st_lane_check(lane, whole);

    if (lane->counted)
        count_iteration(lane, start_ns);
    st_sheet_clear(&lane->sheet);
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

    st_sheet_clear(&lane->sheet);
    st_tally_free(&lane->spill);
    st_tally_free(&lane->meeting.calls);
    lane->call_count = 0;
    lane->spilled = false;
}

void st_lane_publish(struct st_lane *lane)
{
    if (st_lane_is_worker(lane))
        st_lane_share(lane);
    st_batch_settle(lane, false);

    bool whole = true;
    st_lock(&lane->account->lock);
    for (uint32_t row = 0; row < lane->tally.capacity; row++)
        if (lane->tally.rows[row])
            whole &= st_figures_move(&lane->account->rows[row].window, lane->tally.rows[row]);
    st_unlock(&lane->account->lock);
    st_lane_check(lane, whole);
}

void st_lane_free(struct st_lane *lane)
{
    st_sheet_free(&lane->sheet);
    st_sheet_free(&lane->meeting.sheet);
    st_tally_free(&lane->meeting.calls);
    st_tally_free(&lane->tally);
    st_tally_free(&lane->spill);
    st_batch_free(lane->batch);
    free(lane->calls);
    free(lane);
}
