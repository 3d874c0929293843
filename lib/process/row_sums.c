#include "process/row_sums.h"

#include <stdlib.h>
#include <string.h>

/* A call of over four seconds can afford an allocation. */
#define USUAL_NS UINT32_MAX

struct st_cell *st_cell_new(uint32_t row, _Atomic int *roomy_histograms)
{
    struct st_cell *cell = aligned_alloc(ST_CACHE_LINE, sizeof *cell);
    /* Rows fill their columns in different iterations, so that no one pause has them all. */
    if (cell)
        *cell = (struct st_cell){.first_child = cell,
                                 .next_sibling = cell,
                                 .label.row = row,
                                 .iteration_room = 1 + row % ST_WAITING_ITERATIONS,
                                 .roomy_histograms = roomy_histograms};
    return cell;
}

void st_cell_free(struct st_cell *cell)
{
    if (!cell)
        return;
    if (cell->figures)
        st_figures_free(cell->figures);
    free(cell->figures);
    st_distribution_free(&cell->overflow);
    free(cell);
}

static struct st_distribution *roomy(const struct st_cell *cell, struct st_distribution *times)
{
    if (!times->buckets && *cell->roomy_histograms > 0) {
        --*cell->roomy_histograms;
        st_distribution_cover(times, 0, st_bucket_of(USUAL_NS));
    }
    return times;
}

struct st_figures *st_cell_figures(struct st_cell *cell)
{
    if (!cell->figures && (cell->figures = calloc(1, sizeof *cell->figures))) {
        roomy(cell, &cell->figures->call);
        roomy(cell, &cell->figures->iteration);
    }
    return cell->figures;
}

/* A view of the buckets that are in use. */
static struct st_distribution occupied(const struct st_distribution *distribution)
{
    if (!distribution->count)
        return (struct st_distribution){0};
    struct st_distribution view = *distribution;
    view.first_bucket = st_bucket_of(view.min);
    view.bucket_count = st_bucket_of(view.max) - view.first_bucket + 1;
    view.buckets += view.first_bucket - distribution->first_bucket;
    return view;
}

static struct st_distribution emptied(const struct st_distribution *distribution)
{
    struct st_distribution view = occupied(distribution);
    if (view.count)
        memset(view.buckets, 0, view.bucket_count * sizeof *view.buckets);
    return (struct st_distribution){.first_bucket = distribution->first_bucket,
                                    .bucket_count = distribution->bucket_count,
                                    .buckets = distribution->buckets};
}

bool st_figures_move(struct st_figures *into, struct st_figures *from)
{
    struct st_figures view = *from;
    view.call = occupied(&from->call);
    view.iteration = occupied(&from->iteration);
    bool moved = st_figures_merge(into, &view);
    *from =
        (struct st_figures){.call = emptied(&from->call), .iteration = emptied(&from->iteration)};
    return moved;
}

static bool move_overflow(struct st_cell *cell, struct st_distribution *into)
{
    struct st_distribution view = occupied(&cell->overflow);
    bool moved = into && st_distribution_merge(into, &view);
    cell->overflow = emptied(&cell->overflow);
    return moved;
}

/* The first `count` leave the column, whether or not there is somewhere for them to go. */
static bool take_calls(struct st_cell *cell, uint8_t count, struct st_distribution *into)
{
    struct st_extremes unused;
    bool whole = !count || (into && st_durations_add(into, cell->calls, count, &unused));
    cell->call_count -= count;
    cell->ended_calls = 0;
    if (count && cell->call_count)
        memmove(cell->calls, cell->calls + count, cell->call_count * sizeof *cell->calls);
    return whole;
}

bool st_cell_drain_calls(struct st_cell *cell, struct st_figures *into)
{
    return take_calls(cell, cell->ended_calls, into ? &into->call : NULL);
}

static bool make_room(struct st_cell *cell)
{
    if (cell->ended_calls)
        return st_cell_drain_calls(cell, st_cell_figures(cell));
    cell->unusual = true;
    return take_calls(cell, cell->call_count, roomy(cell, &cell->overflow));
}

bool st_cell_add_call_slowly(struct st_cell *cell, uint64_t ns)
{
    if (ns >= ST_SHORT_NS) {
        cell->unusual = true;
        return st_distribution_add(roomy(cell, &cell->overflow), ns);
    }
    bool whole = make_room(cell);
    cell->calls[cell->call_count++] = (uint32_t)ns;
    return whole;
}

bool st_cell_hand_over(struct st_cell *from, struct st_cell *into)
{
    bool whole = true;
    while (into->call_count + from->call_count > ST_WAITING_CALLS)
        whole &= make_room(into);
    memcpy(into->calls + into->call_count, from->calls, from->call_count * sizeof *from->calls);
    into->call_count += from->call_count;
    if (from->overflow.count)
        whole &= move_overflow(from, roomy(into, &into->overflow));

    into->unusual = true;
    into->self_ns += from->self_ns;
    into->sums.added_ns += from->sums.added_ns;
    into->sums.worker_ns += from->sums.worker_ns;
    into->sums.bytes += from->sums.bytes;
    into->sums.cpu_ns += from->sums.cpu_ns;
    into->sums.has_bytes |= from->sums.has_bytes;
    into->sums.has_cpu |= from->sums.has_cpu;
    st_cell_forget_calls(from);
    return whole;
}

void st_figures_add_sums(struct st_figures *figures, const struct st_sums *sums)
{
    figures->added_ns += sums->added_ns;
    figures->worker_ns += sums->worker_ns;
    figures->bytes += sums->bytes;
    figures->cpu_ns += sums->cpu_ns;
    figures->has_bytes |= sums->has_bytes;
    figures->has_cpu |= sums->has_cpu;
}

bool st_cell_count_calls(struct st_cell *cell, struct st_figures *into)
{
    cell->ended_calls = cell->call_count;
    if (into)
        st_figures_add_sums(into, &cell->sums);
    cell->sums = (struct st_sums){0};
    return cell->overflow.count ? move_overflow(cell, into ? &into->call : NULL) : into != NULL;
}

void st_cell_forget_calls(struct st_cell *cell)
{
    cell->call_count = cell->ended_calls;
    if (cell->overflow.count)
        cell->overflow = emptied(&cell->overflow);
    cell->self_ns = 0;
    cell->sums = (struct st_sums){0};
}

st_wide st_cell_imbalance(const struct st_cell *cell)
{
    if (!cell->ns || cell->shares.threads == 1)
        return ST_IMBALANCE_ONE;
    return (st_wide)cell->shares.busiest_ns * cell->shares.threads * ST_IMBALANCE_ONE / cell->ns;
}
