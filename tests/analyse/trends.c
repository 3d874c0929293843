/* Costs, drift and slow phases. */
#include <stdlib.h>

#include "analyse/noise_source.h"
#include "analyse/scene.h"

static void assert_collide_cost(const cJSON *loop)
{
    assert_count(loop, "costs", 1);
    assert_string(loop, "costs/0/path/0", "collide");
    assert_string(loop, "costs/0/value", "contacts");
    assert_near(loop, "costs/0/ns_per_unit", 3100, 0.05);
    ck_assert_double_eq_tol(json_number(loop, "costs/0/base_ns"), 210e3, 70e3);
    ck_assert_double_gt(json_number(loop, "costs/0/r2"), 0.9);
}

TEST_LOOP(a_cost_is_found_with_its_slope_within_five_percent, 2)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const cJSON *loop = scene_explain((struct scene){
            seed, scene_length(seed), .contacts = _i ? CONTACTS_WAVE : CONTACTS_RANDOM});
        assert_collide_cost(loop);
        ck_assert_msg(unusual_count(loop) == 1, "%s", script_report("explain"));
    }
}

TEST(a_cost_reads_as_a_sentence)
{
    scene_run((struct scene){.iterations = 400, .noise = -1, .contacts = CONTACTS_RANDOM});
    assert_contains(script_report("explain"),
                    "  - collide takes 210 us + 3.10 us × contacts (R² 1.00).\n");
}

static void stall_in_collide(uint64_t iteration)
{
    script_step("collide", iteration % 97 == 50 ? 200000000 : 0);
}

TEST(spikes_do_not_spoil_a_cost)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        if (scene_length(seed) <= 2000)
            assert_collide_cost(scene_explain((struct scene){
                seed, scene_length(seed), .contacts = CONTACTS_RANDOM, .extra = stall_in_collide}));
}

TEST(a_drift_is_found_and_not_put_down_to_values_that_merely_trend)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const cJSON *loop = scene_explain((struct scene){seed, scene_length(seed), .drift = 0.38});
        assert_count(loop, "drifts", 1);
        assert_string(loop, "drifts/0/path/1", "cg");
        assert_near(loop, "drifts/0/change", 0.38, 0.2);
        ck_assert(cJSON_IsNull(json_at(loop, "drifts/0/value")));
        ck_assert_msg(unusual_count(loop) == 1, "%s", script_report("explain"));
    }
}

TEST_LOOP(small_falling_and_large_drifts_are_found, 3)
{
    const double drift = (double[]){0.2, -0.3, 4}[_i];
    for (uint64_t seed = 0; seed < SEEDS / 2; seed++) {
        const cJSON *loop = scene_explain((struct scene){seed, scene_length(seed), .drift = drift});
        assert_near(loop, "drifts/0/change", drift, 0.3);
        ck_assert_msg(unusual_count(loop) == 1, "%s", script_report("explain"));
    }
}

TEST(a_drift_reads_as_a_sentence)
{
    scene_run((struct scene){.iterations = 2000, .noise = -1, .drift = 0.38});
    assert_contains(script_report("explain"),
                    "  - solve/cg grew 38% over the run, from 2.00 ms to 2.76 ms.\n");
}

static void grow_between_plateaus(uint64_t iteration)
{
    script_step("remesh", (uint64_t)(1e6 + 1e4 * fmin(fmax((double)iteration - 50, 0), 300)));
}

TEST(a_drift_quotes_no_time_beyond_those_measured)
{
    scene_run((struct scene){.iterations = 400, .extra = grow_between_plateaus});
    assert_contains(script_report("explain"),
                    "remesh grew 4.0-fold over the run, from 1.00 ms to 4.00 ms.\n");
}

TEST(a_lasting_jump_is_a_drift_and_no_spike)
{
    for (uint64_t seed = 0; seed < SEEDS / 2; seed++) {
        const cJSON *loop = scene_explain((struct scene){seed, scene_length(seed), .jump = 1});
        assert_near(loop, "drifts/0/change", 1, 0.1);
        assert_number(loop, "drifts/0/jump_iteration", 0.6 * (double)scene_length(seed));
        ck_assert_msg(unusual_count(loop) == 1, "%s", script_report("explain"));
    }
}

TEST(a_drift_names_the_value_that_explains_it)
{
    for (uint64_t seed = 0; seed < SEEDS / 2; seed++) {
        const cJSON *loop =
            scene_explain((struct scene){seed, scene_length(seed), .contacts = CONTACTS_GROWING});
        assert_string(loop, "drifts/0/path/0", "collide");
        assert_string(loop, "drifts/0/value", "contacts");
        assert_contains(json_string(loop, "drifts/0/text"), ", as contacts went from ");
    }
}

static void refine_ever_more_slowly(uint64_t iteration)
{
    static uint64_t random;
    double cells = round(100 + 600 * uniform(&random));
    double ns = 200e3 + 30.0 * (double)iteration + 3000 * cells;
    script_step("refine", (uint64_t)(ns * exp(0.03 * normal(&random))));
    STEPTRACE_SET("cells", cells);
}

TEST(a_drift_does_not_hide_the_cost_of_the_same_step)
{
    const cJSON *loop =
        scene_explain((struct scene){.iterations = 20000, .extra = refine_ever_more_slowly});
    assert_string(loop, "costs/0/value", "cells");
    assert_near(loop, "costs/0/ns_per_unit", 3000, 0.05);
    assert_near(loop, "costs/0/base_ns", 500e3, 0.1);
    assert_string(loop, "drifts/0/path/0", "refine");
    ck_assert_msg(unusual_count(loop) == 2, "%s", script_report("explain"));
}

TEST(everything_is_found_in_one_run)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const cJSON *loop =
            scene_explain((struct scene){seed, scene_length(seed), .contacts = CONTACTS_RANDOM,
                                         .spike_at = 61, .drift = 0.38, .checkpoint_every = 25});
        assert_collide_cost(loop);
        assert_string(loop, "spikes/0/steps/0/path/1", "cg");
        assert_near(loop, "drifts/0/change", 0.38, 0.2);
        assert_number(loop, "periodic/0/every", 25);
        ck_assert_msg(unusual_count(loop) == 3, "%s", script_report("explain"));
    }
}

TEST(a_stretch_of_slow_iterations_is_one_finding)
{
    for (uint64_t slow = 10; slow <= 90; slow += 20) {
        const cJSON *loop =
            scene_explain((struct scene){slow, 400, .slow_from = 150, .slow_to = 150 + slow});
        ck_assert_msg(unusual_count(loop) == 1, "%s", script_report("explain"));
        assert_number(loop, "phases/0/first_iteration", 150);
        assert_number(loop, "phases/0/last_iteration", 149 + slow);
        assert_string(loop, "phases/0/path/0", "collide");
        assert_near(loop, "phases/0/excess_ns", 3.024e6, 0.05);
    }
}

TEST(long_phases_have_their_start_exactly_and_their_end_within_a_point)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        uint64_t from = 1001 + 333 * seed, to = from + 100 + 2000 * seed;
        const cJSON *loop = scene_explain(
            (struct scene){seed, 20000, .slow_from = from, .slow_to = to, .checkpoint_every = 333});
        ck_assert_msg(unusual_count(loop) == 1, "%s", script_report("explain"));
        assert_number(loop, "phases/0/first_iteration", from);
        double last = json_number(loop, "phases/0/last_iteration");
        ck_assert(last < (double)to && last >= (double)to - 64);
        assert_string(loop, "phases/0/path/0", "collide");
        assert_near(loop, "phases/0/excess_ns", 3.024e6, 0.05);
        assert_near(loop, "phases/0/duration_ns", 7.24e6, 0.05);
    }
}

static void swell_gently(uint64_t iteration)
{
    double height = fmax(1 - fabs((double)iteration - 5000) / 1500, 0);
    script_step("remesh", (uint64_t)(1e5 + 8e6 * fmin(2 * height, 1)));
}

TEST(a_phase_that_comes_on_gently_is_found_in_the_history)
{
    const cJSON *loop = scene_explain((struct scene){.iterations = 12000, .extra = swell_gently});
    ck_assert_msg(unusual_count(loop) == 1, "%s", script_report("explain"));
    assert_string(loop, "phases/0/path/0", "remesh");
    assert_near(loop, "phases/0/first_iteration", 3875, 0.03);
    assert_near(loop, "phases/0/last_iteration", 6125, 0.03);
}

static void pace_to_twenty_ms(uint64_t iteration)
{
    script_step("vsync", 20000000 * (iteration + 1) - script_now);
}

TEST(a_wait_that_makes_up_for_work_has_no_drift_and_no_cost)
{
    setenv("STEPTRACE_WAITS", "vsync", 1);
    const cJSON *loop = scene_explain((struct scene){
        .iterations = 3000, .contacts = CONTACTS_RANDOM, .drift = 2, .extra = pace_to_twenty_ms});
    ck_assert_msg(unusual_count(loop) == 2, "%s", script_report("explain"));
    assert_string(loop, "drifts/0/path/1", "cg");
    assert_collide_cost(loop);
}

static void compare_all_pairs(uint64_t iteration)
{
    double bodies = 100 + (double)(iteration * 37 % 101);
    script_step("pairs", (uint64_t)(100 * bodies * bodies));
    STEPTRACE_SET("bodies", bodies);
}

TEST(a_cost_with_a_negative_base_is_given_as_a_slope)
{
    scene_run((struct scene){.iterations = 500, .extra = compare_all_pairs});
    assert_contains(script_report("explain"),
                    "pairs takes 30.0 us more for each unit of bodies between 100 and 200 (R² ");
}

TEST(a_profile_of_release_1_has_costs_over_its_means)
{
    scene_run((struct scene){.iterations = 2000, .contacts = CONTACTS_RANDOM});
    const cJSON *loop = explain_as_release_1();
    assert_collide_cost(loop);
    assert_contains(json_string(loop, "costs/0/text"), ", over means of 4 iterations).");
}

TEST(a_sudden_fall_is_a_drift_and_makes_nothing_after_it_slow)
{
    for (uint64_t seed = 0; seed < SEEDS / 2; seed++) {
        const cJSON *loop = scene_explain((struct scene){seed, scene_length(seed), .jump = -0.95});
        assert_near(loop, "drifts/0/change", -0.95, 0.05);
        ck_assert_msg(unusual_count(loop) == 1, "%s", script_report("explain"));
    }
}

TEST(steps_that_all_slow_down_alike_are_one_drift)
{
    scene_start();
    for (uint64_t i = 0; i < 1000; i++) {
        STEPTRACE_ITERATION_BEGIN("animate");
        script_step("collide", 2000 * (2000 + i));
        script_step("solve", 3000 * (2000 + i));
        STEPTRACE_ITERATION_END("animate");
    }
    const cJSON *loop = explain_profile(scene_profile());
    assert_count(loop, "drifts", 1);
    assert_contains(json_string(loop, "drifts/0/text"), "The time of an iteration grew 50%");
}
