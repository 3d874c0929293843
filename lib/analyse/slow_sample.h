/* The sampled iterations that belong to a stutter. Its kept outliers are the slowest ones, so only
 * these show what is true of it in general. */
#ifndef ST_ANALYSE_SLOW_SAMPLE_H
#define ST_ANALYSE_SLOW_SAMPLE_H

#include "analyse/analysis.h"

/* All zeros is empty. */
struct st_slow_sample {
    bool has[ST_SAMPLED];
    size_t count;
    uint64_t first_iteration, last_iteration;
    double duration_ns, typical_ns; /* means */
    double in_run, fewest;          /* how many such iterations the run has, about and surely */
};

/* Those outside the phases found so far with about this excess, and a good part of it in the row.
 * Those that lost the CPU for it are left out. It is empty if they are few, and among ranks, whose
 * sample holds means. */
void st_take_slow_sample(struct st_analysis *analysis, uint32_t row, double excess_ns,
                         struct st_slow_sample *sample);

/* How much the row's self time rose in most of them. 0 if that is little of their excess. */
double st_slow_sample_rise_ns(struct st_analysis *analysis, const struct st_slow_sample *sample,
                              uint32_t row);

/* Sets the tally's sum and its typical one to their means. False if most of them lack it. */
bool st_slow_sample_tally(struct st_analysis *analysis, const struct st_slow_sample *sample,
                          struct st_odd_tally *tally);

#endif
