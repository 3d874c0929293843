/* One live file, read without trust: whose it is, whether that still runs, and where it is. */
#ifndef ST_LIVE_PROCESS_H
#define ST_LIVE_PROCESS_H

#include "base/error.h"
#include "live/kernel.h"
#include "live/place.h"
#include "profile/profile.h"

enum st_process_state { ST_RUNNING, ST_EXITED, ST_DIED, ST_PROCESS_STATES };

extern const char *const st_process_state_names[ST_PROCESS_STATES];

/* Times are in nanoseconds before the reading, and NaN if unknown. */
struct st_process {
    char *path;
    struct st_live_identity identity;
    int64_t rank; /* or -1 */
    uint64_t world_size;
    enum st_process_state state;
    bool is_stopped;   /* by a signal or a debugger */
    bool is_unchecked; /* it ran on another machine, and may have died since it last wrote */
    bool is_stale;     /* see job.h */
    bool has_callers_clock;
    int failure; /* the errno of a write that failed */
    uint32_t unseen_threads;
    double started_ago_ns, heard_ago_ns; /* its start, and its latest sign of life */

    struct st_place *places; /* of the threads that have not ended, in order of appearance */
    double *quiet_ns;        /* beside them: since the last record */
    size_t place_count;

    struct steptrace_profile *strings;
    struct st_process_name {
        const char *text;
        bool is_wait;
    } * names;
    size_t name_capacity;
};

/* The process is to be freed even after a failure, whose message lacks the file's name. */
int st_process_read(struct st_process *process, const char *path, const struct st_kernel *here,
                    struct st_error *error);
void st_process_free(struct st_process *process);

/* Valid UTF-8; "?" for one that the file had no room for. */
struct st_process_name st_process_name(const struct st_process *process, uint32_t number);

/* How long the frame has been open. If `is_least` comes back true, it is only known to have been
 * open for so long: until the process's last sign of life, or the thread's last record. */
double st_process_open_ns(const struct st_process *process, size_t place,
                          const struct st_live_frame *frame, bool *is_least);

#endif
