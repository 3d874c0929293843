/* Annotations of every kind, mistakes included, for nvtx.sh. It links the core alone. */
#include <errno.h>
#include <steptrace.h>

int main(void)
{
    errno = EDOM;
    for (int i = 0; i < 2; i++) {
        STEPTRACE_ITERATION_SCOPE("sim");
        STEPTRACE_BEGIN("collide");
        STEPTRACE_MARK("contact");
        STEPTRACE_NEXT("collide", "solve");
        steptrace_begin_on("100% cg", "liver");
        steptrace_pop();
        STEPTRACE_BEGIN_AT(2, "too deep");
        STEPTRACE_END_AT(2, "too deep");
        STEPTRACE_END("stray");
        STEPTRACE_BEGIN("unclosed");
        STEPTRACE_END("solve");
        STEPTRACE_BEGIN("left open");
    }
    return errno != EDOM;
}
