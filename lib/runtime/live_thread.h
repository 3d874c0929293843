/* A thread's part of the live file. Its records go straight there, at no further cost. */
#ifndef ST_RUNTIME_LIVE_THREAD_H
#define ST_RUNTIME_LIVE_THREAD_H

#include "process/thread/processor.h"
#include "runtime/live_file.h"

/* A later thread takes over that of one that has ended. */
struct st_live_thread {
    /* The kernel clears it in any child, also one that runs no handler. The child's first record
     * so goes out of line, and finds the cursor NULL. */
    struct steptrace_buffer_v1 *buffer;
    struct st_live_file *file;
    struct st_live_bank *banks;
    uint64_t turn;
    size_t stale_records; /* in the other bank */
    size_t frame_count;   /* the processor's, at the latest turn */
    uint32_t tid;
    bool is_taken;
    struct st_live_thread *next;
};

/* For the calling thread. NULL if it must go unseen. */
struct st_live_thread *st_live_thread_take(struct st_live_file *file);

/* Shows what is open, now that all records are folded, and returns an empty buffer. */
st_record *st_live_thread_turn(struct st_live_thread *thread, const struct st_processor *processor);

void st_live_thread_give_back(struct st_live_thread *thread);

/* In a forked child, for a record that a signal handler's fork has interrupted. */
void st_live_thread_leave_to_parent(struct st_live_thread *thread);

#endif
