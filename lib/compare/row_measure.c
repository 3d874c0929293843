#include "compare/row_measure.h"

#include <math.h>

#include "base/array.h"
#include "view/machine_view.h"

enum {
    FEWEST_FOR_TYPICAL = 10,
    FEWEST_FOR_TAIL = 50,
    FEWEST_IN_TAIL = 5,
    ACCIDENTS = 2 /* so many of the very slowest iterations may befall any run */
};

/* A row that runs in fewer of the iterations is rare, and only its total means anything. */
static const double least_presence = 0.9;

static double amount_of(const struct st_compared_run *run, const struct st_row *row)
{
    const struct st_amounts *amounts = &row->figures.amounts;
    if (run->quantity == ST_NONE)
        return (double)row->figures.call.sum;
    if (st_amounts_have(amounts, run->quantity))
        return (double)amounts->of[run->quantity];
    return run->quantity == ST_QUANTITY_BYTES ? 0 : NAN;
}

static void leave_out_times(struct st_row_measure *measure, uint32_t row, double part)
{
    const struct st_loop *loop = measure->run->loop;
    const struct st_series *series = loop->rows[row].history;
    if (measure->times)
        measure->times = &measure->sampled_times;
    if (!series)
        measure->sampled_count = 0;
    for (uint32_t i = 0; series && i < loop->history.points; i++)
        measure->left_out[i] += part * series->points[i].sum;
    for (size_t i = 0; i < measure->sampled_count; i++) {
        const struct st_row_time *time = st_iteration_row(&loop->sampled[i], row);
        measure->sampled[i] -= time ? part * time->ns : 0;
    }
}

/* What the exempt rows beneath `parent` add to the measured row, which has `part` of the parent's
 * time. Workers run beside their parent, so it has none of theirs. */
static void leave_out(struct st_row_measure *measure, const struct st_row *parent, double part)
{
    const struct st_compared_run *run = measure->run;
    const struct st_row *rows = run->loop->rows;
    for (uint32_t i = parent - rows + 1; i < parent->end; i = rows[i].end) {
        double within = (double)st_ns_within_parent(&rows[i].figures);
        if (!within)
            continue;
        within *= part / (double)rows[i].figures.call.sum;
        if (!run->exemptions[i]) {
            leave_out(measure, &rows[i], within);
            continue;
        }
        double amount = within * fmax(amount_of(run, &rows[i]), 0);
        measure->amounts[ST_TOTAL] -= amount;
        measure->amounts[ST_MEAN] -= run->exemptions[i] & ST_INNER_LOOP ? amount : 0;
        leave_out_times(measure, i, within);
    }
}

static void take_sample(struct st_row_measure *measure, uint32_t row)
{
    const struct st_loop *loop = measure->run->loop;
    if (!measure->row->history)
        return;
    measure->sampled_count = ST_MIN(loop->sampled_count, ST_SAMPLED);
    for (size_t i = 0; i < measure->sampled_count; i++) {
        const struct st_row_time *time = st_iteration_row(&loop->sampled[i], row);
        measure->sampled[i] = time ? time->ns : NAN;
    }
}

static bool pool_sample(struct st_row_measure *measure)
{
    for (size_t i = 0; i < measure->sampled_count; i++) {
        if (isnan(measure->sampled[i]))
            continue;
        measure->sampled[i] = round(fmin(fmax(measure->sampled[i], 0), (double)ST_MAX_COUNT));
        if (!st_distribution_add(&measure->sampled_times, (uint64_t)measure->sampled[i]))
            return false;
    }
    return true;
}

/* A bucket is up to 3% wide. The sampled iterations in it show how its times lie. */
static double within_bucket(const struct st_row_measure *measure, uint32_t bucket, double fraction)
{
    double low = (double)ST_MAX(st_bucket_low(bucket), measure->times->min);
    double high = (double)ST_MIN(st_bucket_high(bucket), measure->times->max);
    double inside[ST_SAMPLED];
    size_t count = 0;
    for (size_t i = 0; i < measure->sampled_count; i++)
        if (measure->sampled[i] >= low && measure->sampled[i] <= high)
            inside[count++] = measure->sampled[i];
    return count > 2 ? st_quantile(inside, count, fraction) : low + fraction * (high - low);
}

double st_row_measure_quantile(const struct st_row_measure *measure, double fraction)
{
    const struct st_distribution *times = measure->times;
    double rank = fmax(fraction, 0) * (double)times->count;
    for (uint32_t i = 0; i < times->bucket_count; i++) {
        double count = (double)times->buckets[i];
        if (rank < count)
            return within_bucket(measure, times->first_bucket + i, rank / count);
        rank -= count;
    }
    return (double)times->max;
}

struct tail {
    double mean, variance;
};

/* Of the slowest `count` times, where the accidents count as the next slowest. */
static struct tail tail_of(const struct st_distribution *times, double count, double accidents)
{
    double seen = 0, sum = 0, squares = 0, ns = 0;
    for (uint32_t i = times->bucket_count; i-- > 0 && seen < count;) {
        double upto = fmin(seen + (double)times->buckets[i], count);
        uint32_t bucket = times->first_bucket + i;
        ns = ((double)ST_MAX(st_bucket_low(bucket), times->min) +
              (double)ST_MIN(st_bucket_high(bucket), times->max)) /
             2;
        double weight = upto <= accidents ? 0 : seen <= accidents ? upto : upto - seen;
        sum += weight * ns;
        squares += weight * ns * ns;
        seen = upto;
    }
    /* Each time comes by chance, and adds what it has above the tail's edge. */
    return (struct tail){sum / count, (squares - 2 * ns * sum + count * ns * ns) / (count * count)};
}

static void take_tail(struct st_row_measure *measure)
{
    const double bucket_error = 0.01;
    double count = fmax(ST_TAIL_SHARE * (double)measure->times->count, FEWEST_IN_TAIL);
    struct tail tail = tail_of(measure->times, count, ACCIDENTS);
    /* With fewer slow iterations, by two deviations or by one alone, it would fall so far. */
    double lower = fmin(tail_of(measure->times, count + 2 * sqrt(count), ACCIDENTS).mean,
                        tail_of(measure->times, count, ACCIDENTS + 1).mean);
    double drop = log(tail.mean / fmax(lower, 1)) / 2;
    measure->amounts[ST_TAIL] = tail.mean;
    measure->tail_variance =
        fmax(tail.variance / (tail.mean * tail.mean), drop * drop) + bucket_error * bucket_error;
}

/* Returns the share of the iterations that were preempted. */
static double take_outliers(struct st_row_measure *measure, uint32_t row)
{
    const struct st_outliers *outliers = &measure->run->loop->outliers;
    double iterations = (double)st_loop_iterations(measure->run->loop), preempted = 0;
    for (size_t i = 0; i < outliers->stutter_count; i++) {
        const struct st_stutter *stutter = &outliers->stutters[i];
        /* A merge keeps the worst rank's, which stands for the others. */
        double ranks = 1 + (double)stutter->other_ranks;
        double excess_ns = ranks * st_stutter_excess_ns(stutter) / iterations;
        if (stutter->cause == ST_SLOW_PREEMPTED) {
            preempted += ranks * (double)stutter->count;
            measure->lost_ns += excess_ns;
        } else if (!row || (stutter->row >= row && stutter->row < measure->row->end)) {
            measure->stutter_ns += excess_ns;
        }
    }
    for (size_t i = 0; i < outliers->stretch_count; i++) {
        const struct st_stretch *stretch = &outliers->stretches[i];
        if (stretch->cause == ST_SLOW_PREEMPTED) {
            preempted += (double)stretch->count;
            measure->lost_ns += st_stretch_excess_ns(stretch) / iterations;
        }
    }
    return fmin(preempted / iterations, 1);
}

static double usual_loss(const struct st_compared_run *run)
{
    double shares[ST_SAMPLED];
    size_t count = 0;
    for (size_t i = 0; i < run->loop->sampled_count; i++)
        count += !isnan(shares[count] = st_preempted_share(run->profile, &run->loop->sampled[i]));
    return count ? st_quantile(shares, count, 0.5) : 0;
}

static bool take_iterations(struct st_row_measure *measure, uint32_t row)
{
    const struct st_loop *loop = measure->run->loop;
    const struct st_figures *figures = &measure->row->figures;
    /* The CPU is lost at any moment, so a row is hit as often as its share of the time. */
    double share = fmin((double)figures->call.sum / (double)loop->rows[0].figures.call.sum, 1);
    measure->middle = (1 - share * take_outliers(measure, row)) / 2;

    measure->usual_loss = usual_loss(measure->run);

    bool is_sampled = measure->times == &measure->sampled_times;
    if (is_sampled && !pool_sample(measure))
        return false;
    /* A job's sample is of the mean rank, and its histograms are of single ranks. */
    if (!is_sampled && st_loop_merged_ranks(loop) > 1)
        measure->sampled_count = 0;
    if (loop->implicit || !measure->times->bucket_count ||
        measure->times->count < FEWEST_FOR_TYPICAL ||
        (double)figures->iteration.count < least_presence * (double)st_loop_iterations(loop)) {
        measure->times = NULL;
        return true;
    }
    measure->amounts[ST_TYPICAL] = st_row_measure_quantile(measure, measure->middle);
    if (measure->times->count >= FEWEST_FOR_TAIL)
        take_tail(measure);
    return true;
}

/* Calls without a result took time too. NaN if none has one. */
static double gpu_ns(const struct st_gpu_figures *gpu)
{
    return st_distribution_mean(&gpu->call) *
           (double)(gpu->call.count + gpu->pending + st_gpu_unmeasured(gpu));
}

bool st_row_measure_take(struct st_row_measure *measure, const struct st_compared_run *run,
                         uint32_t row, bool gpu)
{
    st_row_measure_free(measure);
    *measure = (struct st_row_measure){run, .gpu = gpu, .amounts = {NAN, NAN, 0, 0}};
    if (row == ST_NONE)
        return true;
    measure->row = &run->loop->rows[row];
    double *amounts = measure->amounts;
    amounts[ST_TOTAL] = amounts[ST_MEAN] =
        gpu ? gpu_ns(&measure->row->figures.gpu) : amount_of(run, measure->row);
    if (isnan(amounts[ST_MEAN]))
        return true;

    bool is_wall_time = !gpu && run->quantity == ST_NONE;
    if (is_wall_time) {
        measure->times = &measure->row->figures.iteration;
        take_sample(measure, row);
    }
    /* A row's bytes and GPU time are its own, without its children's. */
    if (!gpu && run->quantity != ST_QUANTITY_BYTES && !run->exemptions[row])
        leave_out(measure, measure->row, 1);
    for (enum st_aspect aspect = ST_TOTAL; aspect <= ST_MEAN; aspect++)
        amounts[aspect] = fmax(amounts[aspect], 0) / (double)st_loop_iterations(run->loop);
    return !is_wall_time || take_iterations(measure, row);
}

void st_row_measure_free(struct st_row_measure *measure)
{
    st_distribution_free(&measure->sampled_times);
}
