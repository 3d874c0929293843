#include "process/lane.h"

#include <stdlib.h>

#include "process/batch.h"

enum { FEWEST_CALLS = 8, MOST_CALLS = 2048, CALLS_A_ROW = 8 };

static void check(const struct st_lane *lane, bool had_memory)
{
    if (!had_memory)
        st_account_limit(lane->account, ST_LIMIT_MEMORY, lane->iteration);
}

bool st_lane_introduce(struct st_lane *lane, uint32_t row)
{
    if (!st_tally_row(&lane->tally, row, !lane->worker, lane->roomy))
        return false;
    st_account_row_appears(lane->account, row);
    return true;
}

static void count_calls(struct st_lane *lane, struct st_tally *tally)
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
    check(lane, whole);
}

void st_lane_make_room(struct st_lane *lane)
{
    /* The implicit loop's list fills slowly, and must not go on growing long into a run. */
    size_t most = st_account_is_implicit(lane->account) ? FEWEST_CALLS : MOST_CALLS;
    /* A spill costs a merge of histograms for each row, which only many calls a row pay for. */
    if (!lane->worker)
        most = ST_MAX(most, CALLS_A_ROW * lane->sheet.rows.count);
    size_t wanted = lane->worker ? most : ST_MAX(FEWEST_CALLS, lane->call_count + 1);
    if (lane->call_capacity < most && ST_RESERVE(lane->calls, lane->call_capacity, wanted))
        return;
    check(lane, lane->call_capacity > 0);
    lane->spilled = !lane->worker;
    count_calls(lane, lane->worker ? &lane->tally : &lane->spill);
}

void st_lane_open_meeting(struct st_lane *lane)
{
    if (lane->worker || lane->meeting_open)
        return;
    struct st_account *account = lane->account;
    st_lock(&account->lock);
    lane->meeting.iteration = lane->iteration;
    lane->meeting.next = account->meetings;
    account->meetings = &lane->meeting;
    st_unlock(&account->lock);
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
    lane->meeting_open = false;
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
    count_calls(lane, &lane->tally);
    bool whole = !lane->spilled || st_tally_move(&lane->tally, &lane->spill);
    lane->spilled = false;

    const struct st_sheet *sheet = &lane->sheet;
    for (size_t i = 0; i < sheet->rows.count; i++) {
        uint32_t row = sheet->rows.items[i];
        const struct st_cell *cell = &sheet->cells[row];
        struct st_figures *figures = st_tally_find(&lane->tally, row);
        if (!figures)
            figures = st_tally_row(&lane->tally, row, true, lane->roomy);
        if (!figures || !cell->ran || !st_distribution_add(&figures->iteration, cell->ns)) {
            whole = false;
            continue;
        }
        figures->start_sum_ns += ST_MAX(cell->start_ns, start_ns) - start_ns;
        st_figures_add_sums(figures, &cell->sums);
        if (cell->threads)
            count_threads(&figures->threads, cell);
    }
    check(lane, whole);
}

void st_lane_end_iteration(struct st_lane *lane, uint64_t start_ns, uint64_t duration_ns)
{
    struct st_account *account = lane->account;
    struct st_ended_iteration ended = {lane->iteration, start_ns, duration_ns, lane->counted};
    st_lock(&account->lock);
    bool whole = close_meeting(lane);
    st_journal_enter(account, &ended, &lane->sheet);
    st_unlock(&account->lock);
    check(lane, whole);

    if (lane->counted)
        count_iteration(lane, start_ns);
    st_sheet_clear(&lane->sheet);
}

void st_lane_abandon_iteration(struct st_lane *lane)
{
    struct st_account *account = lane->account;
    st_lock(&account->lock);
    close_meeting(lane);
    for (int scope = 0; scope < ST_SCOPES; scope++)
        account->in[scope].unfinished++;
    st_unlock(&account->lock);

    st_sheet_clear(&lane->sheet);
    st_tally_free(&lane->spill);
    lane->call_count = 0;
    lane->spilled = false;
}

static void count_worker_calls(struct st_lane *lane)
{
    count_calls(lane, &lane->tally);
    for (size_t i = 0; lane->counted && i < lane->sheet.rows.count; i++) {
        uint32_t row = lane->sheet.rows.items[i];
        st_figures_add_sums(lane->tally.rows[row], &lane->sheet.cells[row].sums);
        lane->sheet.cells[row].sums = (struct st_sums){0};
    }
}

void st_lane_share(struct st_lane *lane)
{
    struct st_account *account = lane->account;
    struct st_sheet *sheet = &lane->sheet;
    if (!sheet->rows.count && !sheet->values.count)
        return;
    count_worker_calls(lane);

    bool whole = true;
    st_lock(&account->lock);
    struct st_meeting *meeting = st_account_meeting(account, lane->iteration);
    if (st_account_is_implicit(account))
        whole = st_sheet_add_values(&account->ledger->implicit.window, sheet);
    if (meeting) {
        whole &= st_sheet_share(&meeting->sheet, sheet);
    } else {
        for (size_t i = 0; lane->counted && i < sheet->values.count; i++) {
            struct st_samples *samples = &sheet->samples[sheet->values.items[i]];
            st_samples_finish(samples);
            st_account_count_samples(account, sheet->values.items[i], samples, lane->iteration);
        }
        st_sheet_clear(sheet);
    }
    st_unlock(&account->lock);
    check(lane, whole);
}

void st_lane_switch(struct st_lane *lane, uint64_t iteration, bool counted)
{
    st_lane_share(lane);
    st_sheet_clear(&lane->sheet);
    lane->iteration = iteration;
    lane->counted = counted;
}

void st_lane_publish(struct st_lane *lane)
{
    if (lane->worker)
        st_lane_share(lane);
    st_batch_settle(lane, false);
    check(lane, st_tally_publish(lane->account, &lane->tally));
}

void st_lane_free(struct st_lane *lane)
{
    st_sheet_free(&lane->sheet);
    st_sheet_free(&lane->meeting.sheet);
    st_tally_free(&lane->tally);
    st_tally_free(&lane->spill);
    st_batch_free(lane->batch);
    free(lane->calls);
    free(lane);
}
