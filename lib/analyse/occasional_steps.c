/* Steps that run now and then. */
#include <math.h>

#include "analyse/sample.h"
#include "analyse/series.h"

static bool is_blamed_for_spike(const struct st_analysis *analysis, uint32_t row)
{
    for (size_t i = 0; i < analysis->findings->count; i++) {
        const struct st_finding *known = &analysis->findings->items[i];
        for (size_t k = 0; known->kind == ST_FINDING_SPIKE && k < known->spike.step_count; k++)
            if (st_row_holds(analysis->loop, row, known->spike.steps[k].blame.row))
                return true;
    }
    return false;
}

/* Such as a checkpoint that goes by the wall clock. */
static bool is_regular(const struct st_row *row)
{
    return !row->history || (row->history->max_gap && st_times_run(row) > 2 &&
                             row->history->min_gap > row->history->max_gap / 2);
}

/* An irregular one makes hitches, though no iteration with it is slower than another with it. */
void st_find_occasional_steps(struct st_analysis *analysis)
{
    const struct st_loop *loop = analysis->loop;
    double typical_ns = st_distribution_percentile(&loop->rows[0].figures.iteration, 25);
    for (uint32_t i = 1; i < loop->row_count; i++) {
        const struct st_row *row = &loop->rows[i];
        if (!st_is_occasional(analysis, i) || row->kind == ST_KIND_MARK)
            continue;
        double share = st_analysis_share(analysis, i);
        struct st_finding finding = {
            .kind = analysis->rows[i].period ? ST_FINDING_PERIODIC : ST_FINDING_OCCASIONAL,
            .row = i,
            .value = ST_NONE,
            .importance = st_describing(share),
            .period = {analysis->rows[i].period, row->history ? row->history->first_iteration : 0,
                       st_distribution_mean(&row->figures.iteration), share},
        };
        if (finding.kind == ST_FINDING_OCCASIONAL) {
            bool once = st_times_run(row) < 2;
            double bar = once ? st_group_bar(analysis->spread) : ST_LEAST_EXCESS;
            if (!(finding.period.mean_ns > bar * typical_ns) ||
                (finding.period.mean_ns < typical_ns && share < ST_WORTH_MENTIONING) ||
                (once && is_blamed_for_spike(analysis, i)))
                continue;
            if (!is_regular(row) && !st_row_waits(loop, i))
                finding.importance = share;
        }
        st_analysis_report(analysis, &finding);
    }
}
