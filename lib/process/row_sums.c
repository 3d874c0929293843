#include "process/row_sums.h"

#include <stdlib.h>
#include <string.h>

#include "base/order.h"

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
    free(row_sums->objects);
    free(row_sums->amounts);
    st_distribution_free(&row_sums->overflow);
    free(row_sums);
}

struct st_figures *st_row_sums_figures(struct st_row_sums *row_sums)
{
    if (!row_sums->figures && *row_sums->roomy_histograms > 0 &&
        (row_sums->figures = calloc(1, sizeof *row_sums->figures))) {
        st_roomy(&row_sums->figures->call, row_sums->roomy_histograms);
        st_roomy(&row_sums->figures->iteration, row_sums->roomy_histograms);
    }
    return row_sums->figures;
}

struct st_amounts *st_row_sums_amounts(struct st_row_sums *row_sums)
{
    row_sums->unusual = true;
    return row_sums->amounts ? row_sums->amounts
                             : (row_sums->amounts = calloc(1, sizeof *row_sums->amounts));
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

bool st_distribution_move(struct st_distribution *into, struct st_distribution *from)
{
    struct st_distribution view = occupied(from);
    bool moved = st_distribution_merge(into, &view);
    *from = emptied(from);
    return moved;
}

/* The first `count` leave the column, with or without memory for them. */
static bool take_calls(struct st_row_sums *row_sums, uint8_t count, struct st_distribution *into)
{
    struct st_extremes unused;
    bool whole = !count || st_durations_add(into, row_sums->calls, count, &unused);
    row_sums->call_count -= count;
    row_sums->ended_calls = 0;
    if (count && row_sums->call_count)
        memmove(row_sums->calls, row_sums->calls + count,
                row_sums->call_count * sizeof *row_sums->calls);
    return whole;
}

bool st_row_sums_drain_calls(struct st_row_sums *row_sums, struct st_figures *into)
{
    return take_calls(row_sums, row_sums->ended_calls, &into->call);
}

static bool make_room(struct st_row_sums *row_sums)
{
    row_sums->unusual = true;
    return take_calls(row_sums, row_sums->call_count,
                      st_roomy(&row_sums->overflow, row_sums->roomy_histograms));
}

bool st_row_sums_add_call_slowly(struct st_row_sums *row_sums, uint64_t ns)
{
    if (st_row_sums_add_call_quickly(row_sums, ns))
        return true;
    if (ns >= ST_SHORT_NS) {
        row_sums->unusual = true;
        return st_distribution_add(st_roomy(&row_sums->overflow, row_sums->roomy_histograms), ns);
    }
    bool whole = make_room(row_sums);
    row_sums->calls[row_sums->call_count++] = (uint32_t)ns;
    return whole;
}

bool st_row_sums_hand_over(struct st_row_sums *from, struct st_row_sums *into)
{
    bool whole = true;
    if (into->call_count + from->call_count > ST_WAITING_CALLS)
        whole &= make_room(into);
    memcpy(into->calls + into->call_count, from->calls, from->call_count * sizeof *from->calls);
    into->call_count += from->call_count;
    if (from->overflow.count)
        whole &= st_distribution_move(st_roomy(&into->overflow, into->roomy_histograms),
                                      &from->overflow);

    into->unusual = true;
    into->self_ns += from->self_ns;
    into->extras.added_ns += from->extras.added_ns;
    into->extras.worker_ns += from->extras.worker_ns;
    if (from->extras.object_leap_ns > into->extras.object_leap_ns) {
        into->extras.object = from->extras.object;
        into->extras.object_leap_ns = from->extras.object_leap_ns;
    }
    if (from->amounts && (whole &= st_row_sums_amounts(into) != NULL))
        st_amounts_merge(into->amounts, from->amounts);
    st_row_sums_forget_calls(from);
    return whole;
}

static void clear_extras(struct st_row_sums *row_sums)
{
    row_sums->extras = (struct st_extras){0};
    if (row_sums->amounts)
        *row_sums->amounts = (struct st_amounts){0};
}

bool st_row_sums_count_calls(struct st_row_sums *row_sums, struct st_figures *into)
{
    row_sums->ended_calls = row_sums->call_count;
    into->added_ns += row_sums->extras.added_ns;
    into->worker_ns += row_sums->extras.worker_ns;
    if (row_sums->amounts)
        st_amounts_merge(&into->amounts, row_sums->amounts);
    clear_extras(row_sums);
    return !row_sums->overflow.count || st_distribution_move(&into->call, &row_sums->overflow);
}

void st_row_sums_forget_calls(struct st_row_sums *row_sums)
{
    row_sums->call_count = row_sums->ended_calls;
    if (row_sums->overflow.count)
        row_sums->overflow = emptied(&row_sums->overflow);
    row_sums->self_ns = 0;
    clear_extras(row_sums);
}

void st_row_sums_count_threads(const struct st_row_sums *row_sums, struct st_thread_figures *into)
{
    const struct st_shares *shares = &row_sums->shares;
    if (!shares->threads || shares->has_span)
        return;
    into->count = ST_MAX(into->count, shares->threads);
    into->iterations++;
    into->imbalance_sum += row_sums->ns && shares->threads > 1
                               ? (st_wide)shares->busiest_ns * ST_IMBALANCE_ONE / row_sums->ns
                               : ST_IMBALANCE_ONE / shares->threads;
    into->lost_ns += ST_MINUS_OR_0(row_sums->ns, shares->busiest_ns);
}

void st_finish_threads(struct st_figures *figures)
{
    struct st_thread_figures *threads = &figures->threads;
    if (!threads->count)
        return;
    st_wide total = figures->iteration.sum, spared = threads->lost_ns + total / threads->count;
    threads->imbalance_sum *= threads->count;
    threads->lost_ns = ST_MINUS_OR_0(total, spared);
}

bool st_row_sums_add_object(struct st_row_sums *row_sums, const char *object, uint64_t ns,
                            uint64_t iteration)
{
    if (!row_sums->objects && !(row_sums->objects = calloc(1, sizeof *row_sums->objects)))
        return false;
    if (!row_sums->objects->count)
        row_sums->objects_since = iteration;
    const struct st_object *sums =
        st_objects_add(row_sums->objects, &(struct st_object){object, 1, ns, 0});
    /* One that is not known takes little of the time, if the list has seen a whole iteration. */
    uint64_t usual_ns = sums->calls > 1                        ? (sums->ns - ns) / (sums->calls - 1)
                        : row_sums->objects_since != iteration ? 0
                                                               : ns;
    if (ns > usual_ns + row_sums->extras.object_leap_ns) {
        row_sums->extras.object = object;
        row_sums->extras.object_leap_ns = ns - usual_ns;
        row_sums->unusual = true;
    }
    return true;
}
