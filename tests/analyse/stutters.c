/* Many slow iterations with one cause, and the words for each cause. */
#include "analyse/noise_source.h"
#include "analyse/scene.h"

static double share;
static uint64_t random_state, hits, hits_before[1400];

static void hitch_at_random(uint64_t iteration)
{
    bool hit = iteration > 0 && uniform(&random_state) < share;
    if (iteration < 1400)
        hits_before[iteration] = hits;
    hits += hit;
    double pairs = round((hit ? 20000 : 1000) * exp(0.05 * normal(&random_state)));
    script_step("narrow", (uint64_t)(1000 * pairs) + (iteration == 1500 ? 900000000 : 0));
    STEPTRACE_SET("pairs", pairs);
}

static const cJSON *explain_hitches(uint64_t seed, uint64_t length, double wanted_share)
{
    share = wanted_share;
    random_state = seed;
    hits = 0;
    return scene_explain(
        (struct scene){seed, length, .checkpoint_every = 200, .extra = hitch_at_random});
}

TEST_LOOP(frequent_slow_iterations_are_one_finding, 5)
{
    const double wanted_share = (double[]){0.02, 0.12, 0.3, 0.45, 0.6}[_i];
    for (uint64_t seed = 0; seed < 10; seed++) {
        const cJSON *loop = explain_hitches(seed, 1400, wanted_share);
        assert_count(loop, "stutters", 1);
        assert_count(loop, "spikes", 0);
        assert_count(loop, "phases", 0);
        assert_string(loop, "stutters/0/path/0", "narrow");
        /* Where most are slow, it takes a while to learn that they need not be. */
        size_t first = (size_t)json_number(loop, "stutters/0/first_iteration");
        ck_assert_uint_le(hits_before[first], wanted_share < 0.4 ? 10 : hits / 2);
        double count = (double)(hits - hits_before[first]);
        assert_near(loop, "stutters/0/count", count, 0.05);
        assert_count(loop, "stutters/0/values", 1);
        assert_near(loop, "stutters/0/values/pairs/value", 20000, 0.05);
        assert_near(loop, "stutters/0/values/pairs/typical", 1000, 0.05);
        assert_near(loop, "stutters/0/share", count * 19e6 / (5.7e6 * 1400 + (double)hits * 19e6),
                    0.08);
    }
}

TEST(a_spike_far_beyond_its_stutter_is_listed_and_left_out_of_it)
{
    const cJSON *loop = explain_hitches(1, 20000, 0.01);
    assert_count(loop, "spikes", 1);
    assert_number(loop, "spikes/0/iteration", 1500);
    assert_number(loop, "stutters/0/count", hits);
    double excess_ns =
        json_number(loop, "stutters/0/duration_ns") - json_number(loop, "stutters/0/typical_ns");
    ck_assert_double_eq_tol(excess_ns, 19e6, 0.5e6);
}

TEST(periodic_work_inside_a_step_is_a_stutter_with_its_interval)
{
    scene_run((struct scene){.iterations = 20000, .noise = -1, .spike_every = 50});
    ck_assert_str_eq(
        script_report("explain"),
        "animate (19999 iterations):\n"
        "  - 399 iterations, one in every 50, from 50 to 19950 took 12.8 ms on average, "
        "typically 4.21 ms, which cost 3.43 s, 4% of the loop's time; solve/cg took "
        "longer; cg_iterations averaged 212, typically 40.\n");
}

TEST_LOOP(every_second_or_third_iteration_may_be_slow, 2)
{
    const cJSON *loop = scene_explain((struct scene){.iterations = 3000, .spike_every = 2 + _i});
    assert_near(loop, "stutters/0/count", 3000 / (2 + _i), 0.02);
    assert_number(loop, "stutters/0/every", 2 + _i);
    assert_count(loop, "spikes", 0);
}

static void collect_garbage(uint64_t iteration)
{
    if (st_sample_key(iteration) % 8 == 0)
        script_step("collect", 30000000);
}

TEST(a_costly_step_that_runs_at_random_is_unusual)
{
    const cJSON *loop = scene_explain((struct scene){.iterations = 4000, .extra = collect_garbage});
    ck_assert_int_eq(unusual_count(loop), 1);
    assert_near(loop, "occasional/0/count", 500, 0.1);
    assert_contains(script_report("explain"), "iterations):\n  - collect ran in ");
}

/* As if the operating system had given every outlier this cause. */
static const cJSON *explain_with_cause(enum st_slowdown cause)
{
    struct steptrace_profile *profile = scene_profile();
    struct st_outliers *outliers = &profile->loops[0]->outliers;
    for (size_t i = 0; i < outliers->kept_count; i++)
        outliers->kept[i].cause = cause;
    for (size_t i = 0; i < outliers->stutter_count; i++)
        outliers->stutters[i].cause = cause;
    return explain_profile(profile);
}

TEST(each_cause_has_its_words)
{
    static const char *const words[ST_SLOWDOWNS] = {
        [ST_SLOW_UNKNOWN] = "4.21 ms; solve/cg took 8.60 ms more; cg_iterations",
        [ST_SLOW_WORK] = "4.21 ms; solve/cg worked 8.60 ms more; cg_iterations",
        [ST_SLOW_PREEMPTED] = "4.21 ms; it lost the CPU to other programs. That is the machine",
        [ST_SLOW_BLOCKED] = "8.60 ms more; most of the excess was spent asleep or blocked;",
        [ST_SLOW_PAGE_FAULTS] = "8.60 ms more; most of the excess was spent in page faults;",
        [ST_SLOW_WAITING] = "4.21 ms; solve/cg waited 8.60 ms more;",
        [ST_SLOW_STEPTRACE] = "4.21 ms; it waited for steptrace's own report.",
    };
    scene_run((struct scene){.iterations = 200, .noise = -1, .spike_at = 77});
    for (int cause = 0; cause < ST_SLOWDOWNS; cause++) {
        const cJSON *loop = explain_with_cause(cause);
        assert_string(loop, "spikes/0/cause", st_slowdown_names[cause]);
        assert_contains(json_string(loop, "spikes/0/text"), words[cause]);
    }
}

static void stall_in_either_step(uint64_t iteration)
{
    script_step("read", iteration % 100 == 10 ? 8000000 : 1000);
    script_step("write", iteration % 100 == 47 ? 8000000 : 1000);
}

TEST(preempted_iterations_are_one_stutter_that_blames_no_step)
{
    scene_run((struct scene){.iterations = 400, .extra = stall_in_either_step});
    const cJSON *loop = explain_with_cause(ST_SLOW_PREEMPTED);
    ck_assert_int_eq(unusual_count(loop), 1);
    assert_number(loop, "stutters/0/count", 8);
    assert_count(loop, "stutters/0/path", 0);
    assert_contains(json_string(loop, "stutters/0/text"), "time; they lost the CPU to other");
}
