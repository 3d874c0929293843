/* The functions of <steptrace.h> under STEPTRACE_DISABLE and STEPTRACE_OPTIONAL. Include that, not
 * this file.
 * SPDX-License-Identifier: MIT */
#ifndef STEPTRACE_DISABLED_H
#define STEPTRACE_DISABLED_H

#ifdef STEPTRACE_IS_OPTIONAL_
#define STEPTRACE_IF_FOUND_(call, otherwise) \
    (steptrace_found_() ? steptrace_found_()->call : (otherwise))
#else
#define STEPTRACE_IF_FOUND_(call, otherwise) (otherwise)
#endif

#ifdef __GNUC__
#pragma GCC system_header
#endif

#define STEPTRACE_PASS_1_(function, A)              \
    STEPTRACE_INLINE_ void function(A a_)           \
    {                                               \
        (void)a_;                                   \
        STEPTRACE_IF_FOUND_(function(a_), (void)0); \
    }
#define STEPTRACE_PASS_2_(function, A, B)               \
    STEPTRACE_INLINE_ void function(A a_, B b_)         \
    {                                                   \
        (void)a_, (void)b_;                             \
        STEPTRACE_IF_FOUND_(function(a_, b_), (void)0); \
    }

STEPTRACE_PASS_1_(steptrace_iteration_begin, const char *)
STEPTRACE_PASS_1_(steptrace_iteration_end, const char *)
STEPTRACE_PASS_1_(steptrace_begin, const char *)
STEPTRACE_PASS_1_(steptrace_end, const char *)
STEPTRACE_PASS_2_(steptrace_next, const char *, const char *)
STEPTRACE_PASS_2_(steptrace_begin_at, int, const char *)
STEPTRACE_PASS_2_(steptrace_end_at, int, const char *)
STEPTRACE_PASS_2_(steptrace_begin_on, const char *, const char *)
STEPTRACE_PASS_1_(steptrace_mark, const char *)
STEPTRACE_PASS_1_(steptrace_declare_wait, const char *)
STEPTRACE_PASS_2_(steptrace_mark_on, const char *, const char *)
STEPTRACE_PASS_2_(steptrace_set, const char *, double)
STEPTRACE_PASS_2_(steptrace_add, const char *, double)
STEPTRACE_PASS_1_(steptrace_bytes, uint64_t)
STEPTRACE_PASS_2_(steptrace_add_time, const char *, uint64_t)
STEPTRACE_PASS_2_(steptrace_begin_under, steptrace_parent, const char *)
STEPTRACE_PASS_1_(steptrace_span_end, steptrace_span)
STEPTRACE_PASS_2_(steptrace_meta, const char *, const char *)

STEPTRACE_INLINE_ void steptrace_pop(void)
{
    STEPTRACE_IF_FOUND_(steptrace_pop(), (void)0);
}

STEPTRACE_INLINE_ steptrace_parent steptrace_here(void)
{
    steptrace_parent none = {0, 0};
    return STEPTRACE_IF_FOUND_(steptrace_here(), none);
}

STEPTRACE_INLINE_ steptrace_span steptrace_span_begin(const char *step)
{
    steptrace_span none = {0, 0, 0};
    (void)step;
    return STEPTRACE_IF_FOUND_(steptrace_span_begin(step), none);
}

STEPTRACE_INLINE_ int steptrace_active(void)
{
    return STEPTRACE_IF_FOUND_(steptrace_active(), 0);
}

/* A linker's --as-needed drops a library that has only weak references. A strong one that nothing
 * uses keeps it, and is no error without it, unless a shared library passes it on. */
#if defined(__PIE__) || !defined(__PIC__)
#define STEPTRACE_KEEP_LIBRARY_ __asm__(".globl steptrace_level_v1")
#else
#define STEPTRACE_KEEP_LIBRARY_
#endif

/* Other files of the program may record, so a call reaches the library if that is there. */
#if defined(STEPTRACE_IS_OPTIONAL_)
#define STEPTRACE_IF_LINKED_(type, function, parameters, arguments, otherwise)       \
    STEPTRACE_INLINE_ type function##_if_linked_ parameters                          \
    {                                                                                \
        steptrace_function_v1 found_ =                                               \
            steptrace_found_() ? steptrace_found_()->steptrace_find_(#function) : 0; \
        STEPTRACE_KEEP_LIBRARY_;                                                     \
        if (found_)                                                                  \
            return ((__typeof__(&function))found_)arguments;                         \
        otherwise;                                                                   \
    }
#elif defined(STEPTRACE_MAY_LINK_)
#define STEPTRACE_IF_LINKED_(type, function, parameters, arguments, otherwise) \
    extern __typeof__(function) function __attribute__((__weak__));            \
    STEPTRACE_INLINE_ type function##_if_linked_ parameters                    \
    {                                                                          \
        STEPTRACE_KEEP_LIBRARY_;                                               \
        if (function)                                                          \
            return function arguments;                                         \
        otherwise;                                                             \
    }
#else
/* sizeof mentions the parameters, and calls nothing. */
#define STEPTRACE_IF_LINKED_(type, function, parameters, arguments, otherwise) \
    STEPTRACE_INLINE_ type function##_if_linked_ parameters                    \
    {                                                                          \
        (void)sizeof(function arguments, 0);                                   \
        otherwise;                                                             \
    }
#endif

STEPTRACE_INLINE_ int steptrace_starts_with_(const char *text, const char *start)
{
    while (*start && *text == *start)
        text++, start++;
    return !*start;
}

/* The program's own parser must not meet our options. */
STEPTRACE_INLINE_ int steptrace_drop_args_(int *argc, char **argv)
{
    int kept = 1, ended = 0, i;
    for (i = 1; i < *argc; i++) {
        ended |= !argv[i] || (steptrace_starts_with_(argv[i], "--") && !argv[i][2]);
        if (ended || !steptrace_starts_with_(argv[i], "--steptrace-"))
            argv[kept++] = argv[i];
    }
    if (kept < *argc) {
        argv[kept] = NULL;
        *argc = kept;
    }
    return 0;
}

#ifdef STEPTRACE_MAY_LINK_
/* Strict C has no clock_gettime in <time.h>. Clock 4 is Linux's CLOCK_MONOTONIC_RAW. */
int steptrace_clock_gettime_(int clock_id, long *timespec) __asm__("clock_gettime");
STEPTRACE_INLINE_ uint64_t steptrace_system_ns_(void)
{
    long now[2] = {0, 0};
    steptrace_clock_gettime_(4, now);
    return now[0] * 1000000000 + now[1];
}
#else
#define steptrace_system_ns_() 0
#endif

#ifdef STEPTRACE_IS_OPTIONAL_
#define STEPTRACE_WHY_NOT_ "this process has no steptrace: link it, or use steptrace run"
#else
#define STEPTRACE_WHY_NOT_ "the program was built with STEPTRACE_DISABLE and without the library"
#endif

#define STEPTRACE_QUOTE_(x) #x
#define STEPTRACE_RELEASE_(a, b, c) \
    STEPTRACE_QUOTE_(a) "." STEPTRACE_QUOTE_(b) "." STEPTRACE_QUOTE_(c)

STEPTRACE_IF_LINKED_(int, steptrace_configure, (const char *key, const char *value), (key, value),
                     return 0)
STEPTRACE_IF_LINKED_(int, steptrace_parse_args, (int *argc, char **argv), (argc, argv),
                     return argc && argv ? steptrace_drop_args_(argc, argv) : 0)
STEPTRACE_IF_LINKED_(const char *, steptrace_help, (void), (), return "")
STEPTRACE_IF_LINKED_(void, steptrace_set_clock, (uint64_t(*now_ns)(void *), void *arg),
                     (now_ns, arg), (void)0)
STEPTRACE_IF_LINKED_(int, steptrace_write, (const char *format, FILE *out), (format, out), return 0)
STEPTRACE_IF_LINKED_(int, steptrace_flush, (void), (), return 0)
STEPTRACE_IF_LINKED_(void, steptrace_reset, (void), (), (void)0)
STEPTRACE_IF_LINKED_(uint64_t, steptrace_now_ns, (void), (), return steptrace_system_ns_())
STEPTRACE_IF_LINKED_(int64_t, steptrace_last_ns, (const char *loop, const char *step), (loop, step),
                     return -1)
STEPTRACE_IF_LINKED_(size_t, steptrace_last_iteration,
                     (const char *loop, uint64_t *number, steptrace_item *items, size_t capacity),
                     (loop, number, items, capacity), return 0)
STEPTRACE_IF_LINKED_(const char *, steptrace_error, (void), (), return STEPTRACE_WHY_NOT_)
STEPTRACE_IF_LINKED_(const char *, steptrace_version, (void), (),
                     return STEPTRACE_RELEASE_(STEPTRACE_VERSION_MAJOR, STEPTRACE_VERSION_MINOR,
                                               STEPTRACE_VERSION_PATCH))

#define steptrace_configure steptrace_configure_if_linked_
#define steptrace_parse_args steptrace_parse_args_if_linked_
#define steptrace_help steptrace_help_if_linked_
#define steptrace_set_clock steptrace_set_clock_if_linked_
#define steptrace_write steptrace_write_if_linked_
#define steptrace_flush steptrace_flush_if_linked_
#define steptrace_reset steptrace_reset_if_linked_
#define steptrace_now_ns steptrace_now_ns_if_linked_
#define steptrace_last_ns steptrace_last_ns_if_linked_
#define steptrace_last_iteration steptrace_last_iteration_if_linked_
#define steptrace_error steptrace_error_if_linked_
#define steptrace_version steptrace_version_if_linked_

/* The functions are static, since a program may take their addresses. GCC warns if a C99 inline
 * function calls one, unless the name comes from a system header's macro. */
#define steptrace_iteration_begin steptrace_iteration_begin
#define steptrace_iteration_end steptrace_iteration_end
#define steptrace_begin steptrace_begin
#define steptrace_end steptrace_end
#define steptrace_next steptrace_next
#define steptrace_begin_at steptrace_begin_at
#define steptrace_end_at steptrace_end_at
#define steptrace_begin_on steptrace_begin_on
#define steptrace_pop steptrace_pop
#define steptrace_mark steptrace_mark
#define steptrace_mark_on steptrace_mark_on
#define steptrace_set steptrace_set
#define steptrace_add steptrace_add
#define steptrace_bytes steptrace_bytes
#define steptrace_add_time steptrace_add_time
#define steptrace_here steptrace_here
#define steptrace_begin_under steptrace_begin_under
#define steptrace_span_begin steptrace_span_begin
#define steptrace_span_end steptrace_span_end
#define steptrace_active steptrace_active
#define steptrace_declare_wait steptrace_declare_wait
#define steptrace_meta steptrace_meta
#define steptrace_cuda_begin steptrace_cuda_begin
#define steptrace_cuda_end steptrace_cuda_end

#endif
