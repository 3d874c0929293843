#include <stdlib.h>

#include "analyse/scene.h"
#include "profile/merge.h"

static void assert_cg_spike(const cJSON *loop, double tolerance)
{
    assert_count(loop, "spikes", 1);
    assert_near(loop, "spikes/0/duration_ns", 12.8e6, tolerance);
    assert_near(loop, "spikes/0/typical_ns", 4.2e6, 0.08);
    assert_count(loop, "spikes/0/steps", 1);
    assert_string(loop, "spikes/0/steps/0/path/0", "solve");
    assert_string(loop, "spikes/0/steps/0/path/1", "cg");
    assert_near(loop, "spikes/0/steps/0/excess_ns", 8.6e6, tolerance);
    assert_string(loop, "spikes/0/values/0/name", "cg_iterations");
    assert_number(loop, "spikes/0/values/0/value", 212);
    assert_number(loop, "spikes/0/values/0/typical", 40);
}

TEST(a_spike_is_found_with_its_step_and_value)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t length = scene_length(seed), at = 1 + (length - 2) * seed / (SEEDS - 1);
        const cJSON *loop = scene_explain((struct scene){seed, length, .spike_at = at});
        assert_cg_spike(loop, 0.15);
        assert_number(loop, "spikes/0/iteration", at);
        assert_count(loop, "spikes/0/values", 1);
        ck_assert_int_eq(unusual_count(loop), 1);
    }
}

TEST(a_spike_reads_as_a_sentence)
{
    scene_run((struct scene){.iterations = 9000, .noise = -1, .spike_at = 8412});
    ck_assert_str_eq(script_report("explain"),
                     "animate (8999 iterations):\n"
                     "  - Iteration 8412 took 12.8 ms, typically 4.21 ms; solve/cg took 8.60 ms "
                     "more; cg_iterations was 212, typically 40.\n");
}

TEST(a_spike_is_found_though_the_slowest_traces_are_all_checkpoints)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t length = scene_length(seed), at = length / 2 + 3;
        const cJSON *loop =
            scene_explain((struct scene){seed, length, .spike_at = at, .checkpoint_every = 10});
        assert_cg_spike(loop, 0.15);
        assert_number(loop, "spikes/0/iteration", at);
        assert_number(loop, "spikes/0/span", 1);
    }
}

TEST(a_spike_is_found_in_the_iteration_of_a_checkpoint)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const cJSON *loop = scene_explain(
            (struct scene){seed, scene_length(seed), .spike_at = 50, .checkpoint_every = 25});
        assert_count(loop, "spikes", 1);
        assert_string(loop, "spikes/0/steps/0/path/1", "cg");
        assert_near(loop, "spikes/0/steps/0/excess_ns", 8.6e6, 0.15);
        assert_string(loop, "spikes/0/values/0/name", "cg_iterations");
    }
}

static void save_once_slowly(uint64_t iteration)
{
    if (iteration % 20 == 0)
        script_step("save", iteration == 200 ? 500000000 : 50000000);
}

TEST(one_slow_checkpoint_is_compared_with_the_others)
{
    const cJSON *loop = scene_explain((struct scene){.iterations = 400, .extra = save_once_slowly});
    assert_count(loop, "spikes", 1);
    assert_number(loop, "spikes/0/iteration", 200);
    assert_near(loop, "spikes/0/typical_ns", 54.2e6, 0.01);
    assert_number(loop, "spikes/0/steps/0/excess_ns", 450e6);
}

static void remesh_once(uint64_t iteration)
{
    if (iteration != 77)
        return;
    script_step("remesh", 30000000);
    STEPTRACE_ADD("cells", 900);
}

TEST(a_step_and_value_that_occur_once_are_blamed)
{
    const cJSON *loop = scene_explain((struct scene){.iterations = 3000, .extra = remesh_once});
    assert_string(loop, "spikes/0/steps/0/path/0", "remesh");
    assert_number(loop, "spikes/0/steps/0/excess_ns", 30e6);
    assert_contains(script_report("explain"),
                    "; remesh ran for the only time and took 30.0 ms; cells was 900, and occurred "
                    "in no other iteration.");
    ck_assert_int_eq(unusual_count(loop), 1);
}

TEST(a_single_checkpoint_is_described_and_no_spike)
{
    scene_start();
    for (int i = 0; i < 400; i++) {
        STEPTRACE_ITERATION_BEGIN("animate");
        script_step("solve", 5000000);
        if (i == 332)
            script_step("save", 40000000);
        STEPTRACE_ITERATION_END("animate");
    }
    const cJSON *loop = explain_profile(scene_profile());
    ck_assert_int_eq(unusual_count(loop), 1);
    assert_string(loop, "occasional/0/text",
                  "save ran only in iteration 332 and took 40.0 ms, 2% of the loop's time.");
}

static void save_slowly_at_first(uint64_t iteration)
{
    if (iteration % 20 == 19)
        script_step("save", iteration == 19 ? 500000000 : 50000000);
}

TEST(a_first_call_unlike_the_later_ones_is_a_spike)
{
    const cJSON *loop =
        scene_explain((struct scene){.iterations = 400, .extra = save_slowly_at_first});
    assert_count(loop, "spikes", 1);
    assert_contains(json_string(loop, "spikes/0/text"),
                    "; save ran for the first time and took 500 ms.");
}

static void collide_bodies(uint64_t iteration)
{
    static const char *const bodies[] = {"floor", "liver", "needle"};
    for (int i = 0; i < 3; i++) {
        steptrace_begin_on("narrow", bodies[i]);
        script_now += i == 1 ? 900000 : iteration == 77 && i == 2 ? 20000000 : 50000;
        steptrace_end("narrow");
    }
}

TEST(a_spike_names_its_object_which_need_not_be_the_costliest)
{
    const cJSON *loop = scene_explain((struct scene){.iterations = 2000, .extra = collide_bodies});
    assert_string(loop, "spikes/0/steps/0/object", "needle");
    assert_contains(json_string(loop, "spikes/0/text"), " ms more, mostly on needle.");
    assert_count(loop, "objects", 1);
    assert_string(loop, "objects/0/text", "narrow spends 89% of its time on liver, 900 us a call.");
}

static void relax(uint64_t iteration)
{
    for (int i = 0; i < (iteration == 50 ? 200 : 10); i++) {
        STEPTRACE_ITERATION_BEGIN("newton");
        script_step("factor", iteration == 77 && i == 4 ? 30100000 : 100000);
        STEPTRACE_ITERATION_END("newton");
    }
}

TEST(a_spike_is_followed_into_an_inner_loop)
{
    const cJSON *loop = scene_explain((struct scene){.iterations = 192, .extra = relax});
    assert_count(loop, "spikes", 2);
    assert_number(loop, "spikes/0/steps/0/inner/iteration", 77 * 10 + 190 + 4);
    assert_contains(json_string(loop, "spikes/0/text"),
                    "; newton took 30.0 ms more (its iteration 964 took 30.1 ms, typically 100 us, "
                    "with 30.0 ms more in factor).");
    assert_near(loop, "spikes/1/steps/0/excess_ns", 19e6, 0.02);
    assert_contains(json_string(loop, "spikes/1/text"),
                    " ms more (200 iterations, 10 on average).");
}

TEST(iterations_are_numbered_from_first_iteration)
{
    setenv("STEPTRACE_FIRST_ITERATION", "1000000", 1);
    const cJSON *loop = scene_explain(
        (struct scene){.iterations = 4000, .spike_at = 77, .slow_from = 2000, .slow_to = 2400});
    assert_number(loop, "spikes/0/iteration", 1000077);
    assert_number(loop, "phases/0/first_iteration", 1002000);
    assert_number(loop, "phases/0/last_iteration", 1002399);
    ck_assert_int_eq(unusual_count(loop), 2);
}

TEST(a_spike_in_a_slow_phase_is_found)
{
    for (uint64_t at = 155; at < 300; at += 100) {
        scene_run(
            (struct scene){.iterations = 1000, .spike_at = at, .slow_from = 150, .slow_to = 350});
        const cJSON *loop = explain_profile(scene_profile());
        assert_count(loop, "phases", 1);
        assert_count(loop, "spikes", 1);
        assert_number(loop, "spikes/0/iteration", at);
        assert_string(loop, "spikes/0/steps/0/path/1", "cg");
    }
}

TEST(a_profile_of_release_1_has_its_spike_from_traces_or_history)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t length = scene_length(seed), at = length / 2 + 3;
        uint64_t every = seed % 2 || length > 500 ? 0 : 10;
        scene_run((struct scene){seed, length, .spike_at = at, .checkpoint_every = every});
        const cJSON *loop = explain_as_release_1();
        assert_cg_spike(loop, 0.15);
        assert_number(loop, "spikes/0/iteration", at);
    }
}

static void stall_once(uint64_t iteration)
{
    script_now += iteration == 77 ? 30000000 : 0;
}

TEST(time_outside_any_step_is_blamed_as_such)
{
    const cJSON *loop = scene_explain((struct scene){.iterations = 300, .extra = stall_once});
    assert_count(loop, "spikes/0/steps/0/path", 0);
    assert_count(loop, "spikes/0/values", 0);
    assert_contains(script_report("explain"), "; code outside any step took 30.0 ms more.");
}

static void flood_once(uint64_t iteration)
{
    for (int i = 0; i < (iteration == 77 ? 40000 : 1); i++)
        script_step("probe", 1);
    script_step("late", iteration == 77 ? 30000000 : 100000);
    STEPTRACE_SET("load", iteration == 77 ? 5000 : 10);
}

TEST_LOOP(a_spike_is_explained_though_its_trace_dropped_the_cause, 2)
{
    const cJSON *loop =
        scene_explain((struct scene){.iterations = _i ? 3000 : 300, .extra = flood_once});
    assert_count(loop, "spikes", 1);
    assert_number(loop, "spikes/0/iteration", 77);
    assert_string(loop, "spikes/0/steps/0/path/0", "late");
    assert_number(loop, "spikes/0/steps/0/excess_ns", 29.9e6);
    assert_string(loop, "spikes/0/values/0/name", "load");
}

static void stall_eight_times(uint64_t iteration)
{
    bool stalls = iteration % 41 == 7 && iteration < 330;
    script_step("io", 100000 + (stalls ? 100000 * (100 + iteration) : 0));
}

TEST(more_spikes_than_traces_are_listed_largest_first)
{
    const cJSON *loop =
        scene_explain((struct scene){.iterations = 400, .extra = stall_eight_times});
    assert_count(loop, "spikes", 8);
    for (int i = 0; i < 8; i++)
        assert_number(cJSON_GetArrayItem(json_at(loop, "spikes"), i), "iteration",
                      7 + 41 * (7 - i));
    assert_contains(script_report("explain"), "Lesser spikes not shown: 3.");
}

TEST(merged_runs_tell_spikes_from_checkpoints_without_a_history)
{
    struct steptrace_profile *pool = st_profile_new();
    for (uint64_t seed = 0; seed < 2; seed++) {
        struct st_error error;
        scene_run((struct scene){seed, 200, .checkpoint_every = 90, .spike_at = seed ? 133 : 0});
        struct steptrace_profile *run = scene_profile();
        ck_assert_int_eq(st_profile_merge(pool, run, ST_MERGE_RUNS, &error), 0);
        st_profile_free(run);
    }
    const cJSON *loop = explain_profile(pool);
    assert_cg_spike(loop, 0.15);
    assert_contains(json_string(loop, "spikes/0/text"), "Iteration 133 of run 2 took");
}

static void diverge(uint64_t iteration)
{
    STEPTRACE_SET("energy", iteration < 140 ? 1 : NAN);
    STEPTRACE_SET("residual", iteration < 123 ? 1 : INFINITY);
}

TEST(the_first_value_to_stop_being_finite_comes_before_all_else)
{
    const cJSON *loop =
        scene_explain((struct scene){.iterations = 150, .spike_at = 50, .extra = diverge});
    assert_number(loop, "non_finite/residual/first_iteration", 123);
    assert_number(loop, "non_finite/energy/count", 10);
    assert_contains(script_report("explain"),
                    ":\n  - residual stopped being finite in iteration 123 "
                    "(NaN or infinite in 27 of 149 samples).\n");
}
