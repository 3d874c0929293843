/* Profiles of the running process. */
#ifndef ST_RUNTIME_SNAPSHOT_H
#define ST_RUNTIME_SNAPSHOT_H

#include "base/error.h"
#include "process/shared/export.h"

/* The run so far, for the caller to free, or NULL. Call it between st_call_enter and _leave. */
struct steptrace_profile *st_snapshot(struct st_error *error);
struct steptrace_profile *st_snapshot_of(enum st_extent extent, struct st_error *error);

/* The present on the records' axis; 0 under a caller's clock, which reports never read. */
uint64_t st_snapshot_now_ns(void);

/* While stopped, with all work published. NULL without memory. */
struct steptrace_profile *st_snapshot_stopped(enum st_extent extent, uint64_t now_ns,
                                              struct st_error *error);

/* The parts of that before the export: the run's details, and then its figures and open steps. */
bool st_snapshot_describe(struct steptrace_profile *profile);
bool st_snapshot_measure(struct steptrace_profile *profile, uint64_t now_ns);

/* While still stopped: starts a new window for what a snapshot of that extent held. */
void st_snapshot_close_window(enum st_extent extent, uint64_t now_ns);

/* What a report must do before it takes a lock, such as collecting finished GPU work. */
void st_snapshot_prepare(void);

#endif
