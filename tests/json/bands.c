/* What a merge keeps by rank: bands, hosts, and the traces of the ranks at fault. */
#include "profile/hosts.h"
#include "json/saved.h"

enum { LATE = 70 };

/* Each iteration takes 1000 ns: 100 + rank of work, and then waiting. Rank LATE works 500 more in
 * iteration 3, which takes that much longer on all. Four ranks share a host. */
static steptrace_profile *rank_of(int rank, unsigned iterations, bool inner)
{
    scene_start();
    steptrace_declare_wait("halo");
    for (unsigned i = 0; i < iterations; i++) {
        STEPTRACE_ITERATION_SCOPE("step");
        scene_step("force", 100 + rank + (i == 3 && rank == LATE ? 500 : 0));
        if (inner)
            steptrace_iteration_begin("solver");
        scene_step("halo", 900 - rank + (i == 3 && rank != LATE ? 500 : 0));
        if (inner)
            steptrace_iteration_end("solver");
    }
    steptrace_profile *profile = snapshot();
    profile->run.rank = rank;
    profile->run.host = st_profile_string(profile, formatted("node%d", rank / 4));
    return profile;
}

static steptrace_profile *job_of(int ranks, unsigned iterations, bool inner)
{
    steptrace_profile *in[256];
    for (int rank = 0; rank < ranks; rank++)
        in[rank] = rank_of(rank, iterations, inner);
    return merged(ST_MERGE_RANKS, in, ranks);
}

static const cJSON *step_of(const steptrace_profile *profile)
{
    return json_at(as_json(profile), "loops/step");
}

TEST(a_small_job_has_a_band_for_each_rank)
{
    const cJSON *loop = step_of(reloaded(job_of(3, 10, false)));
    assert_number(loop, "by_rank/band_width", 1);
    ck_assert_int_eq(json_count(loop, "by_rank/bands"), 3);
    assert_number(loop, "by_rank/bands/2/work_ns", 1020);
    assert_number(loop, "by_rank/bands/2/wait_ns", 9480);
    assert_number(loop, "by_rank/bands/2/history/wait_ns/3", 1398);
    assert_number(loop, "steps/force/by_rank_ns/1", 1010);
}

TEST(a_band_keeps_its_slowest_rank_and_when_it_was_slow)
{
    const cJSON *loop = step_of(reloaded(job_of(130, 100, false)));
    assert_number(loop, "by_rank/band_width", 4);
    assert_number(loop, "by_rank/history/width", 2);
    ck_assert_int_eq(json_count(loop, "by_rank/bands"), 33);
    assert_number(loop, "by_rank/bands/32/ranks", 2);
    const cJSON *band = json_at(loop, "by_rank/bands/17");
    assert_number(band, "max_rank", LATE);
    assert_number(band, "max_work_ns", 17500);
    assert_number(band, "work_ns", 100 * (168 + 169 + 170 + 171) + 500);
    assert_number(band, "history/iterations/1", 8);
    assert_number(band, "history/max_work_ns/0", 171);
    assert_number(band, "history/max_work_ns/1", 170 + 250);
    assert_number(loop, "steps/force/by_rank_ns/17", json_number(band, "work_ns"));
}

TEST(waiting_in_an_inner_loop_is_waiting_in_the_outer_one)
{
    assert_number(step_of(job_of(3, 10, true)), "by_rank/bands/2/wait_ns", 9480);
}

TEST_LOOP(the_slowest_traces_are_different_iterations_from_the_rank_at_fault, 2)
{
    const cJSON *slowest = json_at(step_of(job_of(100, 10, _i)), "traces/slowest");
    assert_number(slowest, "0/iteration", 3);
    assert_number(slowest, "0/rank", LATE);
    assert_number(slowest, "0/wait_ns", 900 - LATE);
    assert_number(slowest, "1/rank", 99);
    for (int i = 2; i < ST_SLOWEST; i++)
        ck_assert_double_gt(json_number(cJSON_GetArrayItem(slowest, i), "iteration"),
                            json_number(cJSON_GetArrayItem(slowest, i - 1), "iteration"));
}

TEST(only_the_hosts_of_ranks_that_stand_out_are_saved)
{
    const steptrace_profile *job = reloaded(job_of(256, 10, false));
    ck_assert_str_eq(st_host_of(&job->hosts, LATE), "node17");
    ck_assert_str_eq(st_host_of(&job->hosts, 255), "node63");
    ck_assert_ptr_null(st_host_of(&job->hosts, 129));
}

static void assert_same_part(const cJSON *a, const cJSON *b, const char *path)
{
    ck_assert_msg(cJSON_Compare(json_at(a, path), json_at(b, path), true), "%s differs", path);
}

/* The ranks have unequal lengths, and are pooled in pairs at random, some through their JSON. */
TEST_LOOP(any_order_and_grouping_gives_the_same_detail, 3)
{
    enum { RANKS = 30 };
    steptrace_profile *in[RANKS];
    for (int i = 0; i < RANKS; i++)
        in[i] = rank_of(10 * i, i % 7 ? 60 : 300 + i * 11, _i == 2);
    const cJSON *chain = as_json(merged(ST_MERGE_RANKS, in, RANKS));
    unsigned seed = _i;
    for (int left = RANKS; left > 1; left--) {
        int taken = rand_r(&seed) % left;
        steptrace_profile *other = in[taken];
        in[taken] = in[left - 1];
        steptrace_profile *into = in[rand_r(&seed) % (left - 1)];
        ck_assert_int_eq(st_profile_merge(into, left % 3 ? other : reloaded(other), ST_MERGE_RANKS,
                                          &(struct st_error){0}),
                         0);
    }
    const cJSON *tree = as_json(in[0]);
    assert_same_part(chain, tree, "hosts");
    assert_same_part(chain, tree, "loops/step/by_rank");
    assert_same_part(chain, tree, "loops/step/steps/force/by_rank_ns");
    for (int i = 0; i < ST_SLOWEST; i++) {
        assert_same_part(chain, tree, formatted("loops/step/traces/slowest/%d/iteration", i));
        assert_same_part(chain, tree, formatted("loops/step/traces/slowest/%d/rank", i));
    }
}

TEST_LOOP(bands_that_would_lack_ranks_are_left_out, 2)
{
    steptrace_profile *old = job_of(2, 10, false), *one = rank_of(2, 10, false);
    st_loop_forget_bands(old->loops[0]);
    const cJSON *loop = step_of(MERGED(ST_MERGE_RANKS, _i ? old : one, _i ? one : old));
    assert_absent(loop, "by_rank");
    assert_absent(loop, "steps/force/by_rank_ns");
}

TEST(a_merge_of_runs_has_nothing_by_rank)
{
    const cJSON *json = as_json(MERGED(ST_MERGE_RUNS, job_of(2, 10, false), job_of(2, 10, false)));
    assert_absent(json, "hosts");
    assert_absent(json, "loops/step/by_rank");
}
