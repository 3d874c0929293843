/* Rows in which one worker has more to do than the others. */
#include "analyse/analysis.h"
#include "profile/work.h"

static const double least_ratio = 1.15;

static double examine(struct st_analysis *analysis, uint32_t index, struct st_finding *finding)
{
    const struct st_figures *figures = &analysis->loop->rows[index].figures;
    if (figures->threads.count < 2 || st_row_waits(analysis->loop, index))
        return 0;
    double mean_ns = (double)figures->call.sum / (double)figures->threads.count;
    double ratio = figures->threads.lost_ns ? 1 + (double)figures->threads.lost_ns / mean_ns
                                            : st_thread_imbalance(&figures->threads);
    double cost_ns = (ratio - 1) * mean_ns / (double)analysis->ranks;
    double share = cost_ns / analysis->total_ns;
    if (!(ratio >= least_ratio && share >= 2 * ST_WORTH_MENTIONING))
        return 0;
    finding->kind = ST_FINDING_THREAD_IMBALANCE;
    finding->importance = share;
    finding->imbalance =
        (struct st_imbalance){.figures = {ratio, cost_ns, .share = share}, .waiting_row = ST_NONE};
    return cost_ns;
}

void st_find_thread_imbalances(struct st_analysis *analysis)
{
    st_analysis_examine(analysis, examine);
    st_analysis_report_candidates(analysis);
}
