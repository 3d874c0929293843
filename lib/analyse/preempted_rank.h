/* A rank that loses the CPU is late in whichever step is open, and the others wait for it. */
#ifndef ST_ANALYSE_PREEMPTED_RANK_H
#define ST_ANALYSE_PREEMPTED_RANK_H

#include "analyse/unevenness.h"

/* How much sooner the iteration's `lost.rank` would have done its work, had it lost only the other
 * ranks' share of the CPU. */
double st_lost_cpu_ns(const struct st_analysis *analysis, const struct st_iteration *iteration);

/* The part of a row's imbalance that this accounts for. `rows` has all of the loop's. */
double st_lost_cpu_part(const struct st_analysis *analysis, const struct st_unevenness *rows,
                        uint32_t row);

/* Whether that part is most of it, and leaves too little to call the step uneven. */
bool st_is_excused(const struct st_analysis *analysis, const struct st_unevenness *row,
                   double part);

#endif
