#include "pictures/render.h"

/* Without the label that would hold this test's own name. */
static const char *metrics(const char *scene, int rank)
{
    struct steptrace_profile *profile = scene_play(scene);
    profile->run.program = st_profile_string(profile, "sim");
    profile->run.rank = rank;
    return render(profile, "prometheus");
}

#define ANIMATE "{program=\"sim\",loop=\"animate\""
#define PROGRAM "{program=\"sim\",loop=\"program\""

TEST(prometheus_gives_times_in_seconds)
{
    const char *text = metrics("simulation", -1);
    assert_contains(text, "steptrace_iterations_total" ANIMATE "} 1999\n");
    assert_contains(text, "steptrace_step_seconds_total" ANIMATE
                          ",step=\"solve/assemble\",kind=\"step\",depth=\"2\"} 0.9995\n");
    assert_contains(text, "steptrace_step_call_seconds" ANIMATE
                          ",step=\"draw\",kind=\"step\",depth=\"1\",quantile=\"0.99\"} 0.0003\n");
}

TEST(prometheus_gives_values_problems_and_meta)
{
    const char *text = metrics("simulation", -1);
    assert_contains(text, "steptrace_value_max" ANIMATE ",name=\"sweeps\"} 400\n");
    assert_contains(text,
                    "steptrace_problems_total" ANIMATE ",kind=\"unclosed\",name=\"draw\"} 1\n");
    assert_contains(text, "steptrace_meta_info{program=\"sim\",key=\"mesh\",value=\"liver\"} 1\n");
}

TEST(prometheus_gives_a_mark_calls_and_no_time)
{
    const char *text = metrics("simulation", -1);
    assert_contains(text, "steptrace_step_calls_total" ANIMATE ",step=\"solve/converged\"");
    ck_assert_int_eq(count_occurrences(text, "converged"), 1);
}

TEST(prometheus_gives_gpu_time_only_where_it_was_measured)
{
    const char *text = metrics("parallel", -1);
    assert_contains(text, "steptrace_step_gpu_seconds_total" ANIMATE
                          ",step=\"copy\",kind=\"step\",depth=\"1\"} 0.00024\n");
    assert_lacks(text, "steptrace_step_gpu_seconds_total" ANIMATE ",step=\"assemble\"");
}

TEST(prometheus_leaves_out_undefined_figures)
{
    const char *text = metrics("warmup", -1);
    assert_contains(text, "steptrace_iteration_seconds_count" ANIMATE "} 0\n");
    assert_contains(text, "steptrace_last_iteration_seconds" ANIMATE "} 0.003\n");
    assert_lacks(text, "quantile");
}

TEST(prometheus_labels_every_series_of_a_single_rank)
{
    const char *text = metrics("simulation", 3);
    ck_assert_int_gt(count_occurrences(text, "{"), 0);
    ck_assert_int_eq(count_occurrences(text, "{"), count_occurrences(text, ",rank=\"3\""));
}

TEST(prometheus_has_no_series_twice)
{
    const char *text = metrics("names", -1);
    assert_lines_distinct(text);
    assert_contains(text, PROGRAM ",step=\"a/b\",kind=\"step\",depth=\"2\"}");
    assert_contains(text, PROGRAM ",step=\"a%2Fb\",kind=\"step\",depth=\"1\"}");
    assert_contains(text, PROGRAM ",step=\"a%2Fb\",kind=\"mark\",depth=\"1\"}");
    assert_contains(text, PROGRAM ",step=\"setup\"");
    assert_contains(text, PROGRAM ",implicit=\"true\",step=\"setup\"");
}

TEST(prometheus_escapes_labels)
{
    const char *text = metrics("names", -1);
    assert_contains(text, "step=\"\\\"q\\\"\"");
    assert_contains(text, "step=\"a\\\\nb\"");
    assert_contains(text, "step=\"a%0Ab\"");
    /* Prometheus takes an empty label for an absent one. */
    assert_lacks(text, "=\"\"");
}
