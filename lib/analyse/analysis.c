#include "analyse/analysis.h"

#include <math.h>
#include <stdlib.h>

#include "analyse/series.h"
#include "base/array.h"

/* One that runs in every iteration of a part of the run marks a phase instead. */
static bool runs_now_and_then(const struct st_loop *loop, const struct st_row *row)
{
    const struct st_row *parent = &loop->rows[row->parent];
    double times = st_times_run(row);
    return times <= 0.75 * st_times_run(parent) &&
           (!row->history || row->history->max_gap > 1 || times < ST_SHORTEST_STRETCH);
}

bool st_is_left_out_of(const struct st_analysis *analysis, uint32_t row, uint32_t ancestor)
{
    const struct st_row *rows = analysis->loop->rows;
    return st_is_occasional(analysis, row) && row != ancestor &&
           analysis->rows[rows[row].parent].occasion == analysis->rows[ancestor].occasion &&
           st_row_holds(analysis->loop, ancestor, row) &&
           st_ns_within_parent(&rows[row].figures) > rows[row].figures.call.sum / 2;
}

static bool take_out_of_ancestors(struct st_analysis *analysis, uint32_t row)
{
    const struct st_row *rows = analysis->loop->rows;
    for (uint32_t at = rows[row].parent; at != ST_NONE && st_is_left_out_of(analysis, row, at);
         at = rows[at].parent) {
        struct st_series **steady = &analysis->rows[at].steady;
        if (*steady && *steady == rows[at].history &&
            !(*steady = st_series_copy(rows[at].history, ST_HISTORY_POINTS, 0)))
            return false;
        for (uint32_t i = 0; *steady && i < analysis->points; i++) {
            struct st_point *point = &(*steady)->points[i];
            point->sum = fmax(point->sum - rows[row].history->points[i].sum, 0);
        }
    }
    return true;
}

static bool note_row(struct st_analysis *analysis, uint32_t index)
{
    const struct st_loop *loop = analysis->loop;
    const struct st_row *row = &loop->rows[index];
    struct st_row_notes *notes = &analysis->rows[index];
    notes->cost.value = ST_NONE;
    notes->steady = analysis->points ? row->history : NULL;
    if (index == 0)
        return true;
    uint64_t period = notes->steady ? st_row_period(loop, row) : 0;
    if (period != st_row_period(loop, &loop->rows[row->parent]))
        notes->period = period;
    bool occasional = notes->period || runs_now_and_then(loop, row);
    notes->occasion = occasional ? index : analysis->rows[row->parent].occasion;
    return !notes->steady || take_out_of_ancestors(analysis, index);
}

struct st_analysis *st_analysis_new(const struct steptrace_profile *profile,
                                    const struct st_loop *loop, struct st_findings *findings)
{
    struct st_analysis *analysis = calloc(1, sizeof *analysis);
    if (!analysis)
        return NULL;
    const struct st_row *root = &loop->rows[0];
    analysis->profile = profile;
    analysis->loop = loop;
    analysis->findings = findings;
    analysis->points = root->history ? loop->history.points : 0;
    analysis->ranks = st_rank_count(loop);
    analysis->total_ns = (double)root->figures.call.sum / (double)analysis->ranks;
    analysis->sampled = ST_MIN(loop->sampled_count, ST_SAMPLED);
    analysis->rows = calloc(loop->row_count, sizeof *analysis->rows);
    analysis->tallies = calloc(ST_MOST_QUANTITIES + loop->value_count, sizeof *analysis->tallies);

    bool ok = analysis->rows && analysis->tallies;
    for (uint32_t i = 0; ok && i < loop->row_count; i++)
        ok = note_row(analysis, i);
    if (ok)
        return analysis;
    st_analysis_free(analysis);
    return NULL;
}

void st_analysis_free(struct st_analysis *analysis)
{
    const struct st_loop *loop = analysis->loop;
    for (size_t i = 0; analysis->rows && i < loop->row_count; i++)
        if (analysis->rows[i].steady != loop->rows[i].history)
            free(analysis->rows[i].steady);
    for (size_t i = 0; analysis->tallies && i < ST_MOST_QUANTITIES + loop->value_count; i++)
        free(analysis->tallies[i]);
    free(analysis->tallies);
    free(analysis->rows);
    free(analysis);
}

void st_analysis_report(struct st_analysis *analysis, const struct st_finding *finding)
{
    struct st_findings *findings = analysis->findings;
    if (ST_RESERVE(findings->items, findings->capacity, findings->count + 1))
        findings->items[findings->count++] = *finding;
    else
        analysis->failed = true;
}

double st_analysis_share(const struct st_analysis *analysis, uint32_t row)
{
    const struct st_row *rows = analysis->loop->rows;
    double whole = (double)rows[0].figures.call.sum;
    return whole > 0 ? (double)rows[row].figures.call.sum / whole : 0;
}

/* A step adds nothing to descendants that have most of its amount. The whole loop sums up
 * everything, which is only news if no step has much of it. */
static bool repeats_descendants(const struct st_row_notes *notes, bool is_root)
{
    if (notes->inner / notes->amount >= 0.75)
        return true;
    return is_root && notes->inner / notes->amount >= 0.5 &&
           notes->largest_inner / notes->amount >= 0.2;
}

void st_analysis_examine(struct st_analysis *analysis, st_examiner *examine)
{
    const struct st_loop *loop = analysis->loop;
    for (size_t i = 0; i < loop->row_count; i++)
        analysis->rows[i].inner = analysis->rows[i].largest_inner = 0;

    for (uint32_t i = loop->row_count; i-- > 0;) {
        struct st_row_notes *notes = &analysis->rows[i];
        notes->candidate = (struct st_finding){.row = i, .value = ST_NONE};
        notes->amount = examine(analysis, i, &notes->candidate);
        double passed_up = notes->amount ? notes->amount : notes->inner;
        if (notes->amount && repeats_descendants(notes, i == 0))
            notes->amount = 0;
        if (i == 0)
            break;
        struct st_row_notes *parent = &analysis->rows[loop->rows[i].parent];
        parent->inner += passed_up;
        if (fabs(passed_up) > fabs(parent->largest_inner))
            parent->largest_inner = passed_up;
    }
}

void st_analysis_report_candidates(struct st_analysis *analysis)
{
    for (size_t i = 0; i < analysis->loop->row_count; i++)
        if (analysis->rows[i].amount)
            st_analysis_report(analysis, &analysis->rows[i].candidate);
}
