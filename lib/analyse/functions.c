/* Describes the steps with the most self time by their sampled functions. How a step waits,
 * spinning or asleep, is no finding. */
#include "analyse/analysis.h"
#include "profile/work.h"
#include "view/function_view.h"

static const double least_share = 0.1;

void st_find_functions(struct st_analysis *analysis)
{
    const struct st_loop *loop = analysis->loop;
    for (uint32_t row = 0; row < loop->row_count; row++) {
        double share =
            (double)loop->rows[row].figures.self_ns / (double)loop->rows->figures.call.sum;
        struct st_function_view view = st_view_functions(loop, &loop->rows[row]);
        if (share >= least_share && view.count && view.parts->is_notable &&
            !st_row_waits(loop, row))
            st_analysis_report(analysis, &(struct st_finding){.kind = ST_FINDING_FUNCTIONS,
                                                              .row = row,
                                                              .value = ST_NONE,
                                                              .importance = st_describing(share)});
    }
}
