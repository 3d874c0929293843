/* A thread's buffer and processor. The thread appends without a lock. Any thread that holds the
 * recorder's lock may fold what has been appended, but only its own rewinds the buffer. */
#ifndef ST_RUNTIME_RECORDER_H
#define ST_RUNTIME_RECORDER_H

#include "meter/counters.h"
#include "runtime/live_thread.h"
#include "runtime/observer.h"
#include "runtime/os_readings.h"
#include "runtime/state.h"

enum {
    ST_BUFFER_RECORDS = 4096,
    /* A thread's first iteration makes most rows, which is slow, so it is folded in parts.
     */
    ST_BUFFER_GROWTH = 128,
    /* The most that one call appends, readings first, so that one check does for all. */
    ST_BUFFER_SLACK = ST_MOST_QUANTITIES + 2,
    /* A ring with more bytes has waited long. Records then go out of line, and empty it in time. */
    ST_LONG_BACKLOG = 4096
};

/* The start of some work of ours on a thread. */
struct st_pause {
    uint64_t since; /* 0 if it is not timed */
    struct st_readings readings;
};

struct st_recorder {
    struct steptrace_buffer_v1 *buffer; /* these two are its own below, or the live file's */
    st_record *records;
    struct steptrace_buffer_v1 own_buffer;
    struct st_live_thread *live; /* or NULL */
    struct st_lock lock;
    atomic_bool is_worker;
    bool has_inbox;            /* it may have an iteration that workers contribute to */
    bool in_iteration;         /* kept up only while reports are timed */
    uint64_t unended_begin;    /* the latest iteration's, until any iteration ends */
    const uint64_t *backdated; /* a stamp to use in place of the clock, or NULL */
    st_record *folded;
    size_t room;
    struct st_pause pause;      /* for the work in hand */
    size_t open_iterations;     /* as far as its thread can tell without folding */
    struct st_os_readings os;   /* its own thread's alone */
    struct st_sampler *sampler; /* or NULL */
    bool is_sampled, folds_seldom;
    bool has_chosen_scope; /* it is in a chosen step whose end would go inline */
    size_t chosen_begins;  /* at least so many as are open */
    struct st_recorder *next, **link;
    struct st_notices notices; /* its own thread's alone */
    struct st_processor processor;
    struct st_counters counters; /* its own thread's alone */
    const struct st_live_file *tried_file;
    _Alignas(ST_CACHE_LINE) st_record own_records[ST_BUFFER_RECORDS + ST_BUFFER_SLACK];
};

_Static_assert(ST_BUFFER_RECORDS + ST_BUFFER_SLACK < ST_LIVE_RECORDS, "a bank holds a buffer");

/* For the holder of the registry's lock. */
#define ST_FOR_EACH_RECORDER(each) \
    for (struct st_recorder * (each) = st_runtime.recorders; (each); (each) = (each)->next)

/* Gives the calling thread its recorder; NULL without memory. */
struct st_recorder *st_recorder_create(void);

/* The caller of these holds the recorder's lock. */
void st_recorder_fold(struct st_recorder *recorder);
void st_recorder_fold_own(struct st_recorder *recorder);
void st_recorder_update_limit(struct st_recorder *recorder);
void st_recorder_finish_own(struct st_recorder *recorder);

static inline void st_recorder_read(struct st_recorder *own, struct st_readings *readings)
{
    st_meters_read(&st_runtime.meters, st_runtime.meters.on, own ? &own->counters : NULL, readings);
}

/* For its own thread, which is marked as inside. The time between these two is our pause, counted
 * from `since`: a stamp of st_pause_stamp. */
static inline void st_recorder_lock_own(struct st_recorder *recorder, uint64_t since)
{
    st_lock(&recorder->lock);
    recorder->pause.since = since;
    if (st_mode() & ST_MODE_METERED)
        st_recorder_read(recorder, &recorder->pause.readings);
}

void st_recorder_unlock_own(struct st_recorder *recorder);

/* A caller's clock is never read, and gives 0. */
static inline uint64_t st_pause_stamp(void)
{
    if (!(st_mode() & ST_MODE_OTHER_CLOCK))
        return steptrace_counter_();
    return st_runtime.clock.kind == ST_CLOCK_CALLER ? 0 : st_clock_read(&st_runtime.clock);
}

/* Around other work of ours, with no lock held. */
void st_pause_begin(struct st_pause *pause);
void st_pause_end(const struct st_pause *pause);

/* The destructor of st_runtime.exit_key. */
void st_recorder_retire(void *own);

/* Hands every worker's finished steps to their iterations. The caller holds no lock. */
void st_recorders_gather(void);

/* Tells a loop's state of its last iteration. The caller holds the registry's lock. */
void st_recorders_publish_last_times(uint32_t loop);

void st_recorders_stop(void);
void st_recorders_resume(void);

/* While stopped. */
void st_recorders_fold(void);
void st_recorders_publish(void);
bool st_recorders_have_records(void);
void st_recorders_forget(void);
/* In a forked child: starts from nothing, without touching what the parent's threads had. */
void st_recorders_leave_to_parent(void);

#endif
