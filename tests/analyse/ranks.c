/* What explain says of a job, against the truth of every layout, behind a collective and a chain.
 */
#include <stdio.h>

#include "analyse/job.h"
#include "analyse/noise_source.h"
#include "profile/merge.h"

enum { JOBS = 4 * LAYOUTS };

static struct job job_of(int number, enum plant plant)
{
    uint64_t random = (uint64_t)number << 40 | plant;
    struct job job = {.seed = random, .plant = plant, .layout = number % LAYOUTS};
    job.is_chain = number / LAYOUTS % 2;
    job.iterations = number / LAYOUTS / 2 % 2 ? 3000 : 400;
    job.ranks = (int[]){2, 3, 5, 8, 24}[(int)(5 * uniform(&random))];
    job.guilty = (int)(job.ranks * uniform(&random));
    job.extra_ns = round(8e6 + 12e6 * uniform(&random));
    job.transfer_ns = (double[]){1e5, 1e6, 6e6}[(int)(3 * uniform(&random))];
    job.noise = 0.005 + 0.025 * uniform(&random);
    return job;
}

/* For cases with many plants, which would take long. */
static struct job small_job_of(int number, enum plant plant)
{
    struct job job = job_of(number, plant);
    job.iterations = job.iterations > 400 ? 1200 : 200;
    job.ranks = job.ranks > 8 ? 4 : job.ranks;
    job.guilty %= job.ranks;
    return job;
}

#define assert_said(loop, condition) \
    ck_assert_msg(condition, "%s fails in %.3000s", #condition, cJSON_PrintUnformatted(loop))

static bool blames(const cJSON *entry, const char *step)
{
    int depth = json_count(entry, "path");
    return depth &&
           !strcmp(cJSON_GetArrayItem(json_at(entry, "path"), depth - 1)->valuestring, step);
}

static void assert_host(const cJSON *entry, int rank)
{
    char host[32], named[64];
    snprintf(host, sizeof host, "node%d", rank);
    snprintf(named, sizeof named, "rank %d (%s)", rank, host);
    assert_string(entry, "host", host);
    assert_contains(json_string(entry, "text"), named);
}

static void assert_only_imbalance(const cJSON *loop, const struct job *job, const char *step)
{
    assert_count(loop, "rank_imbalances", 1);
    const cJSON *entry = json_at(loop, "rank_imbalances/0");
    assert_said(loop, blames(entry, step) && cJSON_IsTrue(json_at(entry, "certain")));
    assert_near(entry, "share", job->lost_share, 0.1);
    assert_host(entry, (int)json_number(entry, "slowest_rank"));
    if (job->plant != PLANT_IDLE)
        assert_said(loop, cJSON_IsTrue(json_at(entry, "moving")) == (job->plant == PLANT_MOVING));
    if (job->plant != PLANT_IDLE && job->plant != PLANT_MOVING)
        assert_number(entry, "slowest_rank", job->guilty);
}

/* Each of a list's entries blames force on the guilty rank. Where that moves, slow iterations
 * in a row may have no one step to blame. */
static void assert_all_blame_force(const cJSON *loop, const char *list, const struct job *job)
{
    for (const cJSON *entry = json_at(loop, list)->child; entry; entry = entry->next) {
        const cJSON *step = strcmp(list, "spikes") ? entry : json_find(entry, "steps/0");
        assert_said(loop, step && (blames(step, "force") ||
                                   (job->plant == PLANT_MOVING && !json_count(step, "path"))));
        assert_said(loop,
                    job->plant == PLANT_MOVING ||
                        (json_find(entry, "rank") && json_number(entry, "rank") == job->guilty));
    }
}

static const cJSON *explain_job(struct job *job)
{
    const cJSON *loop = explain_profile(job_run(job));
    assert_all_blame_force(loop, "spikes", job);
    assert_all_blame_force(loop, "stutters", job);
    assert_all_blame_force(loop, "phases", job);
    return loop;
}

TEST_LOOP(a_slow_rank_is_named_with_what_it_costs, JOBS)
{
    struct job job = job_of(_i, PLANT_FIXED);
    assert_only_imbalance(explain_job(&job), &job, "force");
}

TEST_LOOP(an_imbalance_that_moves_between_ranks_is_seen, JOBS)
{
    struct job job = job_of(_i, PLANT_MOVING);
    assert_only_imbalance(explain_job(&job), &job, "force");
}

TEST_LOOP(an_idle_rank_is_an_imbalance, JOBS)
{
    struct job job = job_of(_i, PLANT_IDLE);
    job.ranks = 2 + _i % 3;
    job.guilty = 1;
    assert_only_imbalance(explain_profile(job_run(&job)), &job, "force");
}

TEST_LOOP(a_phase_names_the_rank_and_step_that_worked, JOBS)
{
    struct job job = job_of(_i, PLANT_PHASE);
    const cJSON *loop = explain_job(&job);
    assert_only_imbalance(loop, &job, "force");
    assert_count(loop, "phases", 1);
    assert_near(loop, "phases/0/excess_ns", job.extra_ns, 0.1);
}

TEST_LOOP(a_spike_is_listed_once_however_far_the_waiting_spreads, JOBS)
{
    struct job job = job_of(_i, PLANT_SPIKE);
    job.extra_ns *= 5;
    const cJSON *loop = explain_job(&job);
    assert_count(loop, "spikes", 1);
    assert_number(loop, "spikes/0/iteration", floor(job.iterations / 4.0));
    assert_host(json_at(loop, "spikes/0"), job.guilty);
}

TEST_LOOP(one_long_spike_is_no_imbalance_and_hides_none, 2 * JOBS)
{
    struct job job = small_job_of(_i, PLANT_SPIKE);
    job.extra_ns = job.iterations * 8e6;
    job.more_ns = _i < JOBS ? 0 : 2e6;
    const cJSON *loop = explain_job(&job);
    assert_count(loop, "spikes", 1);
    assert_count(loop, "rank_imbalances", _i >= JOBS);
}

TEST(a_spike_on_all_ranks_is_not_laid_on_one)
{
    struct job job = job_of(0, PLANT_ALL);
    job.ranks = 5;
    const cJSON *loop = explain_profile(job_run(&job));
    assert_count(loop, "spikes", 1);
    assert_number(loop, "spikes/0/other_ranks", 4);
    assert_contains(json_string(loop, "spikes/0/text"), "force leapt on 4 other ranks too.");
}

TEST_LOOP(a_stutter_counts_each_slow_iteration_once, JOBS)
{
    struct job job = job_of(_i, PLANT_STUTTER);
    job.extra_ns *= 3;
    job.iterations = 1000;
    const cJSON *loop = explain_job(&job);
    assert_count(loop, "stutters", 1);
    assert_near(loop, "stutters/0/count", 50, 0.45);
    assert_only_imbalance(loop, &job, "force");
}

TEST_LOOP(output_on_one_rank_is_an_imbalance_and_nothing_else, JOBS)
{
    struct job job = job_of(_i, PLANT_OUTPUT);
    job.extra_ns *= 20;
    const cJSON *loop = explain_job(&job);
    assert_only_imbalance(loop, &job, "save");
    assert_said(loop, unusual_count(loop) == 1);
}

TEST(counts_that_are_summed_over_ranks_say_so)
{
    struct steptrace_profile *pool = st_profile_new();
    for (int rank = 0; rank < 3; rank++) {
        scene_start();
        for (int i = 0; i <= 200; i++) {
            STEPTRACE_ITERATION_SCOPE("step");
            script_step("force", 1000000);
            if (i % 10 == 3 || i % 10 == 4)
                script_step("rebuild", 5000000);
        }
        struct steptrace_profile *one = scene_profile();
        ck_assert_int_eq(st_profile_merge(pool, one, ST_MERGE_RANKS, &(struct st_error){0}), 0);
        st_profile_free(one);
    }
    assert_contains(json_string(explain_profile(pool), "occasional/0/text"),
                    "rebuild ran in 120 of 600 iterations, summed over the ranks, and took");
}

/* As in a live file, whose history is brought up to date less often than its totals. */
TEST_LOOP(a_history_that_lags_does_not_shorten_the_comparison, 2)
{
    struct steptrace_profile *pool = st_profile_new();
    for (int rank = 0; rank < 2; rank++) {
        scene_start();
        for (int i = 0; i <= 80 + 10 * (rank == _i); i++) {
            STEPTRACE_ITERATION_SCOPE("step");
            script_step("force", 1000000);
        }
        struct steptrace_profile *one = scene_profile();
        st_profile_find_loop(one, st_profile_string(one, "step"), false)->history.points = 4;
        ck_assert_int_eq(st_profile_merge(pool, one, ST_MERGE_RANKS, &(struct st_error){0}), 0);
        st_profile_free(one);
    }
    const struct st_loop *loop = st_profile_find_loop(pool, st_profile_string(pool, "step"), false);
    ck_assert_uint_eq(loop->common_iterations, 80);
    assert_count(explain_profile(pool), "rank_imbalances", 0);
}

TEST_LOOP(waiting_for_a_late_start_is_no_spike, JOBS)
{
    struct job job = job_of(_i, PLANT_BETWEEN);
    job.extra_ns *= 5;
    assert_number(explain_job(&job), "late_starts/0/rank", job.guilty);
}

TEST_LOOP(waiting_that_no_work_explains_is_a_spike, JOBS)
{
    struct job job = job_of(_i, PLANT_NETWORK);
    job.extra_ns *= 5;
    const cJSON *loop = explain_profile(job_run(&job));
    assert_count(loop, "spikes", 1);
    assert_said(loop, blames(json_at(loop, "spikes/0/steps/0"),
                             job.layout == EXCHANGE_IN_SOLVER ? "solver" : "exchange"));
    assert_count(loop, "rank_imbalances", 0);
}

TEST_LOOP(communication_is_told_from_waiting_for_other_ranks, 4 * JOBS)
{
    struct job job = small_job_of(
        _i, (enum plant[]){PLANT_NONE, PLANT_FIXED, PLANT_MOVING, PLANT_PHASE}[_i / JOBS]);
    const cJSON *efficiency = json_at(explain_profile(job_run(&job)), "efficiency");
    assert_near(efficiency, "load_balance", job.load_balance, 1e-6);
    assert_near(efficiency, "parallel", job.parallel_efficiency, 1e-6);
    assert_near(efficiency, "communication", job.parallel_efficiency / job.load_balance, 1e-6);
    assert_near(efficiency, "transfer_share", job.transfer_share, 0.02);
}

TEST(with_no_waiting_known_there_is_no_efficiency)
{
    struct job job = job_of(0, PLANT_FIXED);
    job.undeclared = true;
    ck_assert_ptr_null(json_find(explain_profile(job_run(&job)), "efficiency"));
}

TEST_LOOP(a_lost_cpu_names_the_rank_and_blames_no_step, 5 * JOBS)
{
    struct job job = small_job_of(_i, (enum plant[]){PLANT_FIXED, PLANT_MOVING, PLANT_PHASE,
                                                     PLANT_STUTTER, PLANT_SPIKE}[_i / JOBS]);
    job.is_preempted = true;
    job.transfer_ns = fmin(job.transfer_ns, 1e6); /* for more, see the next case */
    job.extra_ns *= job.plant == PLANT_SPIKE ? 50 : job.plant == PLANT_STUTTER ? 3 : 1;
    const cJSON *loop = explain_profile(job_run(&job));
    const char *chief = job.plant == PLANT_SPIKE ? "spikes/0" : "rank_imbalances/0";
    /* A rank that also waits for others may have lost the CPU then, so only a part is sure. */
    if (job.plant == PLANT_MOVING && !json_find(loop, "rank_imbalances/0/cause")) {
        assert_said(loop, job.is_chain || job.layout == EXCHANGE_FIRST);
        assert_said(loop, json_number(loop, "rank_imbalances/0/preempted_share") > 0.6);
        return;
    }
    assert_said(loop, json_find(loop, chief) && json_count(loop, "rank_imbalances") <= 1);
    for (const cJSON *kind = loop->child; kind; kind = kind->next) {
        for (const cJSON *entry = kind->child; cJSON_IsArray(kind) && entry; entry = entry->next) {
            assert_said(entry, !json_count(entry, json_find(entry, "path") ? "path" : "steps"));
            /* Where the rank moves, waiting for several in a row may have no one cause. */
            if (job.plant == PLANT_MOVING && entry != json_at(loop, chief))
                continue;
            assert_said(entry, strstr(json_string(entry, "text"), "lost the CPU"));
            assert_string(entry, "cause", "preempted");
            if (job.plant != PLANT_MOVING)
                assert_host(entry, job.guilty);
        }
    }
}

TEST(a_few_readings_show_a_rank_that_always_loses_the_cpu)
{
    struct job job = {1,
                      2,
                      1,
                      200,
                      PLANT_FIXED,
                      .is_preempted = true,
                      .read_every = 15,
                      .extra_ns = 8e6,
                      .noise = 0.03};
    assert_string(explain_profile(job_run(&job)), "rank_imbalances/0/cause", "preempted");
}

TEST(iterations_that_were_read_for_being_long_do_not_stand_for_the_rest)
{
    struct job job = {1,
                      2,
                      1,
                      400,
                      PLANT_STUTTER,
                      .is_preempted = true,
                      .read_every = 1000,
                      .more_ns = 6e6,
                      .extra_ns = 60e6};
    const cJSON *first = json_at(explain_profile(job_run(&job)), "rank_imbalances/0");
    assert_said(first, blames(first, "force") && !json_find(first, "cause"));
}

/* Of 16 ms lost in an iteration of 32, a quarter may have been in the 8 ms of waiting. */
TEST(the_cpu_that_a_rank_may_have_lost_while_waiting_excuses_nothing)
{
    struct job job = {
        1, 4, 2, 200, PLANT_FIXED, .is_preempted = true, .extra_ns = 16e6, .transfer_ns = 8e6};
    const cJSON *first = json_at(explain_profile(job_run(&job)), "rank_imbalances/0");
    assert_host(first, 2);
    assert_near(first, "preempted_share", 0.75, 0.01);
}

TEST(a_lost_cpu_does_not_excuse_a_step_that_is_uneven_anyway)
{
    struct job job = {
        1, 4, 2, 200, PLANT_FIXED, .is_preempted = true, .more_ns = 6e6, .extra_ns = 18e6};
    const cJSON *first = json_at(explain_profile(job_run(&job)), "rank_imbalances/0");
    assert_said(first, blames(first, "force") && !json_find(first, "cause"));
    assert_near(first, "preempted_share", 0.75, 0.01);
    assert_contains(json_string(first, "text"), "about 75% of that is from losing the CPU");
}

TEST_LOOP(a_machine_that_is_crowded_for_all_excuses_no_step, JOBS)
{
    struct job job = small_job_of(_i, _i % 3 ? PLANT_FIXED : PLANT_PHASE);
    job.crowding = 0.6;
    assert_only_imbalance(explain_profile(job_run(&job)), &job, "force");
}

TEST_LOOP(ranks_that_yield_while_they_wait_have_lost_no_cpu, LAYOUTS)
{
    struct job job = small_job_of(_i, PLANT_FIXED);
    job.yields = true;
    const cJSON *loop = explain_profile(job_run(&job));
    assert_only_imbalance(loop, &job, "force");
    assert_count(loop, "stutters", 0);
}

TEST_LOOP(noise_alone_is_no_imbalance, 2 * JOBS)
{
    struct job job = job_of(_i, PLANT_NONE);
    job.noise = 0.08;
    job.hiccups = 0.002;
    job.undeclared = _i >= JOBS;
    assert_count(explain_profile(job_run(&job)), "rank_imbalances", 0);
}

TEST_LOOP(with_no_waiting_known_no_step_is_blamed, 4 * JOBS)
{
    struct job job =
        job_of(_i, (enum plant[]){PLANT_FIXED, PLANT_MOVING, PLANT_PHASE, PLANT_SPIKE}[_i / JOBS]);
    job.undeclared = true;
    job.layout = job.layout == EXCHANGE_IN_FORCE ? EXCHANGE_LAST : job.layout;
    job.extra_ns *= job.plant == PLANT_SPIKE ? 3 : 1;
    const cJSON *loop = explain_profile(job_run(&job));
    const char *list = job.plant == PLANT_SPIKE ? "spikes" : "rank_imbalances";
    assert_count(loop, list, 1);
    for (const cJSON *kind = loop->child; kind; kind = kind->next)
        for (const cJSON *entry = kind->child; entry && strcmp(kind->string, "drifts") != 0;
             entry = entry->next)
            assert_said(loop, cJSON_IsFalse(json_find(entry, "certain")) ||
                                  json_find(entry, "either") ||
                                  (json_find(entry, "path") && !json_count(entry, "path")));
    const char *text = json_string(json_at(loop, list), "0/text");
    assert_contains(text, "force");
    assert_contains(text, job.layout == EXCHANGE_IN_SOLVER ? "solver" : "exchange");
    assert_contains(text, "the setting waits");
}
