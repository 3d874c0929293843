#include <pthread.h>

#include "analyse/scene.h"
#include "profile/merge.h"

static void add_rank(struct steptrace_profile *pool)
{
    struct st_error error;
    struct steptrace_profile *one = scene_profile();
    ck_assert_int_eq(st_profile_merge(pool, one, ST_MERGE_RANKS, &error), 0);
    st_profile_free(one);
}

/* Each iteration ends in a barrier. The slow rank computes `extra_ns` longer in `when`, or always.
 */
static const cJSON *explain_ranks(int ranks, int slow_rank, uint64_t extra_ns, int when)
{
    struct steptrace_profile *pool = st_profile_new();
    for (int rank = 0; rank < ranks; rank++) {
        scene_start();
        for (int i = 0; i <= 100; i++) {
            uint64_t late_ns = when < 0 || i == when ? extra_ns : 0;
            STEPTRACE_ITERATION_BEGIN("step");
            script_step("compute", 4000000 + (rank == slow_rank ? late_ns : 0));
            script_step("halo", 100000 + (rank == slow_rank ? 0 : late_ns));
            if (i % 25 == 0 && rank == 0)
                script_step("log", 1000);
            STEPTRACE_ITERATION_END("step");
        }
        add_rank(pool);
    }
    return explain_profile(pool);
}

TEST_LOOP(a_slow_rank_is_named_and_those_that_wait_for_it_are_not, 3)
{
    const int ranks = (int[]){2, 4, 7}[_i];
    const cJSON *loop = explain_ranks(ranks, ranks - 1, 2000000, -1);
    ck_assert_int_eq(unusual_count(loop), 1);
    assert_string(loop, "rank_imbalances/0/path/0", "compute");
    assert_number(loop, "rank_imbalances/0/slowest_rank", ranks - 1);
    assert_near(loop, "rank_imbalances/0/cost_ns", 200e6 * (ranks - 1) / ranks, 1e-9);
    assert_string(loop, "rank_imbalances/0/waiting/path/0", "halo");
}

TEST(a_rank_imbalance_reads_as_a_sentence)
{
    assert_string(explain_ranks(4, 2, 2000000, -1), "rank_imbalances/0/text",
                  "Slowest is rank 2, which spent 600 ms in compute, 1.33 times the mean "
                  "rank's; this imbalance costs about 150 ms, 25% of the loop's time; the others "
                  "seem to wait in halo.");
}

TEST(waiting_that_is_split_over_two_steps_is_not_blamed)
{
    static const uint64_t compute[] = {4100, 4000, 6000, 4050}, halo[] = {50, 2100, 100, 700};
    struct steptrace_profile *pool = st_profile_new();
    for (int rank = 0; rank < 4; rank++) {
        scene_start();
        for (int i = 0; i <= 100; i++) {
            STEPTRACE_ITERATION_SCOPE("step");
            script_step("compute", 1000 * compute[rank]);
            script_step("halo", 1000 * halo[rank]);
            script_step("allreduce", 1000 * (6200 - compute[rank] - halo[rank]));
        }
        add_rank(pool);
    }
    const cJSON *loop = explain_profile(pool);
    assert_count(loop, "rank_imbalances", 1);
    assert_number(loop, "rank_imbalances/0/slowest_rank", 2);
}

TEST(even_ranks_have_no_finding)
{
    ck_assert_int_eq(unusual_count(explain_ranks(4, 0, 0, -1)), 0);
}

TEST(a_spike_that_holds_up_all_ranks_is_listed_once_with_its_cause)
{
    const cJSON *loop = explain_ranks(7, 6, 9000000, 42);
    assert_count(loop, "spikes", 1);
    assert_number(loop, "spikes/0/iteration", 42);
    assert_contains(json_string(loop, "spikes/0/text"), "; either compute or halo was slow,");
    assert_count(loop, "spikes/0/steps", 0);
}

TEST_LOOP(waiting_for_the_checkpoint_of_one_rank_is_imbalance_and_no_spike, 2)
{
    struct steptrace_profile *pool = st_profile_new();
    for (int rank = 0; rank < 4; rank++) {
        scene_start();
        for (int i = 0; i < (_i ? 3000 : 400); i++) {
            uint64_t save_ns = i % 50 ? 0 : 90000000;
            STEPTRACE_ITERATION_BEGIN("step");
            script_step("compute", 4000000);
            if (save_ns && rank == 0)
                script_step("save", save_ns);
            script_step("halo", 100000 + (rank ? save_ns : 0));
            STEPTRACE_ITERATION_END("step");
        }
        add_rank(pool);
    }
    const cJSON *loop = explain_profile(pool);
    assert_count(loop, "spikes", 0);
    assert_number(loop, "periodic/0/every", 50);
    ck_assert_int_eq(unusual_count(loop), 1);
    assert_string(loop, "rank_imbalances/0/path/0", "save");
    assert_string(loop, "rank_imbalances/0/waiting/path/0", "halo");
    assert_contains(json_string(loop, "rank_imbalances/0/text"), "(it runs on 1 of 4 ranks)");
}

struct job {
    steptrace_parent parent;
    uint64_t start_ns, ns;
};

static void *work(void *argument)
{
    const struct job *job = argument;
    script_now = job->start_ns;
    steptrace_begin_under(job->parent, "kernel");
    script_now += job->ns;
    steptrace_end("kernel");
    return NULL;
}

static const cJSON *explain_threads(uint64_t longest_ns)
{
    scene_start();
    for (int i = 0; i <= 10; i++) {
        STEPTRACE_ITERATION_BEGIN("step");
        STEPTRACE_BEGIN("assemble");
        pthread_t threads[2];
        struct job jobs[] = {{steptrace_here(), script_now, 1000000},
                             {steptrace_here(), script_now, longest_ns}};
        for (int t = 0; t < 2; t++)
            ck_assert_int_eq(pthread_create(&threads[t], NULL, work, &jobs[t]), 0);
        for (int t = 0; t < 2; t++)
            pthread_join(threads[t], NULL);
        script_now += longest_ns;
        STEPTRACE_END("assemble");
        STEPTRACE_ITERATION_END("step");
    }
    return explain_profile(scene_profile());
}

TEST(uneven_threads_are_named_with_what_they_cost)
{
    assert_string(explain_threads(3000000), "thread_imbalances/0/text",
                  "In assemble/kernel the busiest of 2 threads works 1.50 times as long as their "
                  "mean; this imbalance costs about 10.0 ms, 33% of the loop's time.");
}

TEST(even_threads_have_no_finding)
{
    ck_assert_int_eq(unusual_count(explain_threads(1050000)), 0);
}
