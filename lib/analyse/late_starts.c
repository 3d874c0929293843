/* Iterations that began late. */
#include <math.h>

#include "analyse/analysis.h"

/* No scheduler is more punctual than this. */
static const double least_late_ns = 100e3;

enum { MIN_PERIODS = 8, SPREADS = 5 };

static double spread_ns(const struct st_distribution *times)
{
    return st_distribution_percentile(times, 90) - st_distribution_percentile(times, 50);
}

/* A paced loop sleeps longer after a short iteration, and for up to a whole period after one that
 * overran. Neither is late, and nor is the time that steptrace took. */
static double late_ns(const struct st_gap *gap, double period_ns, double usual_gap_ns)
{
    double own_gap_ns = (double)gap->gap_ns - (double)gap->ours_ns;
    double earlier_ns = (double)gap->period_ns - (double)gap->gap_ns;
    if (usual_gap_ns < 0.05 * period_ns)
        return own_gap_ns - usual_gap_ns;
    return own_gap_ns - (earlier_ns > 0.95 * period_ns ? period_ns : period_ns - earlier_ns);
}

void st_find_late_starts(struct st_analysis *analysis)
{
    const struct st_pace *pace = &analysis->loop->pace;
    const struct st_distribution *durations = &analysis->loop->rows[0].figures.iteration;
    if (pace->period.count < MIN_PERIODS)
        return;
    double period_ns = st_distribution_percentile(&pace->period, 50);
    double usual_gap_ns = fmax(period_ns - st_distribution_percentile(durations, 50), 0);
    double jitter_ns = spread_ns(&pace->period) - spread_ns(durations);
    double bar_ns = fmax(fmax(period_ns / 2, least_late_ns), SPREADS * jitter_ns);

    struct st_finding finding = {.kind = ST_FINDING_LATE_START, .row = ST_NONE, .value = ST_NONE};
    struct st_late_start *late = &finding.late;
    *late = (struct st_late_start){.typical_period_ns = period_ns};
    for (const struct st_gap *gap = pace->gaps; gap < pace->gaps + pace->gap_count; gap++) {
        double ns = fmin(late_ns(gap, period_ns, usual_gap_ns),
                         (double)gap->period_ns - (double)gap->ours_ns - period_ns);
        if (!(ns > bar_ns))
            continue;
        late->count++;
        finding.importance += ns / (double)analysis->loop->rows[0].figures.call.sum;
        if (ns > late->late_ns) {
            late->late_ns = ns;
            late->gap = gap;
        }
    }
    if (late->count)
        st_analysis_report(analysis, &finding);
}
