/* What the operating system said of a loop and of its run, in words. */
#ifndef ST_VIEW_MACHINE_VIEW_H
#define ST_VIEW_MACHINE_VIEW_H

#include "base/buffer.h"
#include "profile/profile.h"

/* The share of the loop's time. NaN if it was not measured. */
double st_os_share(const struct steptrace_profile *profile, const struct st_loop *loop,
                   enum st_os_quantity quantity);

/* The same for one iteration. */
double st_preempted_share(const struct steptrace_profile *profile,
                          const struct st_iteration *iteration);

/* Writes a sentence, and says whether it had one. */
bool st_write_time_division(struct st_buffer *out, const struct steptrace_profile *profile,
                            const struct st_loop *loop);

/* Likewise, on the peak of memory, on lost samples and on estimated counters. */
typedef bool st_run_note(struct st_buffer *out, const struct steptrace_profile *profile);
enum { ST_RUN_NOTES = 3 };
extern st_run_note *const st_run_notes[ST_RUN_NOTES];

/* "; by cause: work in 3, preempted in 6", for the misses of a budget. Nothing if none is known. */
void st_write_miss_causes(struct st_buffer *out, const struct st_budget *budget);

#endif
