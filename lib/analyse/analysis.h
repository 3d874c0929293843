/* What the searches for each kind of finding share. Each search is in the file of its name. */
#ifndef ST_ANALYSE_ANALYSIS_H
#define ST_ANALYSE_ANALYSIS_H

#include "analyse/finding.h"
#include "profile/work.h"

/* A finding must concern at least this share of the loop's time. */
#define ST_WORTH_MENTIONING 0.01

struct st_row_notes {
    uint64_t period; /* if the row is periodic in its own right, and not just with its parent */
    /* The nearest row, of itself and its ancestors, that runs only now and then; else 0. The time
     * of such an occasional row is no surprise to its ancestors. */
    uint32_t occasion;
    /* Its history, with sums that leave out its occasional descendants, or NULL. */
    struct st_series *steady;

    struct st_finding cost; /* its best fit, reported or not; the value is ST_NONE without one */

    /* For each search's own use. */
    struct st_finding candidate;
    double amount, inner, largest_inner;
};

struct st_analysis {
    const struct steptrace_profile *profile;
    const struct st_loop *loop;
    struct st_findings *findings;
    bool failed; /* memory ran out */

    uint32_t points; /* of the history; 0 without one */
    uint64_t ranks;  /* that ran the loop; at least 1 */
    double total_ns; /* the loop's time on the mean rank */
    struct st_row_notes *rows;

    size_t sampled;                    /* the loop's sampled iterations */
    bool slow[ST_SAMPLED];             /* those of them that are no part of the noise */
    double spread;                     /* log(p90 / p50) of the others, against their neighbours */
    struct st_sampled_tally **tallies; /* see st_sampled_tally */
    bool grouped[ST_OUTLIERS];         /* the kept outliers that a stutter speaks for */
    bool beyond_group[ST_OUTLIERS];    /* and those that it leaves out, for being far slower */

    /* Room to work in, which would be too much for a small stack. */
    double t[ST_HISTORY_POINTS], x[ST_HISTORY_POINTS], y[ST_HISTORY_POINTS];
    double work[2 * ST_HISTORY_POINTS];
};

_Static_assert((int)ST_SAMPLED <= (int)ST_HISTORY_POINTS, "the room to work in serves both");

/* NULL without memory. */
struct st_analysis *st_analysis_new(const struct steptrace_profile *profile,
                                    const struct st_loop *loop, struct st_findings *findings);
void st_analysis_free(struct st_analysis *analysis);

void st_analysis_report(struct st_analysis *analysis, const struct st_finding *finding);

/* The row's share of the loop's time. */
double st_analysis_share(const struct st_analysis *analysis, uint32_t row);

static inline bool st_is_occasional(const struct st_analysis *analysis, uint32_t row)
{
    return row && analysis->rows[row].occasion == row;
}

/* Whether a row is occasional, and its time is left out of its ancestor's. */
bool st_is_left_out_of(const struct st_analysis *analysis, uint32_t row, uint32_t ancestor);

static inline bool st_row_holds(const struct st_loop *loop, uint32_t outer, uint32_t row)
{
    return outer <= row && row < loop->rows[outer].end;
}

/* The machine's doing or ours: whichever step was open, it is not to blame. */
static inline bool st_blames_no_step(enum st_slowdown cause)
{
    return cause == ST_SLOW_PREEMPTED || cause == ST_SLOW_STEPTRACE;
}

/* The importance of a description, by the share of the time that it is about. */
static inline double st_describing(double share)
{
    return -1 / (1 + share);
}

/* Fills in a row's candidate, and returns how much of the row's time it concerns; 0 for none. */
typedef double st_examiner(struct st_analysis *analysis, uint32_t row, struct st_finding *finding);

/* What happens in a step also shows in its ancestors. This examines every row, and leaves an
 * amount only on those whose candidate says more than their descendants' do. */
void st_analysis_examine(struct st_analysis *analysis, st_examiner *examine);

/* Those that still have an amount. */
void st_analysis_report_candidates(struct st_analysis *analysis);

/* In this order, since each leaves out what the earlier ones have said. */
void st_find_costs(struct st_analysis *analysis);
void st_find_drifts(struct st_analysis *analysis);
void st_find_rank_imbalances(struct st_analysis *analysis);
void st_find_thread_imbalances(struct st_analysis *analysis);
void st_find_phases(struct st_analysis *analysis);
void st_find_stutters(struct st_analysis *analysis);
void st_find_spikes(struct st_analysis *analysis);
void st_drop_imbalances_of_one_spike(struct st_analysis *analysis);
void st_find_lost_cpu(struct st_analysis *analysis);
void st_find_occasional_steps(struct st_analysis *analysis);

void st_find_growth(struct st_analysis *analysis);
void st_find_functions(struct st_analysis *analysis);
void st_find_objects(struct st_analysis *analysis);
void st_find_missed_budget(struct st_analysis *analysis);
void st_find_late_starts(struct st_analysis *analysis);

#endif
