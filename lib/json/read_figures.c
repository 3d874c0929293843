/* The figures of a row. */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/keyword.h"
#include "profile/rebuild.h"
#include "json/read_parts.h"

/* No call lasts 2^64 ns. */
static st_wide longest_total(uint64_t calls)
{
    return (st_wide)calls * UINT64_MAX;
}

st_wide st_read_sum_behind(double mean, uint64_t count, st_wide likely)
{
    if (!count)
        return 0;
    likely = ST_MIN(likely, longest_total(count));
    if (st_read_agrees((double)likely / (double)count, mean))
        return likely;
    return st_wide_round((long double)mean * count);
}

static void load_calls(const struct st_node *node, const struct st_node *exact,
                       struct st_distribution *calls)
{
    struct st_node stated = st_read_object(node, "call_ns");
    st_read_require(node, "total_ns");
    calls->sum = st_read_amount(node, "total_ns", longest_total(calls->count), 0);
    st_read_distribution(&stated, exact, calls);
}

static void load_times(const struct st_node *node, const struct st_node *exact,
                       struct st_figures *figures)
{
    struct st_node exact_call = st_read_object(exact, "call");
    load_calls(node, &exact_call, &figures->call);
    st_wide total = figures->call.sum, longest = longest_total(figures->call.count);
    figures->self_ns = st_read_amount(node, "self_ns", longest, total);
    figures->added_ns = st_read_amount(node, "added_ns", longest, 0);
    figures->worker_ns = st_read_amount(node, "worker_ns", longest, 0);

    /* Work that ended after its iteration is in the total, and not in this sum. */
    struct st_node stated = st_read_object(node, "iteration_ns");
    struct st_node exact_iteration = st_read_object(exact, "iteration");
    double mean = st_read_number(&stated, "mean", 0, (double)UINT64_MAX, NAN);
    figures->iteration.sum = st_read_sum_behind(mean, figures->iteration.count,
                                                st_read_sum(&exact_iteration, "sum", total));
    st_read_distribution(&stated, &exact_iteration, &figures->iteration);
}

static void load_mark(const struct st_node *node, struct st_figures *figures)
{
    struct st_node none = {.reader = node->reader};
    st_read_distribution(&none, &none, &figures->call);
    st_read_distribution(&none, &none, &figures->iteration);
}

static void load_threads(const struct st_node *row, const struct st_node *exact,
                         struct st_figures *figures)
{
    struct st_node node = st_read_object(row, "threads");
    struct st_thread_figures *threads = &figures->threads;
    threads->count = st_read_integer(&node, "count", ST_MAX_COUNT, 0);
    double imbalance = st_read_number(&node, "imbalance", 0, ST_MAX_RANK, NAN);
    if (!threads->count || isnan(imbalance))
        return;
    threads->lost_ns = st_read_amount(&node, "lost_ns", ST_MAX_TOTAL, 0);
    threads->iterations = st_read_integer(exact, "thread_iterations", ST_MAX_COUNT,
                                          ST_MAX(figures->iteration.count, 1));
    threads->imbalance_sum = st_read_sum_behind(imbalance * ST_IMBALANCE_ONE, threads->iterations,
                                                st_read_sum(exact, "imbalance_sum", 0));
}

static void load_gpu(const struct st_node *row, const struct st_node *exact,
                     struct st_gpu_figures *gpu)
{
    struct st_node node = st_read_object(row, "gpu");
    gpu->call.count = st_read_integer(&node, "calls", ST_MAX_COUNT, 0);
    gpu->pending = st_read_integer(&node, "pending", ST_MAX_COUNT, 0);
    struct st_node exact_gpu = st_read_object(exact, "gpu");
    if (gpu->call.count)
        load_calls(&node, &exact_gpu, &gpu->call);

    uint64_t unexplained = st_read_integer(&node, "unmeasured", ST_MAX_COUNT, 0);
    struct st_node reasons = st_read_object(&node, "unmeasured_reasons");
    for (int reason = 0; reason < ST_GPU_REASONS; reason++) {
        uint64_t count = st_read_integer(&reasons, st_gpu_reason_names[reason], ST_MAX_COUNT, 0);
        gpu->unmeasured[reason] = ST_MIN(count, unexplained);
        unexplained -= gpu->unmeasured[reason];
    }
    gpu->unmeasured[ST_GPU_DRIVER_ERROR] += unexplained;
    ST_FOR_EACH (reason, &reasons)
        if (st_find_keyword(reason.json->string, st_gpu_reason_names, ST_GPU_REASONS) < 0)
            st_read_note_unknown(&reasons, NULL, reason.json->string);
}

/* The ranks' totals add up to `sum`. Returns their deviation. */
static double load_spread(const struct st_node *node, const struct st_row *row, st_wide sum,
                          struct st_rank_figures *ranks)
{
    struct st_moments *totals = &ranks->total_ns;
    struct st_distribution sums = {.count = totals->count, .sum = sum};
    double longest = (double)longest_total(row->figures.call.count);
    double mean = st_read_number(node, "mean_ns", 0, longest, st_distribution_mean(&sums));
    double stddev = st_read_number(node, "stddev_ns", 0, longest, 0);
    totals->min = st_read_number(node, "min_ns", 0, longest, mean);
    totals->max = st_read_number(node, "max_ns", 0, longest, mean);
    if (totals->min > totals->max)
        st_read_fail(node, "min_ns", "is greater than max_ns");
    st_rebuild_moments(totals, sum, mean, stddev);
    ranks->min_rank = (int64_t)st_read_integer(node, "min_rank", ST_MAX_RANK, 0);
    ranks->max_rank = (int64_t)st_read_integer(node, "max_rank", ST_MAX_RANK, 0);
    ranks->sum_squares = st_rebuild_sum_squares(totals->count, sum, stddev);
    return stddev;
}

static void load_work(const struct st_node *ranks, struct st_row *row)
{
    struct st_node node = st_read_object(ranks, "work");
    st_wide total = row->figures.call.sum, most = st_wide_round(row->ranks.total_ns.max);
    row->work.total_ns = ST_MIN(st_read_amount(&node, "total_ns", ST_MAX_TOTAL, total), total);
    row->work.most_ns = ST_MIN(st_read_amount(&node, "max_ns", ST_MAX_TOTAL, most), most);
    row->work.slowest_rank =
        (int64_t)st_read_integer(&node, "max_rank", ST_MAX_RANK, row->ranks.max_rank);
}

static void load_ranks(const struct st_node *owner, const struct st_node *exact, struct st_row *row)
{
    struct st_node node = st_read_object(owner, "ranks");
    uint64_t count = row->ranks.total_ns.count = st_read_integer(&node, "count", ST_MAX_RANK, 0);
    if (!count)
        return;
    struct st_distribution sums = {.count = count,
                                   .sum = row->figures.call.sum,
                                   .sum_squares = st_read_sum(exact, "rank_sum_squares", 0)};
    double stddev = load_spread(&node, row, sums.sum, &row->ranks);
    if (st_read_agrees(st_distribution_stddev(&sums), stddev))
        row->ranks.sum_squares = sums.sum_squares;
    load_work(&node, row);

    struct st_node common = st_read_object(&node, "common");
    if (!common.json)
        return;
    long double mean = st_read_number(&common, "mean_ns", 0, (double)ST_MAX_TOTAL, 0);
    row->common.total_ns.count = count;
    load_spread(&common, row, ST_MIN(st_wide_round(mean * count), sums.sum), &row->common);
}

static void load_objects(const struct st_node *owner, struct st_row *row)
{
    struct st_node list = st_read_array(owner, "objects");
    ST_FOR_EACH (node, &list) {
        st_read_require(&node, "name");
        struct st_object object = {st_read_string(&node, "name"),
                                   st_read_integer(&node, "calls", ST_MAX_COUNT, 0),
                                   st_read_amount(&node, "total_ns", UINT64_MAX, 0),
                                   st_read_amount(&node, "doubt_ns", UINT64_MAX, 0)};
        if (!row->objects && !(row->objects = calloc(1, sizeof *row->objects)))
            st_read_no_memory(&node);
        else
            st_objects_add(row->objects, &object);
    }
}

void st_read_figures(const struct st_node *node, struct st_loop *loop, struct st_row *row)
{
    struct st_figures *figures = &row->figures;
    struct st_node exact = st_read_object(node, "exact");
    st_read_require(node, "calls");
    figures->call.count = st_read_integer(node, "calls", ST_MAX_COUNT, 0);
    figures->iteration.count = st_read_integer(
        node, "iterations", ST_MAX_COUNT, ST_MIN(figures->call.count, st_loop_iterations(loop)));
    figures->open_calls = st_read_integer(node, "open_calls", figures->call.count, 0);
    if (row->kind == ST_KIND_MARK)
        load_mark(node, figures);
    else
        load_times(node, &exact, figures);

    double start = st_read_number(node, "start_ns", 0, (double)UINT64_MAX, NAN);
    figures->start_sum_ns =
        st_read_sum_behind(start, figures->iteration.count, st_read_sum(&exact, "start_sum", 0));
    st_read_amounts(node, &figures->amounts);
    load_threads(node, &exact, figures);
    load_gpu(node, &exact, &figures->gpu);
    load_ranks(node, &exact, row);
    row->is_wait = st_read_bool(node, "wait", false);
    struct st_node misses = st_read_object(node, "misses");
    row->misses.count = st_read_integer(&misses, "count", ST_MAX_COUNT, 0);
    row->misses.over_ns = st_read_amount(&misses, "over_ns", ST_MAX_TOTAL, 0);
    load_objects(node, row);
    st_read_functions(node, row);
    row->history = st_read_series(node, "history", &loop->history, true);
    row->gpu_history = st_read_series(node, "gpu_history", &loop->history, true);
    st_read_sampled_row(node, loop, row - loop->rows);
    st_read_row_bands(node, loop, row);
}
