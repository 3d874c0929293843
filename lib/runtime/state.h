/* The process's one recorder: all of steptrace's mutable global state.
 *
 * Locks are taken in this order: `control`, `registry`, threads', the run's state's, a loop's
 * state's. "Stopped" means holding the registry's lock and every thread's. Threads then still
 * append records, but none processes any. */
#ifndef ST_RUNTIME_STATE_H
#define ST_RUNTIME_STATE_H

#include <pthread.h>

#include "base/claim.h"
#include "meter/sampler.h"
#include "process/shared/run_state.h"
#include "runtime/caller_clock.h"
#include "runtime/identity.h"
#include "runtime/live_file.h"
#include "runtime/pacing.h"
#include "runtime/private.h"
#include "runtime/stream.h"
#include "settings/settings.h"

/* The settings that threads read without a lock. */
enum st_mode {
    ST_MODE_OTHER_CLOCK = 1,
    ST_MODE_OBSERVED = 2, /* each is processed at once, for `echo` or `nvtx` */
    ST_MODE_STEPS_METERED = 4,
    ST_MODE_TIMED = 8, /* outside iterations, nothing else would notice that a report is due */
    ST_MODE_OUT_OF_LINE = 15, /* any of those keeps records off the inline path */
    ST_MODE_LOOP_LIST = 16,
    ST_MODE_GPU_SYNC = 32,
    ST_MODE_COUNTED = 64, /* reports are due after so many iterations */
    ST_MODE_OS = 128,
    ST_MODE_METERED = 256, /* iterations at least */
    ST_MODE_SAMPLED = 512
};

struct st_meta_pair {
    char *key, *value;
    enum st_source source;
};

/* Who would write a report: a forked child may have only its parent's outputs. */
enum st_reporter { ST_NOBODY_REPORTS, ST_PARENT_REPORTS, ST_SELF_REPORTS };

struct st_streams {
    struct st_stream out, err;
    struct st_named_stream *named;
};

struct st_children {
    struct st_family *family; /* shared by them all; NULL without memory */
    long self, parent;        /* process ids; the first process has no parent */
    atomic_bool has_recorded;
    atomic_bool is_counted; /* this process is among the unreported */
    atomic_bool is_worker;  /* of Python's multiprocessing, forked or not */
    atomic_bool has_ended;
};

/* Slow iterations; histograms and history; the sample. */
enum { ST_LIVE_ROUNDS = 3 };

/* Behind `control`. Times are by CLOCK_MONOTONIC. */
struct st_live {
    struct st_live_file *_Atomic file; /* or NULL; changed while stopped */
    struct st_live_file *latest_file;
    char *directory;           /* that was last tried */
    atomic_bool awaits_record; /* a forked child gets a file only if it records */
    bool has_said_failure;
    _Atomic uint64_t due_ns;
    uint64_t totals_due_ns, start_ns, paused_ns;
    uint64_t rest_ns;                           /* that the latest totals called for */
    struct st_piece_key rounds[ST_LIVE_ROUNDS]; /* the next piece of each */
    size_t turns;
    struct steptrace_profile *run; /* its details alone, or NULL */
    bool run_is_used;              /* so it is to be made anew */
    bool holds_totals;             /* in the wire, not yet stored */
    struct st_wire wire;
    struct st_thread_loop **runners; /* of the loop in hand */
    size_t runner_capacity;
};

struct st_runtime {
    struct st_names names, objects;
    struct st_run_state run_state;

    /* Changed while stopped, with `control` held. */
    struct st_clock clock;
    struct st_caller_clock caller_clock;
    struct st_settings settings;
    struct st_meters meters;
    /* A test may set these, which are then also used under a caller's clock. */
    st_os_reader *read_os;
    st_ring_opener *open_ring;
    _Atomic enum st_reporter reporter;
    _Atomic unsigned mode;
    _Atomic uint64_t period_ns; /* between timed reports */
    bool finished;

    /* Held through a change of settings and through a report. */
    pthread_mutex_t control;
    struct st_identity identity;
    uint64_t windows;
    uint32_t
        merged_generation; /* the run's state's, when a merge of ranks last reported it; or 0 */
    char *launch_directory;
    struct st_streams streams;
    struct st_claims claims;
    _Atomic uint64_t deadline_ns; /* of the next timed report; 0 until a record sets it */
    struct st_pacing pacing;
    _Atomic uint64_t not_before_ns; /* for a timed report, in real time; UINT64_MAX during one */
    atomic_bool has_backed_off;
    struct st_children children;
    struct st_live live;

    struct st_lock registry;
    struct st_recorder *recorders;
    uint32_t threads_seen;
    struct st_meta_pair *meta;
    size_t meta_count, meta_capacity;
    atomic_bool editing; /* the settings or the meta are half changed, for a forked child to see */

    atomic_bool started, acting_as_nvtx_tool;
    _Atomic(const struct steptrace_private_gpu_hooks *) gpu_hooks;
    _Atomic uint64_t launches;
    pthread_key_t exit_key;
    bool has_exit_key;
};

extern struct st_runtime st_runtime;

struct st_thread {
    struct st_recorder *recorder; /* NULL until it first records */
    /* Set while it holds a lock or runs the caller's clock. A call that arrives then, from a
     * signal handler, an allocator or that clock, must do nothing. */
    bool inside;
};

extern _Thread_local struct st_thread st_thread;

/* Reads the environment and sets everything up, once. The caller has set st_thread.inside. */
void st_runtime_start(void);

static inline unsigned st_mode(void)
{
    return atomic_load_explicit(&st_runtime.mode, memory_order_relaxed);
}

#endif
