/* How a worker's lane hands over what it has done. */
#include "process/lane.h"

/* The caller of these two holds the account's lock. */

static bool hand_over_calls(struct st_lane *lane, struct st_meeting *meeting)
{
    bool whole = true, waits = meeting && !st_account_is_implicit(lane->account);
    for (size_t i = 0; i < lane->sheet.rows.count; i++) {
        uint32_t row = lane->sheet.rows.items[i];
        struct st_cell *cell = &lane->sheet.cells[row];
        struct st_figures *figures = lane->tally.rows[row];
        st_figures_add_sums(figures, &cell->sums);
        cell->sums = (struct st_sums){0};
        if (figures->call.count)
            whole &= st_figures_move(waits ? st_tally_row(&meeting->calls, row, false, lane->roomy)
                                           : &lane->account->rows[row].window,
                                     figures);
    }
    return whole;
}

static void count_late_values(struct st_lane *lane)
{
    struct st_sheet *sheet = &lane->sheet;
    for (size_t i = 0; i < sheet->values.count; i++) {
        struct st_samples *samples = &sheet->samples[sheet->values.items[i]];
        st_samples_finish(samples);
        st_account_count_samples(lane->account, sheet->values.items[i], samples, lane->iteration);
    }
}

void st_lane_share(struct st_lane *lane)
{
    struct st_account *account = lane->account;
    struct st_sheet *sheet = &lane->sheet;
    if (!sheet->rows.count && !sheet->values.count)
        return;
    st_lane_count_calls(lane, &lane->tally);

    st_lock(&account->lock);
    struct st_meeting *meeting = st_account_meeting(account, lane->iteration);
    bool whole = !lane->counted || hand_over_calls(lane, meeting);
    if (st_account_is_implicit(account))
        whole &= st_sheet_add_values(&account->ledger->implicit.window, sheet);
    if (meeting) {
        whole &= st_sheet_share(&meeting->sheet, sheet);
    } else {
        if (lane->counted)
            count_late_values(lane);
        st_sheet_clear(sheet);
    }
    st_unlock(&account->lock);
    st_lane_check(lane, whole);
}

void st_lane_switch(struct st_lane *lane, uint64_t iteration, bool counted)
{
    st_lane_share(lane);
    st_sheet_clear(&lane->sheet);
    lane->iteration = iteration;
    lane->counted = counted;
}

void st_lane_check_warmup(const struct st_lane *lane, uint64_t iteration, uint64_t now_ns)
{
    struct st_account *account = lane->account;
    uint64_t after_warmup_ns = account->after_warmup_ns;
    if (!after_warmup_ns || now_ns + 1 < after_warmup_ns)
        return;
    st_lock(&account->lock);
    if (!st_account_meeting(account, iteration))
        st_account_report_locked(account, ST_NAME_NULL,
                                 (struct st_problem){.kind = ST_PROBLEM_LIMIT,
                                                     .cause = ST_CAUSE_WARMUP_PARENT,
                                                     .count = 1,
                                                     .first_iteration = iteration});
    st_unlock(&account->lock);
}
