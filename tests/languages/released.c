/* A program written for release 1.0, in C and C++: it must never use anything newer. With an
 * argument it runs on a scripted clock, and without one its macros append records inline. */
#ifdef __cplusplus
#include <steptrace.hpp>
#endif
#include <steptrace/profile.h>

static uint64_t now;

static uint64_t read_clock(void *time)
{
    return *(uint64_t *)time;
}

static void macros(void)
{
    STEPTRACE_ITERATION_SCOPE("loop");
    STEPTRACE_SCOPE("outer");
    STEPTRACE_SCOPE_AT(2, "hidden");
    STEPTRACE_BEGIN("first");
    now += 10;
    STEPTRACE_NEXT("first", "second");
    STEPTRACE_MARK("mark");
    STEPTRACE_SET("x", 1.5);
    STEPTRACE_ADD("x", 2);
    STEPTRACE_BYTES(8);
    now += 20;
    STEPTRACE_END("second");
}

static void functions(void)
{
    steptrace_iteration_begin("loop");
    steptrace_begin_on("outer", "object");
    steptrace_begin_at(2, "hidden");
    steptrace_begin_under(steptrace_here(), "first");
    now += 10;
    steptrace_pop();
    steptrace_begin("second");
    steptrace_mark("mark");
    steptrace_set("x", 1.5);
    steptrace_add("x", 2);
    steptrace_bytes(8);
    now += 20;
    steptrace_end("second");
    steptrace_end_at(2, "hidden");
    steptrace_end("outer");
    steptrace_iteration_end("loop");
}

#ifdef __cplusplus
static void guards()
{
    steptrace::iteration_scope iteration("loop");
    steptrace::scope outer("outer", "object"), hidden(2, "hidden");
    {
        steptrace::scope first("first");
        now += 10;
    }
    steptrace::scope second("second");
    steptrace::mark("mark");
    steptrace::set("x", 1.5);
    steptrace::add("x", 2);
    STEPTRACE_BYTES(8);
    now += 20;
}
#else
#define guards macros
#endif

static int counts_iterations(double wanted)
{
    double iterations;
    steptrace_profile *profile = steptrace_profile_snapshot();
    steptrace_entry loop = steptrace_profile_find_loop(profile, "loop");
    steptrace_profile_get(profile, loop, "iterations", &iterations);
    steptrace_profile_free(profile);
    return iterations == wanted;
}

int main(int argc, char **argv)
{
    if (steptrace_parse_args(&argc, argv) || steptrace_configure("warmup", "0"))
        return 1;
    if (argc > 1)
        steptrace_set_clock(read_clock, &now);
    for (int i = 0; i < 100; i++)
        macros();
    int appends_inline = steptrace_thread_v1->cursor < steptrace_thread_v1->limit;
    steptrace_meta("inline", appends_inline ? "yes" : "no");
    for (int i = 0; i < 100; i++) {
        functions();
        guards();
    }
    return !counts_iterations(300);
}
