/* Scopes whose names are no literals, under a scripted clock, as C and as C++. */
#include <stdlib.h>
#include <steptrace.h>

static uint64_t now;

static uint64_t read_clock(void *time)
{
    return *(uint64_t *)time;
}

static void refine(int level)
{
    STEPTRACE_FUNCTION_SCOPE();
    char *name = (char *)malloc(20);
    snprintf(name, 20, "level %d", level);
    STEPTRACE_SCOPE_NAMED(name);
    free(name);
    if (level)
        steptrace_begin("forgotten");
    now += 10;
}

int main(void)
{
    steptrace_set_clock(read_clock, &now);
    STEPTRACE_ITERATION_SCOPE("loop");
    for (int i = 0; i < 4; i++)
        refine(i % 2);
    {
        STEPTRACE_SCOPE_NAMED(NULL);
    }
    now += 100;
    return 0;
}
