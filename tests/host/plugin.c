/* A plugin that brings steptrace into a program which knows nothing of it. */
#include <steptrace.h>

static void step(void)
{
    STEPTRACE_ITERATION_SCOPE("plugin loop");
    STEPTRACE_SCOPE("plugin step");
    STEPTRACE_SET("plugin value", 3);
    steptrace_mark_on("plugin mark", "plugin object");
}

__attribute__((visibility("default"))) void (*const plugin_step)(void) = step;
