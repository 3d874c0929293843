/* Every macro, in the surroundings that headers.sh chooses. */
#ifdef __cplusplus
#include <steptrace.hpp>
#endif
#include <steptrace/cuda.h>
#include <steptrace/profile.h>

#ifdef WORDS
#include WORDS
#endif
#ifndef SPECIFIER
#define SPECIFIER
#endif

SPECIFIER void Annotated(void)
{
#ifdef _OPENMP
#pragma omp parallel default(none)
#endif
    {
        STEPTRACE_ITERATION_SCOPE("outer");
        STEPTRACE_SCOPE("one");
        STEPTRACE_SCOPE_AT(2, "two");
        STEPTRACE_SCOPE_NAMED("three");
        STEPTRACE_FUNCTION_SCOPE();
        STEPTRACE_ITERATION_BEGIN("inner");
        STEPTRACE_BEGIN("first");
        STEPTRACE_NEXT("first", "second");
        STEPTRACE_MARK("mark");
        STEPTRACE_SET("x", 1);
        STEPTRACE_ADD("x", 1);
        STEPTRACE_BYTES(1);
        STEPTRACE_END("second");
        STEPTRACE_ITERATION_END("inner");
#ifndef CORE_MACROS_ONLY
        STEPTRACE_CUDA_SCOPE("kernel", 0);
        steptrace_span_end(steptrace_span_begin("span"));
        steptrace_flush();
#endif
    }
}
