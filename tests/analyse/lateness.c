/* Missed budgets and late starts. */
#include <stdlib.h>

#include "analyse/noise_source.h"
#include "analyse/scene.h"

static const uint64_t ms = 1000000;

TEST(a_missed_budget_blames_steps_over_all_misses)
{
    setenv("STEPTRACE_BUDGET", "6ms", 1);
    const cJSON *loop = scene_explain((struct scene){
        .iterations = 10001, .noise = -1, .spike_every = 50, .slow_from = 310, .slow_to = 340});
    assert_string(loop, "missed_budgets/0/text",
                  "230 of 10000 iterations (2%) missed the budget of 6.00 ms, 30 in a row from "
                  "iteration 310; the longest, iteration 50, took 12.8 ms; to blame: solve/cg in "
                  "200, collide in 30.");
    assert_number(loop, "missed_budgets/0/first_miss", 50);
    assert_number(loop, "missed_budgets/0/steps/0/over_ns", 200 * 6812000.0);
}

TEST(a_budget_that_is_kept_is_no_finding)
{
    setenv("STEPTRACE_BUDGET", "6ms", 1);
    ck_assert_int_eq(unusual_count(scene_explain((struct scene){.iterations = 300})), 0);
}

/* Each iteration begins at the next multiple of 16 ms. One overruns, and one is very short. */
static const cJSON *explain_paced(uint64_t stall_ns)
{
    uint64_t random = 1;
    scene_start();
    for (int i = 0; i < 1000; i++) {
        script_now += 16 * ms - script_now % (16 * ms) + (i == 700 ? stall_ns : 0);
        STEPTRACE_ITERATION_BEGIN("frame");
        double usual_ns = 12e6 + 2e6 * uniform(&random);
        script_step("draw", i == 300 ? 16 * ms + 1 : i == 400 ? ms : (uint64_t)usual_ns);
        STEPTRACE_ITERATION_END("frame");
    }
    return explain_profile(scene_profile());
}

TEST(the_sleep_of_a_paced_loop_is_no_late_start)
{
    assert_count(explain_paced(0), "late_starts", 0);
}

TEST(a_late_start_is_found)
{
    const cJSON *loop = explain_paced(48 * ms);
    assert_number(loop, "late_starts/0/iteration", 700);
    assert_number(loop, "late_starts/0/count", 1);
    assert_near(loop, "late_starts/0/late_ns", 48e6, 0.01);
    assert_contains(json_string(loop, "late_starts/0/text"),
                    "Iteration 700 began late, 64.0 ms after the one before began, typically 1");
}

TEST(a_gap_that_steptrace_made_is_no_late_start)
{
    explain_paced(48 * ms);
    struct steptrace_profile *profile = scene_profile();
    struct st_pace *pace = &profile->loops[0]->pace;
    for (size_t i = 0; i < pace->gap_count; i++)
        pace->gaps[i].ours_ns = pace->gaps[i].iteration == 700 ? 47 * ms : 0;
    assert_count(explain_profile(profile), "late_starts", 0);
}
