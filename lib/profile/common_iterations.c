#include "profile/common_iterations.h"

#include "base/array.h"
#include "profile/rebuild.h"

static uint64_t iterations_of_each_rank(const struct st_loop *loop)
{
    return loop->common_iterations ? loop->common_iterations
                                   : st_loop_iterations(loop) / st_rank_count(loop);
}

/* Where in the history each rank has run so many iterations. */
struct position {
    uint32_t points;     /* that are wholly before it */
    uint64_t iterations; /* of each rank, in those */
    double part;         /* of the next point */
};

static struct position position_after(const struct st_loop *loop, uint64_t iterations)
{
    const struct st_point *points = loop->rows[0].history->points;
    st_wide wanted = (st_wide)iterations * st_rank_count(loop), passed = 0;
    struct position position = {0};
    while (position.points < loop->history.points &&
           passed + points[position.points].count <= wanted)
        passed += points[position.points++].count;
    position.iterations = passed / st_rank_count(loop);
    if (position.points < loop->history.points)
        position.part = (double)(wanted - passed) / (double)points[position.points].count;
    return position;
}

/* Not where the history ends sooner, as a running job's may: that would leave only its start. */
static uint64_t in_whole_points(const struct st_loop *loop, uint64_t iterations)
{
    if (!loop->rows[0].history)
        return iterations;
    struct position at = position_after(loop, iterations);
    return at.iterations && at.points < loop->history.points ? at.iterations : iterations;
}

uint64_t st_common_iterations(const struct st_loop *a, const struct st_loop *b)
{
    uint64_t of_a = iterations_of_each_rank(a), of_b = iterations_of_each_rank(b);
    if (!of_a || !of_b || of_a == of_b)
        return ST_MAX(a->common_iterations, b->common_iterations);
    uint64_t fewer = ST_MIN(of_a, of_b);
    return ST_MIN(in_whole_points(a, fewer), in_whole_points(b, fewer));
}

static long double time_before(const struct st_series *series, struct position position)
{
    long double ns = position.part > 0 ? series->points[position.points].sum * position.part : 0;
    for (uint32_t i = 0; i < position.points; i++)
        ns += series->points[i].sum;
    return ns;
}

/* A running job's history may lag behind its totals. The time of the rest is spread evenly. */
static long double time_in_first(const struct st_loop *loop, const struct st_row *row,
                                 uint64_t iterations)
{
    struct position position = position_after(loop, iterations);
    long double ns = time_before(row->history, position);
    if (position.points < loop->history.points || position.iterations >= iterations ||
        loop->common_iterations)
        return ns;
    return ns + ST_MAX((long double)row->figures.iteration.sum - ns, 0) *
                    (iterations - position.iterations) /
                    (iterations_of_each_rank(loop) - position.iterations);
}

/* The share that the first `iterations` have of the time in the row's present figures. */
static long double share_of(const struct st_loop *loop, const struct st_row *row,
                            uint64_t iterations)
{
    uint64_t present = iterations_of_each_rank(loop);
    if (iterations >= present)
        return 1;
    if (!loop->rows[0].history)
        return (long double)iterations / present;
    while (!row->history)
        row = &loop->rows[row->parent];
    long double all = time_in_first(loop, row, present);
    return all > 0 ? ST_MIN(time_in_first(loop, row, iterations) / all, 1) : 0;
}

struct st_rank_figures st_common_figures(const struct st_loop *loop, const struct st_row *row,
                                         struct st_rank_figures figures, uint64_t iterations)
{
    struct st_moments *totals = &figures.total_ns;
    long double share = totals->count ? share_of(loop, row, iterations) : 1;
    if (share == 1)
        return figures;
    st_wide sum = st_wide_round(totals->total * share);
    double stddev = (double)(st_moments_stddev(totals) * share);
    totals->min = (double)st_wide_round(totals->min * share);
    totals->max = (double)st_wide_round(totals->max * share);
    figures.sum_squares = st_rebuild_sum_squares(totals->count, sum, stddev);
    st_rebuild_moments(totals, sum, (double)((long double)sum / totals->count), stddev);
    return figures;
}

/* Whether that changed any. */
static bool compare_inner_loops_whole(struct steptrace_profile *profile,
                                      const struct st_loop *outer)
{
    bool changed = false;
    for (const struct st_row *row = outer->rows; row < outer->rows + outer->row_count; row++) {
        struct st_loop *inner =
            row->kind == ST_KIND_LOOP ? st_profile_find_loop(profile, row->name, false) : NULL;
        if (inner && inner->compares_common) {
            inner->compares_common = false;
            changed = true;
        }
    }
    return changed;
}

void st_choose_comparisons(struct steptrace_profile *profile)
{
    struct st_loop **loops = profile->loops;
    bool unsettled = false;
    for (size_t i = 0; i < profile->loop_count; i++) {
        loops[i]->compares_common = loops[i]->common_iterations > 0;
        unsettled |= loops[i]->compares_common;
    }
    while (unsettled) {
        unsettled = false;
        for (size_t i = 0; i < profile->loop_count; i++)
            if (!loops[i]->implicit && !loops[i]->compares_common)
                unsettled |= compare_inner_loops_whole(profile, loops[i]);
    }
}
