/* What the core exports for steptrace's own optional libraries. It is not installed. Any thread
 * may call these.
 *
 * Raise ST_PRIVATE_VERSION in each release that changes them: see runtime/core_check.h. The first
 * three functions serve that check and never change. Release 1.0's libraries check nothing, so a
 * function that they call must keep working for them, or take a new name. */
#ifndef ST_RUNTIME_PRIVATE_H
#define ST_RUNTIME_PRIVATE_H

#include <stdbool.h>
#include <steptrace.h>

#include "profile/figures.h"

struct steptrace_profile;

enum { ST_PRIVATE_VERSION = 2 };

STEPTRACE_API unsigned steptrace_private_version(void);

/* Sets errno and steptrace_error(), and returns -1. */
STEPTRACE_API int steptrace_private_fail(int code, const char *message);

/* Prints "steptrace: MESSAGE" on standard error, on rank 0 alone, safely for the host. */
STEPTRACE_API void steptrace_private_warn(const char *message);

/* Runs work of ours that is to be in none of the thread's open steps. */
STEPTRACE_API int steptrace_private_pause(int (*work)(void *), void *argument);

/* One call of a step that also runs on a GPU. A plain value, safe after a reset or a thread's exit.
 */
struct steptrace_private_launch {
    uint64_t serial; /* unique in the process, and never 0 */
    steptrace_parent place;
};

struct steptrace_private_gpu_result {
    bool measured;
    enum st_gpu_reason reason; /* if not measured */
    uint32_t device, stream;   /* small numbers, for traces */
    uint64_t duration_ns;
    uint64_t delay_ns; /* estimated, from the host step's begin to its start on the GPU */
};

/* The core holds no lock while it calls these. */
struct steptrace_private_gpu_hooks {
    void (*poll)(bool for_report); /* also at each iteration's end; keeps errno, never blocks */
};

/* `hooks` must live as long as the process. */
STEPTRACE_API void steptrace_private_gpu_attach(const struct steptrace_private_gpu_hooks *hooks);

/* Makes the step that this thread has just begun a GPU step, pending until its one result comes.
 * False if the step is not being recorded; no result is then due. */
STEPTRACE_API bool steptrace_private_gpu_launch(struct steptrace_private_launch *launch);

/* The serial of the launch that steptrace_end(step) would end on this thread, or 0. */
STEPTRACE_API uint64_t steptrace_private_gpu_ending(const char *step);

/* Whether this thread's launch is still open: a repair or a plain end may have closed it. */
STEPTRACE_API bool steptrace_private_gpu_is_open(uint64_t serial);

/* Credits a result to the launch's row and iteration, and echoes it if that is on. */
STEPTRACE_API void steptrace_private_gpu_report(const struct steptrace_private_launch *launch,
                                                const struct steptrace_private_gpu_result *result);

/* The `gpu_sync` setting. */
STEPTRACE_API bool steptrace_private_gpu_sync(void);

/* The process's place in its job, where the launcher's environment did not tell. */
STEPTRACE_API void steptrace_private_set_rank(int rank, int size);

/* Writes a merge of ranks to the configured outputs. Unless it covers the whole job, files keep
 * this rank's number in names that the launcher gave, so that two groups never share one. */
STEPTRACE_API int steptrace_private_write_merged(const struct steptrace_profile *merged,
                                                 bool whole_job);

/* The same for a profile that `steptrace run` has made, as JSON text. */
STEPTRACE_API int steptrace_private_write_text(const char *json, size_t size);

/* Like steptrace_profile_snapshot, but without traces and history, for lack of memory. */
STEPTRACE_API struct steptrace_profile *steptrace_private_snapshot_figures(void);

/* A profile as JSON text and back, with no stream. The caller frees each; NULL is a failure. */
STEPTRACE_API char *steptrace_private_profile_text(const struct steptrace_profile *profile,
                                                   size_t *size);
STEPTRACE_API struct steptrace_profile *steptrace_private_profile_parse(const char *text,
                                                                        size_t size);

/* The `mpi_report` setting. */
STEPTRACE_API bool steptrace_private_reports_at_finalize(void);

/* Whether this rank's work has been reported in a merge, so that it writes nothing at exit. */
STEPTRACE_API void steptrace_private_mark_reported(bool reported);

/* For a tool that learns only later what an event was. It takes a stamp, and the thread's calls
 * (not macros) then bear that time from backdate(&stamp) to backdate(NULL). False, and the clock
 * runs on, if the thread has a later record. */
STEPTRACE_API uint64_t steptrace_private_stamp(void);
STEPTRACE_API bool steptrace_private_backdate(const uint64_t *stamp);

/* This process receives NVTX ranges, so the `nvtx` setting must emit none. */
STEPTRACE_API void steptrace_private_act_as_nvtx_tool(void);

/* The last three are for the Python package, which is installed apart, so they never change. */

/* See format/frames.h. */
STEPTRACE_API int steptrace_private_write_frames(const struct steptrace_profile *profile,
                                                 FILE *out);

/* If this process records, it reports to all outputs, though forked. Files get its id as well. */
STEPTRACE_API void steptrace_private_act_as_worker(void);

/* Does now what the process's exit would, for one that will leave by _exit. */
STEPTRACE_API void steptrace_private_end_run(void);

#endif
