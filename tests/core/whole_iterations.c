/* What the recorder keeps of single iterations, against what the script planted. */
#include <math.h>

#include "core/core.h"
#include "runtime/snapshot.h"

enum { MS = 1000000 };

static struct steptrace_profile *profile;

static const struct st_loop *loop_named(const char *name)
{
    struct st_error error;
    st_profile_free(profile);
    profile = st_snapshot(&error);
    return st_profile_find_loop(profile, st_profile_find_string(profile, name), false);
}

static const struct st_row *row_named(const struct st_loop *loop, const char *name)
{
    const struct st_row *row = loop->rows;
    while (strcmp(row->name, name) != 0)
        ck_assert(++row < loop->rows + loop->row_count);
    return row;
}

static const struct st_outlier *outlier_at(const struct st_loop *loop, uint64_t number)
{
    for (size_t i = 0; i < loop->outliers.kept_count; i++)
        if (loop->outliers.kept[i].whole.number == number)
            return &loop->outliers.kept[i];
    return NULL;
}

static const char *blamed_at(const struct st_loop *loop, uint64_t number)
{
    const struct st_outlier *outlier = outlier_at(loop, number);
    return outlier && outlier->blamed_count ? loop->rows[outlier->blamed->row].name : "";
}

/* Up to 4% more, and the same for the same arguments. */
static uint64_t noisy(uint64_t ns, int iteration, int step)
{
    return ns + ns * (st_sample_key(1000003ULL * iteration + step) % 400) / 10000;
}

static void frame(int i, uint64_t more_collide_ns, uint64_t more_solve_ns)
{
    script_step("collide", noisy(2 * MS, i, 1) + more_collide_ns);
    script_step("solve", noisy(3 * MS, i, 2) + more_solve_ns);
}

TEST(the_sample_is_the_lowest_keys_each_with_its_own_figures)
{
    enum { COUNT = 5000 };
    script_start(1);
    ITERATIONS (i, "sim", COUNT) {
        frame(i, 0, 0);
        steptrace_set("contacts", i);
    }
    const struct st_loop *loop = loop_named("sim");
    ck_assert_uint_eq(loop->sampled_count, ST_SAMPLED);
    uint64_t highest = 0, lower = 0;
    for (const struct st_iteration *kept = loop->sampled; kept < loop->sampled + ST_SAMPLED;
         kept++) {
        int i = (int)kept->number;
        highest = ST_MAX(highest, st_sample_key(i));
        ck_assert_uint_eq(kept->duration_ns, noisy(2 * MS, i, 1) + noisy(3 * MS, i, 2));
        ck_assert_float_eq(st_iteration_row(kept, 2)->self_ns, noisy(3 * MS, i, 2));
        ck_assert_double_eq(st_iteration_tally(kept, 0, false), i);
    }
    for (int i = 1; i < COUNT; i++)
        lower += st_sample_key(i) <= highest;
    ck_assert_uint_eq(lower, ST_SAMPLED);
    ck_assert_uint_eq(loop->outliers.kept_count, 0);
}

TEST(spikes_are_found_among_checkpoints_from_the_first_iterations_on)
{
    script_start(1);
    ITERATIONS (i, "sim", 20000) {
        frame(i, i == 3 || i == 9999 ? 4 * MS : 0, i == 5001 ? 9 * MS : 0);
        if (i % 100 == 99)
            script_step("checkpoint", noisy(80 * MS, i, 3) * (i == 7099 ? 3 : 1));
        steptrace_set("rounds", i == 5001 ? 120 : 30);
    }
    const struct st_loop *loop = loop_named("sim");
    ck_assert_uint_eq(loop->outliers.kept_count, 5);
    ck_assert_str_eq(blamed_at(loop, 3), "collide");
    ck_assert_str_eq(blamed_at(loop, 9999), "collide");
    ck_assert_str_eq(blamed_at(loop, 7099), "checkpoint");
    ck_assert(outlier_at(loop, 99)->blamed->is_first_call);
    const struct st_outlier *spike = outlier_at(loop, 5001);
    ck_assert_double_eq_tol(spike->blamed->excess_ns, 9 * MS, 0.15 * MS);
    ck_assert_double_eq_tol(spike->typical_ns, 5.1 * MS, 0.15 * MS);
    ck_assert_double_eq(spike->whole.tallies->sum, 120);
    ck_assert_double_eq(*spike->typical_tallies, 30);
}

TEST_LOOP(a_stutter_counts_every_slow_iteration_however_short, 2)
{
    uint64_t planted = 0, scale = _i ? 500 : 1;
    script_start(1);
    ITERATIONS (i, "sim", 30000) {
        bool slow = i && st_sample_key(i + 77777) % 100 < 12;
        planted += slow;
        script_step("collide", noisy(2 * MS, i, 1) * (slow ? 15 : 1) / scale);
        script_step("solve", noisy(3 * MS, i, 2) / scale);
    }
    const struct st_loop *loop = loop_named("sim");
    ck_assert_uint_eq(loop->outliers.stutter_count, 1);
    ck_assert_uint_eq(loop->outliers.stutters->count, planted);
    ck_assert_str_eq(loop->rows[loop->outliers.stutters->row].name, "collide");
    ck_assert_uint_eq(loop->outliers.kept_count, ST_OUTLIERS_A_ROW);
}

TEST(slow_iterations_in_a_row_are_a_stretch_and_then_the_new_pace)
{
    script_start(1);
    ITERATIONS (i, "sim", 3000) {
        frame(i, i == 2000 ? 30 * MS : 0, (i >= 500 && i < 520) || i >= 1000 ? 10 * MS : 0);
        if (i == 505)
            loop_named("sim");
    }
    const struct st_loop *loop = loop_named("sim");
    const struct st_stretch *stretches = loop->outliers.stretches;
    ck_assert_uint_eq(loop->outliers.stretch_count, 2);
    ck_assert(stretches[0].first_iteration == 500 && stretches[0].count == 20);
    ck_assert(stretches[1].first_iteration == 1000 && stretches[1].count == ST_LONGEST_STRETCH);
    ck_assert_str_eq(loop->rows[stretches->row].name, "solve");
    ck_assert_uint_eq(loop->outliers.kept_count, 1);
    ck_assert_double_eq_tol(outlier_at(loop, 2000)->typical_ns, 15.1 * MS, 0.2 * MS);
}

/* As when MPI_Allreduce begins iterations, and comes in bursts for setting up and for output. */
TEST(stretches_with_short_breaks_become_the_pace_too)
{
    script_start(1);
    ITERATIONS (i, "sim", 3000) {
        bool is_in_burst = i < 28 || (i - 28) % 55 >= 50;
        script_step("solve", is_in_burst ? 50000 : 12 * MS + i % 7 * 10000 + (i == 2000) * 30 * MS);
    }
    const struct st_loop *loop = loop_named("sim");
    ck_assert_uint_eq(loop->outliers.stretch_count, 2);
    ck_assert_double_eq_tol(outlier_at(loop, 2000)->typical_ns, 12 * MS, 0.2 * MS);
    assert_contains(script_report("explain"), "Iteration 2000 took");
    assert_lacks(script_report("explain"), "Iterations ");
}

TEST(work_is_blamed_before_waiting)
{
    script_start(1);
    steptrace_declare_wait("halo");
    ITERATIONS (i, "sim", 300) {
        frame(i, i == 200 ? 10 * MS : 0, 0);
        steptrace_begin("halo");
        script_step("poll", MS + (i == 100 || i == 200) * 9 * MS);
        steptrace_end("halo");
    }
    const struct st_loop *loop = loop_named("sim");
    ck_assert(row_named(loop, "poll")->is_wait && !row_named(loop, "solve")->is_wait);
    ck_assert_int_eq(outlier_at(loop, 100)->cause, ST_SLOW_WAITING);
    ck_assert_str_eq(blamed_at(loop, 200), "collide");
}

TEST(the_object_that_leapt_is_named_and_the_costliest_are_kept)
{
    script_start(1);
    ITERATIONS (i, "sim", 201) {
        for (int body = 0; body < 100; body++) {
            char name[16];
            snprintf(name, sizeof name, "body %d", body);
            steptrace_begin_on("solve", name);
            script_step("cg", (body == 7 ? 5 * MS : MS / 10) + (i == 100 && body == 42) * 6 * MS +
                                  (i == 150) * MS / 10);
            steptrace_end("solve");
        }
    }
    const struct st_loop *loop = loop_named("sim");
    ck_assert_str_eq(outlier_at(loop, 100)->blamed->object, "body 42");
    ck_assert_ptr_null(outlier_at(loop, 150)->blamed->object);
    const struct st_object *object = row_named(loop, "solve")->objects->items;
    while (strcmp(object->name, "body 7") != 0)
        object++;
    ck_assert(object->calls == 200 && object->ns == 1000ULL * MS + MS / 10 && !object->doubt_ns);
}

TEST(blame_on_an_inner_loop_has_its_iterations)
{
    script_start(1);
    ITERATIONS (i, "sim", 100)
        ITERATIONS (k, "newton", i == 50 ? 40 : 4)
            script_step("assemble", MS);
    const struct st_blame *blame = outlier_at(loop_named("sim"), 50)->blamed;
    ck_assert(blame->calls == 40 && blame->first_inner == 200 && blame->last_inner == 239);
}

static steptrace_parent parent;
static uint64_t task_ns;

static void task(void)
{
    steptrace_begin_under(parent, "island");
    script_now += task_ns;
    steptrace_end("island");
}

TEST(a_worker_is_blamed_for_the_wait_and_idle_threads_count)
{
    script_start(1);
    start_pool();
    ITERATIONS (i, "sim", 101) {
        steptrace_begin("solve");
        parent = steptrace_here();
        task_ns = i == 60 ? 20 * MS : i % 10 == 5 ? 2 * MS : 4 * MS;
        on_pool(task);
        if (i % 10 == 5)
            task();
        else
            script_now += task_ns;
        steptrace_end("solve");
    }
    on_pool(NULL);
    const struct st_loop *loop = loop_named("sim");
    ck_assert_str_eq(blamed_at(loop, 60), "island");
    ck_assert_uint_eq(outlier_at(loop, 60)->blamed_count, 1);
    const struct st_thread_figures *threads = &row_named(loop, "island")->figures.threads;
    ck_assert_double_eq(st_thread_imbalance(threads), 1.9);
    ck_assert(threads->lost_ns == (89 * 2 + 10) * MS);
}

TEST(a_budget_counts_all_misses_from_the_first_number)
{
    script_start(1);
    steptrace_configure("first_iteration", "sim=100000000");
    steptrace_configure("budget", "160Hz");
    for (int i = 0; i < 2000; i++) {
        script_now += i == 700 ? 50 * MS : MS;
        steptrace_iteration_begin("sim");
        frame(i, i % 10 == 4 ? 3 * MS / 2 : 0, i >= 1005 && i < 1008 ? 9 * MS : 0);
        steptrace_iteration_end("sim");
    }
    const struct st_loop *loop = loop_named("sim");
    const struct st_budget *budget = &loop->pace.budget;
    ck_assert(budget->budget_ns == 6250000 && budget->misses == 203);
    ck_assert(budget->first_miss == 100000004 && budget->streak_start == 100001004);
    ck_assert_uint_eq(budget->longest_streak, 4);
    ck_assert_uint_eq(row_named(loop, "collide")->misses.count, 200);
    ck_assert_uint_eq(row_named(loop, "solve")->misses.count, 3);
    ck_assert_uint_eq(loop->pace.period.count, 1998);
    ck_assert_uint_eq(loop->pace.period.max,
                      noisy(2 * MS, 699, 1) + noisy(3 * MS, 699, 2) + 50 * MS);
    ck_assert_uint_eq(loop->history.width, 4);
    ck_assert_uint_eq(loop->rows->history->points[1005 / 4].count, 4);
    ck_assert_uint_eq(loop->last.iteration, 100001999);
    size_t late = 0;
    for (size_t i = 0; i < loop->pace.gap_count; i++)
        late += loop->pace.gaps[i].iteration == 100000700 && loop->pace.gaps[i].gap_ns == 50 * MS;
    ck_assert_uint_eq(late, 1);
}
