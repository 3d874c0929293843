/* A stretch of slow iterations: too long for spikes, and no drift either, as it passes. */
#include <math.h>

#include "analyse/analysis.h"
#include "analyse/series.h"
#include "analyse/statistics.h"
#include "base/array.h"

enum { MIN_POINTS = 8 };

struct stretch {
    uint32_t first, end; /* points */
    double excess_ns;
};

/* Of the series' amortised time, inside the stretch or outside it. */
static double quantile(struct st_analysis *analysis, const struct st_series *series,
                       struct stretch stretch, bool inside, double fraction)
{
    const struct st_point *all = analysis->rows[0].steady->points;
    size_t count = 0;
    for (uint32_t i = 0; i < analysis->points; i++)
        if (all[i].count && (i >= stretch.first && i < stretch.end) == inside)
            analysis->work[count++] = series->points[i].sum / (double)all[i].count;
    return st_quantile(analysis->work, count, fraction);
}

static struct stretch costliest_stretch(struct st_analysis *analysis)
{
    const struct st_series *series = analysis->rows[0].steady;
    struct stretch best = {0}, current = {0};
    double median = quantile(analysis, series, best, false, 0.5);
    /* Measured below the median, where the phase is not. */
    double spread = median - quantile(analysis, series, best, false, 0.1);
    double limit = median + fmax(ST_LEAST_EXCESS * median, ST_SPREADS * spread);

    for (uint32_t i = 0; i < analysis->points; i++) {
        const struct st_point *point = &series->points[i];
        /* The shortest iteration counts, or else frequent spikes would pass for a phase. */
        if (!point->count || !(point->min > limit)) {
            current = (struct stretch){.first = i + 1};
            continue;
        }
        current.end = i + 1;
        current.excess_ns += point->sum - median * (double)point->count;
        if (current.end - current.first >= MIN_POINTS && current.excess_ns > best.excess_ns)
            best = current;
    }
    return best;
}

/* Names the row whose self time rose most. */
static void blame(struct st_analysis *analysis, struct stretch stretch, struct st_finding *finding)
{
    const struct st_loop *loop = analysis->loop;
    for (size_t i = 0; i < loop->row_count; i++)
        analysis->rows[i].inner = 0;
    for (uint32_t i = loop->row_count; i-- > 0;) {
        const struct st_row_notes *notes = &analysis->rows[i];
        if (!notes->steady || notes->routine)
            continue;
        double excess_ns = quantile(analysis, notes->steady, stretch, true, 0.5) -
                           quantile(analysis, notes->steady, stretch, false, 0.5);
        if (excess_ns - notes->inner > finding->phase.excess_ns) {
            finding->row = i;
            finding->phase.excess_ns = excess_ns - notes->inner;
        }
        if (i > 0)
            analysis->rows[loop->rows[i].parent].inner += excess_ns;
    }
}

static bool is_drift(const struct st_analysis *analysis, struct stretch stretch, uint32_t row)
{
    const struct st_series *all = analysis->rows[0].steady;
    uint64_t width = analysis->loop->history.width;
    if (stretch.first * width > all->first_iteration && stretch.end < analysis->points)
        return false;
    for (size_t i = 0; i < analysis->findings->count; i++) {
        const struct st_finding *known = &analysis->findings->items[i];
        if (known->kind == ST_FINDING_DRIFT && known->row <= row &&
            row < analysis->loop->rows[known->row].end)
            return true;
    }
    return false;
}

void st_find_phase(struct st_analysis *analysis)
{
    if (!analysis->points)
        return;
    struct stretch stretch = costliest_stretch(analysis);
    if (!stretch.end)
        return;
    const struct st_series *all = analysis->rows[0].steady;
    uint64_t width = analysis->loop->history.width;
    struct st_finding finding = {
        .kind = ST_FINDING_PHASE,
        .value = ST_NONE,
        .importance = sqrt(stretch.excess_ns / (double)analysis->ranks / analysis->total_ns),
        .phase = {.first_iteration = ST_MAX(stretch.first * width, all->first_iteration),
                  .last_iteration = ST_MIN(stretch.end * width - 1, all->last_iteration),
                  .duration_ns = quantile(analysis, all, stretch, true, 0.5),
                  .typical_ns = quantile(analysis, all, stretch, false, 0.5)},
    };
    blame(analysis, stretch, &finding);
    if (!is_drift(analysis, stretch, finding.row))
        st_analysis_report(analysis, &finding);
}
