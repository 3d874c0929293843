/* How a worker's lane hands over what it has done. */
#include "process/thread/thread_loop.h"

/* For calls that no open iteration waits for. The caller holds the account's lock. */
static bool count_at_once(struct st_lane *lane)
{
    bool whole = true;
    ST_FOR_EACH_LISTED (cell, &lane->sheet) {
        struct st_figures *window = &lane->account->rows[cell->label.row].window;
        if (lane->counted) {
            window->self_ns += cell->self_ns;
            whole &= st_cell_count_calls(cell, window);
            whole &= st_cell_drain_calls(cell, window);
        }
        st_cell_forget_calls(cell);
    }
    return whole;
}

void st_lane_share(struct st_lane *lane)
{
    struct st_account *account = lane->account;
    struct st_sheet *sheet = &lane->sheet;
    if (!sheet->listed && !sheet->values.count)
        return;

    st_lock(&account->lock);
    struct st_meeting *meeting = st_account_meeting(account, lane->iteration);
    bool is_implicit = st_account_is_implicit(account);
    bool whole = !is_implicit || st_sheet_add_values(&account->ledger->implicit.window, sheet);
    whole &= !meeting || st_sheet_share(&meeting->sheet, sheet, !is_implicit);
    whole &= (meeting && !is_implicit) || count_at_once(lane);
    if (!meeting) {
        if (lane->counted)
            st_account_count_values(account, sheet, lane->iteration, false);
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
