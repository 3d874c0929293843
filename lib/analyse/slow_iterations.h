/* What the searches for spikes, stutters and phases ask of each other. */
#ifndef ST_ANALYSE_SLOW_ITERATIONS_H
#define ST_ANALYSE_SLOW_ITERATIONS_H

#include "analyse/analysis.h"

/* Whether a phase already speaks for iterations of this duration. */
bool st_is_within_phase(const struct st_analysis *analysis, uint64_t first, uint64_t last,
                        double duration_ns);

/* The stutter in which so many slow iterations in a row would come by chance, or NULL. */
const struct st_stutter *st_stutter_behind(const struct st_analysis *analysis,
                                           const struct st_stretch *stretch);

/* How much longer the slowest rank worked in an occasional row than the fastest, over the run. */
double st_uneven_ns(const struct st_analysis *analysis, uint32_t row);

/* Whether the outlier's rank seems only to have waited for another's occasional step. */
bool st_awaits_occasional_step(const struct st_analysis *analysis,
                               const struct st_outlier *outlier);

/* A finding's `rival`, given the row that it would blame. */
uint32_t st_rival_of(const struct st_analysis *analysis, uint32_t row, uint64_t iteration,
                     double excess_ns);

/* The greatest common divisor of the distances between iterations. All zeros is empty. */
struct st_spacing {
    uint64_t first, count, every;
};

void st_spacing_add(struct st_spacing *spacing, uint64_t iteration);

/* Where no iteration was judged as it ended, these rebuild an outlier from what is certain about
 * one: a trace, or the longest iteration of a point of the history. False if they cannot, or if it
 * was not slow. The caller frees it either way. */
bool st_rebuild_from_trace(struct st_analysis *analysis, const struct st_trace *trace,
                           struct st_outlier *outlier);
bool st_rebuild_from_point(struct st_analysis *analysis, uint32_t point,
                           struct st_outlier *outlier);

#endif
