/* The recording functions under STEPTRACE_DISABLE. Include <steptrace.h>, not this file.
 * SPDX-License-Identifier: MIT */
#ifndef STEPTRACE_DISABLED_H
#define STEPTRACE_DISABLED_H

#define STEPTRACE_UNUSED_(parameter) parameter __attribute__((__unused__))
#define STEPTRACE_NOTHING_1_(function, a) \
    STEPTRACE_INLINE_ void function(STEPTRACE_UNUSED_(a)) {}
#define STEPTRACE_NOTHING_2_(function, a, b) \
    STEPTRACE_INLINE_ void function(STEPTRACE_UNUSED_(a), STEPTRACE_UNUSED_(b)) {}

STEPTRACE_NOTHING_1_(steptrace_iteration_begin, const char *loop)
STEPTRACE_NOTHING_1_(steptrace_iteration_end, const char *loop)
STEPTRACE_NOTHING_1_(steptrace_begin, const char *step)
STEPTRACE_NOTHING_1_(steptrace_end, const char *step)
STEPTRACE_NOTHING_2_(steptrace_next, const char *ending, const char *beginning)
STEPTRACE_NOTHING_2_(steptrace_begin_at, int level, const char *step)
STEPTRACE_NOTHING_2_(steptrace_end_at, int level, const char *step)
STEPTRACE_NOTHING_2_(steptrace_begin_on, const char *step, const char *object)
STEPTRACE_NOTHING_1_(steptrace_mark, const char *name)
STEPTRACE_NOTHING_2_(steptrace_mark_on, const char *name, const char *object)
STEPTRACE_NOTHING_2_(steptrace_set, const char *value, double x)
STEPTRACE_NOTHING_2_(steptrace_add, const char *value, double x)
STEPTRACE_NOTHING_1_(steptrace_bytes, uint64_t n)
STEPTRACE_NOTHING_2_(steptrace_add_time, const char *step, uint64_t ns)
STEPTRACE_NOTHING_2_(steptrace_begin_under, steptrace_parent parent, const char *step)
STEPTRACE_NOTHING_1_(steptrace_span_end, steptrace_span span)
STEPTRACE_NOTHING_2_(steptrace_meta, const char *key, const char *value)

STEPTRACE_INLINE_ void steptrace_pop(void) {}

STEPTRACE_INLINE_ steptrace_parent steptrace_here(void)
{
    steptrace_parent none = {0, 0};
    return none;
}

STEPTRACE_INLINE_ steptrace_span steptrace_span_begin(STEPTRACE_UNUSED_(const char *step))
{
    steptrace_span none = {0, 0, 0};
    return none;
}

STEPTRACE_INLINE_ int steptrace_active(void)
{
    return 0;
}

/* The functions are static, since a program may take their addresses. GCC warns if a C99 inline
 * function calls one, unless the name comes from a system header's macro. */
#if !defined(__cplusplus) && !defined(__clang__)
#pragma GCC system_header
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
#define steptrace_meta steptrace_meta
#define steptrace_cuda_begin steptrace_cuda_begin
#define steptrace_cuda_end steptrace_cuda_end
#endif

#endif
