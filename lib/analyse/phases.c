/* Slow iterations in a row. A stretch gives a sudden one's start exactly. The history follows it to
 * its end, and shows those that came on too gently to be judged slow. */
#include <math.h>

#include "analyse/sample.h"
#include "analyse/series.h"
#include "analyse/slow_iterations.h"
#include "analyse/statistics.h"
#include "base/array.h"

enum { MIN_POINTS = 8, SPREADS = 6 };

struct span {
    uint32_t first, end; /* points */
};

enum figure { MEAN, SHORTEST, LONGEST };

/* Of a row's points, inside the span or outside it. A mean is over all of the loop's iterations. */
static double quantile(struct st_analysis *analysis, uint32_t row, enum figure figure,
                       struct span span, bool inside, double fraction)
{
    const struct st_point *all = analysis->rows[0].steady->points;
    const struct st_point *points = analysis->rows[row].steady->points;
    size_t count = 0;
    for (uint32_t i = 0; i < analysis->points; i++)
        if (all[i].count && (i >= span.first && i < span.end) == inside)
            analysis->work[count++] = figure == MEAN       ? points[i].sum / (double)all[i].count
                                      : figure == SHORTEST ? points[i].min
                                                           : points[i].max;
    return st_quantile(analysis->work, count, fraction);
}

/* The shortest iteration counts too, or else frequent spikes would pass for a phase. */
static bool is_slow(const struct st_analysis *analysis, uint32_t point, double mean_ns,
                    double shortest_ns)
{
    const struct st_point *at = &analysis->rows[0].steady->points[point];
    return at->count && st_point_mean(at) > mean_ns && at->min > shortest_ns;
}

static uint64_t first_of(const struct st_analysis *analysis, uint32_t point)
{
    const struct st_history *history = &analysis->loop->history;
    return ST_MAX(history->first_iteration + point * history->width,
                  analysis->rows[0].steady->first_iteration);
}

static uint64_t last_of(const struct st_analysis *analysis, struct span span)
{
    return ST_MIN(first_of(analysis, span.end) - 1, analysis->rows[0].steady->last_iteration);
}

/* Means from the history leave them out. */
static bool has_occasional_time(const struct st_analysis *analysis)
{
    double steady_ns = 0;
    for (uint32_t i = 0; i < analysis->points; i++)
        steady_ns += analysis->rows[0].steady->points[i].sum;
    return steady_ns < 0.95 * (double)analysis->loop->rows[0].figures.call.sum;
}

/* A drift of the row, or of a step around it, that gets as far as this excess. */
static struct st_finding *drift_behind(const struct st_analysis *analysis, uint32_t row,
                                       double excess_ns, double sign)
{
    for (size_t i = 0; i < analysis->findings->count; i++) {
        struct st_finding *known = &analysis->findings->items[i];
        if (known->kind == ST_FINDING_DRIFT &&
            (row == ST_NONE || st_row_holds(analysis->loop, known->row, row)) &&
            sign * (known->drift.last_ns - known->drift.first_ns) > excess_ns / 2)
            return known;
    }
    return NULL;
}

bool st_is_within_phase(const struct st_analysis *analysis, uint64_t first, uint64_t last,
                        double duration_ns)
{
    /* The history leaves out a point that a phase covers only in part. */
    uint64_t margin = analysis->points ? analysis->loop->history.width - 1 : 0;
    for (size_t i = 0; i < analysis->findings->count; i++) {
        const struct st_finding *known = &analysis->findings->items[i];
        if (known->kind == ST_FINDING_PHASE && duration_ns < 2 * known->phase.duration_ns &&
            first + margin >= known->phase.first_iteration &&
            last <= known->phase.last_iteration + margin &&
            (duration_ns > known->phase.duration_ns / 2 || duration_ns == 0 ||
             first >= known->phase.first_iteration))
            return true;
    }
    return false;
}

/* Unless an earlier phase says as much. */
static void report(struct st_analysis *analysis, struct st_finding *finding)
{
    const struct st_phase *phase = &finding->phase;
    for (size_t i = 0; i < analysis->findings->count; i++) {
        const struct st_finding *known = &analysis->findings->items[i];
        if (known->kind == ST_FINDING_PHASE &&
            phase->duration_ns < 1.5 * known->phase.duration_ns &&
            phase->first_iteration <= known->phase.last_iteration &&
            phase->last_iteration >= known->phase.first_iteration)
            return;
    }
    double count = (double)(phase->last_iteration - phase->first_iteration) + 1;
    finding->kind = ST_FINDING_PHASE;
    finding->value = ST_NONE;
    finding->rival =
        st_rival_of(analysis, finding->row, phase->first_iteration + (uint64_t)(count / 2),
                    phase->duration_ns - phase->typical_ns);
    finding->importance = count * (phase->duration_ns - phase->typical_ns) / analysis->total_ns;
    st_analysis_report(analysis, finding);
}

/* The row's self time inside the span, less that outside, goes into each row's `amount`. Among
 * ranks it goes by the one with the longest time, since the mean one may only have waited. */
static void measure_rises(struct st_analysis *analysis, struct span span)
{
    const struct st_loop *loop = analysis->loop;
    enum figure figure = analysis->ranks > 1 ? LONGEST : MEAN;
    for (size_t i = 0; i < loop->row_count; i++)
        analysis->rows[i].inner = analysis->rows[i].amount = 0;
    for (uint32_t i = loop->row_count; i-- > 0;) {
        struct st_row_notes *notes = &analysis->rows[i];
        if (!notes->steady || notes->occasion)
            continue;
        double rise_ns = quantile(analysis, i, figure, span, true, 0.5) -
                         quantile(analysis, i, figure, span, false, 0.5);
        notes->amount = rise_ns - notes->inner;
        if (i > 0)
            analysis->rows[loop->rows[i].parent].inner += rise_ns;
    }
}

/* Work goes before waiting. */
static void blame(struct st_analysis *analysis, struct span span, struct st_finding *finding)
{
    measure_rises(analysis, span);
    struct st_phase *phase = &finding->phase;
    double half_ns = (phase->duration_ns - phase->typical_ns) / 2, work_ns = 0;
    uint32_t most[2] = {ST_NONE, ST_NONE}; /* of those that work, and of those that wait */
    for (uint32_t i = 0; i < analysis->loop->row_count; i++) {
        double rise_ns = analysis->rows[i].amount;
        bool waits = st_row_waits(analysis->loop, i);
        if (rise_ns > (most[waits] == ST_NONE ? half_ns / 5 : analysis->rows[most[waits]].amount))
            most[waits] = i;
        work_ns += waits ? 0 : fmax(rise_ns, 0);
    }
    bool waiting = work_ns < half_ns && most[true] != ST_NONE;
    finding->row = most[waiting];
    phase->cause = waiting ? ST_SLOW_WAITING : ST_SLOW_UNKNOWN;
    phase->excess_ns = finding->row == ST_NONE ? 0 : analysis->rows[finding->row].amount;
}

/* The whole points that follow on from the stretch's start, for as long as they stay as slow. */
static struct span follow(struct st_analysis *analysis, const struct st_phase *phase)
{
    uint32_t point = st_point_of(analysis->loop, phase->first_iteration);
    if (point == ST_NONE)
        return (struct span){0};
    struct span span = {point + (first_of(analysis, point) < phase->first_iteration), 0};
    double excess_ns = phase->duration_ns - phase->typical_ns;
    /* Single iterations are noisy, so one that is not slow does not end it. */
    uint32_t allowed = analysis->loop->history.width == 1;
    /* Along a chain of neighbours, the last rank slows down some iterations after the first. */
    uint32_t reached = st_point_of(
        analysis->loop, phase->first_iteration + ST_MIN(analysis->ranks, ST_LONGEST_STRETCH) - 1);
    reached = analysis->ranks > 1 && reached != ST_NONE ? reached + 1 : 0;
    span.end = span.first;
    for (uint32_t i = span.first; i < analysis->points && i <= ST_MAX(span.end + allowed, reached);
         i++)
        if (is_slow(analysis, i, phase->typical_ns + excess_ns / 2, phase->typical_ns))
            span.end = i + 1;
    return span;
}

/* It is like most of the run, and was measured against iterations that did next to nothing, as when
 * the call that begins them also comes many times in setting up. */
static bool is_the_usual_pace(const struct st_analysis *analysis, const struct st_phase *phase)
{
    double median_ns = st_distribution_percentile(&analysis->loop->rows[0].figures.iteration, 50);
    return !phase->open_ended && phase->duration_ns < 2 * median_ns &&
           10 * phase->typical_ns < median_ns &&
           4 * (phase->last_iteration - phase->first_iteration) * analysis->ranks <
               st_loop_iterations(analysis->loop);
}

static void examine_stretch(struct st_analysis *analysis, const struct st_stretch *stretch)
{
    double count = (double)stretch->count;
    struct st_finding finding = {
        .row = st_blames_no_step(stretch->cause) ? ST_NONE : stretch->row,
        .phase = {stretch->first_iteration, stretch->first_iteration + stretch->count - 1,
                  stretch->count >= ST_LONGEST_STRETCH, .duration_ns = stretch->duration_ns / count,
                  stretch->typical_ns / count, stretch->row_excess_ns / count, stretch->cause,
                  .rank = analysis->ranks > 1 ? stretch->rank : -1}};
    struct st_phase *phase = &finding.phase;
    double excess_ns = phase->duration_ns - phase->typical_ns;
    if (!(excess_ns > st_group_bar(analysis->spread) * phase->typical_ns) ||
        st_is_trifling(analysis, excess_ns) || st_stutter_behind(analysis, stretch) ||
        st_stretch_only_waited(analysis, stretch) || is_the_usual_pace(analysis, phase))
        return;

    struct span span = phase->open_ended ? follow(analysis, phase) : (struct span){0};
    bool lasts =
        span.end > span.first
            ? span.end == analysis->points
            : analysis->points && phase->last_iteration == analysis->rows[0].steady->last_iteration;
    struct st_finding *drift = drift_behind(analysis, finding.row, excess_ns, 1);
    if (drift && lasts) {
        if (excess_ns > 0.7 * (drift->drift.last_ns - drift->drift.first_ns))
            drift->drift.jump = stretch;
        return;
    }
    if (span.end > span.first && last_of(analysis, span) >= phase->last_iteration) {
        phase->last_iteration = last_of(analysis, span);
        phase->open_ended = false;
        phase->rough_end = analysis->loop->history.width > 1 && span.end < analysis->points;
        double duration_ns = quantile(analysis, 0, MEAN, span, true, 0.5);
        /* The stretch's figures are those of its start, and the rest may be unlike it. */
        if (fabs(duration_ns - phase->duration_ns) > excess_ns / 10) {
            phase->duration_ns = duration_ns;
            phase->typical_ns =
                fmin(quantile(analysis, 0, MEAN, span, false, 0.5), phase->typical_ns);
            phase->less_occasional = has_occasional_time(analysis);
            measure_rises(analysis, span);
            phase->excess_ns = finding.row == ST_NONE ? 0 : analysis->rows[finding.row].amount;
            phase->rank_is_rows = true;
            st_blame_phase_among_ranks(analysis, &finding);
        }
    }
    if (!(phase->excess_ns > 0))
        finding.row = ST_NONE;
    report(analysis, &finding);
}

static void examine_span(struct st_analysis *analysis, struct span span, double least_ns)
{
    struct st_finding finding = {
        .phase = {.duration_ns = quantile(analysis, 0, MEAN, span, true, 0.5),
                  .typical_ns = quantile(analysis, 0, MEAN, span, false, 0.5),
                  .less_occasional = has_occasional_time(analysis),
                  .rank = -1}};
    struct st_phase *phase = &finding.phase;
    double midway_ns = (phase->duration_ns + phase->typical_ns) / 2;
    while (span.first < span.end && !is_slow(analysis, span.first, midway_ns, 0))
        span.first++;
    while (span.first < span.end && !is_slow(analysis, span.end - 1, midway_ns, 0))
        span.end--;
    if (span.first == span.end || !(phase->duration_ns > least_ns))
        return;
    phase->first_iteration = first_of(analysis, span.first);
    phase->last_iteration = last_of(analysis, span);
    uint64_t count = phase->last_iteration - phase->first_iteration + 1;
    if (phase->last_iteration < phase->first_iteration || count < ST_SHORTEST_STRETCH)
        return;
    phase->rough_start = analysis->loop->history.width > 1 && span.first > 0;
    phase->rough_end = analysis->loop->history.width > 1 && span.end < analysis->points;
    blame(analysis, span, &finding);
    st_blame_phase_among_ranks(analysis, &finding);

    double excess_ns = phase->duration_ns - phase->typical_ns;
    bool at_start = phase->first_iteration == analysis->rows[0].steady->first_iteration;
    if ((at_start || span.end == analysis->points) &&
        drift_behind(analysis, finding.row, excess_ns, at_start ? -1 : 1))
        return;
    struct st_stretch same = {.count = count,
                              .duration_ns = phase->duration_ns * (double)count,
                              .typical_ns = phase->typical_ns * (double)count,
                              .row = finding.row};
    if (!st_stutter_behind(analysis, &same))
        report(analysis, &finding);
}

static void search_history(struct st_analysis *analysis)
{
    const struct span none = {0};
    double median_ns = quantile(analysis, 0, MEAN, none, false, 0.5);
    /* Measured below the median, where the phase is not. */
    double spread_ns = median_ns - quantile(analysis, 0, MEAN, none, false, 0.1);
    double rise_ns = fmax(ST_LEAST_EXCESS * median_ns, SPREADS * spread_ns);
    double shortest_ns = quantile(analysis, 0, SHORTEST, none, false, 0.5) + rise_ns / 2;
    for (struct span span = {0}; span.first < analysis->points; span.first = span.end + 1) {
        span.end = span.first;
        while (span.end < analysis->points &&
               is_slow(analysis, span.end, median_ns + rise_ns / 2, shortest_ns))
            span.end++;
        if (span.end > span.first)
            examine_span(analysis, span, median_ns + rise_ns);
    }
}

/* Work before the waiting for it, and an earlier stretch before one that may be the same phase. */
static bool goes_before(const struct st_stretch *a, const struct st_stretch *b)
{
    bool a_waited = a->cause == ST_SLOW_WAITING, b_waited = b->cause == ST_SLOW_WAITING;
    return a_waited != b_waited ? b_waited : a->first_iteration < b->first_iteration;
}

void st_find_phases(struct st_analysis *analysis)
{
    const struct st_outliers *outliers = &analysis->loop->outliers;
    const struct st_stretch *in_order[ST_STRETCHES];
    for (size_t i = 0, at; i < outliers->stretch_count; i++) {
        for (at = i; at > 0 && goes_before(&outliers->stretches[i], in_order[at - 1]); at--)
            in_order[at] = in_order[at - 1];
        in_order[at] = &outliers->stretches[i];
    }
    for (size_t i = 0; i < outliers->stretch_count; i++)
        examine_stretch(analysis, in_order[i]);
    if (analysis->points >= 2 * MIN_POINTS)
        search_history(analysis);
}
