/* Annotations of every kind, mistakes included, for nvtx.sh. It links the core alone. */
#include <errno.h>
#include <steptrace.h>

static void lose_open_steps(void)
{
    steptrace_iteration_begin("sim");
    STEPTRACE_BEGIN("reset");
    steptrace_reset();
    STEPTRACE_BEGIN("switched off");
    steptrace_configure("nvtx", "off");
    STEPTRACE_END("switched off");
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        lose_open_steps();
        return 0;
    }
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
