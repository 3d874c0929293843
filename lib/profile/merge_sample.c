/* Joins the sampled iterations of ranks by their numbers, and compares the ranks' work. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "profile/merge_loop.h"
#include "profile/rebuild.h"
#include "profile/work.h"

/* Gives an iteration of one rank the form of a merge. `preempted` is that quantity's place. */
static bool join_alone(const struct st_loop *loop, struct st_iteration *iteration, int64_t rank,
                       uint32_t preempted, double *waited_ns)
{
    iteration->joined_rows = calloc(iteration->row_count + 1, sizeof *iteration->joined_rows);
    iteration->joined_tallies = calloc(iteration->tally_count + 1, sizeof(double));
    if (!iteration->joined_rows || !iteration->joined_tallies)
        return false;
    st_waited_in_iteration(loop, iteration, waited_ns);
    double working = 1 - waited_ns[0] / fmax((double)iteration->duration_ns, 1);
    double lost_ns = round(st_iteration_tally(iteration, preempted, true) * working);
    iteration->lost = (struct st_lost_cpu){fmax(lost_ns, 0), rank};
    for (uint32_t i = 0; i < iteration->row_count; i++) {
        const struct st_row_time *row = &iteration->rows[i];
        double ns = row->row ? roundf(row->ns) : (double)iteration->duration_ns;
        double work_ns = fmax(ns - round(waited_ns[row->row]), 0);
        iteration->joined_rows[i] =
            (struct st_joined_row){ns, roundf(row->self_ns), work_ns, work_ns, work_ns, rank};
    }
    for (uint32_t i = 0; i < iteration->tally_count; i++)
        iteration->joined_tallies[i] = iteration->tallies[i].sum;
    return true;
}

static struct st_rank_work work_alone(const struct st_row *row, double waited_ns, int64_t rank)
{
    st_wide total = row->figures.call.sum, work = total - ST_MIN(st_wide_round(waited_ns), total);
    return (struct st_rank_work){work, work, rank};
}

bool st_become_joined(const struct steptrace_profile *profile, struct st_loop *loop, int64_t rank)
{
    double *waited_ns = calloc(loop->row_count, sizeof *waited_ns);
    if (!waited_ns)
        return false;
    st_waited_in_all(loop, waited_ns);
    for (size_t i = 0; i < loop->row_count; i++)
        loop->rows[i].work = work_alone(&loop->rows[i], waited_ns[i], rank);
    bool whole = true;
    for (size_t i = 0; whole && i < loop->sampled_count; i++)
        whole = join_alone(loop, &loop->sampled[i], rank,
                           st_profile_find_os_quantity(profile, ST_OS_PREEMPTED), waited_ns);
    free(waited_ns);
    return whole;
}

struct joiner {
    struct st_loop *into;
    const struct st_loop *from;
    const struct st_merger *merger;
    struct st_renumbering to;
    double *waited_ns;  /* for each row of `from` */
    uint32_t *listed;   /* where an iteration lists each row, value or quantity of `into` */
    uint32_t preempted; /* that quantity's place in `from` */
};

static void merge_work(const struct joiner *joiner)
{
    const struct st_merger *merger = joiner->merger;
    st_waited_in_all(joiner->from, joiner->waited_ns);
    for (size_t i = 0; i < joiner->from->row_count; i++) {
        const struct st_row *row = &joiner->from->rows[i];
        if (joiner->to.rows[i] == ST_NONE)
            continue;
        struct st_rank_work *into = &joiner->into->rows[joiner->to.rows[i]].work, from = row->work;
        if (merger->rank >= 0)
            from = work_alone(row, joiner->waited_ns[i], merger->rank);
        else
            from.slowest_rank += merger->rank_offset;
        if (from.most_ns > into->most_ns ||
            (from.most_ns == into->most_ns && from.slowest_rank < into->slowest_rank))
            *into = (struct st_rank_work){into->total_ns, from.most_ns, from.slowest_rank};
        into->total_ns += from.total_ns;
    }
}

/* A joined copy of an iteration of `from`, in the terms of `into`. */
static bool offer(const struct joiner *joiner, const struct st_iteration *from,
                  struct st_iteration *copy)
{
    if (!st_iteration_copy(copy, from))
        return false;
    if (!from->joined_rows) {
        if (!join_alone(joiner->from, copy, joiner->merger->rank, joiner->preempted,
                        joiner->waited_ns))
            return false;
    } else if (ST_ASSIGN(copy->joined_rows, 0, from->joined_rows, from->row_count) &&
               ST_ASSIGN(copy->joined_tallies, 0, from->joined_tallies, from->tally_count)) {
        for (uint32_t i = 0; i < copy->row_count; i++)
            copy->joined_rows[i].slowest_rank += joiner->merger->rank_offset;
        copy->lost =
            (struct st_lost_cpu){from->lost.ns, from->lost.rank + joiner->merger->rank_offset};
    } else {
        return false;
    }
    st_iteration_renumber(copy, &joiner->to);
    return true;
}

static bool lengthen(void *items_address, size_t count, size_t size)
{
    void *items;
    memcpy(&items, items_address, sizeof items);
    if (!(items = reallocarray(items, count, size)))
        return false;
    memcpy(items_address, &items, sizeof items);
    return true;
}

static void join_row(struct st_joined_row *into, const struct st_joined_row *from)
{
    into->ns += from->ns;
    into->self_ns += from->self_ns;
    into->work_ns += from->work_ns;
    into->least_ns = fmin(into->least_ns, from->least_ns);
    if (from->most_ns > into->most_ns ||
        (from->most_ns == into->most_ns && from->slowest_rank < into->slowest_rank)) {
        into->most_ns = from->most_ns;
        into->slowest_rank = from->slowest_rank;
    }
}

/* `listed` is all ST_NONE before and after. */
static bool join_rows(struct st_iteration *into, const struct st_iteration *from, uint32_t *listed)
{
    for (uint32_t i = 0; i < from->row_count; i++)
        listed[from->rows[i].row] = i;
    for (uint32_t i = 0; i < into->row_count; i++) {
        uint32_t *at = &listed[into->rows[i].row];
        if (*at == ST_NONE)
            into->joined_rows[i].least_ns = 0;
        else
            join_row(&into->joined_rows[i], &from->joined_rows[*at]);
        *at = ST_NONE;
    }
    for (uint32_t i = 0; i < from->row_count; i++) {
        if (listed[from->rows[i].row] == ST_NONE)
            continue;
        listed[from->rows[i].row] = ST_NONE;
        if (!lengthen(&into->rows, into->row_count + 1, sizeof *into->rows) ||
            !lengthen(&into->joined_rows, into->row_count + 1, sizeof *into->joined_rows))
            return false;
        into->rows[into->row_count] = from->rows[i];
        into->joined_rows[into->row_count] = from->joined_rows[i];
        into->joined_rows[into->row_count++].least_ns = 0;
    }
    return true;
}

static uint32_t tally_key(const struct st_tally *tally)
{
    return tally->is_quantity ? tally->index : ST_MOST_QUANTITIES + tally->index;
}

/* A value that a rank lacks was 0 there. A quantity was not measured, so its sum is unknown. */
static bool join_tallies(struct st_iteration *into, const struct st_iteration *from,
                         uint32_t *listed)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < from->tally_count; i++)
        listed[tally_key(&from->tallies[i])] = i;
    for (uint32_t i = 0; i < into->tally_count; i++) {
        uint32_t *at = &listed[tally_key(&into->tallies[i])];
        into->tallies[kept] = into->tallies[i];
        into->joined_tallies[kept] =
            into->joined_tallies[i] + (*at == ST_NONE ? 0 : from->joined_tallies[*at]);
        kept += *at != ST_NONE || !into->tallies[i].is_quantity;
        *at = ST_NONE;
    }
    into->tally_count = kept;
    for (uint32_t i = 0; i < from->tally_count; i++) {
        uint32_t *at = &listed[tally_key(&from->tallies[i])];
        bool is_new = *at != ST_NONE && !from->tallies[i].is_quantity;
        *at = ST_NONE;
        if (!is_new)
            continue;
        if (!lengthen(&into->tallies, into->tally_count + 1, sizeof *into->tallies) ||
            !lengthen(&into->joined_tallies, into->tally_count + 1, sizeof(double)))
            return false;
        into->tallies[into->tally_count] = from->tallies[i];
        into->joined_tallies[into->tally_count++] = from->joined_tallies[i];
    }
    return true;
}

static bool take_sample(const struct joiner *joiner)
{
    struct st_loop *into = joiner->into;
    const struct st_loop *from = joiner->from;
    st_loop_forget_sample(into);
    if (!(into->sampled = calloc(from->sampled_count + 1, sizeof *into->sampled)))
        return false;
    into->sampled_count = from->sampled_count;
    for (size_t i = 0; i < from->sampled_count; i++)
        if (!offer(joiner, &from->sampled[i], &into->sampled[i]))
            return false;
    return true;
}

static bool join_iteration(const struct joiner *joiner, struct st_iteration *into,
                           const struct st_iteration *from)
{
    struct st_iteration offered = {0};
    bool joined = offer(joiner, from, &offered) && join_rows(into, &offered, joiner->listed) &&
                  join_tallies(into, &offered, joiner->listed);
    if (offered.lost.ns > into->lost.ns ||
        (offered.lost.ns == into->lost.ns && offered.lost.rank < into->lost.rank))
        into->lost = offered.lost;
    st_iteration_free(&offered);
    return joined;
}

/* Only the iterations that both have stay. */
static bool join_samples(const struct joiner *joiner)
{
    struct st_loop *into = joiner->into;
    const struct st_loop *from = joiner->from;
    size_t kept = 0, at = 0;
    bool whole = true;
    for (size_t i = 0; i < into->sampled_count; i++) {
        struct st_iteration iteration = into->sampled[i];
        while (at < from->sampled_count && from->sampled[at].number < iteration.number)
            at++;
        if (at < from->sampled_count && from->sampled[at].number == iteration.number) {
            whole = whole && join_iteration(joiner, &iteration, &from->sampled[at]);
            into->sampled[kept++] = iteration;
        } else {
            st_iteration_free(&iteration);
        }
    }
    into->sampled_count = kept;
    return whole;
}

bool st_merge_sample(struct st_loop *into, const struct st_loop *from, const uint32_t *place,
                     const struct st_merger *merger)
{
    size_t keys = ST_MAX(into->row_count, into->value_count + ST_MOST_QUANTITIES);
    struct joiner joiner = {
        into,
        from,
        merger,
        st_merge_renumbering(from, place, merger),
        calloc(from->row_count, sizeof *joiner.waited_ns),
        calloc(keys, sizeof *joiner.listed),
        merger->waits.profile ? st_profile_find_os_quantity(merger->waits.profile, ST_OS_PREEMPTED)
                              : ST_NONE};
    bool merged = joiner.waited_ns && joiner.listed;
    if (merged) {
        memset(joiner.listed, 0xff, keys * sizeof *joiner.listed);
        merge_work(&joiner);
    }
    if (merged && st_loop_iterations(from)) {
        bool is_first = st_loop_iterations(into) == st_loop_iterations(from);
        merged = is_first ? take_sample(&joiner) : join_samples(&joiner);
    }
    for (size_t i = 0; merged && i < into->sampled_count; i++)
        st_iteration_average(&into->sampled[i], st_loop_merged_ranks(into));
    free(joiner.waited_ns);
    free(joiner.listed);
    return merged;
}
