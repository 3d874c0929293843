/* Folds one thread's records into the run's state. It keeps the thread's open steps and iterations
 * from one buffer to the next. Any thread may drive it, one at a time. */
#ifndef ST_PROCESS_THREAD_PROCESSOR_H
#define ST_PROCESS_THREAD_PROCESSOR_H

#include "process/thread/metering.h"
#include "process/thread/thread_loop.h"
#include "record/record.h"

/* An iteration is two frames: its call in the loop around it, then the root of its own loop. */
enum st_role { ST_FRAME_BASE, ST_FRAME_STEP, ST_FRAME_LOOP_CALL, ST_FRAME_ITERATION };

struct st_frame {
    struct st_row_sums *row_sums; /* NULL if the short way must not begin a step in it */
    struct st_row_sums **guess;   /* at its next child */
    uint64_t start_ns, children_ns;
    struct st_thread_loop *thread_loop;
    uint64_t iteration;
    uint64_t launch; /* of its GPU work, or 0 */
    uint64_t excess; /* steps open inside it that did not fit on the stack */
    uint32_t name, object;
    uint32_t row; /* ST_NONE if it is not recorded, and only there to pair with its end */
    uint16_t depth;
    uint8_t role;  /* enum st_role */
    uint8_t limit; /* enum st_limit: why it is not recorded, unless it is muted */
    bool counted;
    bool muted;    /* in a loop that is not enabled */
    bool detached; /* its parent is not the frame below it */
    bool is_metered;
    bool is_inner;  /* of an iteration: it lies within another */
    bool announced; /* the observer has a range open for it */
    bool straddles; /* it was open when a window closed */
};

struct st_so_far {
    uint64_t ns, self_ns;
    struct st_amounts amounts;
};

/* Told of steps and iterations as they are folded. */
struct st_observer {
    void (*opened)(struct st_observer *self, struct st_frame *frame);
    void (*closed)(struct st_observer *self, const struct st_frame *frame, uint64_t ns);
    void (*marked)(struct st_observer *self, uint32_t name);
};

/* Our own work on the thread, in ticks: see pauses.h. */
struct st_pauses {
    uint64_t until;           /* the end of the latest */
    uint64_t owed, owed_from; /* yet to be taken out of the open steps */
    uint64_t total, worst;    /* not yet published */
    uint64_t ever;
};

/* All zeros, with the first two fields set, is ready. */
struct st_processor {
    struct st_run_state *run_state;
    uint32_t thread; /* counted from 1 */
    struct st_observer *observer;
    bool report_due; /* a loop has reached its interval */
    bool keeps_trees;

    struct st_frame *frames; /* the first is the implicit loop's root */
    size_t frame_count, frame_capacity;
    size_t open_iterations;
    struct st_so_far *reported; /* by frame: what earlier windows have of one that straddles */
    size_t reported_capacity;
    struct st_map ends_owed; /* by name: how often a repair has ended it in the program's place */

    struct st_thread_loop **loops, *latest_loop;
    size_t loop_count, loop_capacity;
    struct st_map loop_index;
    struct st_thread_loop *busy_loops;
    struct st_frame stand_in; /* for the latest parent of a task or a span */
    steptrace_parent stands_for;
    const struct st_row_sums *task_sums; /* of the latest step beneath a parent */
    steptrace_parent task_of;
    size_t deepest_plain; /* no row that goes the short way is deeper */

    /* Time is a line through (base_stamp, base_ns), bent at each change of rate. */
    uint64_t base_stamp, base_ns, rate;
    uint64_t widest_gap;                   /* in ticks, between records that go the short way */
    uint64_t latest_stamp, previous_stamp; /* they differ while the clock is behind */
    uint64_t now_ns;
    bool has_records;
    uint64_t first_ns;

    struct st_metering metering;
    struct st_os_reading os_reading; /* the latest */
    struct st_pauses pauses;
    uint64_t records; /* not yet published */
};

/* `now` is the counter's stamp at or after the last of the records. */
void st_processor_fold(struct st_processor *processor, const st_record *records,
                       const st_record *end, uint64_t now);

/* Leaves the open iterations out, as unfinished, with all that is open inside them. */
void st_processor_abandon_iterations(struct st_processor *processor);

/* These forget the innermost open steps, as unclosed, while no end on this thread can give them a
 * true time. The first takes those of workers that another thread has ended. The second takes any
 * such step, and those of workers whose iteration has ended. */
void st_processor_drop_moved_steps(struct st_processor *processor);
void st_processor_drop_stale_steps(struct st_processor *processor);

/* Whether the innermost open step is a worker's, in a named loop. */
bool st_processor_is_at_work(const struct st_processor *processor);

/* The thread is exiting: its iterations are abandoned, and its other steps end. */
void st_processor_finish(struct st_processor *processor, uint64_t now);

/* Hands the thread's work as a worker to the iterations that it was for. */
void st_processor_share(struct st_processor *processor);

/* Moves all finished work into the run's state. */
void st_processor_publish(struct st_processor *processor);
void st_processor_publish_all_but_iterations(struct st_processor *processor);

/* Tells the loop's state of the rows' times in this thread's last iteration. */
void st_processor_publish_last_times(struct st_processor *processor, uint32_t loop);

/* The tree of this thread's last iteration of the loop, or NULL. They are kept from now on. */
const struct st_last_tree *st_processor_last_tree(struct st_processor *processor, uint32_t loop);

/* After st_run_state_apply_policy. */
void st_processor_apply_policy(struct st_processor *processor);

/* Forgets all, and leaves it ready. */
void st_processor_clear(struct st_processor *processor);

/* The innermost open step or iteration. Its iteration gathers workers' results from now on. */
struct st_parent_ref st_processor_here(struct st_processor *processor);

/* Whether ending the loop's iteration would end one that gathers results. */
bool st_processor_would_close_inbox(const struct st_processor *processor, uint32_t loop);

/* Makes the innermost open step a GPU launch, and says where it is. */
bool st_processor_launch(struct st_processor *processor, uint64_t launch,
                         struct st_parent_ref *ref);

bool st_processor_launch_is_open(const struct st_processor *processor, uint64_t launch);

/* The innermost frame of that name that an end would close, or NULL. */
struct st_frame *st_processor_open_step(const struct st_processor *processor, uint32_t name);
struct st_frame *st_processor_open_iteration(const struct st_processor *processor, uint32_t loop);

/* For the folding itself. Both can fail for lack of memory. */
bool st_processor_prepare(struct st_processor *processor);
struct st_thread_loop *st_processor_find_loop(struct st_processor *processor, uint32_t loop,
                                              enum st_thread_part kind);

static inline struct st_thread_loop *st_processor_latest_loop(const struct st_processor *processor,
                                                              uint32_t loop,
                                                              enum st_thread_part kind)
{
    struct st_thread_loop *thread_loop = processor->latest_loop;
    return thread_loop && thread_loop->loop_state->name == loop && thread_loop->kind == kind
               ? thread_loop
               : NULL;
}

static inline struct st_thread_loop *st_processor_loop(struct st_processor *processor,
                                                       uint32_t loop, enum st_thread_part kind)
{
    struct st_thread_loop *thread_loop = st_processor_latest_loop(processor, loop, kind);
    return thread_loop ? thread_loop : st_processor_find_loop(processor, loop, kind);
}

/* For a worker's thread loop that is about to be used. */
static inline void st_processor_note_busy(struct st_processor *processor,
                                          struct st_thread_loop *thread_loop)
{
    if (thread_loop->is_busy || !st_thread_loop_is_worker(thread_loop) ||
        st_loop_state_is_implicit(thread_loop->loop_state))
        return;
    thread_loop->is_busy = true;
    thread_loop->next_busy = processor->busy_loops;
    processor->busy_loops = thread_loop;
}

/* Whether its time is a worker's, and no part of its parent's. */
static inline bool st_frame_is_beside_parent(const struct st_frame *frame)
{
    return frame->detached || (frame->depth == 1 && frame->thread_loop->thread &&
                               st_loop_state_is_implicit(frame->thread_loop->loop_state));
}

static inline uint64_t st_processor_ns_at(const struct st_processor *processor, uint64_t stamp)
{
    return processor->base_ns + st_ticks_to_ns(stamp - processor->base_stamp, processor->rate);
}

static inline struct st_frame *st_processor_top(const struct st_processor *processor)
{
    return &processor->frames[processor->frame_count - 1];
}

#endif
