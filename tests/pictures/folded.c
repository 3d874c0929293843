#include "pictures/render.h"

TEST(folded_gives_each_rows_self_time)
{
    script_start(0);
    for (int i = 0; i < 2; i++) {
        steptrace_iteration_begin("animate");
        script_now += 1;
        steptrace_begin("solve");
        script_now += 20;
        script_step("cg", 300);
        steptrace_mark("converged");
        steptrace_end("solve");
        steptrace_iteration_end("animate");
    }
    ck_assert_str_eq(script_report("folded"),
                     "animate 2\nanimate;solve 40\nanimate;solve;cg 600\n");
}

static void run_inner_loop(int outer_iterations)
{
    for (int i = 0; i < outer_iterations; i++) {
        steptrace_iteration_begin("animate");
        script_step("newton", 5);
        steptrace_iteration_begin("newton");
        script_step("assemble", 100);
        steptrace_iteration_end("newton");
        steptrace_iteration_end("animate");
    }
}

TEST(folded_counts_an_inner_loop_once)
{
    script_start(0);
    run_inner_loop(2);
    const char *text = script_report("folded");
    assert_contains(text, "animate;newton 10\n");
    assert_contains(text, "newton;assemble 200\n");
    ck_assert_int_eq(count_occurrences(text, "\n"), 2);
}

TEST(folded_keeps_an_inner_loop_that_has_no_stacks_of_its_own)
{
    script_start(1);
    steptrace_iteration_begin("animate");
    steptrace_iteration_end("animate");
    run_inner_loop(1);
    ck_assert_str_eq(script_report("folded"), "animate;newton 5\nanimate;newton [loop] 100\n");
}

TEST(folded_keeps_odd_names_distinct_and_one_frame_each)
{
    const char *text = render(scene_play("names"), "folded");
    int names = 0;
    while (scene_odd_names[names])
        names++;
    /* The scene also has two steps named setup, b beneath a, and two long names. */
    ck_assert_int_eq(count_occurrences(text, " 1000\n"), names + 5);
    ck_assert_int_eq(count_occurrences(text, "\n"), names + 6);
    assert_contains(text, "\nwarm-up and unfinished [uncounted] ");
    ck_assert_int_eq(count_occurrences(text, ";"), names + 6);
    assert_lines_distinct(text);
}

TEST(folded_encodes_only_what_tools_would_misread)
{
    static const char *const frames[] = {";a%3Bb 1",
                                         ";a%253Bb 1",
                                         ";a%0Ab 1",
                                         ";%00 1",
                                         ";%2500 1",
                                         ";%1B[31m 1",
                                         ";a b 1",
                                         ";level%202 1",
                                         ";x%20[loop] 1",
                                         ";io%5F[k] 1",
                                         ";a b%20 1",
                                         ";%2D 1",
                                         ";%s%n 1",
                                         ";a/b 1",
                                         ";</script> 1",
                                         ";\\xFF 1",
                                         ";\xce\xb1\xce\xb2 1",
                                         NULL};
    const char *text = render(scene_play("names"), "folded");
    for (const char *const *frame = frames; *frame; frame++)
        assert_contains(text, *frame);
}

TEST(folded_tells_the_implicit_loop_from_its_namesake)
{
    const char *text = render(scene_play("names"), "folded");
    assert_contains(text, "program [implicit];setup 1000\n");
    assert_contains(text, "program;setup 1000\n");
}
