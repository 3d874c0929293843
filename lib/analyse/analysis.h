/* What the searches for each kind of finding share. Each search is in the file of its name. */
#ifndef ST_ANALYSE_ANALYSIS_H
#define ST_ANALYSE_ANALYSIS_H

#include "analyse/finding.h"

/* A finding must concern at least this share of the loop's time. */
#define ST_WORTH_MENTIONING 0.01

struct st_row_notes {
    uint64_t period; /* if the row is periodic in its own right, and not just with its parent */
    /* It runs now and then by design, so its time is no surprise to its ancestors. */
    bool routine;
    /* Its history less that of its routine descendants, or NULL. */
    struct st_series *steady;

    struct st_finding cost; /* its best fit, reported or not; the value is ST_NONE without one */

    /* For each search's own use. */
    struct st_finding candidate;
    double amount, inner, largest_inner;
};

struct st_analysis {
    const struct st_loop *loop;
    struct st_findings *findings;
    bool failed; /* memory ran out */

    uint32_t points; /* of the history; 0 without one */
    uint64_t ranks;  /* that ran the loop; at least 1 */
    double total_ns; /* the loop's time on the mean rank */
    struct st_row_notes *rows;

    /* Room to work in, which would be too much for a small stack. */
    double t[ST_HISTORY_POINTS], x[ST_HISTORY_POINTS], y[ST_HISTORY_POINTS];
    double work[2 * ST_HISTORY_POINTS];
};

/* NULL without memory. */
struct st_analysis *st_analysis_new(const struct st_loop *loop, struct st_findings *findings);
void st_analysis_free(struct st_analysis *analysis);

void st_analysis_report(struct st_analysis *analysis, const struct st_finding *finding);

/* The row's share of the loop's time. */
double st_analysis_share(const struct st_analysis *analysis, uint32_t row);

/* Fills in a row's candidate, and returns how much of the row's time it concerns; 0 for none. */
typedef double st_examiner(struct st_analysis *analysis, uint32_t row, struct st_finding *finding);

/* What happens in a step also shows in its ancestors. This examines every row, and leaves an
 * amount only on those whose candidate says more than their descendants' do. */
void st_analysis_examine(struct st_analysis *analysis, st_examiner *examine);

/* Those that still have an amount. */
void st_analysis_report_candidates(struct st_analysis *analysis);

void st_find_spikes(struct st_analysis *analysis);
void st_find_costs(struct st_analysis *analysis);
void st_find_drifts(struct st_analysis *analysis); /* after costs */
void st_find_phase(struct st_analysis *analysis);  /* after drifts */
void st_find_imbalances(struct st_analysis *analysis);

#endif
