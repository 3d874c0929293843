/* Runs in which there is nothing to find. */
#include <stdlib.h>

#include "analyse/scene.h"
#include "format/format.h"

static void assert_quiet(struct scene scene)
{
    const cJSON *loop = scene_explain(scene);
    ck_assert_msg(unusual_count(loop) == 0, "seed %d: %.3000s", (int)scene.seed,
                  script_report("explain"));
}

TEST(steady_runs_with_unrelated_values_have_no_finding)
{
    for (uint64_t seed = 0; seed < 2 * SEEDS; seed++)
        assert_quiet((struct scene){seed, .iterations = scene_length(seed)});
    assert_contains(script_report("explain"), "animate (5999 iterations): nothing unusual.\n");
}

TEST(correlated_noise_is_no_finding)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        assert_quiet((struct scene){seed, scene_length(seed), .correlation = 0.9});
}

TEST(heavy_noise_is_no_finding)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        assert_quiet((struct scene){seed, scene_length(seed), .noise = 0.15});
}

TEST(runs_without_noise_or_with_few_iterations_have_no_finding)
{
    assert_quiet((struct scene){.iterations = 1500, .noise = -1});
    for (uint64_t iterations = 1; iterations < 40; iterations++)
        assert_quiet((struct scene){iterations, .iterations = iterations});
}

TEST(a_checkpoint_is_periodic_and_no_anomaly)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t every = 2 + seed * 7 % 31;
        const cJSON *loop =
            scene_explain((struct scene){seed, scene_length(seed), .checkpoint_every = every});
        ck_assert_msg(unusual_count(loop) == 0, "%s", script_report("explain"));
        assert_count(loop, "periodic", 1);
        assert_string(loop, "periodic/0/path/1", "checkpoint");
        assert_number(loop, "periodic/0/every", every);
    }
}

TEST(a_periodic_step_is_described_after_nothing_unusual)
{
    scene_run((struct scene){.iterations = 250, .noise = -1, .checkpoint_every = 100});
    ck_assert_str_eq(script_report("explain"),
                     "animate (249 iterations): nothing unusual.\n"
                     "  - output/checkpoint is periodic: it runs every 100 iterations and takes "
                     "100 ms, 16% of the loop's time.\n");
}

static void pour_for_a_while(uint64_t iteration)
{
    if (iteration % 20 == 0 && iteration >= 100 && iteration < 300)
        script_step("pour", 1000000);
}

TEST(a_step_that_is_periodic_for_a_while_says_when)
{
    scene_run((struct scene){.iterations = 500, .noise = -1, .extra = pour_for_a_while});
    assert_contains(script_report("explain"),
                    "every 20 iterations from iteration 100 until iteration 280 and takes 1.00 ms");
}

static void log_briefly(uint64_t iteration)
{
    if (iteration % 50 == 0)
        script_step("log", 1000);
}

TEST(a_tiny_share_is_not_rounded_to_nothing)
{
    scene_run((struct scene){.iterations = 400, .extra = log_briefly});
    assert_contains(script_report("explain"), "takes 1.00 us, under 0.01% of the loop's time.\n");
}

static void save_regularly_and_at_the_end(uint64_t iteration)
{
    if (iteration % 50 == 0 || iteration == 319)
        script_step("save", 80000000);
}

TEST(a_final_checkpoint_does_not_break_the_period)
{
    const cJSON *loop =
        scene_explain((struct scene){.iterations = 320, .extra = save_regularly_and_at_the_end});
    ck_assert_int_eq(unusual_count(loop), 0);
    assert_number(loop, "periodic/0/every", 50);
}

static void save_with_restarts(uint64_t iteration)
{
    if (iteration % 10)
        return;
    STEPTRACE_BEGIN("save");
    script_step("fields", 20000000);
    if (iteration % 100 == 0)
        script_step("restart", 300000000);
    STEPTRACE_END("save");
}

TEST_LOOP(periods_may_nest, 2)
{
    const cJSON *loop =
        scene_explain((struct scene){.iterations = _i ? 5000 : 500, .extra = save_with_restarts});
    ck_assert_int_eq(unusual_count(loop), 0);
    assert_count(loop, "periodic", 2);
    assert_number(loop, "periodic/0/every", 10);
    assert_number(loop, "periodic/1/every", 100);
}

TEST(an_empty_run_has_nothing_unusual)
{
    scene_start();
    assert_contains(script_report("explain"), "nothing unusual");
}

TEST(a_missing_history_is_put_down_to_a_merge_only_if_there_was_one)
{
    scene_run((struct scene){.iterations = 100});
    struct steptrace_profile *profile = scene_profile();
    profile->loops[0]->history.points = 0;
    struct st_format format = {"explain", .print_body = st_print_explain};
    for (profile->run.sources = 1; profile->run.sources <= 2; profile->run.sources++) {
        char *text = st_format_render(&format, profile, &(struct st_print_options){0}, NULL);
        assert_contains(text, profile->run.sources == 1 ? "which this profile lacks."
                                                        : "which merged runs do not keep.");
        free(text);
    }
    st_profile_free(profile);
}
