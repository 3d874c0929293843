/* What the searches for spikes, stutters and phases ask of each other. */
#ifndef ST_ANALYSE_SLOW_ITERATIONS_H
#define ST_ANALYSE_SLOW_ITERATIONS_H

#include "analyse/analysis.h"

enum { ST_MANY = 10 }; /* fewer slow iterations are listed one by one */

/* Whether two excesses are of one size. */
static inline bool st_are_alike(double a_ns, double b_ns)
{
    return a_ns < 2.5 * b_ns && b_ns < 2.5 * a_ns;
}

/* Whether a stutter that was found speaks for this much excess in the row. */
bool st_is_within_stutter(const struct st_analysis *analysis, uint32_t row, enum st_slowdown cause,
                          double excess_ns);

/* Whether a phase already speaks for iterations of this duration. */
bool st_is_within_phase(const struct st_analysis *analysis, uint64_t first, uint64_t last,
                        double duration_ns);

/* The stutter in which so many slow iterations in a row would come by chance, or that comes in
 * such bursts. Else NULL. */
const struct st_stutter *st_stutter_behind(const struct st_analysis *analysis,
                                           const struct st_stretch *stretch);

/* Whether work on another rank explains it. These come after the search for imbalances. */
bool st_outlier_only_waited(const struct st_analysis *analysis, const struct st_outlier *outlier);
bool st_stutter_only_waited(const struct st_analysis *analysis, const struct st_stutter *wait,
                            const struct st_outlier *const *members, size_t member_count);
bool st_stretch_only_waited(const struct st_analysis *analysis, const struct st_stretch *stretch);

/* The longest that a rank may wait in one iteration for a rank imbalance that was found. */
double st_wait_for_imbalance_ns(const struct st_analysis *analysis,
                                const struct st_finding *finding);

/* For a phase whose figures are the mean rank's: the step whose work rose, and its rank. */
void st_blame_phase_among_ranks(struct st_analysis *analysis, struct st_finding *finding);

/* Whether the loop, or one inside it, has a waiting step. */
bool st_knows_waits(const struct st_analysis *analysis);

/* A finding's `rival`, given the row that it would blame. */
uint32_t st_rival_of(const struct st_analysis *analysis, uint32_t row, uint64_t iteration,
                     double excess_ns);

/* Where no iteration was judged as it ended, these rebuild an outlier from what is certain about
 * one: a trace, or the longest iteration of a point of the history. False if they cannot, or if it
 * was not slow. The caller frees it either way. */
bool st_rebuild_from_trace(struct st_analysis *analysis, const struct st_trace *trace,
                           struct st_outlier *outlier);
bool st_rebuild_from_point(struct st_analysis *analysis, uint32_t point,
                           struct st_outlier *outlier);

#endif
