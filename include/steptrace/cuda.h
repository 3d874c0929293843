/* Steps that are also timed on a CUDA stream, without waiting for it.
 * SPDX-License-Identifier: MIT
 *
 * Link with pkg-config's steptrace-cuda. This header needs none of CUDA's. A stream is a
 * cudaStream_t or a CUstream, and NULL means what it does to CUDA in the calling source file.
 * Any thread may call anything here; a step ends on the thread that began it.
 *
 * With STEPTRACE_DISABLE defined, all of it vanishes. A stream is still evaluated exactly once.
 * With STEPTRACE_OPTIONAL, these are plain steps unless the program links steptrace-cuda. */
#ifndef STEPTRACE_CUDA_H
#define STEPTRACE_CUDA_H

#include <steptrace.h>

/* These take string literals. The scope form ends with its block, however that is left. */
#define STEPTRACE_CUDA_BEGIN(step, stream) steptrace_cuda_begin("" step "", stream)
#define STEPTRACE_CUDA_END(step, stream) steptrace_cuda_end("" step "", stream)
#define STEPTRACE_CUDA_SCOPE(step, stream) STEPTRACE_CUDA_SCOPE_("" step "", stream, __COUNTER__)

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;

#ifndef STEPTRACE_DISABLE

/* An ordinary step, which also gets the time that the stream takes from one call to the other.
 * That time arrives later, or is counted as unmeasured. The name is copied. They cannot fail, they
 * keep errno and CUDA's error state, and they never wait unless the `gpu_sync` setting is on. */
STEPTRACE_API void steptrace_cuda_begin(const char *step, struct CUstream_st *stream);
STEPTRACE_API void steptrace_cuda_end(const char *step, struct CUstream_st *stream);

/* Waits for the GPU times of all steps that any thread has ended so far. Returns 0, or -1 with
 * errno set and a sentence in steptrace_error() if the GPU's work failed. */
STEPTRACE_API int steptrace_cuda_wait(void);

#else

STEPTRACE_PASS_2_(steptrace_cuda_begin, const char *, struct CUstream_st *)
STEPTRACE_PASS_2_(steptrace_cuda_end, const char *, struct CUstream_st *)

STEPTRACE_INLINE_ int steptrace_cuda_wait(void)
{
    return 0;
}

#endif

#ifdef __cplusplus
}
#endif

/* The rest is not for direct use. */

#ifdef STEPTRACE_IS_OPTIONAL_

STEPTRACE_IF_PART_LINKED_(void, , steptrace_cuda_begin, (const char *step, struct CUstream_st *on),
                          (step, on), steptrace_begin(step))
STEPTRACE_IF_PART_LINKED_(void, , steptrace_cuda_end, (const char *step, struct CUstream_st *on),
                          (step, on), steptrace_end(step))
STEPTRACE_IF_PART_LINKED_(int, return, steptrace_cuda_wait, (void), (), 0)

#undef steptrace_cuda_begin
#undef steptrace_cuda_end
#define steptrace_cuda_begin STEPTRACE_PART_(steptrace_cuda_begin)
#define steptrace_cuda_end STEPTRACE_PART_(steptrace_cuda_end)
#define steptrace_cuda_wait STEPTRACE_PART_(steptrace_cuda_wait)

#endif

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) && !defined(STEPTRACE_DISABLE)

/* The library takes NULL for the legacy stream. The handle 2 is cudaStreamPerThread. */
STEPTRACE_INLINE_ struct CUstream_st *steptrace_cuda_per_thread_(struct CUstream_st *stream)
{
#ifdef __cplusplus
    return stream ? stream : reinterpret_cast<struct CUstream_st *>(2);
#else
    return stream ? stream : (struct CUstream_st *)2;
#endif
}

static inline void steptrace_cuda_begin_per_thread_(const char *step, struct CUstream_st *stream)
{
    steptrace_cuda_begin(step, steptrace_cuda_per_thread_(stream));
}

static inline void steptrace_cuda_end_per_thread_(const char *step, struct CUstream_st *stream)
{
    steptrace_cuda_end(step, steptrace_cuda_per_thread_(stream));
}

#undef steptrace_cuda_begin
#undef steptrace_cuda_end
#define steptrace_cuda_begin steptrace_cuda_begin_per_thread_
#define steptrace_cuda_end steptrace_cuda_end_per_thread_

#endif

#ifdef STEPTRACE_DISABLE

#define STEPTRACE_CUDA_SCOPE_(step, on, n) steptrace_cuda_begin(step, on)

#else

/* The wrappers above are static, so only a static function may call them. */
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(STEPTRACE_IS_OPTIONAL_)
#define STEPTRACE_CUDA_HELPER_ STEPTRACE_INLINE_
#else
#define STEPTRACE_CUDA_HELPER_ STEPTRACE_HELPER_
#endif

struct steptrace_cuda_scope_ {
    const char *name;
    struct CUstream_st *stream;
    uintptr_t seal_;
};

STEPTRACE_CUDA_HELPER_ void steptrace_cuda_enter_(struct steptrace_cuda_scope_ *scope)
{
    scope->seal_ = STEPTRACE_SEAL_(scope->name, scope->stream);
    steptrace_cuda_begin(scope->name, scope->stream);
}

#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
STEPTRACE_CUDA_HELPER_ void steptrace_cuda_leave_(struct steptrace_cuda_scope_ *scope)
{
    if (STEPTRACE_UNSEAL_(scope, scope->name, scope->stream))
        steptrace_cuda_end(scope->name, scope->stream);
}
#pragma GCC diagnostic pop

#define STEPTRACE_CUDA_SCOPE_(step, on, n)                                             \
    STEPTRACE_GUARD_(steptrace_cuda_scope_, steptrace_cuda_leave_, n) = {step, on, 0}; \
    steptrace_cuda_enter_(&STEPTRACE_GUARD_NAME_(n))

#endif
#endif
