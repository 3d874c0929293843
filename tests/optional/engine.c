/* A library with optional annotations, as C and as C++. */
#include <steptrace.h>

#ifdef __cplusplus
#include <steptrace.hpp>
extern "C"
#endif
    int
    engine_advance(int bodies);

int engine_advance(int bodies)
{
    STEPTRACE_SCOPE("advance");
    STEPTRACE_BEGIN("collide");
    STEPTRACE_SET("bodies", bodies);
    STEPTRACE_NEXT("collide", "solve");
    {
#ifdef __cplusplus
        steptrace::scope sweep("sweep");
#else
        STEPTRACE_SCOPE_NAMED("sweep");
#endif
    }
    steptrace_end("solve");
    steptrace_span_end(steptrace_span_begin("upload"));
    return steptrace_active();
}
