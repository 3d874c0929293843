/* steptrace: where each iteration's time went, how that varies, and why.
 * SPDX-License-Identifier: MIT
 *
 * Macros take string literals and resolve them once. Functions take any string and copy it.
 * Any thread may call anything here. Recording calls cannot fail and keep errno. Other calls
 * return 0, or -1 with errno set and a sentence in steptrace_error().
 *
 * With STEPTRACE_DISABLE defined, no library is needed. The macros and the recording functions
 * vanish, though a number argument is still evaluated exactly once. The other functions work if the
 * library is linked all the same, and otherwise have nothing to do.
 *
 * With STEPTRACE_OPTIONAL defined, no library is needed either, but everything works in a process
 * that has it. On a platform without steptrace, that is the same as STEPTRACE_DISABLE. */
#ifndef STEPTRACE_H
#define STEPTRACE_H

#include <stdint.h>
#include <stdio.h>

#include <steptrace/inline.h>

#define STEPTRACE_VERSION_MAJOR 1
#define STEPTRACE_VERSION_MINOR 1
#define STEPTRACE_VERSION_PATCH 0

/* One pass of a named loop. The scope form ends with its block. */
#define STEPTRACE_ITERATION_BEGIN(loop) STEPTRACE_ITERATION_BEGIN_("" loop "")
#define STEPTRACE_ITERATION_END(loop) STEPTRACE_ITERATION_END_("" loop "")
#define STEPTRACE_ITERATION_SCOPE(loop) STEPTRACE_ITERATION_SCOPE_("" loop "", __COUNTER__)

/* A step; steps nest. The scope form ends with its block, however that is left. */
#define STEPTRACE_BEGIN(step) STEPTRACE_BEGIN_AT(1, step)
#define STEPTRACE_END(step) STEPTRACE_END_AT(1, step)
#define STEPTRACE_SCOPE(step) STEPTRACE_SCOPE_AT(1, step)

/* A scope named after its function, and one for any string, which is copied. */
#define STEPTRACE_FUNCTION_SCOPE() STEPTRACE_SCOPE_(1, __func__, __COUNTER__)
#define STEPTRACE_SCOPE_NAMED(step) STEPTRACE_SCOPE_NAMED_(step, __COUNTER__)

/* Ends one step and begins another with one clock read. */
#define STEPTRACE_NEXT(ending, beginning) STEPTRACE_NEXT_("" ending "", "" beginning "")

/* A step that is recorded only while the `level` setting is at least `level`. */
#define STEPTRACE_BEGIN_AT(level, step) STEPTRACE_EVENT_(level, STEPTRACE_OP_BEGIN_V1, "" step "")
#define STEPTRACE_END_AT(level, step) STEPTRACE_EVENT_(level, STEPTRACE_OP_END_V1, "" step "")
#define STEPTRACE_SCOPE_AT(level, step) STEPTRACE_SCOPE_(level, "" step "", __COUNTER__)

/* A point in time. */
#define STEPTRACE_MARK(name) STEPTRACE_EVENT_(0, STEPTRACE_OP_MARK_V1, "" name "")

/* A set starts a sample of a value. An add extends this iteration's latest, or starts one. */
#define STEPTRACE_SET(value, x) STEPTRACE_VALUE_(STEPTRACE_OP_SET_V1, "" value "", x)
#define STEPTRACE_ADD(value, x) STEPTRACE_VALUE_(STEPTRACE_OP_ADD_V1, "" value "", x)

/* Bytes moved by the innermost open step. */
#define STEPTRACE_BYTES(n) STEPTRACE_BYTES_(n)

#ifdef __cplusplus
extern "C" {
#endif

/* A row and an iteration. Copy it freely and keep it for any time; all zeros means none. */
typedef struct steptrace_parent {
    uint64_t row;
    uint64_t iteration;
} steptrace_parent;

/* A span that has begun. Copy it freely, to any thread; all zeros means none. */
typedef struct steptrace_span {
    uint64_t row;
    uint64_t iteration;
    uint64_t start;
} steptrace_span;

enum { STEPTRACE_ITEM_LOOP, STEPTRACE_ITEM_STEP, STEPTRACE_ITEM_MARK, STEPTRACE_ITEM_VALUE };

/* One line of an iteration's tree: see steptrace_last_iteration. */
typedef struct steptrace_item {
    const char *name; /* lives as long as the process */
    uint32_t kind;    /* one of the above */
    uint32_t depth;   /* 0 for the iteration itself */
    uint64_t calls;   /* a loop's iterations, or a value's samples */
    uint64_t ns, self_ns;
    double value, sum; /* a value's latest sample, and the sum of its finite ones */
} steptrace_item;

#if !defined(STEPTRACE_DISABLE) && !defined(STEPTRACE_IS_OPTIONAL_)

STEPTRACE_API void steptrace_iteration_begin(const char *loop);
STEPTRACE_API void steptrace_iteration_end(const char *loop);

STEPTRACE_API void steptrace_begin(const char *step);
STEPTRACE_API void steptrace_end(const char *step);
STEPTRACE_API void steptrace_next(const char *ending, const char *beginning);
STEPTRACE_API void steptrace_begin_at(int level, const char *step);
STEPTRACE_API void steptrace_end_at(int level, const char *step);

/* The object does not split rows: it shows in traces, and among the row's costliest objects. End
 * the step with steptrace_end(step). */
STEPTRACE_API void steptrace_begin_on(const char *step, const char *object);

/* Ends the innermost open step, whatever its name. */
STEPTRACE_API void steptrace_pop(void);

STEPTRACE_API void steptrace_mark(const char *name);
STEPTRACE_API void steptrace_mark_on(const char *name, const char *object);
STEPTRACE_API void steptrace_set(const char *value, double x);
STEPTRACE_API void steptrace_add(const char *value, double x);
STEPTRACE_API void steptrace_bytes(uint64_t n);

/* One call that was timed elsewhere. It takes nothing from its parent's self time. */
STEPTRACE_API void steptrace_add_time(const char *step, uint64_t ns);

/* The calling thread's innermost open step and its iteration, to hand to workers. */
STEPTRACE_API steptrace_parent steptrace_here(void);

/* Begins a step beneath `parent`, whatever this thread has open. End it like any other. */
STEPTRACE_API void steptrace_begin_under(steptrace_parent parent, const char *step);

/* Work that overlaps other work or moves between threads: one call beneath the step in which it
 * began. End it once, on any thread. It takes nothing from its parent's self time. */
STEPTRACE_API steptrace_span steptrace_span_begin(const char *step);
STEPTRACE_API void steptrace_span_end(steptrace_span span);

/* Says that the time in steps of this name is waiting, not work: a barrier, an exchange, vsync. It
 * holds for the whole run, and adds to the setting `waits`. */
STEPTRACE_API void steptrace_declare_wait(const char *step);

/* Non-zero if a value set now would be recorded: a guard for costly arguments. */
STEPTRACE_API int steptrace_active(void);

/* Describes the run in its reports. Both strings are copied; a NULL value removes the key. */
STEPTRACE_API void steptrace_meta(const char *key, const char *value);

#endif

/* The rest belongs to the application, not to libraries that annotate. */

/* Changes a setting. The environment and the command line take precedence. */
STEPTRACE_API int steptrace_configure(const char *key, const char *value);

/* Applies each --steptrace-KEY=VALUE before a "--" and takes it out of argv. */
STEPTRACE_API int steptrace_parse_args(int *argc, char **argv);

/* Help for those options, for the host's --help. The text lives as long as the process. */
STEPTRACE_API const char *steptrace_help(void);

/* Replaces the clock; NULL restores the built-in one. Call it before the first record, or right
 * after steptrace_reset(). Every thread that records calls `now_ns`; reports never do. */
STEPTRACE_API void steptrace_set_clock(uint64_t (*now_ns)(void *), void *arg);

/* Prints the run so far. The stream is flushed and stays open. */
STEPTRACE_API int steptrace_write(const char *format, FILE *out);

/* Closes the window and writes the configured outputs. */
STEPTRACE_API int steptrace_flush(void);

/* Forgets every record, open iterations too, and warms up again. Settings and meta stay. */
STEPTRACE_API void steptrace_reset(void);

/* Nanoseconds from an arbitrary origin, by the caller's clock if there is one. */
STEPTRACE_API uint64_t steptrace_now_ns(void);

/* The time of all steps of that name in the loop's last ended iteration, counting a recursion
 * once; with a NULL step, the iteration's own. -1 if it did not run. */
STEPTRACE_API int64_t steptrace_last_ns(const char *loop, const char *step);

/* The calling thread's last ended iteration of the loop, for an overlay: its steps, inner loops and
 * values, depth-first. Stores up to `capacity` items, and the iteration's number unless that is
 * NULL. Returns how many items there are: 0 until an iteration has begun and ended since the
 * thread's first call. It stops no other thread. */
STEPTRACE_API size_t steptrace_last_iteration(const char *loop, uint64_t *number,
                                              steptrace_item *items, size_t capacity);

/* Why this thread's last call failed. Valid until its next failure; never NULL. */
STEPTRACE_API const char *steptrace_error(void);

/* The release of the library in use, such as "1.1.0". Static storage. */
STEPTRACE_API const char *steptrace_version(void);

#if defined(STEPTRACE_DISABLE) || defined(STEPTRACE_IS_OPTIONAL_)
#include <steptrace/disabled.h>
#endif

#ifdef __cplusplus
}
#endif

#endif
