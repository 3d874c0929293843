#include "process/shared/run_state.h"

#include <stdlib.h>

/* They take 7 KiB each; this many serve any program that was annotated by hand. */
enum { ROOMY_HISTOGRAMS = 4096 };

void st_ledger_clear(struct st_ledger *ledger)
{
    for (size_t i = 0; i < ledger->account_count; i++)
        st_account_free(ledger->accounts[i]);
    free(ledger->accounts);
    st_map_free(&ledger->account_index);
    free(ledger->mistakes);
    st_map_free(&ledger->mistake_index);
    st_sheet_free(&ledger->implicit.meeting.sheet);
    st_sheet_free(&ledger->implicit.window);

    ledger->generation = ledger->generation % (ST_GENERATIONS - 1) + 1;
    ledger->accounts = NULL;
    ledger->account_count = ledger->account_capacity = 0;
    ledger->mistakes = NULL;
    ledger->mistake_count = ledger->mistake_capacity = 0;
    ledger->implicit =
        (struct st_implicit){.meeting.sheet.roomy_histograms = &ledger->roomy_histograms};
    ledger->roomy_histograms = ROOMY_HISTOGRAMS;
    ledger->extreme_values = false;
    ledger->entries = ledger->series = ledger->open_meetings = 0;
    ledger->tracing_loops = ledger->trace_capacities = 0;
    ledger->lost = ledger->lost_before_window = ledger->records = 0;
    ledger->paused_ticks = ledger->worst_pause_ticks = 0;
}

const char *st_ledger_loop_name(const struct st_ledger *ledger, uint32_t name)
{
    return name ? st_names_text(ledger->rules.names, name) : ST_IMPLICIT_LOOP_NAME;
}

static void apply_policy(const struct st_ledger *ledger, struct st_account *account)
{
    account->policy = ledger->rules.policy(st_ledger_loop_name(ledger, account->name));
}

static struct st_account *add(struct st_ledger *ledger, uint32_t name)
{
    if (!ST_RESERVE(ledger->accounts, ledger->account_capacity, ledger->account_count + 1))
        return NULL;
    struct st_account *account = st_account_new(ledger, name);
    if (!account)
        return NULL;
    if (!st_map_put(&ledger->account_index, name, 0, ledger->account_count)) {
        st_account_free(account);
        return NULL;
    }
    apply_policy(ledger, account);
    if (st_account_is_implicit(account))
        account->meetings = &ledger->implicit.meeting;
    return ledger->accounts[ledger->account_count++] = account;
}

static struct st_account *look_up(struct st_ledger *ledger, uint32_t name, bool adding)
{
    st_lock(&ledger->lock);
    uint32_t at = st_map_get(&ledger->account_index, name, 0);
    struct st_account *account = at != ST_NONE ? ledger->accounts[at]
                                 : adding      ? add(ledger, name)
                                               : NULL;
    st_unlock(&ledger->lock);
    return account;
}

struct st_account *st_ledger_account(struct st_ledger *ledger, uint32_t name)
{
    return look_up(ledger, name, true);
}

struct st_account *st_ledger_find(struct st_ledger *ledger, uint32_t name)
{
    return look_up(ledger, name, false);
}

struct st_account *st_ledger_find_place(struct st_ledger *ledger, const struct st_place *place)
{
    struct st_account *account =
        place->generation == ledger->generation ? st_ledger_find(ledger, place->loop) : NULL;
    return account && place->row < account->row_index.count ? account : NULL;
}

void st_ledger_apply_policy(struct st_ledger *ledger)
{
    for (size_t i = 0; i < ledger->account_count; i++)
        apply_policy(ledger, ledger->accounts[i]);
}

void st_ledger_count_pauses(struct st_ledger *ledger, uint64_t ticks, uint64_t worst_ticks)
{
    ledger->paused_ticks += ticks;
    uint64_t known = ledger->worst_pause_ticks;
    while (known < worst_ticks &&
           !atomic_compare_exchange_weak(&ledger->worst_pause_ticks, &known, worst_ticks))
        continue;
}
