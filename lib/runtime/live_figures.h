/* Puts the run's totals into the live file, and at last all of it. All threads are stopped. */
#ifndef ST_RUNTIME_LIVE_FIGURES_H
#define ST_RUNTIME_LIVE_FIGURES_H

#include "process/shared/state.h"
#include "runtime/live_file.h"

/* Every row's and value's totals, as of this moment. Finished rounds of the other pieces
 * begin again. */
void st_live_figures_take_totals(void);

/* May come in a later pause, but before any other piece. */
void st_live_figures_store_totals(struct st_live_file *file);

/* Once the run has finished. For this one, no thread is stopped. */
void st_live_figures_final(struct st_live_file *file, const struct steptrace_profile *profile);

/* For the other pieces too. */

/* Empties st_runtime.live.wire, but for the room for a head. */
struct st_wire *st_live_begin_piece(void);

/* Lists the threads that run the loop in st_runtime.live.runners. Returns their number, or 0 and a
 * failed wire without memory. */
size_t st_live_find_runners(const struct st_loop_state *loop_state, struct st_wire *wire);

/* Makes st_runtime.live.run anew. */
void st_live_describe_run(void);

#endif
