/* Puts the run's figures into the live file, a little at a time. All threads are stopped. */
#ifndef ST_RUNTIME_LIVE_FIGURES_H
#define ST_RUNTIME_LIVE_FIGURES_H

#include "runtime/live_file.h"

/* Every row's and value's totals, as of this moment. Finished rounds of the other pieces
 * begin again. */
void st_live_figures_take_totals(void);

/* May come in a later pause, but before any other piece. */
void st_live_figures_store_totals(struct st_live_file *file);

/* Goes on with the rounds until that time by CLOCK_MONOTONIC. False once all are over. */
bool st_live_figures_details(struct st_live_file *file, uint64_t until_ns);

/* Once the run has finished. For this one, no thread is stopped. */
void st_live_figures_final(struct st_live_file *file, const struct steptrace_profile *profile);

#endif
