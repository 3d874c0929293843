/* What the macros of <steptrace.h> expand to, and all that differs between compilers and CPUs.
 * SPDX-License-Identifier: MIT
 *
 * Nothing here is for direct use. It is compiled into programs, so whatever is named _v1 keeps its
 * layout and meaning in every release. */
#ifndef STEPTRACE_INLINE_H
#define STEPTRACE_INLINE_H

#include <stdint.h>

#define STEPTRACE_API __attribute__((visibility("default")))
#define STEPTRACE_INLINE_ static inline __attribute__((always_inline, unused))
#define STEPTRACE_LOAD_(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define STEPTRACE_LIKELY_(condition) __builtin_expect(!!(condition), 1)
#define STEPTRACE_JOIN_(a, b) a##b

#ifdef __cplusplus
#define STEPTRACE_CAST_(type, x) static_cast<type>(x)
#else
#define STEPTRACE_CAST_(type, x) ((type)(x))
#endif

#ifdef STEPTRACE_DISABLE

#define STEPTRACE_ITERATION_BEGIN_(loop) ((void)sizeof(loop))
#define STEPTRACE_ITERATION_END_(loop) ((void)sizeof(loop))
#define STEPTRACE_ITERATION_SCOPE_(loop, n) ((void)sizeof(loop))
#define STEPTRACE_EVENT_(level, op, name) ((void)(level), (void)sizeof(name))
#define STEPTRACE_SCOPE_(level, step, n) ((void)(level), (void)sizeof(step))
#define STEPTRACE_NEXT_(ending, beginning) ((void)sizeof(ending), (void)sizeof(beginning))
#define STEPTRACE_VALUE_(op, name, x) ((void)sizeof(name), (void)(x))
#define STEPTRACE_BYTES_(n) ((void)(n))

#else

#ifdef __cplusplus
extern "C" {
#endif

enum {
    STEPTRACE_OP_BEGIN_V1 = 1,
    STEPTRACE_OP_END_V1 = 2,
    STEPTRACE_OP_MARK_V1 = 3,
    STEPTRACE_OP_SET_V1 = 4,
    STEPTRACE_OP_ADD_V1 = 5
};

/* A set or an add is followed by a record whose stamp is the value's bits and whose code is 0. */
struct steptrace_record_v1 {
    uint64_t stamp;
    uint64_t code;
};

/* While cursor < limit, two records fit at the cursor, stamped by the CPU's counter. */
struct steptrace_buffer_v1 {
    struct steptrace_record_v1 *cursor;
    struct steptrace_record_v1 *limit;
};

/* The highest level recorded, or -1 when off. A plain global, because reaching thread-local
 * storage from a shared library costs a call. */
STEPTRACE_API extern int steptrace_level_v1;

/* Never NULL. The buffer is on the heap, so that other threads can read it safely. */
STEPTRACE_API extern __thread struct steptrace_buffer_v1 *steptrace_thread_v1;

/* The out-of-line paths. A site is 0 until they store the literal's code in it. */
STEPTRACE_API void steptrace_event_v1(int level, int op, uint32_t *site, const char *name);
STEPTRACE_API void steptrace_value_v1(int op, uint32_t *site, const char *name, double x);
STEPTRACE_API void steptrace_next_v1(uint32_t *sites, const char *ending, const char *beginning);
STEPTRACE_API void steptrace_iteration_begin_v1(uint32_t *site, const char *loop);
STEPTRACE_API void steptrace_iteration_end_v1(uint32_t *site, const char *loop);

#ifdef __cplusplus
}
#endif

/* On other CPUs the library keeps the limit at zero, so the result is never used. */
STEPTRACE_INLINE_ uint64_t steptrace_counter_(void)
{
    uint64_t ticks = 0;
#if defined(__x86_64__)
    uint64_t high;
    __asm__ __volatile__("rdtsc" : "=a"(ticks), "=d"(high));
    ticks |= high << 32;
#elif defined(__aarch64__)
    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
    return ticks;
}

/* Likely, so that the append is the straight path. Switched off, one taken jump is all there is. */
#define STEPTRACE_ON_(level) STEPTRACE_LIKELY_(STEPTRACE_LOAD_(steptrace_level_v1) >= (level))

/* The release store lets a reporting thread read every record below the cursor. */
#define STEPTRACE_PUBLISH_(buffer, end) __atomic_store_n(&(buffer)->cursor, end, __ATOMIC_RELEASE)

STEPTRACE_INLINE_ void steptrace_event_(int level, int op, uint32_t *site, const char *name)
{
    if (STEPTRACE_ON_(level)) {
        struct steptrace_buffer_v1 *buffer = steptrace_thread_v1;
        struct steptrace_record_v1 *record = buffer->cursor;
        uint32_t code = STEPTRACE_LOAD_(*site);
        if (STEPTRACE_LIKELY_(code) && STEPTRACE_LIKELY_(record < STEPTRACE_LOAD_(buffer->limit))) {
            record->code = code;
            record->stamp = steptrace_counter_();
            STEPTRACE_PUBLISH_(buffer, record + 1);
        } else {
            steptrace_event_v1(level, op, site, name);
        }
    }
}

STEPTRACE_INLINE_ void steptrace_next_(uint32_t *sites, const char *ending, const char *beginning)
{
    if (STEPTRACE_ON_(1)) {
        struct steptrace_buffer_v1 *buffer = steptrace_thread_v1;
        struct steptrace_record_v1 *record = buffer->cursor;
        uint32_t end = STEPTRACE_LOAD_(sites[0]), begin = STEPTRACE_LOAD_(sites[1]);
        if (STEPTRACE_LIKELY_(end && begin && record < STEPTRACE_LOAD_(buffer->limit))) {
            record[0].code = end;
            record[1].code = begin;
            record[0].stamp = record[1].stamp = steptrace_counter_();
            STEPTRACE_PUBLISH_(buffer, record + 2);
        } else {
            steptrace_next_v1(sites, ending, beginning);
        }
    }
}

STEPTRACE_INLINE_ void steptrace_value_(int op, uint32_t *site, const char *name, double x)
{
    if (STEPTRACE_ON_(0)) {
        struct steptrace_buffer_v1 *buffer = steptrace_thread_v1;
        struct steptrace_record_v1 *record = buffer->cursor;
        uint32_t code = STEPTRACE_LOAD_(*site);
        if (STEPTRACE_LIKELY_(code) && STEPTRACE_LIKELY_(record < STEPTRACE_LOAD_(buffer->limit))) {
            record[0].code = code;
            record[0].stamp = steptrace_counter_();
            record[1].code = 0;
            __builtin_memcpy(&record[1].stamp, &x, sizeof x);
            STEPTRACE_PUBLISH_(buffer, record + 2);
        } else {
            steptrace_value_v1(op, site, name, x);
        }
    }
}

struct steptrace_scope_ {
    uint32_t *site;
    const char *name;
    int level;
};

STEPTRACE_INLINE_ void steptrace_leave_step_(const struct steptrace_scope_ *scope)
{
    steptrace_event_(scope->level, STEPTRACE_OP_END_V1, scope->site, scope->name);
}

STEPTRACE_INLINE_ void steptrace_leave_iteration_(const struct steptrace_scope_ *scope)
{
    if (STEPTRACE_ON_(0))
        steptrace_iteration_end_v1(scope->site, scope->name);
}

#define STEPTRACE_ITERATION_(function, loop)  \
    do {                                      \
        static uint32_t steptrace_site_;      \
        if (STEPTRACE_ON_(0))                 \
            function(&steptrace_site_, loop); \
    } while (0)
#define STEPTRACE_ITERATION_BEGIN_(loop) STEPTRACE_ITERATION_(steptrace_iteration_begin_v1, loop)
#define STEPTRACE_ITERATION_END_(loop) STEPTRACE_ITERATION_(steptrace_iteration_end_v1, loop)

#define STEPTRACE_EVENT_(level, op, name)                    \
    do {                                                     \
        static uint32_t steptrace_site_;                     \
        steptrace_event_(level, op, &steptrace_site_, name); \
    } while (0)

#define STEPTRACE_NEXT_(ending, beginning)                    \
    do {                                                      \
        static uint32_t steptrace_sites_[2];                  \
        steptrace_next_(steptrace_sites_, ending, beginning); \
    } while (0)

#define STEPTRACE_VALUE_(op, name, x)                                             \
    do {                                                                          \
        static uint32_t steptrace_site_;                                          \
        steptrace_value_(op, &steptrace_site_, name, STEPTRACE_CAST_(double, x)); \
    } while (0)

#define STEPTRACE_BYTES_(n) steptrace_bytes(STEPTRACE_CAST_(uint64_t, n))

/* The cleanup attribute also runs when a C++ exception passes. */
#define STEPTRACE_GUARD_(leave, level, name, n)                                                    \
    static uint32_t STEPTRACE_JOIN_(steptrace_end_site_, n);                                       \
    const struct steptrace_scope_ STEPTRACE_JOIN_(steptrace_scope_, n)                             \
        __attribute__((cleanup(leave), unused)) = {&STEPTRACE_JOIN_(steptrace_end_site_, n), name, \
                                                   level}

#define STEPTRACE_SCOPE_(at, step, n)                     \
    STEPTRACE_GUARD_(steptrace_leave_step_, at, step, n); \
    STEPTRACE_EVENT_(STEPTRACE_JOIN_(steptrace_scope_, n).level, STEPTRACE_OP_BEGIN_V1, step)

#define STEPTRACE_ITERATION_SCOPE_(loop, n)                   \
    STEPTRACE_GUARD_(steptrace_leave_iteration_, 0, loop, n); \
    STEPTRACE_ITERATION_BEGIN_(loop)

#endif
#endif
