/* Tells the machine's doing from the code's. A slow or busy machine affects all of a loop's steps,
 * and a change to the code only some. */
#ifndef ST_COMPARE_MACHINE_H
#define ST_COMPARE_MACHINE_H

#include "compare/row_measure.h"

/* Sets `against_rest` and the excuses of one loop's changes. `typical_ns` has, for each change in
 * turn, the typical time in each run. False without memory. */
bool st_allow_for_machine(struct st_change *changes, size_t count,
                          const struct st_compared_run *runs, size_t run_count,
                          const double *typical_ns);

#endif
