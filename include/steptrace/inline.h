/* What the macros of <steptrace.h> expand to, and all that differs between compilers and CPUs.
 * SPDX-License-Identifier: MIT
 *
 * Nothing here is for direct use. It is compiled into programs, so whatever is named _v1 keeps its
 * layout and meaning in every release. */
#ifndef STEPTRACE_INLINE_H
#define STEPTRACE_INLINE_H

#include <stdint.h>

#if defined(__linux__) && defined(__GNUC__) && defined(__LP64__)
#define STEPTRACE_MAY_LINK_
#endif

/* Where the library cannot be, the annotations vanish. */
#if defined(STEPTRACE_DISABLE)
#elif defined(STEPTRACE_OPTIONAL) && defined(STEPTRACE_MAY_LINK_) && defined(__GLIBC__)
#define STEPTRACE_IS_OPTIONAL_
#elif defined(STEPTRACE_OPTIONAL) || !defined(__linux__)
#define STEPTRACE_DISABLE 1
#endif

/* A program may have defined `unused` or any other word, so attributes have their underscores, and
 * a macro expands to nothing but keywords and our own prefix. */
#ifdef STEPTRACE_MAY_LINK_
#define STEPTRACE_API __attribute__((__visibility__("default")))
#else
#define STEPTRACE_API
#endif
#ifdef __GNUC__
#define STEPTRACE_INLINE_ static __inline__ __attribute__((__always_inline__, __unused__))
#else
#define STEPTRACE_INLINE_ static inline
#endif
#define STEPTRACE_LOAD_(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define STEPTRACE_LIKELY_(condition) __builtin_expect(!!(condition), 1)

/* A helper is not static, so that the program's own inline functions may call it. */
#ifdef __cplusplus
#define STEPTRACE_CAST_(type, x) static_cast<type>(x)
#define STEPTRACE_HELPER_ inline __attribute__((__always_inline__, __no_instrument_function__))
#else
#define STEPTRACE_CAST_(type, x) ((type)(x))
#define STEPTRACE_HELPER_ \
    extern __inline__ __attribute__((__gnu_inline__, __always_inline__, __no_instrument_function__))
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L
#define STEPTRACE_NULL_ nullptr
#else
#define STEPTRACE_NULL_ 0
#endif

#ifdef STEPTRACE_DISABLE

#define STEPTRACE_ITERATION_BEGIN_(loop) ((void)sizeof(loop))
#define STEPTRACE_ITERATION_END_(loop) ((void)sizeof(loop))
#define STEPTRACE_ITERATION_SCOPE_(loop, n) ((void)sizeof(loop))
#define STEPTRACE_EVENT_(level, op, name) ((void)(level), (void)sizeof(name))
#define STEPTRACE_SCOPE_(level, step, n) ((void)(level), (void)sizeof(step))
#define STEPTRACE_SCOPE_NAMED_(step, n) ((void)(step))
#define STEPTRACE_NEXT_(ending, beginning) ((void)sizeof(ending), (void)sizeof(beginning))
#define STEPTRACE_VALUE_(op, name, x) ((void)sizeof(name), (void)(x))
#define STEPTRACE_BYTES_(n) ((void)(n))

#else

/* STEPTRACE_ON_ is likely, so that the append is the straight path. Switched off, one taken jump is
 * all there is. Optional code is laid out for a process without steptrace. */
#ifdef STEPTRACE_IS_OPTIONAL_
#include <steptrace/optional.h>
#define STEPTRACE_CORE_(name) steptrace_found_()->name
#define STEPTRACE_BUFFER_ STEPTRACE_CORE_(steptrace_own_buffer_)()
#define STEPTRACE_ON_(level)                    \
    (!STEPTRACE_LIKELY_(!steptrace_found_()) && \
     STEPTRACE_LOAD_(*STEPTRACE_CORE_(steptrace_level_v1)) >= (level))
#else
#define STEPTRACE_CORE_(name) name
#define STEPTRACE_BUFFER_ steptrace_thread_v1
#define STEPTRACE_ON_(level) STEPTRACE_LIKELY_(STEPTRACE_LOAD_(steptrace_level_v1) >= (level))
#endif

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

/* Begins a step, and returns the code of its end: 0 if there is nothing to end. */
STEPTRACE_API uint32_t steptrace_named_scope_v1(const char *step);

#ifdef __cplusplus
}
#endif

/* On other CPUs the library keeps the limit at zero, so the result is never used. */
STEPTRACE_HELPER_ uint64_t steptrace_counter_(void)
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

/* The release store lets a reporting thread read every record below the cursor. */
#define STEPTRACE_PUBLISH_(buffer, end) __atomic_store_n(&(buffer)->cursor, end, __ATOMIC_RELEASE)

STEPTRACE_HELPER_ void steptrace_event_(int level, int op, uint32_t *site, const char *name)
{
    if (STEPTRACE_ON_(level)) {
        struct steptrace_buffer_v1 *buffer = STEPTRACE_BUFFER_;
        struct steptrace_record_v1 *record = buffer->cursor;
        uint32_t code = STEPTRACE_LOAD_(*site);
        if (STEPTRACE_LIKELY_(code) && STEPTRACE_LIKELY_(record < STEPTRACE_LOAD_(buffer->limit))) {
            record->code = code;
            record->stamp = steptrace_counter_();
            STEPTRACE_PUBLISH_(buffer, record + 1);
        } else {
            STEPTRACE_CORE_(steptrace_event_v1)(level, op, site, name);
        }
    }
}

STEPTRACE_HELPER_ void steptrace_next_(uint32_t *sites, const char *ending, const char *beginning)
{
    if (STEPTRACE_ON_(1)) {
        struct steptrace_buffer_v1 *buffer = STEPTRACE_BUFFER_;
        struct steptrace_record_v1 *record = buffer->cursor;
        uint32_t end = STEPTRACE_LOAD_(sites[0]), begin = STEPTRACE_LOAD_(sites[1]);
        if (STEPTRACE_LIKELY_(end && begin && record < STEPTRACE_LOAD_(buffer->limit))) {
            record[0].code = end;
            record[1].code = begin;
            record[0].stamp = record[1].stamp = steptrace_counter_();
            STEPTRACE_PUBLISH_(buffer, record + 2);
        } else {
            STEPTRACE_CORE_(steptrace_next_v1)(sites, ending, beginning);
        }
    }
}

STEPTRACE_HELPER_ void steptrace_value_(int op, uint32_t *site, const char *name, double x)
{
    if (STEPTRACE_ON_(0)) {
        struct steptrace_buffer_v1 *buffer = STEPTRACE_BUFFER_;
        struct steptrace_record_v1 *record = buffer->cursor;
        uint32_t code = STEPTRACE_LOAD_(*site);
        if (STEPTRACE_LIKELY_(code) && STEPTRACE_LIKELY_(record < STEPTRACE_LOAD_(buffer->limit))) {
            record[0].code = code;
            record[0].stamp = steptrace_counter_();
            record[1].code = 0;
            __builtin_memcpy(&record[1].stamp, &x, sizeof x);
            STEPTRACE_PUBLISH_(buffer, record + 2);
        } else {
            STEPTRACE_CORE_(steptrace_value_v1)(op, site, name, x);
        }
    }
}

/* Under OpenMP's default(none), only a function can read the level. */
STEPTRACE_HELPER_ void steptrace_iteration_begin_(uint32_t *site, const char *loop)
{
    if (STEPTRACE_ON_(0))
        STEPTRACE_CORE_(steptrace_iteration_begin_v1)(site, loop);
}

STEPTRACE_HELPER_ void steptrace_iteration_end_(uint32_t *site, const char *loop)
{
    if (STEPTRACE_ON_(0))
        STEPTRACE_CORE_(steptrace_iteration_end_v1)(site, loop);
}

/* A scope is a variable with a cleanup, which also runs when a C++ exception passes.
 *
 * C++ and Clang refuse a jump past it. GCC's C allows one, and then cleans up whatever the stack
 * held. So there a scope carries a seal, a mix of its contents, and is wiped when it ends. Where no
 * jump is possible the optimiser leaves only the wiping. Being volatile, that also keeps the scope
 * in memory: of a register that was never set, the optimiser would assume whatever suits it. */
#pragma GCC diagnostic push
#if defined(__cplusplus) || defined(__clang__)
#define STEPTRACE_SEAL_(a, b) 0
#define STEPTRACE_UNSEAL_(scope, a, b) 1
#else
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#define STEPTRACE_SEAL_(a, b) ((uintptr_t)(a) ^ (uintptr_t)(b) ^ 0xfff5ea1ed5c09e5du)
#define STEPTRACE_UNSEAL_(scope, a, b) \
    ((scope)->seal_ == STEPTRACE_SEAL_(a, b) && (*(volatile uintptr_t *)&(scope)->seal_ = 0, 1))
#endif

#define STEPTRACE_GUARD_NAME_(n) steptrace_scope_##n
#define STEPTRACE_GUARD_(type, leave, n) \
    struct type STEPTRACE_GUARD_NAME_(n) __attribute__((__cleanup__(leave), __unused__))

struct steptrace_scope_ {
    uint32_t *site;
    const char *name;
    int steptrace_level_;
    uintptr_t seal_;
};

struct steptrace_named_scope_ {
    uint32_t code;
    uintptr_t seal_;
};

STEPTRACE_HELPER_ void steptrace_enter_(struct steptrace_scope_ *scope, uint32_t *end_site)
{
    scope->site = end_site;
    scope->seal_ = STEPTRACE_SEAL_(scope->site, scope->name);
}

STEPTRACE_HELPER_ void steptrace_leave_step_(struct steptrace_scope_ *scope)
{
    if (STEPTRACE_UNSEAL_(scope, scope->site, scope->name))
        steptrace_event_(scope->steptrace_level_, STEPTRACE_OP_END_V1, scope->site, scope->name);
}

STEPTRACE_HELPER_ void steptrace_leave_iteration_(struct steptrace_scope_ *scope)
{
    if (STEPTRACE_UNSEAL_(scope, scope->site, scope->name))
        steptrace_iteration_end_(scope->site, scope->name);
}

STEPTRACE_HELPER_ void steptrace_enter_named_(struct steptrace_named_scope_ *scope,
                                              const char *step)
{
    scope->code = STEPTRACE_ON_(1) ? STEPTRACE_CORE_(steptrace_named_scope_v1)(step) : 0;
    scope->seal_ = STEPTRACE_SEAL_(scope->code, 0);
}

STEPTRACE_HELPER_ void steptrace_leave_named_(struct steptrace_named_scope_ *scope)
{
    if (STEPTRACE_UNSEAL_(scope, scope->code, 0) && scope->code)
        steptrace_event_(1, STEPTRACE_OP_END_V1, &scope->code, "");
}

#pragma GCC diagnostic pop

/* Compilers warn that each file gets its own copy of a static in a C99 inline function, which does
 * a site no harm. GCC has no name for that warning, but spares a struct that is declared by a macro
 * of a system header, such as the rest of this file. */
#define STEPTRACE_SITE_ steptrace_sites_.steptrace_codes_
/* clang-format off */
#if defined(__clang__) && !defined(__cplusplus)
#define STEPTRACE_DECLARE_SITES_(count)                                  \
    _Pragma("clang diagnostic push")                                     \
    _Pragma("clang diagnostic ignored \"-Wstatic-local-in-inline\"")     \
    static struct { uint32_t steptrace_codes_[count]; } steptrace_sites_ \
    _Pragma("clang diagnostic pop")
#else
#pragma GCC system_header
#define STEPTRACE_DECLARE_SITES_(count) \
    static struct { uint32_t steptrace_codes_[count]; } steptrace_sites_
#endif
/* clang-format on */

#define STEPTRACE_ITERATION_(function, loop) \
    do {                                     \
        STEPTRACE_DECLARE_SITES_(1);         \
        function(STEPTRACE_SITE_, loop);     \
    } while (0)
#define STEPTRACE_ITERATION_BEGIN_(loop) STEPTRACE_ITERATION_(steptrace_iteration_begin_, loop)
#define STEPTRACE_ITERATION_END_(loop) STEPTRACE_ITERATION_(steptrace_iteration_end_, loop)

#define STEPTRACE_EVENT_(level, op, name)                   \
    do {                                                    \
        STEPTRACE_DECLARE_SITES_(1);                        \
        steptrace_event_(level, op, STEPTRACE_SITE_, name); \
    } while (0)

#define STEPTRACE_NEXT_(ending, beginning)                   \
    do {                                                     \
        STEPTRACE_DECLARE_SITES_(2);                         \
        steptrace_next_(STEPTRACE_SITE_, ending, beginning); \
    } while (0)

#define STEPTRACE_VALUE_(op, name, x)                                            \
    do {                                                                         \
        STEPTRACE_DECLARE_SITES_(1);                                             \
        steptrace_value_(op, STEPTRACE_SITE_, name, STEPTRACE_CAST_(double, x)); \
    } while (0)

#ifdef STEPTRACE_IS_OPTIONAL_
STEPTRACE_HELPER_ void steptrace_bytes_(uint64_t n)
{
    if (STEPTRACE_ON_(0))
        STEPTRACE_CORE_(steptrace_bytes)(n);
}
#define STEPTRACE_BYTES_(n) steptrace_bytes_(STEPTRACE_CAST_(uint64_t, n))
#else
#define STEPTRACE_BYTES_(n) steptrace_bytes(STEPTRACE_CAST_(uint64_t, n))
#endif

#define STEPTRACE_ENTER_(leave, level, name, n)                                       \
    STEPTRACE_GUARD_(steptrace_scope_, leave, n) = {STEPTRACE_NULL_, name, level, 0}; \
    do {                                                                              \
        STEPTRACE_DECLARE_SITES_(1);                                                  \
        steptrace_enter_(&STEPTRACE_GUARD_NAME_(n), STEPTRACE_SITE_);                 \
    } while (0)

#define STEPTRACE_SCOPE_(level, step, n)                     \
    STEPTRACE_ENTER_(steptrace_leave_step_, level, step, n); \
    STEPTRACE_EVENT_(STEPTRACE_GUARD_NAME_(n).steptrace_level_, STEPTRACE_OP_BEGIN_V1, step)

#define STEPTRACE_ITERATION_SCOPE_(loop, n)                   \
    STEPTRACE_ENTER_(steptrace_leave_iteration_, 0, loop, n); \
    STEPTRACE_ITERATION_BEGIN_(loop)

#define STEPTRACE_SCOPE_NAMED_(step, n)                                           \
    STEPTRACE_GUARD_(steptrace_named_scope_, steptrace_leave_named_, n) = {0, 0}; \
    steptrace_enter_named_(&STEPTRACE_GUARD_NAME_(n), step)

#endif
#endif
