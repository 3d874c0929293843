/* What diff makes of particular rows. */
#include "analyse/comparisons.h"

static struct st_comparison compare(struct steptrace_profile *old, struct steptrace_profile *new)
{
    struct st_comparison comparison = compare_repeats(&old, &new, 1);
    st_profile_free(old);
    st_profile_free(new);
    return comparison;
}

static void assert_verdict(struct st_comparison comparison, const char *name,
                           enum st_verdict verdict)
{
    ck_assert_int_eq(change_in(&comparison, name)->verdict, verdict);
    st_comparison_free(&comparison);
}

static struct st_comparison compare_exact(int iterations, double slowdown)
{
    struct steptrace_profile *old = noisy_run(0, iterations, (struct noise){0}, 0);
    return compare(old, noisy_run(0, iterations, (struct noise){0}, slowdown));
}

TEST(without_noise_the_threshold_alone_decides)
{
    assert_verdict(compare_exact(3, 0.051), "step17", ST_VERDICT_SLOWER);
    assert_verdict(compare_exact(3, 0.05), "step17", ST_VERDICT_SAME);
    assert_verdict(compare_exact(3, 0), "step17", ST_VERDICT_SAME);
    assert_verdict(compare_exact(3, -0.2), "step17", ST_VERDICT_FASTER);
}

TEST(one_iteration_proves_nothing)
{
    assert_verdict(compare_exact(2, 1), "step17", ST_VERDICT_UNSURE);
}

/* A step `work`, and another. */
static struct steptrace_profile *pair(const char *name, uint64_t ns, int every, int iterations)
{
    scene_start();
    for (int i = 0; i < iterations; i++) {
        STEPTRACE_ITERATION_BEGIN("animate");
        script_step("work", 1000000);
        if (i % every == 0)
            script_step(name, ns);
        STEPTRACE_ITERATION_END("animate");
    }
    return scene_profile();
}

TEST(a_tiny_step_is_not_judged)
{
    struct steptrace_profile *old = pair("speck", 100, 1, 50);
    assert_verdict(compare(old, pair("speck", 300, 1, 50)), "speck", ST_VERDICT_TINY);
}

TEST(a_tiny_step_that_became_large_is_judged)
{
    struct steptrace_profile *old = pair("speck", 100, 1, 50);
    assert_verdict(compare(old, pair("speck", 30000, 1, 50)), "speck", ST_VERDICT_SLOWER);
}

TEST(a_renamed_step_is_removed_and_added_and_no_regression)
{
    struct steptrace_profile *old = pair("before", 500000, 1, 50);
    struct st_comparison comparison = compare(old, pair("after", 500000, 1, 50));
    ck_assert_uint_eq(comparison.verdicts[ST_VERDICT_SLOWER], 0);
    ck_assert_int_eq(change_in(&comparison, "before")->verdict, ST_VERDICT_REMOVED);
    assert_verdict(comparison, "after", ST_VERDICT_ADDED);
}

TEST_LOOP(a_slower_checkpoint_is_caught, 2)
{
    struct steptrace_profile *old = pair("save", 50000000, 20, 401);
    assert_verdict(compare(old, pair("save", 60000000, 20, _i ? 601 : 401)), "save",
                   ST_VERDICT_SLOWER);
}

TEST(a_checkpoint_is_not_blamed_for_where_the_run_stopped)
{
    struct steptrace_profile *old = pair("save", 50000000, 100, 399);
    struct st_comparison comparison = compare(old, pair("save", 50000000, 100, 401));
    ck_assert_uint_eq(comparison.verdicts[ST_VERDICT_SLOWER], 0);
    st_comparison_free(&comparison);
}

TEST(what_the_scene_does_to_both_runs_hides_no_slowdown)
{
    struct scene scene = {1, 400, .contacts = CONTACTS_WAVE, .drift = 2, .checkpoint_every = 399};
    scene_run(scene);
    struct steptrace_profile *old = scene_profile();
    scene =
        (struct scene){2, 400, .contacts = CONTACTS_WAVE, .drift = 2.4, .checkpoint_every = 399};
    scene_run(scene);
    assert_verdict(compare(old, scene_profile()), "cg", ST_VERDICT_SLOWER);
}

static struct steptrace_profile *with_gpu_time(uint64_t ns)
{
    struct steptrace_profile *profile = pair("launch", 5000, 1, 50);
    for (int i = 0; i < 49; i++)
        st_distribution_add(&profile->loops[0]->rows[2].figures.gpu.call, ns);
    return profile;
}

TEST(gpu_time_is_compared_apart_from_the_launch)
{
    struct steptrace_profile *old = with_gpu_time(400000);
    struct st_comparison comparison = compare(old, with_gpu_time(500000));
    const struct st_change *host = change_in(&comparison, "launch"), *gpu = host + 1;
    ck_assert(host->verdict == ST_VERDICT_SAME && gpu->gpu && gpu->verdict == ST_VERDICT_SLOWER);
    ck_assert_double_eq(gpu->of[ST_TOTAL].change, 0.25);
    st_comparison_free(&comparison);
}

TEST(a_longer_run_is_no_regression_of_the_program_around_it)
{
    struct steptrace_profile *runs[4];
    for (int i = 0; i < 4; i++) {
        st_profile_free(pair("save", 1000, 1, i < 2 ? 50 : 100));
        script_step("tidy", 7000000);
        runs[i] = scene_profile();
    }
    struct st_comparison comparison = compare_repeats(runs, runs + 2, 2);
    ck_assert_uint_eq(comparison.verdicts[ST_VERDICT_SLOWER], 0);
    assert_verdict(comparison, "tidy", ST_VERDICT_SAME);
    for (int i = 0; i < 4; i++)
        st_profile_free(runs[i]);
}

TEST(student_t_matches_the_tables)
{
    ck_assert_double_eq_tol(st_student_t(1, 0.05), 12.706, 1e-3);
    ck_assert_double_eq_tol(st_student_t(2, 0.05), 4.303, 1e-3);
    ck_assert_double_eq_tol(st_student_t(9, 0.01), 3.250, 1e-3);
    ck_assert_double_eq_tol(st_student_t(30, 0.001), 3.646, 1e-3);
}
