#include <pthread.h>

#include "analyse/job.h"
#include "format/format.h"
#include "profile/merge.h"

static void add_rank(struct steptrace_profile *pool)
{
    struct st_error error;
    struct steptrace_profile *one = scene_profile();
    one->run.host = st_profile_string(one, "node");
    ck_assert_int_eq(st_profile_merge(pool, one, ST_MERGE_RANKS, &error), 0);
    st_profile_free(one);
}

/* Each iteration ends in a barrier. The slow rank computes `extra_ns` longer in `when`, or always.
 */
static const cJSON *explain_ranks(int ranks, int slow_rank, uint64_t extra_ns, int when,
                                  const char *wait)
{
    struct steptrace_profile *pool = st_profile_new();
    for (int rank = 0; rank < ranks; rank++) {
        scene_start();
        steptrace_declare_wait(wait);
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

TEST(a_rank_imbalance_reads_as_a_sentence)
{
    const cJSON *loop = explain_ranks(4, 2, 2000000, -1, "halo");
    ck_assert_int_eq(unusual_count(loop), 1);
    assert_string(loop, "rank_imbalances/0/waiting/path/0", "halo");
    assert_string(loop, "rank_imbalances/0/text",
                  "In compute the slowest rank, rank 2 (node), works 1.33 times as long as the "
                  "mean one; this "
                  "imbalance costs about 150 ms, 25% of the loop's time; the others wait in halo.");
}

TEST_LOOP(mirrored_steps_get_both_readings, 3)
{
    const int ranks = (int[]){2, 4, 7}[_i];
    const cJSON *loop = explain_ranks(ranks, ranks - 1, 2000000, -1, "vsync");
    ck_assert_int_eq(unusual_count(loop), 1);
    ck_assert(cJSON_IsFalse(json_at(loop, "rank_imbalances/0/certain")));
    assert_string(loop, "rank_imbalances/0/path/0", "compute");
    assert_number(loop, "rank_imbalances/0/slowest_rank", ranks - 1);
    assert_near(loop, "rank_imbalances/0/cost_ns", 200e6 * (ranks - 1) / ranks, 1e-9);
    assert_string(loop, "rank_imbalances/0/waiting/path/0", "halo");
    assert_near(loop, "rank_imbalances/0/waiting/cost_ns", 200e6 / ranks, 1e-9);
}

/* Rank r spends `us[r][i]` in each step i, which has the letter of that place as its name. */
static struct steptrace_profile *job_of(int ranks, const int us[][4], const char *waits)
{
    struct steptrace_profile *pool = st_profile_new();
    for (int rank = 0; rank < ranks; rank++) {
        scene_start();
        ck_assert_int_eq(steptrace_configure("waits", waits), 0);
        for (int i = 0; i <= 100; i++) {
            steptrace_iteration_begin("step");
            for (int step = 0; step < 3; step++)
                script_step((char[]){(char)('a' + step), '\0'}, 1000 * (uint64_t)us[rank][step]);
            steptrace_iteration_end("step");
            script_now += 1000 * (uint64_t)us[rank][3];
        }
        add_rank(pool);
    }
    return pool;
}

static void assert_certain(const cJSON *loop, const char *entry, bool wanted)
{
    ck_assert_int_eq(
        cJSON_IsTrue(json_at(json_at(json_at(loop, "rank_imbalances"), entry), "certain")), wanted);
}

TEST_LOOP(waiting_in_two_steps_is_certain_only_if_both_are_declared, 3)
{
    static const int us[][4] = {
        {4100, 50, 2050}, {4000, 2100, 100}, {6000, 100, 100}, {4050, 700, 1450}};
    const cJSON *loop = explain_profile(job_of(4, us, (const char *[]){"vsync", "c", "b,c"}[_i]));
    assert_count(loop, "rank_imbalances", 1);
    assert_certain(loop, "0", _i == 2);
    assert_string(loop, "rank_imbalances/0/path/0", "a");
    assert_number(loop, "rank_imbalances/0/slowest_rank", 2);
}

TEST_LOOP(two_steps_with_a_slow_rank_each_are_two_findings, 2)
{
    static const int us[][4] = {
        {3000, 3000, 4000}, {7000, 3000, 0}, {3000, 6000, 1000}, {3000, 3000, 4000}};
    const cJSON *loop = explain_profile(job_of(4, us, _i ? "c" : "vsync"));
    assert_count(loop, "rank_imbalances", 2);
    assert_certain(loop, "0", _i);
    assert_certain(loop, "1", _i);
    assert_number(loop, "rank_imbalances/1/slowest_rank", 2);
}

TEST_LOOP(time_between_iterations_could_be_the_work_or_the_waiting, 2)
{
    const int us[][4] = {{3000, 10, 10, _i * 2000}, {5000, 10, 10, 0}};
    const cJSON *loop = explain_profile(job_of(2, us, "vsync"));
    assert_count(loop, "rank_imbalances", 1);
    assert_certain(loop, "0", !_i);
}

TEST(totals_alone_give_a_lower_bound_even_where_waiting_is_nested)
{
    struct job job = {1, 4, 2, 400, PLANT_PHASE, EXCHANGE_IN_FORCE, .extra_ns = 8e6};
    struct steptrace_profile *profile = job_run(&job);
    st_loop_forget_iterations(profile->loops[0]);
    const cJSON *loop = explain_profile(profile);
    assert_string(loop, "rank_imbalances/0/path/1", "force");
    assert_number(loop, "rank_imbalances/0/slowest_rank", 2);
    assert_contains(json_string(loop, "rank_imbalances/0/text"), "costs at least 600 ms");
}

TEST(a_run_with_no_loop_gets_a_verdict_from_its_totals)
{
    struct steptrace_profile *pool = st_profile_new();
    for (int rank = 0; rank < 4; rank++) {
        scene_start();
        steptrace_declare_wait("MPI_Allreduce");
        script_step("MPI_Allreduce", 0);
        for (int i = 0; i < 10; i++) {
            script_now += rank == 1 ? 8000000 : 4000000;
            script_step("MPI_Allreduce", rank == 1 ? 2000000 : 6000000);
        }
        add_rank(pool);
    }
    char *table = st_format_render(st_format_by_name("table", &(struct st_error){0}), pool,
                                   &(struct st_print_options){0}, NULL);
    assert_contains(table, "Parallel efficiency 50.0%: load balance 62.5%, communication 80.0%.");
    free(table);
    const cJSON *loop = explain_profile(pool);
    assert_number(loop, "efficiency/transfer_share", 0.2);
    ck_assert(cJSON_IsTrue(json_at(loop, "efficiency/transfer_at_most")));
    assert_string(
        loop, "rank_imbalances/0/text",
        "In the whole program the slowest rank, rank 1 (node), works 1.60 times as long as "
        "the mean one; this imbalance costs at least 30.0 ms, 30% of the run; the others "
        "wait in MPI_Allreduce.");
}

TEST(even_ranks_have_no_finding)
{
    ck_assert_int_eq(unusual_count(explain_ranks(4, 0, 0, -1, "halo")), 0);
}

TEST(a_spike_that_holds_up_all_ranks_is_listed_once_with_its_cause)
{
    const cJSON *loop = explain_ranks(7, 6, 9000000, 42, "vsync");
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
    assert_contains(json_string(loop, "rank_imbalances/0/text"), "which runs on 1 of 4 ranks");
}

struct task {
    steptrace_parent parent;
    uint64_t start_ns, ns;
};

static void *work(void *argument)
{
    const struct task *task = argument;
    script_now = task->start_ns;
    steptrace_begin_under(task->parent, "kernel");
    script_now += task->ns;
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
        struct task tasks[] = {{steptrace_here(), script_now, 1000000},
                               {steptrace_here(), script_now, longest_ns}};
        for (int t = 0; t < 2; t++)
            ck_assert_int_eq(pthread_create(&threads[t], NULL, work, &tasks[t]), 0);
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

TEST(threads_with_nothing_to_do_count_as_idle)
{
    scene_start();
    for (int i = 0; i <= 200; i++) {
        STEPTRACE_ITERATION_SCOPE("step");
        STEPTRACE_SCOPE("assemble");
        int busy = i % 20 == 1 ? 4 : 1;
        pthread_t threads[4];
        struct task task = {steptrace_here(), script_now, 4000000 / busy};
        for (int t = 0; t < busy; t++)
            ck_assert_int_eq(pthread_create(&threads[t], NULL, work, &task), 0);
        for (int t = 0; t < busy; t++)
            pthread_join(threads[t], NULL);
        script_now += 4000000;
    }
    assert_near(explain_profile(scene_profile()), "thread_imbalances/0/cost_ns", 190 * 3e6, 1e-9);
}

TEST(even_threads_have_no_finding)
{
    ck_assert_int_eq(unusual_count(explain_threads(1050000)), 0);
}
