/* Why one iteration was slow. */
#ifndef ST_ANALYSE_BLAME_H
#define ST_ANALYSE_BLAME_H

#include "analyse/analysis.h"

/* Given a spike's iteration, span and trace, these fill in the rest. */
void st_blame_steps(struct st_analysis *analysis, struct st_spike *spike); /* and the durations */
void st_blame_values(const struct st_analysis *analysis, struct st_spike *spike);

/* The point of the history that holds the spike, or ST_NONE. */
static inline uint32_t st_spike_point(const struct st_analysis *analysis,
                                      const struct st_spike *spike)
{
    uint64_t point = analysis->points ? spike->iteration / analysis->loop->history.width : 0;
    return point < analysis->points ? (uint32_t)point : ST_NONE;
}

/* Whether the spike's trace tells all. One rank's may only show it waiting for the culprit. */
static inline bool st_spike_is_traced(const struct st_analysis *analysis,
                                      const struct st_spike *spike)
{
    return spike->trace && !spike->trace->dropped && (analysis->ranks == 1 || !analysis->points);
}

#endif
