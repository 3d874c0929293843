/* The out-of-line way into the calling thread's buffer. */
#ifndef ST_RUNTIME_APPEND_H
#define ST_RUNTIME_APPEND_H

#include "runtime/recorder.h"

static inline bool st_level_is_on(int level)
{
    int highest = STEPTRACE_LOAD_(steptrace_level_v1);
    return highest >= level && highest >= 0;
}

struct st_recorder *st_thread_join(int level);

/* The thread's recorder, with the thread marked as inside, or NULL if the call must do nothing. */
static inline struct st_recorder *st_thread_enter(struct st_thread *thread, int level)
{
    if (thread->inside || !st_level_is_on(level))
        return NULL;
    thread->inside = true;
    return thread->recorder ? thread->recorder : st_thread_join(level);
}

/* Also takes its lock, and folds all that it holds. */
struct st_recorder *st_thread_enter_folded(int level);
void st_thread_leave_folded(struct st_recorder *recorder);

/* Stamps and appends a record. `second` is its argument, or a record that shares its stamp.
 * Returns the stamp, or 0 if nothing is recorded. */
uint64_t st_append(int level, uint64_t code, const st_record *second);

/* For a thread that is inside: while such a scope is open, none of its records goes inline. */
void st_note_chosen_scope(struct st_recorder *recorder, bool is_open);

void st_append_bytes(uint64_t bytes);
void st_append_under(uint64_t code, steptrace_parent parent);
void st_append_iteration_begin(uint64_t code);
void st_append_iteration_end(uint64_t code);

#endif
