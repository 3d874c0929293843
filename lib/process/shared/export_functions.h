/* Turns sampled addresses into functions. */
#ifndef ST_PROCESS_SHARED_EXPORT_FUNCTIONS_H
#define ST_PROCESS_SHARED_EXPORT_FUNCTIONS_H

#include "process/shared/export_context.h"

/* For the loop's rows, and for its outliers, whose hits it frees. False without memory. */
bool st_export_functions(struct st_export *export, const struct st_loop_state *loop_state,
                         struct st_loop *loop);

#endif
