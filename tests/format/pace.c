/* The period, the budget, waiting steps and objects in every format, on recorded runs. */
#include <stdio.h>
#include <stdlib.h>

#include "format/fixture.h"
#include "support/script.h"

/* Frames of 5 ms start every 10 ms, or when the one before ends. cg makes 40 to 42 and 60 take
 * 17 ms, draw makes 20 and 70 take 14, and time outside steps makes 90 take 22. */
static void record_frames(const char *budget, int last)
{
    script_start(1);
    steptrace_configure("budget", budget);
    for (int i = 0; i <= last; i++) {
        uint64_t next = script_now + 10 * MS;
        steptrace_iteration_begin("frame");
        steptrace_begin("solve");
        script_step("cg", (i >= 40 && i <= 42) || i == 60 ? 15 * MS : 3 * MS);
        steptrace_end("solve");
        script_step("<draw>", i == 20 || i == 70 ? 11 * MS : 2 * MS);
        script_now += i == 90 ? 17 * MS : 0;
        steptrace_iteration_end("frame");
        script_now = script_now > next ? script_now : next;
    }
}

TEST(the_table_tells_of_all_misses)
{
    record_frames("100Hz", 100);
    assert_contains(
        script_report("table"),
        "%\n\n"
        "Period: mean 10.5 ms (95.4 Hz), jitter 1.88 ms, from 10.0 ms to 22.0 ms.\n"
        "Budget: 10.0 ms, missed in 7 of 100 iterations (7.0%), by 48.0 ms in all; longest streak 3, from iteration 40.\n"
        "Missed: first iteration 20; the longest 90 (22.0 ms), 40 (17.0 ms), 41 (17.0 ms), 42 (17.0 ms), 60 (17.0 ms).\n"
        "To blame: solve/cg for 4 misses (28.0 ms over), <draw> for 2 (8.00 ms over), time outside steps for 1 (12.0 ms\n"
        "    over).\n");
}

TEST(a_few_misses_are_listed_in_order)
{
    record_frames("10ms", 41);
    assert_contains(script_report("table"),
                    "\nMissed: iterations 20 (14.0 ms), 40 (17.0 ms), 41 (17.0 ms).\n");
}

TEST(a_budget_that_was_kept_says_how_closely)
{
    record_frames("25ms", 100);
    const char *table = script_report("table");
    assert_contains(table,
                    "\nBudget: 25.0 ms, never missed; the slowest iteration took 22.0 ms.\n");
    assert_lacks(table, "To blame");
    assert_contains(script_report("prometheus"), "\nsteptrace_budget_misses_total{");
}

TEST(without_a_budget_there_is_only_the_period)
{
    record_frames("none", 19);
    assert_contains(script_report("table"), "\nPeriod: mean 10.0 ms (100 Hz), jitter 0 ns,");
    assert_lacks(script_report("table"), "Budget");
    assert_lacks(script_report("prometheus"), "budget");
}

TEST(markdown_lists_the_same_as_text)
{
    record_frames("100Hz", 100);
    const char *markdown = script_report("markdown");
    assert_contains(markdown, "|\n\n- Period: mean 10.5 ms");
    assert_contains(markdown, "\n- Budget: 10.0 ms, missed in 7 of 100");
    assert_contains(markdown, "\n- To blame: solve/cg for 4 misses");
    assert_lacks(markdown, " <draw>");
}

/* Of the first series that starts with `name` and has that label. */
static double series(const char *text, const char *name, const char *label)
{
    return strtod(from(from(from(text, name), label), "} ") + 2, NULL);
}

TEST(prometheus_has_the_budget_and_the_period)
{
    record_frames("100Hz", 100);
    const char *text = script_report("prometheus");
    ck_assert_double_eq(series(text, "\nsteptrace_budget_seconds{", "frame"), 0.01);
    ck_assert_double_eq(series(text, "\nsteptrace_budget_misses_total{", "frame"), 7);
    ck_assert_double_eq(series(text, "\nsteptrace_budget_overrun_seconds_total{", "frame"), 0.048);
    ck_assert_double_eq(series(text, "\nsteptrace_budget_longest_streak{", "frame"), 3);
    ck_assert_double_eq(series(text, "\nsteptrace_budget_first_miss{", "frame"), 20);
    ck_assert_double_eq(series(text, "\nsteptrace_step_budget_misses_total{", "solve/cg"), 4);
    ck_assert_double_eq(series(text, "\nsteptrace_unaccounted_budget_misses_total{", "frame"), 1);
    ck_assert_double_eq(series(text, "\nsteptrace_period_seconds_sum{", "frame"), 1.038);
    ck_assert_double_eq(series(text, "\nsteptrace_period_seconds_count{", "frame"), 99);
    ck_assert_double_eq_tol(series(text, "\nsteptrace_period_jitter_seconds{", "frame"), 0.00188,
                            1e-5);
}

TEST(the_least_blamed_steps_are_counted_together)
{
    struct st_loop *loop = add_loop("frame", 28, 10 * MS);
    loop->pace.budget = (struct st_budget){9 * MS, 28, 1, 28, 1, 28 * MS, {[ST_SLOW_UNKNOWN] = 28}};
    for (uint64_t i = 1; i <= 7; i++) {
        uint32_t row = add_step(loop, 0, (char[]){(char)('a' + i - 1), '\0'}, 28, MS);
        loop->rows[row].misses = (struct st_row_misses){i, i * MS};
    }
    assert_contains(print("markdown"), "To blame: g for 7 misses");
    assert_contains(print("markdown"), "c for 3 (3.00 ms over), others for 3.\n");
}

TEST(waiting_steps_are_marked)
{
    steptrace_declare_wait("cg");
    record_frames("none", 5);
    assert_contains(script_report("table"), "\n    cg (wait) ");
    assert_contains(script_report("markdown"), "cg | step, wait |");
    ck_assert_double_eq(series(script_report("prometheus"), "\nsteptrace_step_waits{", "solve/cg"),
                        1);
}

static void solve_on(const char *object, uint64_t ns)
{
    steptrace_begin_on("solve", object);
    script_now += ns;
    steptrace_end("solve");
}

TEST(the_table_has_a_rows_costliest_objects)
{
    script_start(0);
    for (int i = 0; i < 100; i++) {
        steptrace_iteration_begin("frame");
        solve_on("floor", 100 * US);
        solve_on("torus", MS);
        solve_on("liver", 3 * MS);
        solve_on("torus", MS);
        solve_on("\033wall", 900 * US);
        steptrace_iteration_end("frame");
    }
    assert_contains(script_report("table"),
                    "\n\n"
                    "step   costliest objects  calls  per call  per iteration  of step\n"
                    "solve  liver                100   3.00 ms        3.00 ms    50.0%\n"
                    "       torus                200   1.00 ms        2.00 ms    33.3%\n"
                    "       \\x1Bwall             100    900 us         900 us    15.0%\n\n");
}

TEST(among_many_objects_only_one_that_stands_out_is_shown)
{
    script_start(0);
    for (int i = 0; i < 100; i++) {
        steptrace_iteration_begin("frame");
        for (int k = 0; k < 200; k++) {
            char name[32];
            snprintf(name, sizeof name, "pebble %d", k);
            solve_on(name, 10 * US);
        }
        solve_on("liver", 2 * MS);
        steptrace_iteration_end("frame");
    }
    const char *table = script_report("table");
    assert_contains(from(table, "\nsolve  liver"), "  >=50.0%\n");
    assert_lacks(table, "pebble");
}
