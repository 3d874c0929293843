#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "format/findings.h"
#include "format/fixture.h"

/* Without the top finding, whose wording is tested with the other findings'. Where it is the
 * whole footer, the blank line before it goes too. */
static const char *table(void)
{
    const char *text = print("table");
    char *finding = strstr(text, "Top finding: ");
    if (finding)
        finding[finding[-2] == '\n' ? -1 : 0] = '\0';
    return text;
}

static struct st_loop *add_simulation(void)
{
    struct st_loop *loop = add_loop("animate", 4, 10 * MS);
    add_step(loop, 0, "collide", 2, 500 * US);
    add_step(loop, 0, "collide", 2, 1500 * US);
    uint32_t solve = add_step(loop, 0, "solve", 4, 8 * MS);
    add_step(loop, solve, "cg", 40, 600 * US);
    add_row(loop, solve, ST_KIND_MARK, "converged", 4, 0);
    return loop;
}

TEST(the_table_shows_the_tree_the_values_and_the_overhead)
{
    struct st_loop *loop = add_simulation();
    loop->warmup_iterations = 1;
    loop->warmup_ns = 25 * MS;
    for (int i = 0; i < 4; i++)
        add_sample(loop, "contacts", 100 * i);
    profile()->run.records = 520;
    profile()->run.elapsed_ns = 65 * MS;
    profile()->run.overhead_ns = 13 * US;
    assert_text(
        table(),
        "steptrace: whole run\n"
        "\n"
        "animate: 4 iterations in 40.0 ms, after 1 warm-up iteration in 25.0 ms\n"
        "                             -------------------- per call ---------------------  ---- per iteration -----\n"
        "step                  calls      min     mean      max  stddev   median      p99     time     self       %\n"
        "animate                   4  10.0 ms  10.0 ms  10.0 ms    0 ns  10.0 ms  10.0 ms  10.0 ms  1.00 ms  100.0%\n"
        "  collide                 4   500 us  1.00 ms  1.50 ms  500 us   504 us  1.50 ms  1.00 ms  1.00 ms   10.0%\n"
        "  solve                   4  8.00 ms  8.00 ms  8.00 ms    0 ns  8.00 ms  8.00 ms  8.00 ms  2.00 ms   80.0%\n"
        "    cg                   40   600 us   600 us   600 us    0 ns   600 us   600 us  6.00 ms  6.00 ms   60.0%\n"
        "    converged (mark)      4\n"
        "    (unaccounted; children account for 6.00 ms, 75.0%)                            2.00 ms            20.0%\n"
        "  (unaccounted; children account for 9.00 ms, 90.0%)                              1.00 ms            10.0%\n"
        "\n"
        "                   ----- per sample ------\n"
        "value     samples  min  mean  max   stddev  per iteration\n"
        "contacts        4    0   150  300  111.803            150\n"
        "\n"
        "steptrace's own overhead: about 13.0 us, 0.020% of 65.0 ms, for 520 records.\n");
}

TEST(the_unit_applies_to_every_time)
{
    add_step(add_loop("day", 1, 3723000 * MS), 0, "night", 2, 1500 * MS);
    profile()->run.unit = ST_UNIT_HMS;
    assert_text(
        table(),
        "steptrace: whole run\n"
        "\n"
        "day: 1 iteration in 01:02:03\n"
        "              ------------------------------- per call -------------------------------- ---- per iteration -----\n"
        "step    calls          min         mean          max   stddev       median          p99     time     self      %\n"
        "day         1     01:02:03     01:02:03     01:02:03 00:00:00     01:02:03     01:02:03 01:02:03 01:02:00 100.0%\n"
        "  night     2 00:00:01.500 00:00:01.500 00:00:01.500 00:00:00 00:00:01.500 00:00:01.500 00:00:03 00:00:03   0.1%\n"
        "  (unaccounted; children account for 00:00:03, 0.1%)                                    01:02:00           99.9%\n");
}

TEST(a_window_says_which_it_is)
{
    add_loop("animate", 1, MS);
    profile()->run.window = 3;
    profile()->run.rank = 2;
    profile()->run.records = 6;
    assert_text(
        table(),
        "steptrace: window 3, rank 2\n"
        "\n"
        "animate: 1 iteration in 1.00 ms\n"
        "                -------------------- per call ---------------------  ---- per iteration -----\n"
        "step     calls      min     mean      max  stddev   median      p99     time     self       %\n"
        "animate      1  1.00 ms  1.00 ms  1.00 ms    0 ns  1.00 ms  1.00 ms  1.00 ms  1.00 ms  100.0%\n"
        "\n"
        "steptrace's own overhead: 6 records so far.\n");
}

TEST(the_table_names_no_process_host_or_date)
{
    add_simulation();
    struct st_run *run = &profile()->run;
    run->id = run->host = run->started = run->program = string("varies");
    assert_lacks(table(), "varies");
}

TEST(children_that_exceed_their_parent_get_a_warning)
{
    struct st_loop *loop = add_loop("invert", 2, 10 * MS);
    uint32_t solve = add_step(loop, 0, "solve", 2, 4 * MS);
    add_step(loop, solve, "halo", 2, MS);
    add_timed_elsewhere(loop, solve, "kernel", 2, 5 * MS);
    add_timed_elsewhere(loop, 0, "copy", 2, 2 * MS);
    assert_text(
        table(),
        "steptrace: whole run\n"
        "\n"
        "invert: 2 iterations in 20.0 ms\n"
        "                   -------------------- per call ---------------------  ---- per iteration -----\n"
        "step        calls      min     mean      max  stddev   median      p99     time     self       %\n"
        "invert          2  10.0 ms  10.0 ms  10.0 ms    0 ns  10.0 ms  10.0 ms  10.0 ms  6.00 ms  100.0%\n"
        "  solve         2  4.00 ms  4.00 ms  4.00 ms    0 ns  4.00 ms  4.00 ms  4.00 ms  3.00 ms   40.0%\n"
        "    halo        2  1.00 ms  1.00 ms  1.00 ms    0 ns  1.00 ms  1.00 ms  1.00 ms  1.00 ms   10.0%\n"
        "    kernel      2  5.00 ms  5.00 ms  5.00 ms    0 ns  5.00 ms  5.00 ms  5.00 ms  5.00 ms   50.0%\n"
        "    (unaccounted; children account for 6.00 ms, 150.0%)                    0 ns             0.0%\n"
        "  copy          2  2.00 ms  2.00 ms  2.00 ms    0 ns  2.00 ms  2.00 ms  2.00 ms  2.00 ms   20.0%\n"
        "  (unaccounted; children account for 6.00 ms, 60.0%)                    4.00 ms            40.0%\n"
        "Warning: the children of solve add up to 6.00 ms, more than its own 4.00 ms per iteration. Spans and added\n"
        "    time can overlap.\n");
}

TEST(workers_may_exceed_their_parent)
{
    struct st_loop *loop = add_loop("animate", 1, 12 * MS);
    uint32_t kernel =
        add_worker_step(loop, add_step(loop, 0, "assemble", 1, 11 * MS), "kernel", 4, 10 * MS);
    loop->rows[kernel].figures.threads =
        (struct st_thread_figures){4, 1, ST_IMBALANCE_ONE * 5 / 4, 0};
    assert_text(
        table(),
        "steptrace: whole run\n"
        "\n"
        "animate: 1 iteration in 12.0 ms\n"
        "                   -------------------- per call ---------------------  ---- per iteration -----\n"
        "step        calls      min     mean      max  stddev   median      p99     time     self       %\n"
        "animate         1  12.0 ms  12.0 ms  12.0 ms    0 ns  12.0 ms  12.0 ms  12.0 ms  1.00 ms  100.0%\n"
        "  assemble      1  11.0 ms  11.0 ms  11.0 ms    0 ns  11.0 ms  11.0 ms  11.0 ms  11.0 ms   91.7%\n"
        "    kernel      4  10.0 ms  10.0 ms  10.0 ms    0 ns  10.0 ms  10.0 ms  40.0 ms  40.0 ms  333.3%\n"
        "  (unaccounted; children account for 11.0 ms, 91.7%)                    1.00 ms             8.3%\n"
        "\n"
        "step             threads  imbalance\n"
        "assemble/kernel        4       1.25\n");
}

TEST(a_negligible_rest_has_no_line)
{
    struct st_loop *loop = add_loop("animate", 1, 100 * MS);
    add_step(loop, add_step(loop, 0, "solve", 1, 99 * MS), "cg", 1, 98100 * US);
    assert_contains(table(), "\n  (unaccounted; children account for 99.0 ms, 99.0%)");
    assert_lacks(table(), "\n    (unaccounted");
}

TEST(a_section_is_a_tree_where_paths_would_be_cut)
{
    struct st_loop *loop = add_loop("animate", 1, 10 * MS);
    uint32_t row = add_step(loop, 0, "Simulation::animate::FreeMotionAnimationLoop", 1, 9 * MS);
    set_bytes(loop, add_step(loop, row, "ConstraintSolver::solve", 1, MS), 1000);
    assert_contains(from(table(), "GB/s\n"), "\n    ConstraintSolver::solve  ");
}

TEST(a_loop_in_warm_up_shows_its_last_iteration)
{
    struct st_loop *loop = add_loop("init", 0, 10 * MS);
    loop->warmup_iterations = 1;
    loop->warmup_ns = 10 * MS;
    loop->has_last = true;
    add_record(loop, 0, ST_TRACE_BEGIN, "mesh");
    add_record(loop, 1 * MS, ST_TRACE_BEGIN, "read")->thread = 1;
    add_record(loop, 2 * MS, ST_TRACE_SET, "cells");
    add_record(loop, 2 * MS, ST_TRACE_MARK, "half");
    add_record(loop, 3 * MS, ST_TRACE_END, "read")->thread = 1;
    add_record(loop, 4 * MS, ST_TRACE_END, "mesh");
    add_record(loop, 4 * MS, ST_TRACE_TIME, "compile")->duration_ns = MS;
    add_record(loop, 5 * MS, ST_TRACE_BEGIN, "mesh");
    add_record(loop, 7 * MS, ST_TRACE_END, "mesh");
    assert_text(
        table(),
        "steptrace: whole run\n"
        "\n"
        "init: only 1 warm-up iteration in 10.0 ms\n"
        "There are no statistics, because warm-up is left out of them (set warmup to 0 to count it).\n"
        "These are the times of iteration 0 alone.\n"
        "                        --------------------- per call ---------------------  ---- per iteration -----\n"
        "step             calls      min     mean      max   stddev   median      p99     time     self       %\n"
        "init                 1  10.0 ms  10.0 ms  10.0 ms     0 ns  10.0 ms  10.0 ms  10.0 ms  4.00 ms  100.0%\n"
        "  mesh               2  2.00 ms  3.00 ms  4.00 ms  1.00 ms  2.00 ms  4.00 ms  6.00 ms  6.00 ms   60.0%\n"
        "    read             1  2.00 ms  2.00 ms  2.00 ms     0 ns  2.00 ms  2.00 ms  2.00 ms  2.00 ms   20.0%\n"
        "    half (mark)      1\n"
        "  compile            1  1.00 ms  1.00 ms  1.00 ms     0 ns  1.00 ms  1.00 ms  1.00 ms  1.00 ms   10.0%\n"
        "  (unaccounted; children account for 7.00 ms, 70.0%)                          3.00 ms            30.0%\n");
}

TEST(unfinished_iterations_are_said_to_be_left_out)
{
    add_loop("animate", 0, 0)->unfinished = 1;
    assert_text(table(),
                "steptrace: whole run\n"
                "\n"
                "animate: no finished iteration\n"
                "1 unfinished iteration is left out.\n");
}

TEST(the_implicit_loop_shows_totals)
{
    struct st_loop *loop = add_implicit_loop(100 * MS);
    add_step(loop, 0, "load", 1, 20 * MS);
    add_row(loop, 0, ST_KIND_LOOP, "animate", 7, 10 * MS);
    assert_text(
        table(),
        "steptrace: whole run\n"
        "\n"
        "program: everything outside loops, over 100 ms\n"
        "                         -------------------- per call ---------------------  -------- in all --------\n"
        "step              calls      min     mean      max  stddev   median      p99     time     self       %\n"
        "program               1   100 ms   100 ms   100 ms    0 ns   100 ms   100 ms   100 ms  10.0 ms  100.0%\n"
        "  load                1  20.0 ms  20.0 ms  20.0 ms    0 ns  20.0 ms  20.0 ms  20.0 ms  20.0 ms   20.0%\n"
        "  animate (loop)      7  10.0 ms  10.0 ms  10.0 ms    0 ns  10.0 ms  10.0 ms  70.0 ms  70.0 ms   70.0%\n"
        "  (unaccounted; children account for 90.0 ms, 90.0%)                          10.0 ms            10.0%\n");
}

TEST(problems_are_told_in_words)
{
    const struct st_problem problems[] = {
        {ST_PROBLEM_UNCLOSED, string("io"), 1, 3, 0, ST_CAUSE_NONE},
        {ST_PROBLEM_UNMATCHED_END, string("slove"), 12, 0, 0, ST_CAUSE_NONE},
        {ST_PROBLEM_CLOCK_BACKWARDS, NULL, 2, 7, 0, ST_CAUSE_NONE},
        {ST_PROBLEM_LIMIT, string("vcycle"), 9, 1, 1 << ST_LIMIT_DEPTH, ST_CAUSE_NONE},
    };
    struct st_loop *loop = add_loop("animate", 9, MS);
    for (size_t i = 0; i < ST_COUNT(problems); i++)
        st_problems_add(&loop->problems, &problems[i]);
    assert_text(
        from(table(), "Problems"),
        "Problems:\n"
        "  unclosed: io was left open, so steptrace ended it (once, in iteration 3)\n"
        "  unmatched_end: slove was ended while not open, which was ignored (12 times, first in iteration 0)\n"
        "  clock_backwards: the clock went back, so time stood still for a while (2 times, first in iteration 7)\n"
        "  limit: records of vcycle were dropped because nesting passed 256 levels (9 times, first in iteration 1)\n");
}

TEST(problems_are_shown_without_any_loop)
{
    uint32_t limits = 1 << ST_LIMIT_NULL_NAME | 1 << ST_LIMIT_MEMORY;
    st_problems_add(&profile()->problems,
                    &(struct st_problem){ST_PROBLEM_LIMIT, NULL, 2, 0, limits, ST_CAUSE_NONE});
    assert_text(
        table(),
        "steptrace: whole run\n"
        "\n"
        "Problems outside loops:\n"
        "  limit: records were dropped because a name was NULL, or memory ran out (2 times)\n");
}

TEST(a_value_with_no_finite_sample_has_no_figures)
{
    struct st_value *value = st_loop_value(add_loop("animate", 9, MS), string("residual"));
    value->non_finite = 2;
    value->first_non_finite_iteration = 7;
    assert_text(from(table(), "value"),
                "value     samples  min  mean  max  stddev  per iteration\n"
                "residual        0    -     -    -       -              0\n"
                "Left out of residual: 2 NaN or infinite samples, first in iteration 7.\n");
}

TEST(only_the_whole_run_ends_with_the_top_finding)
{
    add_sample(add_loop("animate", 9, MS), "x", 1)->non_finite = 1;
    char *sentence, wanted[256];
    ck_assert(st_top_finding(profile(), &sentence) && sentence);
    snprintf(wanted, sizeof wanted, "Top finding: %s\n", sentence);
    free(sentence);
    assert_text(from(print("table"), "Top finding"), wanted);
    profile()->run.window = 1;
    assert_lacks(print("table"), "Top finding");
}

TEST(a_profile_that_does_not_count_its_records_has_no_overhead_line)
{
    add_sample(add_loop("animate", 9, MS), "x", 1)->non_finite = 1;
    assert_lacks(table(), "overhead");
    assert_contains(print("table"), ".\n\nTop finding: ");
}

TEST(long_sentences_wrap)
{
    struct st_loop *loop = add_loop("animate", 9, MS);
    const char *name = string("MechanicalComputeGeometricStiffnessVisitor<double>");
    st_problems_add(&loop->problems,
                    &(struct st_problem){ST_PROBLEM_UNMATCHED_END, name, 2, 5, 0, ST_CAUSE_NONE});
    assert_contains(table(),
                    "while not open, which was\n    ignored (2 times, first in iteration 5)\n");
}

TEST(gpu_time_stands_apart_and_is_never_a_false_zero)
{
    struct st_loop *loop = add_loop("heat", 4, 10 * MS);
    uint32_t solve = add_step(loop, 0, "solve", 4, MS);
    uint32_t stencil = add_step(loop, solve, "stencil", 4, 10 * US);
    add_gpu_calls(loop, stencil, 3, 4 * MS);
    loop->rows[stencil].figures.gpu.pending = 1;
    add_step(loop, 0, "host only", 4, MS);
    uint32_t graph = add_step(loop, 0, "graph", 4, 10 * US);
    loop->rows[graph].figures.gpu.unmeasured[ST_GPU_NO_CONTEXT] = 1;
    loop->rows[graph].figures.gpu.unmeasured[ST_GPU_CAPTURING] = 3;
    assert_text(
        from(table(), "GPU time"),
        "GPU time     measured      min     mean      max  stddev   median      p99     time      %\n"
        "heat                                                                        4.00 ms  40.0%\n"
        "  solve                                                                     4.00 ms  40.0%\n"
        "    stencil         3  4.00 ms  4.00 ms  4.00 ms    0 ns  4.00 ms  4.00 ms  4.00 ms  40.0%\n"
        "  graph             0        -        -        -       -        -        -        -      -\n"
        "No GPU time for solve/stencil: 1 call pending.\n"
        "No GPU time for graph: 1 call unmeasured (no usable context), 3 calls unmeasured (a graph was being captured).\n");
}

TEST(bytes_and_cpu_time_have_a_section)
{
    struct st_loop *loop = add_loop("heat", 2, 10 * MS);
    set_cpu_time(loop, 0, 70 * MS);
    set_bytes(loop, add_step(loop, 0, "save", 4, 2 * MS), 12000000);
    assert_text(from(table(), "\n\n   ") + 2,
                "        ------ CPU time -------  ----------- bytes -----------\n"
                "step    per iteration  CPU/wall  per iteration  per call  GB/s\n"
                "heat          35.0 ms      3.50\n"
                "  save                                 6.00 MB   3.00 MB   1.5\n");
}

static void set_rank_totals(struct st_row *row, double fastest_ns, double slowest_ns)
{
    st_moments_add(&row->ranks.total_ns, fastest_ns);
    st_moments_add(&row->ranks.total_ns, slowest_ns);
    row->ranks.min_rank = 1;
    row->ranks.max_rank = 2;
}

TEST(merged_ranks_show_the_mean_rank_and_the_spread)
{
    struct st_loop *loop = add_loop("animate", 2 * 5, 10 * MS);
    add_step(loop, 0, "solve", 5, 2 * MS);
    add_step(loop, 0, "solve", 5, 8 * MS);
    set_rank_totals(&loop->rows[0], 50 * MS, 50 * MS);
    set_rank_totals(&loop->rows[1], 10 * MS, 40 * MS);
    profile()->run.ranks = profile()->run.sources = 3;
    assert_text(
        table(),
        "steptrace: whole run, mean of 3 ranks\n"
        "\n"
        "animate: 5 iterations in 50.0 ms, on 2 of the ranks\n"
        "                --------------------- per call ---------------------  ---- per iteration -----\n"
        "step     calls      min     mean      max   stddev   median      p99     time     self       %\n"
        "animate      5  10.0 ms  10.0 ms  10.0 ms     0 ns  10.0 ms  10.0 ms  10.0 ms  5.00 ms  100.0%\n"
        "  solve      5  2.00 ms  5.00 ms  8.00 ms  3.00 ms  2.02 ms  8.00 ms  5.00 ms  5.00 ms   50.0%\n"
        "  (unaccounted; children account for 5.00 ms, 50.0%)                  5.00 ms            50.0%\n"
        "\n"
        "                     ------ total time on a rank ------\n"
        "across ranks  ranks      min     mean      max   stddev  fastest  slowest\n"
        "animate           2  50.0 ms  50.0 ms  50.0 ms     0 ns   rank 1   rank 2\n"
        "  solve           2  10.0 ms  25.0 ms  40.0 ms  15.0 ms   rank 1   rank 2\n");
}

TEST(a_deep_tree_of_long_names_keeps_within_the_width)
{
    struct st_loop *loop = add_loop("animate", 3, 999 * MS);
    for (uint32_t row = 0; row < ST_MAX_DEPTH; row++) {
        add_step(loop, row, "MechanicalComputeGeometricStiffnessVisitor<double>", 3,
                 (998 - row) * MS);
        add_gpu_calls(loop, row, 3, 1234 * US);
    }
    const char *text = table();
    ck_assert_uint_eq(widest_line(text), 120);
    assert_contains(text, " [256] Me");
}

TEST(shortened_siblings_show_where_they_differ)
{
    struct st_loop *loop = add_loop("animate", 1, 2 * MS);
    add_step(loop, 0, "Compute the bounding tree of TriangleCollisionModel1", 1, MS);
    add_step(loop, 0, "Compute the bounding tree of PointSetCollisionModel1", 1, MS);
    assert_contains(table(), "...TriangleCollisionModel1 ");
    assert_contains(table(), "...PointSetCollisionModel1 ");
}

TEST(wide_characters_keep_the_columns_straight)
{
    struct st_loop *loop = add_loop("主循環", 1, 2 * MS);
    add_step(loop, 0, "Größe", 1, MS);
    assert_text(
        from(table(), "step "),
        "step     calls      min     mean      max  stddev   median      p99     time     self       %\n"
        "主循環       1  2.00 ms  2.00 ms  2.00 ms    0 ns  2.00 ms  2.00 ms  2.00 ms  1.00 ms  100.0%\n"
        "  Größe      1  1.00 ms  1.00 ms  1.00 ms    0 ns  1.00 ms  1.00 ms  1.00 ms  1.00 ms   50.0%\n"
        "  (unaccounted; children account for 1.00 ms, 50.0%)                 1.00 ms            50.0%\n");
}

TEST(colour_is_only_there_if_asked_for)
{
    add_simulation();
    assert_lacks(table(), "\033");
    assert_contains(print_in_colour("table"), "\n\033[1manimate: 4 iterations in 40.0 ms\033[0m\n");
}

TEST(an_empty_profile_prints_nothing)
{
    for (size_t i = 0; text_format(i); i++)
        assert_text(print(text_format(i)), "");
}
