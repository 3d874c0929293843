/* A report that lacks memory keeps its figures, and goes without its traces and history. */
#ifndef ST_RUNTIME_FIGURES_ONLY_H
#define ST_RUNTIME_FIGURES_ONLY_H

#include "process/shared/run_state.h"

/* Leaves what ST_EXTENT_RUN_FIGURES would have had, with its problem. The profile may be NULL. */
void st_figures_only(struct steptrace_profile *profile);

bool st_is_figures_only(const struct steptrace_profile *profile);

/* While stopped, at exit: frees the run's state's traces and history, to leave room for its
 * figures. */
void st_figures_only_make_room(struct st_run_state *run_state);

#endif
