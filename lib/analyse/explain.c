#include "analyse/explain.h"

#include <stdlib.h>

#include "analyse/sample.h"
#include "base/order.h"

/* A result that is not a number matters more than any loss of time, and the first is the cause. */
static void find_non_finite(struct st_analysis *analysis)
{
    const struct st_loop *loop = analysis->loop;
    for (uint32_t i = 0; i < loop->value_count; i++) {
        const struct st_value *value = &loop->values[i];
        if (!value->non_finite)
            continue;
        double importance = 1e6 + 1e12 / (1e6 + (double)value->first_non_finite_iteration);
        st_analysis_report(analysis, &(struct st_finding){.kind = ST_FINDING_NON_FINITE,
                                                          .row = ST_NONE,
                                                          .value = i,
                                                          .importance = importance});
    }
}

/* A total order, so that no report depends on how qsort treats ties. */
static int by_importance(const void *first, const void *second)
{
    const struct st_finding *a = first, *b = second;
    if (a->importance != b->importance)
        return ST_COMPARE(b->importance, a->importance);
    if (a->kind != b->kind)
        return ST_COMPARE(a->kind, b->kind);
    if (a->kind == ST_FINDING_SPIKE)
        return ST_COMPARE(a->spike.iteration, b->spike.iteration);
    if (a->row != b->row)
        return ST_COMPARE(a->row, b->row);
    return ST_COMPARE(a->value, b->value);
}

bool st_explain(const struct steptrace_profile *profile, const struct st_loop *loop,
                struct st_findings *findings)
{
    *findings = (struct st_findings){0};
    struct st_analysis *analysis = st_analysis_new(profile, loop, findings);
    if (!analysis)
        return false;
    find_non_finite(analysis);
    if (analysis->total_ns > 0) {
        st_measure_spread(analysis);
        st_find_costs(analysis);
        st_find_drifts(analysis);
        st_find_rank_imbalances(analysis);
        st_find_thread_imbalances(analysis);
        st_find_phases(analysis);
        st_find_stutters(analysis);
        st_find_spikes(analysis);
        st_drop_imbalances_of_one_spike(analysis);
        st_find_lost_cpu(analysis);
        st_find_occasional_steps(analysis);
        st_find_growth(analysis);
        st_find_functions(analysis);
        st_find_objects(analysis);
        st_find_missed_budget(analysis);
        st_find_late_starts(analysis);
    }
    bool failed = analysis->failed;
    st_analysis_free(analysis);

    if (failed)
        st_findings_free(findings);
    else if (findings->count)
        qsort(findings->items, findings->count, sizeof *findings->items, by_importance);
    return !failed;
}

void st_findings_free(struct st_findings *findings)
{
    free(findings->items);
    *findings = (struct st_findings){0};
}

bool st_findings_unusual(const struct st_findings *findings)
{
    return findings->count && findings->items[0].importance >= 0;
}

bool st_explain_top(const struct steptrace_profile *profile, const struct st_loop **loop,
                    struct st_finding *top)
{
    double most = -1;
    *loop = NULL;
    for (size_t i = 0; i < profile->loop_count; i++) {
        struct st_findings findings;
        if (!st_explain(profile, profile->loops[i], &findings))
            return false;
        if (st_findings_unusual(&findings)) {
            /* Importance is relative to a loop's own time. */
            const struct st_finding *first = &findings.items[0];
            double loop_ns = (double)profile->loops[i]->rows[0].figures.call.sum;
            double weight =
                first->importance * (first->kind == ST_FINDING_NON_FINITE ? 1e40 : loop_ns);
            if (weight > most) {
                most = weight;
                *loop = profile->loops[i];
                *top = *first;
            }
        }
        st_findings_free(&findings);
    }
    return true;
}
