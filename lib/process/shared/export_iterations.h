/* Copies what the watch has kept into a profile's loop. */
#ifndef ST_PROCESS_SHARED_EXPORT_ITERATIONS_H
#define ST_PROCESS_SHARED_EXPORT_ITERATIONS_H

#include "process/shared/export_context.h"

/* For a loop that has its rows, at export->places, and its values. False without memory. */
bool st_export_iterations(struct st_export *export, const struct st_loop_state *loop_state,
                          struct st_loop *loop);

#endif
