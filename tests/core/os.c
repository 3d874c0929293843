/* The kernel's figures and the causes drawn from them, with a kernel that the test plays. */
#include <stdlib.h>
#include <steptrace/profile.h>

#include "compare/compare.h"
#include "core/core.h"
#include "runtime/snapshot.h"
#include "runtime/state.h"

enum { US = 1000, MS = 1000000, READING_NS = 2 * US };

static struct st_os_totals kernel;
static bool has_proc = true;
static uint64_t readings, resident, lost_in_reading_ns;

static void work(uint64_t ns)
{
    script_now += ns;
    kernel.cpu_ns += ns;
}

static void sleep_for(uint64_t ns)
{
    script_now += ns;
    kernel.voluntary_switches++;
}

static void lose_the_cpu(uint64_t ns)
{
    script_now += ns;
    kernel.runnable_ns += ns;
    kernel.forced_switches++;
}

static void fault(uint64_t ns)
{
    work(ns);
    kernel.system_ns += ns;
    kernel.minor_faults += ns / 1500;
}

static void fault_on_a_busy_machine(uint64_t ns)
{
    fault(ns * 9 / 20);
    work(ns * 3 / 20);
    lose_the_cpu(ns * 8 / 20);
}

static void swap_in(uint64_t ns)
{
    for (int page = 0; page < 100; page++) {
        sleep_for(ns / 100);
        kernel.major_faults++;
    }
}

static void wake_late(uint64_t ns)
{
    sleep_for(ns / 10);
    script_now += ns - ns / 10;
    kernel.runnable_ns += ns - ns / 10;
}

static void sleep_and_lose(uint64_t ns)
{
    sleep_for(ns - ns / 4);
    lose_the_cpu(ns / 4);
}

static bool read_scripted(struct st_os_totals *totals, uint64_t *resident_bytes)
{
    if (resident_bytes && has_proc)
        *resident_bytes = resident;
    readings++;
    work(READING_NS);
    *totals = kernel;
    totals->runnable_ns = has_proc ? kernel.runnable_ns : ST_OS_UNKNOWN;
    if (lost_in_reading_ns)
        lose_the_cpu(lost_in_reading_ns);
    return true;
}

static void start(void)
{
    st_runtime.read_os = read_scripted;
    script_start(1);
}

static struct steptrace_profile *profile;

static const struct st_loop *loop_named(const char *name)
{
    struct st_error error;
    st_profile_free(profile);
    profile = st_snapshot(&error);
    return st_profile_find_loop(profile, st_profile_find_string(profile, name), false);
}

static const struct st_outlier *outlier_at(const struct st_loop *loop, uint64_t number)
{
    const struct st_outlier *outlier = loop->outliers.kept;
    for (; outlier < loop->outliers.kept + loop->outliers.kept_count; outlier++)
        if (outlier->whole.number == number)
            return outlier;
    ck_abort_msg("iteration %d is no outlier", (int)number);
}

static double share(const struct st_loop *loop, enum st_os_quantity quantity)
{
    const struct st_figures *figures = &loop->rows->figures;
    return (double)figures->amounts.of[st_runtime.meters.os + quantity] / (double)figures->call.sum;
}

static const struct {
    void (*plant)(uint64_t);
    enum st_slowdown cause, without_proc;
} plants[] = {
    {work, ST_SLOW_WORK, ST_SLOW_WORK},
    {sleep_for, ST_SLOW_BLOCKED, ST_SLOW_BLOCKED},
    {lose_the_cpu, ST_SLOW_PREEMPTED, ST_SLOW_PREEMPTED},
    {fault, ST_SLOW_PAGE_FAULTS, ST_SLOW_PAGE_FAULTS},
    {fault_on_a_busy_machine, ST_SLOW_PAGE_FAULTS, ST_SLOW_PAGE_FAULTS},
    {swap_in, ST_SLOW_PAGE_FAULTS, ST_SLOW_PAGE_FAULTS},
    {sleep_and_lose, ST_SLOW_BLOCKED, ST_SLOW_UNKNOWN},
    {wake_late, ST_SLOW_PREEMPTED, ST_SLOW_BLOCKED},
};

TEST_LOOP(a_rank_that_yields_while_it_waits_has_lost_nothing_to_the_machine, 2)
{
    bool is_rank = _i;
    start();
    steptrace_configure("rank", is_rank ? "1" : "none");
    steptrace_declare_wait("barrier");
    ITERATIONS (i, "sim", 200) {
        steptrace_begin("solve");
        work(5 * MS);
        lose_the_cpu(i == 100 ? 40 * MS : 0);
        steptrace_next("solve", "barrier");
        work(20 * US);
        lose_the_cpu(i == 150 ? 40 * MS : 0);
        steptrace_end("barrier");
    }
    const struct st_loop *loop = loop_named("sim");
    ck_assert_int_eq(outlier_at(loop, 100)->cause, ST_SLOW_PREEMPTED);
    ck_assert_int_eq(outlier_at(loop, 150)->cause, is_rank ? ST_SLOW_WAITING : ST_SLOW_PREEMPTED);
}

/* Long and short iterations, back to back and paced, with and without /proc. */
TEST_LOOP(a_spike_has_the_cause_that_was_planted, 6)
{
    uint64_t usual_ns = _i % 2 ? 20 * US : 5 * MS;
    bool is_paced = _i / 2 == 1;
    has_proc = _i / 2 != 2;
    start();
    for (size_t i = 0; i < 1000 * ST_COUNT(plants); i++) {
        steptrace_iteration_begin("sim");
        steptrace_begin("solve");
        work(usual_ns);
        if (i % 1000 == 777)
            plants[i / 1000].plant(20 * MS);
        steptrace_end("solve");
        steptrace_iteration_end("sim");
        if (is_paced)
            sleep_for(3 * usual_ns);
    }
    const struct st_loop *loop = loop_named("sim");
    for (size_t k = 0; k < ST_COUNT(plants); k++) {
        const struct st_outlier *spike = outlier_at(loop, 1000 * k + 777);
        ck_assert_int_eq(spike->cause, has_proc ? plants[k].cause : plants[k].without_proc);
        ck_assert_uint_eq(spike->blamed_count, spike->cause != ST_SLOW_PREEMPTED);
    }
}

TEST_LOOP(readings_keep_to_their_ration_and_sleep_between_iterations_is_not_in_them, 4)
{
    static const uint64_t lengths[] = {US, 40 * US, 700 * US, 10 * MS};
    start();
    for (int i = 0; i < 50000; i++) {
        steptrace_iteration_begin("sim");
        work(lengths[_i] * 3 / 4);
        sleep_for(lengths[_i] / 4);
        steptrace_iteration_end("sim");
        sleep_for(lengths[_i]);
    }
    ck_assert_uint_le(readings * READING_NS, script_now / 300);
    const struct st_loop *loop = loop_named("sim");
    if (lengths[_i] > 10 * READING_NS) {
        ck_assert_double_eq_tol(share(loop, ST_OS_BLOCKED), 0.25, 0.06);
        ck_assert_double_eq_tol(share(loop, ST_OS_CPU), 0.75, 0.06);
    }
    ck_assert_double_eq(share(loop, ST_OS_PREEMPTED), 0);
}

TEST_LOOP(short_iterations_that_follow_at_once_are_sampled_too, 3)
{
    static const uint64_t lengths[] = {40 * US, 200 * US, 600 * US};
    start();
    ITERATIONS (i, "sim", 50000) {
        work(lengths[_i] * 3 / 4);
        sleep_for(lengths[_i] / 4);
    }
    ck_assert_uint_le(readings * READING_NS, script_now / 300);
    ck_assert_double_eq_tol(share(loop_named("sim"), ST_OS_BLOCKED), 0.25, 0.06);
}

TEST(the_loops_shares_are_true_though_mostly_slow_iterations_are_read)
{
    start();
    ITERATIONS (i, "sim", 100000) {
        work(30 * US);
        if (i % 1000 == 500)
            lose_the_cpu(10 * MS);
    }
    const struct st_loop *loop = loop_named("sim");
    ck_assert_double_eq_tol(share(loop, ST_OS_PREEMPTED), 0.25, 0.01);
    ck_assert_double_eq_tol(share(loop, ST_OS_CPU), 0.75, 0.02);
    ck_assert_uint_eq(loop->outliers.stutter_count, 1);
    ck_assert(loop->outliers.stutters->cause == ST_SLOW_PREEMPTED);
    ck_assert(loop->outliers.stutters->row == ST_NONE && loop->outliers.stutters->count == 100);
}

/* Neighbours take the CPU at random, for less time than pays for a reading. */
static void run_with_brief_losses(uint64_t more_work_ns)
{
    ITERATIONS (i, "sim", 40000) {
        for (int step = 0; step < 3; step++) {
            uint64_t key = st_sample_key(3 * i + step) % 1000;
            steptrace_begin((const char *[]){"collide", "solve", "draw"}[step]);
            work(10 * US + (step == 2 && key < 20 ? more_work_ns : 0));
            if (step < 2 && key < 25)
                lose_the_cpu(200 * US);
            steptrace_pop();
        }
    }
}

TEST(the_loops_shares_cover_the_iterations_that_go_unread)
{
    start();
    run_with_brief_losses(0);
    const struct st_loop *loop = loop_named("sim");
    ck_assert_double_eq_tol(share(loop, ST_OS_PREEMPTED), 0.25, 0.015);
    ck_assert_double_eq_tol(share(loop, ST_OS_CPU) + share(loop, ST_OS_PREEMPTED), 1, 0.005);
}

TEST_LOOP(unread_stutters_are_the_machines_only_as_far_as_its_share_goes, 2)
{
    start();
    run_with_brief_losses(_i ? 60 * US : 0);
    const char *text = script_report("explain");
    ck_assert_msg(occurrences(text, "lost the CPU") == 1, "%s", text);
    ck_assert_msg(!strstr(text, "collide") && !strstr(text, "solve"), "%s", text);
    ck_assert_msg(!!strstr(text, "draw") == _i, "%s", text);
}

/* Four times, a neighbour takes turns with the loop. The second run also has work of its own, and
 * loses 35.5 ms in iterations that go unread. */
TEST_LOOP(a_small_loss_that_is_half_read_is_one_finding_and_hides_no_work, 2)
{
    start();
    ITERATIONS (i, "sim", 6000) {
        steptrace_begin("solve");
        work(300 * US);
        if (i % 1500 >= 700 && i % 1500 < 760 && i % 2)
            lose_the_cpu(500 * US);
        else if (_i && st_sample_key(i) % 50 == 0)
            work(500 * US);
        steptrace_end("solve");
    }
    const char *text = script_report("explain");
    ck_assert_msg(occurrences(text, "lost the CPU") == 1, "%s", text);
    ck_assert_msg(!!strstr(text, "solve") == _i, "%s", text);
    assert_contains(text, _i ? "solve took longer; up to 35." : " 120 iterations lost the CPU");
}

TEST(a_loss_that_no_read_iteration_shows_is_still_a_finding)
{
    start();
    uint64_t earlier_readings = 0;
    ITERATIONS (i, "sim", 40000) {
        work(120 * US);
        if (readings == earlier_readings)
            lose_the_cpu(30 * US);
        earlier_readings = readings;
    }
    char truth[64];
    double lost_ns = (double)kernel.runnable_ns;
    snprintf(truth, sizeof truth, "For %.0f%% of its time the loop lost the CPU",
             100 * lost_ns / (lost_ns + 40000.0 * 120 * US));
    assert_contains(script_report("explain"), truth);
}

TEST(an_inner_loops_spike_has_its_cause_too)
{
    start();
    ITERATIONS (i, "sim", 100)
        ITERATIONS (k, "cg", 100) {
            work(50 * US);
            if (i == 60 && k == 30)
                sleep_for(40 * MS);
        }
    ck_assert_int_eq(outlier_at(loop_named("sim"), 60)->cause, ST_SLOW_BLOCKED);
    ck_assert_int_eq(outlier_at(loop_named("cg"), 6030)->cause, ST_SLOW_BLOCKED);
    ck_assert_uint_le(readings * READING_NS, script_now / 200);
}

TEST(a_busy_machine_does_not_hide_a_leap_of_work)
{
    start();
    ITERATIONS (i, "sim", 200) {
        steptrace_begin("solve");
        work(i == 100 || i == 150 ? 45 * MS : i == 50 ? 8 * MS : 5 * MS);
        if (i == 50 || i == 100 || i == 150)
            lose_the_cpu(i == 50 ? 6 * MS : i == 100 ? 50 * MS : 30 * MS);
        steptrace_end("solve");
    }
    ck_assert_int_eq(outlier_at(loop_named("sim"), 50)->cause, ST_SLOW_PREEMPTED);
    const char *text = script_report("explain");
    assert_contains(text, "took 95.0 ms, typically 5.00 ms; solve took 90.0 ms more; up to 50.0 ms "
                          "of the excess may be CPU time lost to other programs.");
    assert_contains(text, "solve took 70.0 ms more; most of the excess was spent working");
}

TEST(a_preempted_miss_is_laid_on_no_step)
{
    start();
    steptrace_configure("budget", "8ms");
    ITERATIONS (i, "sim", 300) {
        steptrace_begin("solve");
        work(i % 100 == 70 ? 12 * MS : 5 * MS);
        if (i % 50 == 40)
            lose_the_cpu(6 * MS);
        steptrace_end("solve");
    }
    const struct st_loop *loop = loop_named("sim");
    ck_assert_uint_eq(loop->pace.budget.causes[ST_SLOW_PREEMPTED], 6);
    ck_assert_uint_eq(loop->pace.budget.causes[ST_SLOW_WORK], 3);
    ck_assert_uint_eq(loop->rows[1].misses.count, 3);
    assert_contains(script_report("explain"), "solve in 3; by cause: work in 3, preempted in 6.");
}

TEST(nothing_is_read_under_measure_none)
{
    start();
    ck_assert_int_eq(steptrace_configure("measure", " None "), 0);
    ITERATIONS (i, "sim", 10)
        work(MS);
    ck_assert_uint_eq(readings, 0);
    ck_assert_uint_eq(loop_named("sim")->rows->figures.amounts.present, 0);
}

enum growth { LEAK, LEAK_UNDER_SAWTOOTH, SAWTOOTH, JUMP, SETTLES, TINY_LEAK, GROWTHS };

static uint64_t resident_at(enum growth growth, uint64_t i)
{
    uint64_t teeth = st_sample_key(i / 7) % 4 * 20000000;
    const uint64_t bytes[GROWTHS] = {[LEAK] = 10000 * i,
                                     [LEAK_UNDER_SAWTOOTH] = 30000 * i + teeth,
                                     [SAWTOOTH] = teeth + i % 3000 * 50000,
                                     [JUMP] = i > 9000 ? 900000000 : 0,
                                     [SETTLES] = 100000 * ST_MIN(i, 7000),
                                     [TINY_LEAK] = 100 * i};
    return 100000000 + bytes[growth];
}

TEST_LOOP(only_steady_growth_of_memory_is_a_finding, GROWTHS)
{
    start();
    ITERATIONS (i, "sim", 20001) {
        work(MS);
        resident = resident_at(_i, i);
    }
    const struct st_memory *memory = loop_named("sim")->memory;
    ck_assert_uint_ge(memory->count, ST_MEMORY_POINTS / 2);
    ck_assert_uint_gt(memory->points[memory->count - 1].iteration, 19990);
    for (uint32_t i = 0; i < memory->count; i++)
        ck_assert_uint_eq(memory->points[i].bytes, resident_at(_i, memory->points[i].iteration));
    if (_i <= LEAK_UNDER_SAWTOOTH)
        assert_contains(script_report("explain"), _i ? "grew steadily" : "10.0 MB for every 1000");
    else
        assert_lacks(script_report("explain"), "memory");
}

TEST(a_merge_names_the_rank_whose_memory_grew)
{
    start();
    steptrace_profile *all = NULL;
    for (int rank = 0; rank < 3; rank++) {
        steptrace_reset();
        ITERATIONS (i, "sim", 20001) {
            work(MS);
            resident = resident_at(rank == 1 ? LEAK : SETTLES, i);
        }
        steptrace_profile *one = steptrace_profile_snapshot();
        ck_assert(!all || steptrace_profile_merge(all, one, STEPTRACE_MERGE_RANKS) == 0);
        steptrace_profile_free(all ? one : NULL);
        all = all ? all : one;
    }
    ck_assert_int_eq(all->loops[0]->memory->rank, 1);
    steptrace_profile_free(all);
}

TEST_LOOP(the_table_divides_the_loops_time_as_far_as_it_is_known, 2)
{
    has_proc = _i;
    start();
    ITERATIONS (i, "sim", 100) {
        work(50 * MS);
        sleep_and_lose(50 * MS);
    }
    assert_contains(script_report("table"), _i ? "time: 50.0% work, 37.5% blocked, 12.5% preempted."
                                               : "time: 50.0% work, 50.0% not known.");
    assert_lacks(script_report("table"), "Preempted");
    assert_lacks(script_report("csv"), "quantity");
}

TEST(readings_that_lose_the_cpu_do_not_stop_the_next_ones)
{
    start();
    ITERATIONS (i, "sim", 50) {
        lost_in_reading_ns = i < 10 ? 0 : 4 * MS;
        work(35 * MS);
    }
    ck_assert_uint_ge(readings, 50);
}

enum load { ARRIVES, PASSES, STAYS, ARRIVES_AS_WORK_GROWS, NO_LOAD };

static void run_beside_neighbours(enum load load)
{
    ITERATIONS (i, "sim", 3000) {
        bool is_busy =
            load == STAYS || (load != NO_LOAD && i > 1200 && (load != PASSES || i < 1800));
        for (int step = 0; step < 2; step++) {
            uint64_t ns = 20 * MS + st_sample_key(2 * i + step) % MS;
            ns += load == ARRIVES_AS_WORK_GROWS && step ? (uint64_t)i * 100 * US : 0;
            steptrace_begin(step ? "solve" : "collide");
            work(ns);
            lose_the_cpu(is_busy ? ns / 2 + st_sample_key(i) % (ns / 2) : 0);
            steptrace_pop();
        }
    }
}

TEST_LOOP(long_iterations_that_all_lose_the_cpu_are_one_finding_and_no_drift, NO_LOAD)
{
    start();
    run_beside_neighbours(_i);
    const char *text = script_report("explain");
    ck_assert_msg(occurrences(text, "lost the CPU") == 1, "%s", text);
    ck_assert_msg(occurrences(text, "  - ") == 1 + (_i == ARRIVES_AS_WORK_GROWS), "%s", text);
    assert_contains(text, _i == ARRIVES_AS_WORK_GROWS ? "solve grew" : "An estimated ");
}

/* A fifth of the iterations lose a little, and so are read more often than the rest. */
TEST(the_count_of_those_that_lost_the_cpu_fits_the_loss)
{
    start();
    ITERATIONS (i, "sim", 501) {
        work(200 * US + st_sample_key(i + 999) % (400 * US));
        if (st_sample_key(i) % 5 == 0)
            lose_the_cpu(450 * US);
    }
    const char *text = script_report("explain"), *found = strstr(text, "An estimated ");
    ck_assert_msg(found && strstr(found, "lost the CPU"), "%s", text);
    ck_assert_double_eq_tol(strtod(found + strlen("An estimated "), NULL), 100, 15);
}

TEST(they_are_no_regression_either)
{
    start();
    struct steptrace_profile *runs[ST_SIDES];
    for (int side = ST_OLD; side < ST_SIDES; side++) {
        steptrace_reset();
        run_beside_neighbours(side == ST_OLD ? NO_LOAD : STAYS);
        runs[side] = steptrace_profile_snapshot();
    }
    struct st_comparison comparison;
    ck_assert(st_compare((struct st_runs[]){{&runs[ST_OLD], 1}, {&runs[ST_NEW], 1}},
                         &(struct st_compare_options){.threshold = 0.05}, &comparison));
    ck_assert_int_eq(comparison.verdict, ST_VERDICT_UNSURE);
    st_comparison_free(&comparison);
    st_profile_free(runs[ST_OLD]);
    st_profile_free(runs[ST_NEW]);
}
