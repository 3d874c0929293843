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

/* Iteration 0 is warm-up, and so is never slow. */
static bool is_hit(uint64_t iteration, uint64_t one_in)
{
    return iteration && st_sample_key(iteration + 99991) % one_in == 0;
}

static void narrow_phase(bool hit)
{
    hits += hit;
    script_step("narrow", hit ? 20000000 : 1000000);
    STEPTRACE_SET("pairs", hit ? 20000 : 1000);
}

static const cJSON *explain_with(void (*extra)(uint64_t), uint64_t length)
{
    hits = 0;
    random_state = length;
    return scene_explain((struct scene){.iterations = length, .extra = extra});
}

static void hitch_and_stall_once(uint64_t iteration)
{
    narrow_phase(is_hit(iteration, 8) && iteration != 3000);
    script_step("log", iteration == 3000 ? 9000000 : 1000);
}

TEST(a_stutter_leaves_room_for_a_lesser_spike_in_another_step)
{
    const cJSON *loop = explain_with(hitch_and_stall_once, 6000);
    assert_number(loop, "stutters/0/count", hits);
    assert_count(loop, "spikes", 1);
    assert_number(loop, "spikes/0/iteration", 3000);
    assert_string(loop, "spikes/0/steps/0/path/0", "log");
}

static void hitch_among_hiccups(uint64_t iteration)
{
    bool hit = is_hit(iteration, 500);
    hits += hit;
    double hiccup_ns = uniform(&random_state) < 0.005 ? 3e6 * uniform(&random_state) : 0;
    script_step("narrow", (hit ? 20000000 : 1000000) + (uint64_t)hiccup_ns);
}

TEST(small_hiccups_are_no_finding_and_no_part_of_a_stutter)
{
    const cJSON *loop = explain_with(hitch_among_hiccups, 20000);
    ck_assert_int_eq(unusual_count(loop), 1);
    assert_number(loop, "stutters/0/count", hits);
    assert_near(loop, "stutters/0/duration_ns", 24.2e6, 0.02);
}

static void hitch_in_two_steps(uint64_t iteration)
{
    bool hit = is_hit(iteration, 10);
    hits += hit;
    script_step("narrow", (uint64_t)((hit ? 9e6 : 1e6) * exp(0.1 * normal(&random_state))));
    script_step("respond", (uint64_t)((hit ? 9e6 : 1e6) * exp(0.1 * normal(&random_state))));
}

TEST(steps_that_leap_together_are_one_stutter)
{
    const cJSON *loop = explain_with(hitch_in_two_steps, 5000);
    ck_assert_int_eq(unusual_count(loop), 1);
    assert_number(loop, "stutters/0/count", hits);
    assert_count(loop, "stutters/0/along_with", 1);
    assert_contains(json_string(loop, "stutters/0/text"), "narrow");
    assert_contains(json_string(loop, "stutters/0/text"), "respond");
}

static void hitch_in_two_steps_apart(uint64_t iteration)
{
    script_step("narrow", is_hit(iteration, 10) ? 12000000 : 1000000);
    script_step("log", uniform(&random_state) < 0.05 ? 10000000 : 1000);
}

TEST(steps_that_leap_together_only_by_chance_are_two_stutters)
{
    const cJSON *loop = explain_with(hitch_in_two_steps_apart, 8000);
    assert_count(loop, "stutters", 2);
    assert_string(loop, "stutters/0/path/0", "narrow");
    assert_string(loop, "stutters/1/path/0", "log");
    assert_count(loop, "stutters/0/along_with", 0);
}

static void hitch_in_bursts(uint64_t iteration)
{
    narrow_phase(iteration > 100 && iteration % 100 < 5 + st_sample_key(iteration / 100) % 20);
}

TEST(bursts_that_keep_coming_are_one_stutter_and_no_phases)
{
    const cJSON *loop = explain_with(hitch_in_bursts, 8000);
    assert_count(loop, "phases", 0);
    assert_number(loop, "stutters/0/count", hits);
    assert_near(loop, "stutters/0/values/pairs/value", 20000, 0.01);
}

static void hitch_mostly(uint64_t iteration)
{
    narrow_phase(iteration && !is_hit(iteration, 3));
}

TEST(the_sample_tells_how_many_were_slow_where_most_are)
{
    const cJSON *loop = explain_with(hitch_mostly, 6000);
    assert_count(loop, "stutters", 1);
    assert_near(loop, "stutters/0/count", hits, 0.02);
    assert_near(loop, "stutters/0/typical_ns", 5.2e6, 0.02);
    assert_contains(json_string(loop, "stutters/0/text"), "An estimated ");
}

static void hitch_at_the_end(uint64_t iteration)
{
    narrow_phase(iteration >= 8000 && is_hit(iteration, 4));
}

TEST(a_stutter_that_sets_in_late_is_no_drift)
{
    const cJSON *loop = explain_with(hitch_at_the_end, 10000);
    assert_count(loop, "drifts", 0);
    assert_number(loop, "stutters/0/count", hits);
}

static void hitch_on_one_object(uint64_t iteration)
{
    static const char *const objects[] = {"liver", "skin", "tool"};
    for (int i = 0; i < 3; i++) {
        steptrace_begin_on("contact", objects[i]);
        script_now += i == 1 && is_hit(iteration, 20) ? 9000000 : 300000;
        steptrace_end("contact");
    }
}

TEST(a_stutter_names_its_object)
{
    assert_string(explain_with(hitch_on_one_object, 2000), "stutters/0/object", "skin");
}

static void stall_early_in_a_phase(uint64_t iteration)
{
    narrow_phase(iteration >= 700 && iteration < 900);
    script_step("log", iteration == 703 || iteration == 730 ? 60000000 : 1000);
}

TEST(a_spike_in_a_stretch_is_measured_against_the_stretch)
{
    const cJSON *loop = explain_with(stall_early_in_a_phase, 2000);
    assert_number(loop, "phases/0/first_iteration", 700);
    assert_near(loop, "phases/0/duration_ns", 24.2e6, 0.02);
    assert_count(loop, "spikes", 2);
    for (int i = 0; i < 2; i++) {
        const cJSON *spike = cJSON_GetArrayItem(json_at(loop, "spikes"), i);
        assert_near(spike, "typical_ns", 24.2e6, 0.05);
        assert_count(spike, "steps", 1);
        assert_string(spike, "steps/0/path/0", "log");
        assert_count(spike, "values", 0);
    }
}

/* As in the demo: a solver's sweeps scatter widely, and often alternate between few and many. */
static void sweep_unevenly(uint64_t iteration)
{
    double sweeps = iteration / 200 % 2 ? 3 + 40 * uniform(&random_state) : iteration % 2 ? 50 : 1;
    sweeps = iteration == 1100 ? 300 : round(sweeps);
    script_step("sweep", (uint64_t)(1e6 * sweeps));
    STEPTRACE_SET("sweeps", sweeps);
}

TEST(what_a_stutter_leaves_out_is_a_spike_however_noisy_the_run)
{
    const cJSON *loop = explain_with(sweep_unevenly, 2000);
    assert_count(loop, "stutters", 1);
    assert_count(loop, "stutters/0/values", 1);
    assert_count(loop, "spikes", 1);
    assert_number(loop, "spikes/0/iteration", 1100);
    /* The baseline follows the scatter, and does not stay at the one sweep before it. */
    assert_near(loop, "spikes/0/typical_ns", 4.2e6 + 23e6, 0.35);
}

static void start_cold(uint64_t iteration)
{
    narrow_phase(iteration <= 5);
}

TEST(slow_first_iterations_are_not_taken_for_the_typical_ones)
{
    const cJSON *loop = explain_with(start_cold, 500);
    assert_count(loop, "spikes", 5);
    assert_near(loop, "spikes/0/typical_ns", 5.2e6, 0.05);
}

static void begin_midway(uint64_t iteration)
{
    if (iteration >= 1500)
        script_step("chemistry", 4000000);
}

TEST(a_drift_names_a_step_that_began_to_run)
{
    assert_contains(json_string(explain_with(begin_midway, 3000), "drifts/0/text"),
                    "mostly as chemistry began to run in iteration 1500");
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
    assert_near(loop, "stutters/0/count", 3000.0 / (2 + _i), 0.02);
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
    for (size_t i = 0; i < outliers->kept_count; i++) {
        outliers->kept[i].cause = cause;
        profile->loops[0]->rows[outliers->kept[i].blamed->row].is_wait = cause == ST_SLOW_WAITING;
    }
    for (size_t i = 0; i < outliers->stutter_count; i++)
        outliers->stutters[i].cause = cause;
    return explain_profile(profile);
}

TEST(each_cause_has_its_words)
{
    static const char *const words[ST_SLOWDOWNS] = {
        [ST_SLOW_UNKNOWN] = "4.21 ms; solve/cg took 8.60 ms more; cg_iterations",
        [ST_SLOW_WORK] = "4.21 ms; solve/cg worked 8.60 ms more; cg_iterations",
        [ST_SLOW_PREEMPTED] =
            "4.21 ms; it lost the CPU to other programs or threads. That is the machine",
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
    assert_contains(json_string(loop, "stutters/0/text"), "8 iterations lost the CPU to other");
}

static void sweep_often_as_the_pile_grows(uint64_t iteration)
{
    uint64_t key = st_sample_key(iteration);
    bool is_slow = key % 100 < 25 + iteration / 25;
    script_step("sweep", 1000 + iteration * (is_slow ? 20000 + key / 100 % 60000 : 2000));
}

TEST(the_fast_iterations_are_not_called_typical_where_most_are_slow)
{
    scene_run((struct scene){.iterations = 2000, .extra = sweep_often_as_the_pile_grows});
    assert_contains(script_report("explain"), "on average, and the fast ones around them ");
}
