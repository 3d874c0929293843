/* Merges of ranks that ran unequal numbers of iterations. */
#include <errno.h>

#include "json/saved.h"

static steptrace_profile *on_node(steptrace_profile *profile)
{
    profile->run.host = st_profile_string(profile, "node");
    return profile;
}

/* `solve` takes `ns` more in each iteration, and every 100th has a checkpoint. */
static steptrace_profile *rank_of(int iterations, uint64_t ns)
{
    scene_start();
    steptrace_begin("main");
    for (int i = 1; i <= iterations; i++) {
        steptrace_iteration_begin("loop");
        scene_step("solve", ns * i);
        if (i % 100 == 0)
            scene_step("save", 1000000);
        steptrace_iteration_end("loop");
    }
    steptrace_end("main");
    return snapshot();
}

TEST_LOOP(a_rank_that_stopped_early_is_no_imbalance, 3)
{
    steptrace_profile *whole = rank_of(400, 10), *in[] = {whole, whole, whole};
    in[_i] = rank_of(150, 10);
    steptrace_profile *job = reloaded(merged(ST_MERGE_RANKS, in, 3));
    const cJSON *loop = json_at(as_json(job), "loops/loop");
    assert_number(loop, "common_iterations", 150);
    assert_number(loop, "steps/solve/ranks/max_ns", 10 * 400 * 401 / 2.0);
    assert_number(loop, "steps/solve/ranks/common/min_ns", 10 * 150 * 151 / 2.0);
    assert_number(loop, "steps/solve/ranks/common/max_ns", 10 * 150 * 151 / 2.0);
    assert_number(loop, "steps/save/ranks/common/max_ns", 1000000);
    assert_contains(printed(job, "table"), "compared over the first 150.");
    ck_assert_ptr_null(strstr(printed(job, "explain"), "imbalance costs"));
}

TEST(a_slow_rank_is_found_although_it_stopped_early)
{
    steptrace_profile *job = MERGED(ST_MERGE_RANKS, rank_of(90, 1000), on_node(rank_of(10, 3000)));
    assert_contains(
        printed(job, "explain"),
        "In solve the slowest rank, rank 1 (node), works 1.50 times as long as the mean one over");
}

TEST(common_iterations_end_with_a_point_of_the_widest_history)
{
    steptrace_profile *job = MERGED(ST_MERGE_RANKS, rank_of(299, 1), rank_of(3000, 1));
    const cJSON *loop = json_at(as_json(job), "loops/loop");
    assert_number(loop, "common_iterations", 296);
    assert_number(loop, "steps/save/ranks/common/max_ns", 2000000);
    assert_number(loop, "steps/solve/ranks/common/stddev_ns", 0);
}

TEST(even_ranks_and_merged_runs_have_no_common_figures)
{
    steptrace_profile *a = rank_of(5, 1), *b = rank_of(6, 1);
    assert_absent(as_json(MERGED(ST_MERGE_RANKS, a, a)), "loops/loop/common_iterations");
    steptrace_profile *runs = MERGED(ST_MERGE_RANKS, a, b);
    ck_assert_int_eq(st_profile_merge(runs, a, ST_MERGE_RUNS, &(struct st_error){0}), 0);
    assert_absent(as_json(runs), "loops/loop/common_iterations");
}

static steptrace_profile *rank_with_solver(int sweeps)
{
    scene_start();
    for (int i = 0; i < 10; i++) {
        STEPTRACE_ITERATION_SCOPE("loop");
        for (int sweep = 0; sweep < sweeps; sweep++) {
            STEPTRACE_ITERATION_SCOPE("solver");
            scene_step("smooth", 1000);
        }
    }
    return snapshot();
}

TEST(more_iterations_of_an_inner_loop_are_an_imbalance)
{
    steptrace_profile *job =
        MERGED(ST_MERGE_RANKS, rank_with_solver(2), on_node(rank_with_solver(6)));
    assert_contains(printed(reloaded(job), "explain"),
                    "In smooth the slowest rank, rank 1 (node), works 1.50 times");
}

TEST(the_api_refuses_a_rank_that_it_has_merged)
{
    steptrace_profile *ranks[3];
    for (int i = 0; i < 3; i++) {
        ranks[i] = rank_of(2, 1);
        ranks[i]->run.rank = i;
    }
    steptrace_profile *job = reloaded(ranks[0]);
    for (int i = 1; i < 3; i++)
        ck_assert_int_eq(steptrace_profile_merge(job, ranks[i], STEPTRACE_MERGE_RANKS), 0);
    ck_assert_int_eq(steptrace_profile_merge(job, ranks[1], STEPTRACE_MERGE_RANKS), -1);
    ck_assert_int_eq(errno, EINVAL);
    assert_contains(steptrace_error(), "rank 1 of one run");
    assert_number(as_json(job), "run/ranks", 3);
}
