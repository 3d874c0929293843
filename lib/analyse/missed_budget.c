/* Iterations that took longer than their budget, and the rows to blame. */
#include "analyse/analysis.h"
#include "base/array.h"

void st_find_missed_budget(struct st_analysis *analysis)
{
    const struct st_loop *loop = analysis->loop;
    const struct st_pace *pace = &loop->pace;
    if (!pace->budget.misses)
        return;
    struct st_finding finding = {.kind = ST_FINDING_BUDGET,
                                 .row = ST_NONE,
                                 .value = ST_NONE,
                                 .importance = (double)pace->budget.over_ns /
                                               (double)loop->rows[0].figures.call.sum};
    struct st_missed_budget *budget = &finding.budget;
    *budget = (struct st_missed_budget){0};
    for (uint32_t row = 0; row < loop->row_count; row++) {
        uint64_t misses = loop->rows[row].misses.count;
        if (!misses)
            continue;
        size_t at = budget->row_count;
        while (at > 0 && loop->rows[budget->rows[at - 1]].misses.count < misses)
            at--;
        ST_INSERT(budget->rows, budget->row_count, at, &row);
    }
    for (const struct st_miss *miss = pace->misses; miss < pace->misses + pace->miss_count; miss++)
        if (!budget->longest || miss->duration_ns > budget->longest->duration_ns)
            budget->longest = miss;
    finding.row = budget->row_count ? budget->rows[0] : ST_NONE;
    st_analysis_report(analysis, &finding);
}
