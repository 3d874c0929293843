#include "analyse/unevenness.h"

#include <math.h>
#include <stdlib.h>

#include "analyse/statistics.h"
#include "base/array.h"
#include "profile/work.h"

enum { FEWEST_SAMPLED = 16 };

static const double least_ratio = 1.1;

/* What comes and goes at random must cost more, and so must a rank that is only a little slower. */
static const double least_share = 0.02, large_share = ST_LARGE_IMBALANCE;

/* Ranks that scatter by this much about their mean, as a standard deviation, are only noisy. */
static const double noise = 0.1;

struct measurer {
    struct st_analysis *analysis;
    double *waited_ns;     /* beneath each row, by the merged rows' flags */
    double *unfollowed_ns; /* the part of that in rows which the sample lacks */
    struct st_lateness late[ST_SAMPLED];
};

double st_compared_iterations(const struct st_analysis *analysis)
{
    const struct st_loop *loop = analysis->loop;
    return loop->compares_common ? (double)loop->common_iterations
                                 : (double)st_loop_iterations(loop) / (double)analysis->ranks;
}

static int by_rank(const void *first, const void *second)
{
    const struct st_lateness *a = first, *b = second;
    return a->rank != b->rank ? ST_COMPARE(a->rank, b->rank) : ST_COMPARE(a->ns, b->ns);
}

int64_t st_latest_rank(struct st_lateness *late, size_t count, double *part)
{
    struct st_lateness latest = {-1, 0};
    double all_ns = 0, its_ns = 0;
    qsort(late, count, sizeof *late, by_rank);
    for (size_t i = 0; i < count; i++) {
        its_ns = late[i].ns + (i && late[i].rank == late[i - 1].rank ? its_ns : 0);
        all_ns += late[i].ns;
        if (its_ns > latest.ns)
            latest = (struct st_lateness){late[i].rank, its_ns};
    }
    *part = all_ns > 0 ? latest.ns / all_ns : 0;
    return latest.rank;
}

/* Whether every rank that ran the row has it in its history, and so in its sample. */
static bool is_followed(const struct st_loop *loop, const struct st_row *row)
{
    double count = 0;
    for (uint32_t i = 0; row->history && i < loop->history.points; i++)
        count += (double)row->history->points[i].count;
    return row->history && count >= 0.99 * (double)row->figures.iteration.count;
}

static bool is_large(const struct st_analysis *analysis, const struct st_unevenness *uneven)
{
    double share = uneven->lost_ns / st_compared_ns(analysis->loop);
    return share >=
           (uneven->lost_ns >= (least_ratio - 1) * uneven->mean_ns ? least_share : large_share);
}

static struct st_unevenness from_totals(const struct st_analysis *analysis,
                                        const struct st_row *row)
{
    const struct st_loop *loop = analysis->loop;
    const struct st_rank_figures *figures = st_compared_ranks(loop, row);
    const struct st_moments *totals = &figures->total_ns;
    struct st_unevenness uneven = {.mean_ns = (double)totals->total / (double)analysis->ranks,
                                   .slowest_rank = figures->max_rank,
                                   .its_part = 1,
                                   .is_lower_bound = true};
    if (row->work.total_ns >= row->figures.call.sum) {
        uneven.lost_ns = fmax(totals->max - uneven.mean_ns, 0);
        uneven.spare_ns = uneven.mean_ns - (totals->count < analysis->ranks ? 0 : totals->min);
    } else {
        uneven.mean_ns *= (double)row->work.total_ns / (double)row->figures.call.sum;
        uneven.lost_ns =
            loop->compares_common ? 0 : fmax((double)row->work.most_ns - uneven.mean_ns, 0);
        uneven.slowest_rank = row->work.slowest_rank;
    }
    uneven.lasting_ns = uneven.lost_ns;
    uneven.stands_out = is_large(analysis, &uneven);
    return uneven;
}

/* The sum of `y` over the run. A rare step or a spike is in the sample too often or too seldom, by
 * chance. The mean work `x` is known for the whole run, which tells by how much. */
static double estimate(const struct st_analysis *analysis, const double *x, const double *y,
                       double all_x)
{
    double count = (double)analysis->loop->sampled_count, mean_x = 0, mean_y = 0;
    for (size_t i = 0; i < analysis->loop->sampled_count; i++) {
        mean_x += x[i] / count;
        mean_y += y[i] / count;
    }
    double iterations = st_compared_iterations(analysis);
    struct st_line line = st_fit_line(x, y, analysis->loop->sampled_count);
    if (count < iterations && line.r2 >= 0.5) {
        double chance = 4 * line.x_stddev / sqrt(count);
        mean_y += line.slope * fmax(fmin(all_x / iterations - mean_x, chance), -chance);
    }
    return fmax(mean_y, 0) * iterations;
}

/* Parts of the sample's loss that noise does not give. */
struct signs {
    double all_ns;
    double far_ns;      /* where the slowest rank is far above the mean, or alone above it */
    double repeated_ns; /* where it was the slowest in the sampled iteration before, too */
};

static void add_signs(struct signs *signs, const struct st_joined_row *row, double ranks,
                      bool repeats)
{
    double mean_ns = row->work_ns / ranks, lost_ns = fmax(row->most_ns - mean_ns, 0);
    /* The largest of n normal numbers seldom passes sqrt(2 ln n) deviations. */
    bool is_far = lost_ns >= noise * sqrt(2 * log(ranks)) * mean_ns;
    bool is_alone = lost_ns >= 2.5 * (mean_ns - row->least_ns) && lost_ns >= noise / 2 * mean_ns;
    signs->all_ns += lost_ns;
    signs->far_ns += is_far || is_alone ? lost_ns : 0;
    signs->repeated_ns += repeats && lost_ns >= (least_ratio - 1) * mean_ns ? lost_ns : 0;
}

static struct st_unevenness from_sample(struct measurer *measurer, uint32_t row, double mean_ns)
{
    struct st_analysis *analysis = measurer->analysis;
    const struct st_loop *loop = analysis->loop;
    double *mean = analysis->x, *lost = analysis->y, *spare = analysis->t;
    double ranks = (double)analysis->ranks;
    struct signs signs = {0};
    int64_t before = -1;
    for (size_t i = 0; i < loop->sampled_count; i++) {
        const struct st_iteration *iteration = &loop->sampled[i];
        const struct st_row_time *listed = st_iteration_row(iteration, row);
        struct st_joined_row joined = {0};
        if (listed) {
            joined = iteration->joined_rows[listed - iteration->rows];
            add_signs(&signs, &joined, ranks, joined.slowest_rank == before);
            before = joined.slowest_rank;
        }
        mean[i] = joined.work_ns / ranks;
        lost[i] = fmax(joined.most_ns - mean[i], 0);
        spare[i] = fmax(mean[i] - joined.least_ns, 0);
        measurer->late[i] = (struct st_lateness){joined.slowest_rank, lost[i]};
    }
    struct st_unevenness uneven = {mean_ns, estimate(analysis, mean, lost, mean_ns),
                                   .spare_ns = estimate(analysis, mean, spare, mean_ns)};
    uneven.slowest_rank = st_latest_rank(measurer->late, loop->sampled_count, &uneven.its_part);
    double share = uneven.lost_ns / st_compared_ns(loop), by_chance = 1 / ranks;
    uneven.stands_out =
        (share >= large_share && signs.far_ns > signs.all_ns / 2) ||
        (share >= least_share && signs.repeated_ns > signs.all_ns * (1 + by_chance) / 2);
    return uneven;
}

/* An inner loop's iterations of one number did not run together if their counts differ. */
static bool has_sample(const struct st_analysis *analysis)
{
    const struct st_loop *loop = analysis->loop;
    return (!loop->common_iterations || loop->compares_common) && loop->sampled_count &&
           (double)loop->sampled_count >= fmin(FEWEST_SAMPLED, st_compared_iterations(analysis));
}

static struct st_unevenness measure(struct measurer *measurer, uint32_t index)
{
    struct st_analysis *analysis = measurer->analysis;
    const struct st_row *row = &analysis->loop->rows[index];
    struct st_unevenness totals = from_totals(analysis, row);
    if (!has_sample(analysis) || !is_followed(analysis->loop, row))
        return totals;
    struct st_unevenness uneven = from_sample(measurer, index, totals.mean_ns);
    /* The totals are exact, so a sample that falls well short of them has missed something. */
    if (uneven.lost_ns < 0.75 * totals.lost_ns ||
        measurer->unfollowed_ns[index] / (double)analysis->ranks > uneven.lost_ns / 4)
        return totals;
    uneven.stands_out |= totals.stands_out && totals.lost_ns > uneven.lost_ns / 3;
    uneven.lasting_ns = totals.lost_ns;
    uneven.lost_ns = fmax(uneven.lost_ns, totals.lost_ns);
    uneven.spare_ns = fmax(uneven.spare_ns, totals.spare_ns);
    return uneven;
}

static void note_waiting(const struct measurer *measurer)
{
    const struct st_loop *loop = measurer->analysis->loop;
    st_waited_in_all(loop, measurer->waited_ns);
    for (uint32_t i = loop->row_count; i-- > 1;) {
        const struct st_row *row = &loop->rows[i];
        if (!row->is_wait)
            measurer->unfollowed_ns[row->parent] += measurer->unfollowed_ns[i];
        else if (!is_followed(loop, row))
            measurer->unfollowed_ns[row->parent] += (double)st_ns_within_parent(&row->figures);
    }
}

/* Waiting that passes for the row's work, because only some ranks declared it. */
static double undeclared_ns(const struct measurer *measurer, uint32_t index)
{
    const struct st_row *row = &measurer->analysis->loop->rows[index];
    double declared_ns = (double)row->figures.call.sum - (double)row->work.total_ns;
    return (measurer->waited_ns[index] - declared_ns) / (double)measurer->analysis->ranks;
}

struct st_unevenness *st_measure_unevenness(struct st_analysis *analysis)
{
    size_t count = analysis->loop->row_count;
    struct st_unevenness *rows = calloc(count, sizeof *rows);
    struct measurer *measurer = calloc(1, sizeof *measurer);
    double *notes = calloc(2 * count, sizeof *notes);
    if (rows && measurer && notes) {
        measurer->analysis = analysis;
        measurer->waited_ns = notes;
        measurer->unfollowed_ns = notes + count;
        note_waiting(measurer);
        for (uint32_t i = 0; i < count; i++) {
            rows[i] = measure(measurer, i);
            rows[i].stands_out &=
                rows[i].mean_ns > 0 &&
                undeclared_ns(measurer, i) < rows[i].lost_ns / (double)analysis->ranks / 4;
        }
    } else {
        free(rows);
        rows = NULL;
    }
    free(measurer);
    free(notes);
    return rows;
}
