/* How often diff catches a 10% slowdown of one step in 30, and how often it blames the same code.
 */
#include "analyse/comparisons.h"
#include "analyse/noise_source.h"
#include "base/array.h"
#include "profile/keep.h"

enum { MOST_RUNS = 40 };

struct trial {
    struct noise noise;
    int old_iterations, new_iterations;
    size_t repeats;
    bool without_history;
};

struct rates {
    double caught, false_alarms, covered;
};

static struct steptrace_profile *run(const struct trial *trial, uint64_t seed, int iterations,
                                     double slowdown)
{
    struct steptrace_profile *profile = noisy_run(seed, iterations, trial->noise, slowdown);
    if (trial->without_history)
        st_keep_no_history(profile->loops[0]);
    return profile;
}

/* Each old run meets each new one. The other 29 steps of a slowed run are the same code. */
static struct rates measure(struct trial trial, size_t runs)
{
    struct steptrace_profile *old[MOST_RUNS], *new[MOST_RUNS];
    for (size_t i = 0; i < runs; i++) {
        old[i] = run(&trial, i, trial.old_iterations, 0);
        new[i] = run(&trial, runs + i, trial.new_iterations, 0.1);
    }
    struct rates counts = {0};
    size_t starts = runs - trial.repeats + 1, pairs = starts * starts;
    for (size_t pair = 0; pair < pairs; pair++) {
        struct st_comparison comparison =
            compare_repeats(old + pair / starts, new + pair % starts, trial.repeats);
        const struct st_change *slowed = change_in(&comparison, "step17");
        bool caught = slowed->verdict == ST_VERDICT_SLOWER;
        counts.caught += caught;
        counts.false_alarms += comparison.verdicts[ST_VERDICT_SLOWER] > caught;
        counts.covered +=
            slowed->of[slowed->aspect].low <= 0.1 && 0.1 <= slowed->of[slowed->aspect].high;
        st_comparison_free(&comparison);
    }
    for (size_t i = 0; i < runs; i++) {
        st_profile_free(old[i]);
        st_profile_free(new[i]);
    }
    return (struct rates){counts.caught / pairs, counts.false_alarms / pairs,
                          counts.covered / pairs};
}

static const struct trial within_reach[] = {
    {{.own = 0.03}, 400, 400, 1, false},
    {{.own = 0.15}, 400, 400, 1, false},
    {{.own = 0.08, .correlation = 0.5}, 400, 400, 1, false},
    {{.own = 0.05, .correlation = 0.8}, 400, 400, 1, false},
    {{.own = 0.04, .correlation = 0.9}, 400, 400, 1, false},
    {{.shared = 0.04, .correlation = 0.9}, 400, 400, 1, false},
    {{.own = 0.02, .shared = 0.02, .correlation = 0.9, .jitter = 0.05}, 400, 400, 1, false},
    {{.own = 0.05, .correlation = 0.8}, 400, 700, 1, false},
    {{.own = 0.03, .correlation = 0.9}, 400, 400, 1, true},
    {{.own = 0.03, .between_runs = 0.01}, 50, 50, 3, false},
};

TEST_LOOP(a_slowdown_is_caught_and_the_same_code_is_not_blamed, ST_COUNT(within_reach))
{
    struct rates rates = measure(within_reach[_i], 12);
    ck_assert_double_ge(rates.caught, 0.95);
    ck_assert_double_le(rates.false_alarms, 0.05);
    ck_assert_double_ge(rates.covered, 0.95);
}

/* Chance alone often carries these past the threshold, so only the intervals prevent alarms. */
static const struct trial too_noisy[] = {
    {{.own = 0.2, .correlation = 0.9}, 400, 400, 1, false},
    {{.own = 0.2, .correlation = 0.9}, 200, 200, 1, true},
    {{.own = 0.03, .between_runs = 0.08}, 50, 50, 3, false},
};

TEST_LOOP(heavy_noise_does_not_raise_false_alarms, ST_COUNT(too_noisy))
{
    struct rates rates = measure(too_noisy[_i], MOST_RUNS);
    ck_assert_double_le(rates.false_alarms, 0.05);
}

/* The ratio of the estimated variance to the true one, which only many series can show. */
TEST_LOOP(the_variance_of_a_mean_is_estimated_within_a_quarter, 4)
{
    enum { SERIES = 1500, POINTS = 400 };
    const double correlation = (double[]){0, 0.5, 0.9, 0.9}[_i], jitter = _i == 3 ? 2 : 0;
    uint64_t random = 1;
    double estimated = 0, actual = 0;
    for (int series = 0; series < SERIES; series++) {
        double x[POINTS], level = normal(&random), mean = 0;
        for (int i = 0; i < POINTS; i++) {
            level = wander(&random, level, correlation);
            x[i] = level + (jitter ? jitter * normal(&random) : 0);
            mean += x[i] / POINTS;
        }
        estimated += st_uncertainty_of_mean(x, POINTS).variance;
        actual += mean * mean;
    }
    ck_assert_double_eq_tol(estimated / actual, 1, 0.25);
}
