/* The host's errno, locale, floating-point environment and signals are its own. */
#include <fenv.h>
#include <locale.h>
#include <signal.h>

#include "host/host.h"
#include "host/spy.h"
#include "host/workload.h"

#define KEEPS_ERRNO(...)        \
    do {                        \
        errno = EDOM;           \
        __VA_ARGS__;            \
        require(errno == EDOM); \
    } while (0)

static void each_function_keeps_errno(const char *name)
{
    KEEPS_ERRNO(steptrace_iteration_begin("animate"));
    KEEPS_ERRNO(steptrace_begin_on(name, name));
    KEEPS_ERRNO(steptrace_next(name, "next"));
    KEEPS_ERRNO(steptrace_mark_on(name, NULL));
    KEEPS_ERRNO(steptrace_set(name, 1));
    KEEPS_ERRNO(steptrace_add(name, 1));
    KEEPS_ERRNO(steptrace_add_time(name, 1));
    KEEPS_ERRNO(steptrace_bytes(1));
    KEEPS_ERRNO(steptrace_begin_under(steptrace_here(), name));
    KEEPS_ERRNO(steptrace_pop());
    KEEPS_ERRNO(steptrace_end("stray"));
    KEEPS_ERRNO(steptrace_meta(name, name));
    KEEPS_ERRNO(steptrace_active());
    KEEPS_ERRNO(steptrace_iteration_end("animate"));
}

static void each_macro_keeps_errno(void)
{
    KEEPS_ERRNO(STEPTRACE_ITERATION_BEGIN("animate"));
    KEEPS_ERRNO(STEPTRACE_BEGIN("collide"));
    KEEPS_ERRNO(STEPTRACE_NEXT("collide", "solve"));
    KEEPS_ERRNO(STEPTRACE_SET("contacts", 1));
    KEEPS_ERRNO(STEPTRACE_MARK("mark"));
    KEEPS_ERRNO(STEPTRACE_END("solve"));
    KEEPS_ERRNO(STEPTRACE_ITERATION_END("animate"));
}

static bool two_in_three(long number)
{
    return number % 3;
}

HOST(watches_errno)
{
    spy_ask_before_allocating(argument ? two_in_three : NULL);
    for (int i = 0; i < 20; i++) {
        each_function_keeps_errno((char[]){(char)('a' + i), 0});
        each_macro_keeps_errno();
    }
    spy_ask_before_allocating(NULL);
    return 0;
}

TEST_LOOP(recording_keeps_errno_when_writes_and_allocations_fail, 2)
{
    setenv("STEPTRACE_INTERVAL", "1", 1);
    struct outcome outcome = run_host("watches_errno", _i, "csv:/dev/full,missing/run.json");
    assert_status(outcome, 0);
}

HOST(traps_floating_point)
{
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
    int traps = fegetexcept(); /* some CPUs have none */
    fesetround(FE_UPWARD);
    if (argument)
        use_scripted_clock();
    feclearexcept(FE_ALL_EXCEPT);

    varied_iterations(40);
    for (int i = 0; i < FORMAT_COUNT; i++)
        free(report_text(formats[i]));
    require(steptrace_last_ns("animate", "solve") >= 0);
    require(steptrace_now_ns() > 0);

    require(fegetexcept() == traps && fegetround() == FE_UPWARD);
    require(!fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT));
    return 0;
}

TEST_LOOP(no_floating_point_trap_fires_under_either_clock, 2)
{
    setenv("STEPTRACE_INTERVAL", "13", 1);
    struct outcome outcome = run_host("traps_floating_point", _i, every_output());
    assert_status(outcome, 0);
    assert_number(read_json("json"), "loops/animate/values/never finite/non_finite", 39);
}

TEST(no_floating_point_trap_fires_on_the_slower_path)
{
    setenv("STEPTRACE_INTERVAL", "0.001s", 1);
    setenv("STEPTRACE_ECHO", "on", 1);
    setenv("STEPTRACE_CPU_TIME", "on", 1);
    struct outcome outcome = run_host("traps_floating_point", 0, "markdown");
    assert_status(outcome, 0);
}

static bool writes_a_decimal_comma(void)
{
    char half[8];
    snprintf(half, sizeof half, "%.1f", 0.5);
    return strcmp(half, "0,5") == 0;
}

/* locale.sh runs this, because it has to make the locale first. */
HOST(speaks_german)
{
    require(setlocale(LC_ALL, argument ? "de_DE.UTF-8" : "C"));
    require(steptrace_configure("interval", "0.025s") == 0);
    use_scripted_clock();
    varied_iterations(40);
    require(writes_a_decimal_comma() == (argument != 0));

    for (int i = 0; i < FORMAT_COUNT; i++) {
        require(setlocale(LC_ALL, "de_DE.UTF-8"));
        char *german = report_text(formats[i]);
        require(writes_a_decimal_comma() && uselocale((locale_t)0) == LC_GLOBAL_LOCALE);
        setlocale(LC_ALL, "C");
        char *plain = report_text(formats[i]);
        if (strcmp(german, plain) != 0)
            host_fail(__FILE__, __LINE__, formats[i]);
        free(german);
        free(plain);
    }
    require(setlocale(LC_ALL, argument ? "de_DE.UTF-8" : "C"));
    return 0;
}

/* The kernel's lines on which signals are blocked, ignored, caught and pending, and on threads. */
static void read_process_state(char *state)
{
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    require(status);
    while (fgets(line, sizeof line, status))
        if (strstr("SigPnd ShdPnd SigBlk SigIgn SigCgt Threads Umask", strtok(line, ":")))
            state = stpcpy(state, strtok(NULL, ""));
    fclose(status);
}

HOST(watches_its_signals)
{
    sigset_t pipe_signal;
    sigemptyset(&pipe_signal);
    sigaddset(&pipe_signal, SIGPIPE);
    require(sigprocmask(SIG_BLOCK, &pipe_signal, NULL) == 0 && raise(SIGPIPE) == 0);

    char before[1024] = "", after[1024] = "";
    read_process_state(before);
    plain_iterations(10);
    require(steptrace_flush() == 0);
    read_process_state(after);
    require(*before && strcmp(before, after) == 0);
    return 0;
}

TEST(the_library_starts_no_thread_and_leaves_signals_alone)
{
    setenv("STEPTRACE_INTERVAL", "1s", 1);
    run_clean_host("watches_its_signals", 0);
}
