/* Profiles that releases saved, most under a scripted clock and with a double of the CUDA driver.
 */
#include <math.h>
#include <stdlib.h>

#include "json/saved.h"

/* Fields may be added to the format, and none may change. */
static void assert_includes(const cJSON *got, const cJSON *wanted)
{
    const char *key = wanted->string ? wanted->string : "an element";
    ck_assert_msg(got && got->type == wanted->type, "%s is lost", key);
    if (cJSON_IsArray(wanted))
        ck_assert_int_eq(cJSON_GetArraySize(got), cJSON_GetArraySize(wanted));
    const cJSON *element = got->child;
    for (const cJSON *part = wanted->child; part; part = part->next) {
        assert_includes(
            part->string ? cJSON_GetObjectItemCaseSensitive(got, part->string) : element, part);
        element = element ? element->next : NULL;
    }
    if (cJSON_IsNumber(wanted))
        ck_assert_double_eq_tol(got->valuedouble, wanted->valuedouble,
                                fabs(wanted->valuedouble) * 1e-15 + 1e-300);
    /* A long double has more digits on some machines. */
    if (cJSON_IsString(wanted) && strcmp(got->valuestring, wanted->valuestring) != 0) {
        double number = strtod(wanted->valuestring, NULL);
        ck_assert_msg(number != 0 && number == strtod(got->valuestring, NULL), "%s differs", key);
    }
}

TEST_LOOP(a_profile_saved_by_a_release_loads_whole, 7)
{
    const char *name =
        (const char *[]){"profile-1.0",  "history-1.0", "ranks-1.0",   "workers-gpu-1.0",
                         "eventful-1.1", "ranks-1.1",   "measured-1.1"}[_i];
    steptrace_profile *profile = parsed(fixture(name));
    assert_includes(as_json(profile), json_parse(fixture(name)));
    assert_same_in_every_format(reloaded(profile), profile);
}

/* 1,100 iterations. `solve` takes 10 or 11 ns, but 900 in iteration 777. */
TEST(widened_history_of_release_1_0_keeps_its_spike_and_period)
{
    steptrace_profile *profile = parsed(fixture("history-1.0"));
    const cJSON *loop = json_at(as_json(profile), "loops/sim");
    assert_number(loop, "history/width", 4);
    assert_number(loop, "steps/solve/total_ns", 549 * 10 + 549 * 11 + 900);
    assert_number(loop, "steps/solve/history/sum/194", 10 + 900 + 10 + 11);
    assert_number(loop, "steps/solve/history/max_at/194", 1);
    assert_number(loop, "values/cells/mean", 550);
    assert_contains(printed(profile, "explain"), "Iteration 777 took 900 ns");
    assert_contains(printed(profile, "explain"), "it runs every 100 iterations");
}

/* In each of 8 counted iterations, ranks 0 to 2 compute for 4,000, 4,100 and 6,000 ns. */
TEST(merged_ranks_of_release_1_0_keep_their_spread)
{
    steptrace_profile *profile = parsed(fixture("ranks-1.0"));
    const cJSON *loop = json_at(as_json(profile), "loops/sim");
    assert_number(loop, "steps/compute/ranks/min_ns", 32000);
    assert_number(loop, "steps/compute/ranks/mean_ns", 37600);
    assert_number(loop, "steps/compute/ranks/max_rank", 2);
    assert_number(loop, "steps/log/ranks/count", 1);
    assert_number(loop, "problems/stray/first_iteration", 3);
    assert_contains(printed(profile, "explain"),
                    "in compute the slowest rank, rank 2, works 1.28 times");
}

/* In each of 3 counted iterations two workers take 1 and 3 us, and the GPU 21, 22 and 23 us. */
TEST(workers_and_gpu_results_of_release_1_0_keep_their_figures)
{
    const cJSON *loop = json_at(as_json(parsed(fixture("workers-gpu-1.0"))), "loops/sim");
    assert_number(loop, "steps/kernel/worker_ns", 12000);
    assert_number(loop, "steps/kernel/threads/imbalance", 1.5);
    assert_number(loop, "steps/stencil/gpu/total_ns", 66000);
    assert_number(loop, "steps/stencil/gpu_history/sum/3", 23000);
    assert_number(loop, "steps/graph/gpu/unmeasured_reasons/capturing", 1);
    assert_number(loop, "steps/copy/gpu/pending", 1);
}
