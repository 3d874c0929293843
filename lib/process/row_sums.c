#include "process/row_sums.h"

#include <stdlib.h>
#include <string.h>

/* A call of over four seconds can afford an allocation. */
#define USUAL_NS UINT32_MAX

struct st_row_sums st_no_guess;

struct st_row_sums *st_row_sums_new(uint32_t row, _Atomic int *roomy_histograms)
{
    struct st_row_sums *row_sums = aligned_alloc(ST_CACHE_LINE, sizeof *row_sums);
    /* Rows fill their columns in different iterations, so that no one pause has them all. */
    if (row_sums)
        *row_sums = (struct st_row_sums){.first_child = &st_no_guess,
                                         .next_sibling = &st_no_guess,
                                         .begin.row = row,
                                         .iteration_room = 1 + row % ST_WAITING_ITERATIONS,
                                         .roomy_histograms = roomy_histograms};
    return row_sums;
}

void st_row_sums_free(struct st_row_sums *row_sums)
{
    if (!row_sums)
        return;
    if (row_sums->figures)
        st_figures_free(row_sums->figures);
    free(row_sums->figures);
    st_distribution_free(&row_sums->overflow);
    free(row_sums);
}

static struct st_distribution *roomy(const struct st_row_sums *row_sums,
                                     struct st_distribution *times)
{
    if (!times->buckets && *row_sums->roomy_histograms > 0) {
        --*row_sums->roomy_histograms;
        st_distribution_cover(times, 0, st_bucket_of(USUAL_NS));
    }
    return times;
}

struct st_figures *st_row_sums_figures(struct st_row_sums *row_sums)
{
    if (!row_sums->figures && (row_sums->figures = calloc(1, sizeof *row_sums->figures))) {
        roomy(row_sums, &row_sums->figures->call);
        roomy(row_sums, &row_sums->figures->iteration);
    }
    return row_sums->figures;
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

static bool move_overflow(struct st_row_sums *row_sums, struct st_distribution *into)
{
    struct st_distribution view = occupied(&row_sums->overflow);
    bool moved = into && st_distribution_merge(into, &view);
    row_sums->overflow = emptied(&row_sums->overflow);
    return moved;
}

/* The first `count` leave the column, whether or not there is somewhere for them to go. */
static bool take_calls(struct st_row_sums *row_sums, uint8_t count, struct st_distribution *into)
{
    struct st_extremes unused;
    bool whole = !count || (into && st_durations_add(into, row_sums->calls, count, &unused));
    row_sums->call_count -= count;
    row_sums->ended_calls = 0;
    if (count && row_sums->call_count)
        memmove(row_sums->calls, row_sums->calls + count,
                row_sums->call_count * sizeof *row_sums->calls);
    return whole;
}

bool st_row_sums_drain_calls(struct st_row_sums *row_sums, struct st_figures *into)
{
    return take_calls(row_sums, row_sums->ended_calls, into ? &into->call : NULL);
}

static bool make_room(struct st_row_sums *row_sums)
{
    if (row_sums->ended_calls)
        return st_row_sums_drain_calls(row_sums, st_row_sums_figures(row_sums));
    row_sums->unusual = true;
    return take_calls(row_sums, row_sums->call_count, roomy(row_sums, &row_sums->overflow));
}

bool st_row_sums_add_call_slowly(struct st_row_sums *row_sums, uint64_t ns)
{
    if (ns >= ST_SHORT_NS) {
        row_sums->unusual = true;
        return st_distribution_add(roomy(row_sums, &row_sums->overflow), ns);
    }
    bool whole = make_room(row_sums);
    row_sums->calls[row_sums->call_count++] = (uint32_t)ns;
    return whole;
}

bool st_row_sums_hand_over(struct st_row_sums *from, struct st_row_sums *into)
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
    into->extras.added_ns += from->extras.added_ns;
    into->extras.worker_ns += from->extras.worker_ns;
    st_amounts_merge(&into->amounts, &from->amounts);
    st_row_sums_forget_calls(from);
    return whole;
}

static void clear_extras(struct st_row_sums *row_sums)
{
    row_sums->extras = (struct st_extras){0};
    if (row_sums->amounts.present)
        row_sums->amounts = (struct st_amounts){0};
}

bool st_row_sums_count_calls(struct st_row_sums *row_sums, struct st_figures *into)
{
    row_sums->ended_calls = row_sums->call_count;
    if (into) {
        into->added_ns += row_sums->extras.added_ns;
        into->worker_ns += row_sums->extras.worker_ns;
        st_amounts_merge(&into->amounts, &row_sums->amounts);
    }
    clear_extras(row_sums);
    return row_sums->overflow.count ? move_overflow(row_sums, into ? &into->call : NULL)
                                    : into != NULL;
}

void st_row_sums_forget_calls(struct st_row_sums *row_sums)
{
    row_sums->call_count = row_sums->ended_calls;
    if (row_sums->overflow.count)
        row_sums->overflow = emptied(&row_sums->overflow);
    row_sums->self_ns = 0;
    clear_extras(row_sums);
}

st_wide st_row_sums_imbalance(const struct st_row_sums *row_sums)
{
    if (!row_sums->ns || row_sums->shares.threads == 1)
        return ST_IMBALANCE_ONE;
    return (st_wide)row_sums->shares.busiest_ns * row_sums->shares.threads * ST_IMBALANCE_ONE /
           row_sums->ns;
}
