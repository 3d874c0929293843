#include "process/gpu.h"

#include <stdlib.h>

#include "process/journal.h"
#include "process/ledger.h"

bool st_gpu_launch(struct st_account *account, const struct st_place *place)
{
    if (!place->counted)
        return true;
    st_lock(&account->lock);
    struct st_account_row *row = &account->rows[place->row];
    if (!row->gpu && (row->gpu = calloc(1, sizeof *row->gpu)) && row->history)
        row->gpu->history = st_journal_new_series(account);
    bool tracked = row->gpu != NULL;
    if (tracked)
        row->gpu->pending++;
    st_unlock(&account->lock);
    st_ledger_check(account->ledger, tracked);
    return tracked;
}

static void enter_sum(struct st_series *series, const struct st_history *history,
                      const struct st_gpu_sum *sum)
{
    if (sum->used)
        st_series_note(series, sum->iteration / history->width, sum->iteration, (double)sum->ns);
}

static void add_to_history(struct st_account *account, struct st_gpu_track *track,
                           uint64_t iteration, uint64_t ns)
{
    st_journal_point(account, iteration);
    struct st_gpu_sum *sum = &track->sums[0];
    for (struct st_gpu_sum *other = sum; other < track->sums + ST_GPU_OPEN_ITERATIONS; other++) {
        if (!other->used || other->iteration == iteration) {
            sum = other;
            break;
        }
        if (other->iteration < sum->iteration)
            sum = other;
    }
    if (!sum->used || sum->iteration != iteration) {
        enter_sum(track->history, &account->history, sum);
        *sum = (struct st_gpu_sum){.used = true, .iteration = iteration};
    }
    sum->ns += ns;
}

static struct st_log *find_log(struct st_account *account, uint64_t iteration)
{
    struct st_meeting *meeting = st_account_meeting(account, iteration);
    if (meeting)
        return &meeting->sheet.log;
    for (size_t i = 0; i < account->slowest_count; i++)
        if (account->slowest[i]->iteration == iteration)
            return &account->slowest[i]->log;
    return account->last && account->last->iteration == iteration ? &account->last->log : NULL;
}

uint32_t st_gpu_credit(struct st_account *account, const struct st_place *place,
                       const struct st_gpu_span *span)
{
    st_lock(&account->lock);
    struct st_log *log = find_log(account, place->iteration);
    if (log)
        st_log_add_span(log, span);

    struct st_account_row *row = &account->rows[place->row];
    if (place->counted && row->gpu && row->gpu->pending) {
        row->gpu->pending--;
        if (span->gpu.state == ST_GPU_UNMEASURED) {
            row->window.gpu.unmeasured[span->gpu.reason]++;
        } else {
            st_ledger_check(account->ledger,
                            st_distribution_add(&row->window.gpu.call, span->gpu.duration_ns));
            if (row->gpu->history)
                add_to_history(account, row->gpu, place->iteration, span->gpu.duration_ns);
        }
    }
    uint32_t name = row->name;
    st_unlock(&account->lock);
    return name;
}

static int by_iteration(const void *left, const void *right)
{
    const struct st_gpu_sum *a = left, *b = right;
    return (a->iteration > b->iteration) - (a->iteration < b->iteration);
}

struct st_series *st_gpu_history(const struct st_gpu_track *track, const struct st_history *history)
{
    struct st_gpu_track sorted = *track;
    qsort(sorted.sums, ST_GPU_OPEN_ITERATIONS, sizeof *sorted.sums, by_iteration);
    struct st_series *series = st_series_copy(track->history);
    for (size_t i = 0; series && i < ST_GPU_OPEN_ITERATIONS; i++)
        enter_sum(series, history, &sorted.sums[i]);
    return series;
}

void st_gpu_track_free(struct st_gpu_track *track)
{
    if (track)
        free(track->history);
    free(track);
}
