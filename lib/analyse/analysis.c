#include "analyse/analysis.h"

#include <math.h>
#include <stdlib.h>

#include "analyse/series.h"
#include "base/array.h"

/* Without a history nothing says when a row ran, only that it keeps coming back. */
static bool recurs(const struct st_loop *loop, const struct st_row *row)
{
    uint64_t times = row->figures.iteration.count;
    return !row->history && times >= 3 &&
           times <= loop->rows[row->parent].figures.iteration.count / 2;
}

static void subtract(struct st_series *from, const struct st_series *part, uint32_t points)
{
    for (uint32_t i = 0; i < points; i++) {
        struct st_point *point = &from->points[i];
        if (!point->count || !part->points[i].count)
            continue;
        point->sum = fmax(point->sum - part->points[i].sum, 0);
        point->max = fmax(point->max - part->points[i].max, st_point_mean(point));
        point->min = fmin(point->min, st_point_mean(point));
    }
}

static bool take_out_of_ancestors(struct st_analysis *analysis, const struct st_row *periodic)
{
    const struct st_row *rows = analysis->loop->rows;
    for (uint32_t at = periodic->parent; at != ST_NONE; at = rows[at].parent) {
        struct st_row_notes *notes = &analysis->rows[at];
        if (notes->steady) {
            if (notes->steady == rows[at].history &&
                !(notes->steady = st_series_copy(rows[at].history, ST_HISTORY_POINTS, 0)))
                return false;
            subtract(notes->steady, periodic->history, analysis->points);
        }
        if (notes->routine)
            break;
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
    notes->routine = notes->period || recurs(loop, row);
    return !notes->period || take_out_of_ancestors(analysis, row);
}

struct st_analysis *st_analysis_new(const struct st_loop *loop, struct st_findings *findings)
{
    struct st_analysis *analysis = calloc(1, sizeof *analysis);
    if (!analysis)
        return NULL;
    const struct st_row *root = &loop->rows[0];
    analysis->loop = loop;
    analysis->findings = findings;
    analysis->points = root->history ? loop->history.points : 0;
    analysis->ranks = ST_MAX(root->ranks.total_ns.count, 1);
    analysis->total_ns = (double)root->figures.call.sum / (double)analysis->ranks;
    analysis->rows = calloc(loop->row_count, sizeof *analysis->rows);

    bool ok = analysis->rows != NULL;
    for (uint32_t i = 0; ok && i < loop->row_count; i++)
        ok = note_row(analysis, i);
    if (ok)
        return analysis;
    st_analysis_free(analysis);
    return NULL;
}

void st_analysis_free(struct st_analysis *analysis)
{
    for (size_t i = 0; analysis->rows && i < analysis->loop->row_count; i++)
        if (analysis->rows[i].steady != analysis->loop->rows[i].history)
            free(analysis->rows[i].steady);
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

/* A step adds nothing to one descendant that has most of its amount, but it does sum up several.
 * The whole loop sums up everything, which is only news if no step has much of it. */
static bool repeats_descendants(const struct st_row_notes *notes, bool is_root)
{
    if (notes->largest_inner / notes->amount >= 0.75)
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
