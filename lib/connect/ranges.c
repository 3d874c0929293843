/* The core wants strict nesting, and ranges of different stacks need not give it. One rule mends
 * that: where something ends beneath open steps, they end with it and begin again at once. Their
 * time stays right, and each part counts as a call. */
#include "connect/ranges.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "connect/candidates.h"
#include "connect/request.h"
#include "runtime/core_check.h"

/* Deeper than the core goes, so that it is the one to report the limit. */
enum { MAX_FRAMES = 512 };

/* A name that has enclosed nothing this often merely recurs. Once is too few to tell: a first time
 * step may well be empty. */
enum { LONE_OCCURRENCES = 3 };

/* How the loop's name stands to its iterations. */
enum form {
    FORM_NONE,
    FORM_ENCLOSES, /* its range is the iteration */
    FORM_RECURS    /* it is a step, and the iteration lasts until its next occurrence */
};

struct frame {
    const void *stack;
    const char *name, *object;
    int level;
    bool is_iteration, is_span;
    bool ended; /* but an iteration that began inside it has not, and must not be split */
};

struct thread {
    enum form iteration; /* of the one that is open */
    int depth;
    uint64_t too_deep;  /* ranges open beyond the frames */
    uint64_t inherited; /* ranges that the parent had open at a fork */

    const char *just_begun; /* the last event's name, if it began a range that can enclose */

    /* An occurrence of the loop's name that waits for the next event to show its form. */
    bool has_undecided;
    struct st_range undecided;
    uint64_t undecided_stamp;

    struct frame frames[MAX_FRAMES];
};

static _Atomic enum form known_form;
static atomic_int lone_occurrences;

static pthread_key_t thread_key;
static bool has_thread_key;
static _Thread_local struct thread *own_thread; /* the key is for its destructor */

/* The core gives a child an empty run, in which nothing is open. */
static void after_fork_in_child(void)
{
    struct thread *thread = own_thread;
    if (!thread)
        return;
    thread->inherited += thread->depth + thread->too_deep + thread->has_undecided;
    thread->iteration = FORM_NONE;
    thread->depth = 0;
    thread->too_deep = 0;
    thread->just_begun = NULL;
    thread->has_undecided = false;
}

static void release(void *thread)
{
    own_thread = NULL;
    free(thread);
}

static void start(void)
{
    has_thread_key = st_request_start() && pthread_key_create(&thread_key, release) == 0;
    if (has_thread_key)
        pthread_atfork(NULL, NULL, after_fork_in_child);
}

/* NULL without memory, and beside another release's core. */
static struct thread *this_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (own_thread)
        return own_thread;
    pthread_once(&once, start);
    if (!has_thread_key)
        return NULL;

    int host_errno = errno;
    struct thread *thread = calloc(1, sizeof *thread);
    if (thread && pthread_setspecific(thread_key, thread) != 0) {
        free(thread);
        thread = NULL;
    }
    errno = host_errno;
    return own_thread = thread;
}

/* The index of the stack's innermost open range, or -1. */
static int innermost(const struct thread *thread, const void *stack)
{
    int at = thread->depth - 1;
    while (at >= 0 && (thread->frames[at].stack != stack || thread->frames[at].ended))
        at--;
    return at;
}

/* The index of the range that is the open iteration, or -1. */
static int iteration_frame(const struct thread *thread)
{
    int at = thread->depth - 1;
    while (at >= 0 && !thread->frames[at].is_iteration)
        at--;
    return at;
}

static bool is_inside(const struct thread *thread, const char *name)
{
    for (int at = 0; at < thread->depth; at++)
        if (thread->frames[at].name == name)
            return true;
    return false;
}

static int next_level(const struct thread *thread, const void *stack)
{
    int at = innermost(thread, stack);
    return at < 0 ? 0 : thread->frames[at].level + 1;
}

static void push_frame(struct thread *thread, const struct st_range *range, bool is_iteration)
{
    struct frame frame = {.stack = range->stack,
                          .name = range->name,
                          .object = range->object,
                          .level = next_level(thread, range->stack),
                          .is_iteration = is_iteration,
                          .is_span = range->shape == ST_SHAPE_SPAN};
    thread->frames[thread->depth++] = frame;
}

static void begin_steps(const struct thread *thread, int from)
{
    for (const struct frame *at = thread->frames + from; at < thread->frames + thread->depth; at++)
        if (at->object)
            steptrace_begin_on(at->name, at->object);
        else
            steptrace_begin(at->name);
}

static void end_steps(const struct thread *thread, int from)
{
    for (int at = thread->depth - 1; at >= from; at--)
        steptrace_end(thread->frames[at].name);
}

static void remove_frame(struct thread *thread, int at)
{
    thread->depth--;
    memmove(&thread->frames[at], &thread->frames[at + 1],
            (thread->depth - at) * sizeof *thread->frames);
}

static void end_iteration(struct thread *thread)
{
    steptrace_iteration_end(st_request_loop());
    st_request_iteration_ended();
    thread->iteration = FORM_NONE;
}

static void end_enclosing_iteration(struct thread *thread, int at)
{
    end_steps(thread, at + 1);
    end_iteration(thread);
    remove_frame(thread, at);

    int inside = at, first_ended = 0;
    while (first_ended < inside && !thread->frames[first_ended].ended)
        first_ended++;
    for (at = inside - 1; at >= first_ended; at--) {
        steptrace_end(thread->frames[at].name);
        if (thread->frames[at].ended)
            remove_frame(thread, at);
    }
    begin_steps(thread, first_ended);
}

static void end_frame(struct thread *thread, int at)
{
    if (thread->frames[at].is_iteration) {
        end_enclosing_iteration(thread, at);
    } else if (at < iteration_frame(thread)) {
        thread->frames[at].ended = true;
    } else {
        end_steps(thread, at);
        remove_frame(thread, at);
        begin_steps(thread, at);
    }
}

static void record_value(const struct st_range *range)
{
    if (range->has_value)
        steptrace_set(range->name, range->value);
}

static void record(struct thread *thread, const struct st_range *range)
{
    if (range->shape == ST_SHAPE_MARK && range->object) {
        steptrace_mark_on(range->name, range->object);
    } else if (range->shape == ST_SHAPE_MARK) {
        steptrace_mark(range->name);
    } else if (range->shape == ST_SHAPE_REGION || range->shape == ST_SHAPE_KERNEL) {
        push_frame(thread, range, false);
        begin_steps(thread, thread->depth - 1);
    }
    record_value(range);
}

/* Ranges that are open around an enclosing name stay outside the loop. Around a recurring one
 * they go inside, because they may end at any point of the iteration. */
static void begin_iteration(struct thread *thread, const struct st_range *range, enum form form)
{
    const char *loop = st_request_loop();
    bool splits = form == FORM_RECURS || thread->iteration == FORM_RECURS;
    if (splits)
        end_steps(thread, 0);
    if (thread->iteration == FORM_RECURS)
        end_iteration(thread);
    thread->iteration = form;

    if (form == FORM_RECURS) {
        steptrace_iteration_begin(loop);
        begin_steps(thread, 0);
        record(thread, range);
    } else {
        if (splits)
            begin_steps(thread, 0);
        steptrace_iteration_begin(loop);
        push_frame(thread, range, true);
        record_value(range);
    }
}

/* Records the occurrence that has been waiting, if any, with the time at which it came. */
static void decide(struct thread *thread, enum form form)
{
    if (!thread->has_undecided)
        return;
    thread->has_undecided = false;
    if (!steptrace_private_backdate(&thread->undecided_stamp))
        form = FORM_ENCLOSES; /* the program has recorded steps of its own inside it */
    if (form == FORM_ENCLOSES || ++lone_occurrences >= LONE_OCCURRENCES)
        known_form = form;
    begin_iteration(thread, &thread->undecided, form);
    steptrace_private_backdate(NULL);
}

/* The event after a range's begin tells its form: another begin is inside it. */
static void see_event(struct thread *thread, enum form form_of_last)
{
    if (thread->just_begun && form_of_last == FORM_ENCLOSES)
        st_candidate_encloses(thread->just_begun);
    thread->just_begun = NULL;
    decide(thread, form_of_last);
}

static bool can_enclose(const struct st_range *range)
{
    return range->shape == ST_SHAPE_REGION || range->shape == ST_SHAPE_SPAN;
}

/* False where the loop's name is an ordinary step or mark: inside itself, as in a recursion or in a
 * program that annotates through both APIs, and on a kernel or mark named after the time step. */
static bool occur(struct thread *thread, const struct st_range *range)
{
    enum form form = known_form;
    int open = iteration_frame(thread);
    if (open >= 0 && thread->frames[open].is_span && range->shape == ST_SHAPE_SPAN)
        end_frame(thread, open); /* the last one overlaps this one, or ended on another thread */
    else if (is_inside(thread, range->name) || (form == FORM_ENCLOSES && !can_enclose(range)))
        return false;

    st_request_iteration_began();
    if (form == FORM_NONE && can_enclose(range)) {
        thread->has_undecided = true;
        thread->undecided = *range;
        thread->undecided_stamp = steptrace_private_stamp();
    } else {
        begin_iteration(thread, range, can_enclose(range) ? form : FORM_RECURS);
    }
    return true;
}

int st_range_begin(const struct st_range *range)
{
    struct thread *thread = this_thread();
    if (thread)
        see_event(thread, FORM_ENCLOSES);
    if (!thread || thread->too_deep || thread->depth == MAX_FRAMES) {
        if (thread && (range->shape == ST_SHAPE_REGION || range->shape == ST_SHAPE_KERNEL))
            thread->too_deep++;
        if (st_request_start())
            steptrace_mark(NULL); /* which the report shows as a limit */
        return -1;
    }
    if (range->name && st_request_needs_advice())
        st_candidate_begins(range->name);
    if (can_enclose(range))
        thread->just_begun = range->name;
    int level = next_level(thread, range->stack);
    if (!range->name || range->name != st_request_loop() || !occur(thread, range))
        record(thread, range);
    return level;
}

void st_range_call(const char *name)
{
    const struct thread *thread = own_thread;
    if (!thread || thread->just_begun || !name || name == st_request_loop())
        st_range_begin(&(struct st_range){ST_SHAPE_CALL, .name = name});
    else if (st_request_needs_advice())
        st_candidate_begins(name);
}

int st_range_end(const void *stack)
{
    struct thread *thread = this_thread();
    if (!thread)
        return -1;
    see_event(thread, FORM_RECURS);
    if (thread->too_deep) {
        thread->too_deep--;
        return -1;
    }
    int at = innermost(thread, stack);
    if (at < 0) {
        if (thread->inherited)
            thread->inherited--;
        else
            steptrace_end("(pop with no open range)"); /* which the report shows as unmatched */
        return -1;
    }
    int level = thread->frames[at].level;
    end_frame(thread, at);
    return level;
}

struct st_started_range st_range_start(const struct st_range *range)
{
    st_range_begin(range);
    const struct thread *thread = this_thread();
    if (thread && (thread->has_undecided || innermost(thread, range->stack) >= 0))
        return (struct st_started_range){.may_be_iteration = true, .start_ns = steptrace_now_ns()};
    return (struct st_started_range){.span = steptrace_span_begin(range->name)};
}

void st_range_stop(const struct st_range *range, const struct st_started_range *started)
{
    struct thread *thread = this_thread();
    if (thread)
        see_event(thread, FORM_RECURS);
    int at = thread ? innermost(thread, range->stack) : -1;
    if (at >= 0) {
        end_frame(thread, at);
    } else if (started->may_be_iteration) { /* but it recurs, or began on another thread */
        uint64_t now_ns = steptrace_now_ns();
        steptrace_add_time(range->name, ST_MINUS_OR_0(now_ns, started->start_ns));
    }
    steptrace_span_end(started->span);
}
