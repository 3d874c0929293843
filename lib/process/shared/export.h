/* Copies the run's state into a profile. The caller has stopped all threads and published their
 * work. */
#ifndef ST_PROCESS_SHARED_EXPORT_H
#define ST_PROCESS_SHARED_EXPORT_H

#include "process/shared/run_state.h"

enum st_extent {
    ST_EXTENT_RUN,
    ST_EXTENT_RUN_FIGURES, /* without traces and history, for lack of memory */
    ST_EXTENT_WINDOW,
    ST_EXTENT_DUE_WINDOW /* of the loops that have reached their interval */
};

/* `now_ns` ends the implicit loop, unless a record is later. Without memory, these leave the run's
 * state as it was and the profile only good for freeing. */
bool st_export(struct st_run_state *run_state, enum st_extent extent, uint64_t now_ns,
               struct steptrace_profile *profile);

/* The part of that which lists the quantities. */
bool st_export_quantities(const struct st_run_state *run_state, struct steptrace_profile *profile);

/* Starts a new window for what an export of that extent holds. */
void st_export_close_window(struct st_run_state *run_state, enum st_extent extent, uint64_t now_ns);

#endif
