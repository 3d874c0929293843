#include "compare/scaling.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"
#include "compare/paths.h"
#include "profile/work.h"
#include "view/loop_view.h"

/* Of the loop's time at the largest size: a step that loses less is not worth naming. */
static const double least_share = 0.02;

/* Workers run side by side, so the mean one's time stands for theirs. */
static double mean_rank_ns(const struct st_row_view *view)
{
    double threads = (double)view->row->figures.threads.count;
    return view->time.value / fmax(threads, 1);
}

/* The mean would hide a step that one rank runs for all: it seems to halve as the ranks double. */
static double slowest_rank_ns(const struct st_loop *loop, const struct st_row_view *view)
{
    if (isnan(view->rank_imbalance))
        return mean_rank_ns(view);
    return mean_rank_ns(view) * view->rank_imbalance * (double)st_rank_count(loop) /
           fmax((double)view->row->ranks.total_ns.count, 1);
}

static bool add_run(const struct st_scaling *scaling, struct st_scaled_loop *scaled, size_t size,
                    const struct st_loop *loop, const uint32_t *rows)
{
    struct st_row_view *views = st_view_rows(loop);
    if (!views)
        return false;
    double runs = (double)scaling->sizes[size].runs;
    for (uint32_t row = 0; row < scaled->paths->row_count; row++) {
        double mean_ns = 0, ns = 0;
        if (rows[row] != ST_NONE) {
            mean_ns = ns = mean_rank_ns(&views[rows[row]]);
            if (row && !st_row_waits(scaled->paths, row))
                ns = slowest_rank_ns(loop, &views[rows[row]]);
        }
        struct st_scaled *point = st_scaled_row(scaling, scaled, row) + size;
        point->ns += ns / runs;
        point->mean_rank_ns += mean_ns / runs;
        point->least_ns = fmin(point->least_ns, ns);
        point->most_ns = fmax(point->most_ns, ns);
    }
    free(views);
    return true;
}

static double growth(const struct st_scaling *scaling, size_t size)
{
    return scaling->sizes[size].size / scaling->sizes[0].size;
}

static double ideal_ns(const struct st_scaling *scaling, double first_ns, size_t size)
{
    return scaling->weak ? first_ns : first_ns / growth(scaling, size);
}

static double efficiency(const struct st_scaling *scaling, double first_ns, double ns, size_t size)
{
    return first_ns > 0 && ns > 0 ? ideal_ns(scaling, first_ns, size) / ns : NAN;
}

static void rate(const struct st_scaling *scaling, struct st_scaled *row)
{
    for (size_t size = 0; size < scaling->size_count; size++) {
        row[size].efficiency = efficiency(scaling, row->ns, row[size].ns, size);
        row[size].speedup = row[size].efficiency * growth(scaling, size);
    }
}

/* Repeats get the benefit of the doubt: the slowest small run against the fastest large one. */
static bool scales(const struct st_scaling *scaling, const struct st_scaled *row,
                   const double *apart_ns, size_t size)
{
    const struct st_scaled *point = row + size;
    bool is_rest = apart_ns[scaling->size_count - 1] > 0;
    double first_ns = is_rest ? row->mean_rank_ns - apart_ns[0] : row->ns;
    double ns = is_rest ? point->mean_rank_ns - apart_ns[size] : point->ns;
    first_ns *= row->ns > 0 ? row->most_ns / row->ns : 0;
    ns *= point->ns > 0 ? point->least_ns / point->ns : 0;
    return ideal_ns(scaling, fmax(first_ns, 0), size) >= ST_LEAST_EFFICIENCY * ns;
}

/* `apart_ns` has the mean rank's time, at each size, in the bottlenecks within the row. */
static bool judge(const struct st_scaling *scaling, const struct st_scaled_loop *loop, uint32_t row,
                  const double *apart_ns, struct st_bottleneck *found)
{
    size_t last = scaling->size_count - 1;
    const struct st_scaled *points = st_scaled_row(scaling, loop, row);
    *found = (struct st_bottleneck){row,
                                    apart_ns[last] > 0,
                                    last,
                                    points->ns,
                                    points[last].ns,
                                    .rank_imbalance = points[last].ns / points[last].mean_rank_ns,
                                    .waits = st_row_waits(loop->paths, row)};
    if (found->is_rest) {
        found->first_ns = fmax(points->mean_rank_ns - apart_ns[0], 0);
        found->last_ns = points[last].mean_rank_ns - apart_ns[last];
        found->rank_imbalance = NAN;
    }
    while (found->last_good && !scales(scaling, points, apart_ns, found->last_good))
        found->last_good--;
    found->efficiency = efficiency(scaling, found->first_ns, found->last_ns, last);
    found->share =
        (found->last_ns - ideal_ns(scaling, found->first_ns, last)) / loop->rows[last].ns;
    return found->last_good < last && found->share >= least_share && isfinite(found->share);
}

static int by_weight(const void *left, const void *right)
{
    const struct st_bottleneck *a = left, *b = right;
    if (a->waits != b->waits)
        return a->waits - b->waits;
    if (a->share != b->share)
        return ST_COMPARE(b->share, a->share);
    return ST_COMPARE(a->row, b->row);
}

/* From the innermost rows outwards, so that each loss is named once. */
static bool find_bottlenecks(const struct st_scaling *scaling, struct st_scaled_loop *loop)
{
    const struct st_loop *paths = loop->paths;
    size_t sizes = scaling->size_count;
    double *apart_ns = calloc(paths->row_count * sizes, sizeof *apart_ns);
    loop->bottlenecks = calloc(paths->row_count, sizeof *loop->bottlenecks);
    bool ok = apart_ns && loop->bottlenecks;
    for (uint32_t row = paths->row_count; ok && row-- > 0;) {
        /* A loop in the implicit one is judged as a loop, and by the iteration. */
        bool is_apart = paths->implicit && paths->rows[row].kind == ST_KIND_LOOP;
        if (!is_apart) {
            is_apart = judge(scaling, loop, row, apart_ns + row * sizes,
                             &loop->bottlenecks[loop->bottleneck_count]);
            loop->bottleneck_count += is_apart;
        }
        for (size_t size = 0; row && size < sizes; size++)
            apart_ns[paths->rows[row].parent * sizes + size] +=
                is_apart ? st_scaled_row(scaling, loop, row)[size].mean_rank_ns
                         : apart_ns[row * sizes + size];
    }
    if (ok)
        qsort(loop->bottlenecks, loop->bottleneck_count, sizeof *loop->bottlenecks, by_weight);
    free(apart_ns);
    return ok;
}

static bool scale_loop(struct st_scaling *scaling, const struct st_loop *paths,
                       const struct st_sized_run *runs, size_t count, uint32_t *rows)
{
    for (size_t i = 0; i < count; i++)
        if (!st_match_paths(runs[i].profile, paths, NULL))
            return true;
    size_t points = paths->row_count * scaling->size_count;
    struct st_scaled_loop *scaled = &scaling->loops[scaling->loop_count++];
    *scaled = (struct st_scaled_loop){paths, .rows = calloc(points, sizeof *scaled->rows)};
    if (!scaled->rows)
        return false;
    for (size_t i = 0; i < points; i++)
        scaled->rows[i].least_ns = INFINITY;

    double length = 0;
    for (size_t i = 0, size = 0; i < count; i++) {
        size += runs[i].size != scaling->sizes[size].size;
        const struct st_loop *loop = st_match_paths(runs[i].profile, paths, rows);
        if (!add_run(scaling, scaled, size, loop, rows))
            return false;
        scaled->lengths_differ |= i && !paths->implicit && length != st_view_loop(loop).iterations;
        length = st_view_loop(loop).iterations;
    }
    for (uint32_t row = 0; row < paths->row_count; row++)
        rate(scaling, st_scaled_row(scaling, scaled, row));
    return find_bottlenecks(scaling, scaled);
}

bool st_scale(struct st_scaling *scaling, const struct st_sized_run *runs, size_t count)
{
    struct steptrace_profile *tree = scaling->tree = st_profile_new();
    scaling->sizes = calloc(count, sizeof *scaling->sizes);
    if (!tree || !scaling->sizes)
        return false;
    tree->run.unit = runs->profile->run.unit;
    for (size_t i = 0; i < count; i++) {
        if (!i || runs[i].size != runs[i - 1].size)
            scaling->sizes[scaling->size_count++].size = runs[i].size;
        scaling->sizes[scaling->size_count - 1].runs++;
        if (!st_add_paths(tree, runs[i].profile))
            return false;
    }
    scaling->loops = calloc(tree->loop_count + 1, sizeof *scaling->loops);
    bool ok = scaling->loops != NULL;
    for (size_t i = 0; ok && i < tree->loop_count; i++) {
        struct st_loop *paths = tree->loops[i];
        uint32_t *rows = calloc(paths->row_count, sizeof *rows);
        ok = rows && st_loop_order(paths) && scale_loop(scaling, paths, runs, count, rows);
        free(rows);
    }
    return ok;
}

void st_scaling_free(struct st_scaling *scaling)
{
    for (size_t i = 0; i < scaling->loop_count; i++) {
        free(scaling->loops[i].rows);
        free(scaling->loops[i].bottlenecks);
    }
    free(scaling->loops);
    free(scaling->sizes);
    st_profile_free(scaling->tree);
}
