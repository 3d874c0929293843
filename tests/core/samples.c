/* Samples, from a ring that the test fills as the kernel would. */
#include <stdlib.h>
#include <sys/mman.h>

#include "core/core.h"
#include "profile/hits.h"
#include "runtime/state.h"

#ifdef HAVE_ELFUTILS_LIBDWFL_H
#include "perf/symbols.h"

enum { PERIOD = ST_SAMPLE_PERIOD_NS, PAGE = 4096, RING_BYTES = 4 * PAGE };

static _Thread_local st_ring *ring;
static _Thread_local bool has_dropped;
static int rings_left = 100;

static st_ring *open_scripted(size_t bytes)
{
    (void)bytes;
    if (!rings_left--)
        return NULL;
    ring =
        mmap(NULL, PAGE + RING_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ring->data_offset = PAGE;
    ring->data_size = RING_BYTES;
    return ring;
}

static void put(uint32_t type, uint16_t misc, uint64_t address)
{
    struct st_ring_record record = {{type, misc, sizeof record}, address, script_now};
    if (!ring)
        return;
    if (st_ring_backlog(ring) + 2 * sizeof record > RING_BYTES) {
        has_dropped = true;
        return;
    }
    if (has_dropped) {
        has_dropped = false;
        put(PERF_RECORD_LOST, 0, 0);
    }
    char *data = (char *)ring + PAGE;
    size_t at = ring->data_head % RING_BYTES, before_end = ST_MIN(sizeof record, RING_BYTES - at);
    memcpy(data + at, &record, before_end);
    memcpy(data, (char *)&record + before_end, sizeof record - before_end);
    ring->data_head += sizeof record;
}

static void run(void (*function)(int), int periods)
{
    for (int i = 0; i < periods; i++) {
        script_now += PERIOD / 2;
        put(PERF_RECORD_SAMPLE, 0, (uintptr_t)function + 1);
        script_now += PERIOD - PERIOD / 2;
    }
}

static void relax(int periods)
{
    run(relax, periods);
}

static void rebuild_tree(int periods)
{
    run(rebuild_tree, periods);
}

static void leave_cpu(uint64_t ns, bool is_preempted)
{
    script_now += 1;
    put(PERF_RECORD_SWITCH,
        PERF_RECORD_MISC_SWITCH_OUT | (is_preempted ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0), 0);
    script_now += ns;
    put(PERF_RECORD_SWITCH, 0, 0);
    script_now += 1;
}

static void start(void)
{
    st_runtime.open_ring = open_scripted;
    script_start(1);
    ck_assert_int_eq(steptrace_configure("measure", "Samples"), 0);
}

static void simulate(int iterations, int spike_every)
{
    ITERATIONS (i, "sim", iterations) {
        steptrace_begin("solve");
        relax(3);
        if (i % spike_every == spike_every - 1)
            rebuild_tree(20);
        steptrace_begin("halo");
        leave_cpu(700000, false);
        leave_cpu(300000, true);
        steptrace_end("halo");
        steptrace_end("solve");
        rebuild_tree(1);
    }
}

TEST(samples_and_time_off_the_cpu_go_to_the_open_step_without_warm_up_or_unfinished_work)
{
    start();
    simulate(101, 60);
    steptrace_iteration_begin("sim");
    relax(7);
    const cJSON *loop = loop_json("sim");
    assert_number(loop, "steps/solve/functions/relax/self_ns", 300.0 * PERIOD);
    assert_number(loop, "steps/solve/functions/rebuild_tree/self_ns", 20.0 * PERIOD);
    assert_number(loop, "steps/solve/off_cpu/self_ns", 0);
    assert_number(loop, "steps/halo/off_cpu/self_ns", 100e6);
    assert_number(loop, "steps/halo/off_cpu/preempted_ns", 30e6);
    assert_number(loop, "steps/sim/functions/0/self_ns", 100.0 * PERIOD);
    ck_assert_int_eq(json_count(loop, "steps/sim/functions"), 1);
    assert_number(script_json(), "run/samples/lost", 0);
}

TEST(switches_show_that_an_unread_iteration_lost_the_cpu)
{
    start();
    ITERATIONS (i, "sim", 200) {
        steptrace_begin("solve");
        relax(3);
        if (i == 100 || i == 150)
            leave_cpu(i == 100 ? 20000000 : 30000000, i == 100);
        steptrace_end("solve");
    }
    const char *text = script_report("explain");
    assert_contains(text, "took 23.0 ms, typically 2.99 ms; it lost the CPU");
    assert_contains(text, "solve took 30.0 ms more.");
}

TEST(every_output_shows_functions_beneath_their_steps)
{
    start();
    simulate(101, 60);
    assert_contains(script_report("folded"), "sim;solve;relax [function] 299100000\n");
    assert_contains(script_report("folded"),
                    "sim;solve;halo 400\nsim;solve;halo;off the CPU [off] 100000000\n");
    assert_contains(script_report("table"), "solve         relax");
    assert_contains(script_report("html"),
                    "\"functions\":[{\"name\":\"relax\",\"time_ns\":2991000,");
    assert_contains(script_report("perfetto"),
                    "\"name\":\"rebuild_tree\",\"ts\":2991,\"dur\":19940");
    assert_contains(script_report("perfetto"), "\"name\":\"off the CPU\",\"ts\":2991.001");
    assert_contains(script_report("explain"),
                    "spends 94% of its time in relax, 6% in rebuild_tree");
}

TEST_LOOP(a_spike_and_a_stutter_name_the_function_with_the_excess_and_not_the_usual_one, 2)
{
    start();
    simulate(2001, _i ? 50 : 1500);
    const char *text = script_report("explain");
    assert_contains(text, _i ? "40 iterations" : "Iteration 1499 ");
    assert_contains(text, _i ? "about 19.6 ms of the excess was in rebuild_tree."
                             : "about 19.9 ms of the excess was in rebuild_tree.");
}

TEST(a_spike_in_an_inner_loop_has_its_function_in_both_loops)
{
    start();
    ITERATIONS (i, "sim", 50)
        ITERATIONS (k, "cg", 4) {
            relax(1);
            rebuild_tree(i == 30 && k == 2 ? 40 : 0);
        }
    assert_string(loop_json("sim"), "outliers/iterations/0/functions/0/name", "rebuild_tree");
    assert_string(loop_json("cg"), "outliers/iterations/0/functions/0/name", "rebuild_tree");
    ck_assert_int_eq(occurrences(script_report("folded"), "rebuild_tree"), 1);
}

static steptrace_parent parent;
static uint64_t handed_over_ns;

static void work_in_task(void)
{
    script_now = handed_over_ns + 1000;
    steptrace_begin_under(parent, "task");
    relax(2);
    steptrace_end("task");
    rebuild_tree(5);
    handed_over_ns = script_now;
}

TEST_LOOP(a_worker_is_sampled_in_its_tasks_or_else_counted_as_unsampled, 2)
{
    rings_left = _i ? 1 : 2;
    start();
    start_pool();
    ITERATIONS (i, "sim", 11) {
        parent = steptrace_here();
        handed_over_ns = script_now;
        on_pool(work_in_task);
        script_now = handed_over_ns;
    }
    on_pool(NULL);
    if (_i) {
        assert_contains(script_report("table"), "1 thread could not be sampled");
    } else {
        assert_number(loop_json("sim"), "steps/task/functions/0/self_ns", 20.0 * PERIOD);
        ck_assert_int_eq(json_count(loop_json("sim"), "steps/task/functions"), 1);
    }
}

TEST_LOOP(what_a_full_ring_lost_is_counted_though_no_record_follows, 2)
{
    start();
    steptrace_begin("set up");
    relax(2000);
    steptrace_end("set up");
    relax(_i);
    const cJSON *json = script_json();
    ck_assert_double_eq_tol(json_number(json, "run/samples/taken") +
                                json_number(json, "run/samples/lost"),
                            2000 + _i, 2);
    ck_assert_double_gt(json_number(json, "run/samples/lost"), 1000);
    assert_contains(script_report("table"), "samples were lost");
}

TEST(many_long_steps_outside_any_iteration_lose_nothing)
{
    start();
    for (int i = 0; i < 20; i++) {
        STEPTRACE_BEGIN("set up");
        relax(300);
        STEPTRACE_END("set up");
    }
    assert_number(loop_json("program"), "steps/set up/functions/relax/self_ns", 6000.0 * PERIOD);
}

static char *demangle(const char *mangled, char *buffer, size_t *length, int *status)
{
    (void)buffer, (void)length, (void)status;
    return strcmp(mangled, "_ZN4tree7rebuildEi") == 0 ? strdup("tree::rebuild(int)") : NULL;
}

TEST(symbols_read_as_their_source_does)
{
    static const char *const cases[][2] = {{"_ZN4tree7rebuildEi.cold", "tree::rebuild(int)"},
                                           {"_Zbroken", "_Zbroken"},
                                           {"solve.constprop.0", "solve"},
                                           {"exp@@GLIBC_2.29", "exp"},
                                           {"__hydro_MOD_advect._omp_fn.1", "hydro::advect"},
                                           {".omp_outlined.", ".omp_outlined"}};
    for (size_t i = 0; i < ST_COUNT(cases); i++) {
        char *readable = st_readable_symbol(cases[i][0], demangle);
        ck_assert_str_eq(readable, cases[i][1]);
        free(readable);
    }
}
#endif

/* One function is a single hot address, and the other is spread over a million. */
TEST(hits_keep_to_their_room_and_to_each_functions_share)
{
    struct st_hits hits = {0};
    for (uint64_t i = 0; i < 300000; i++) {
        uint64_t key = st_sample_key(i);
        uint64_t address = key % 4 == 0 ? 5000000 : 100 + key / 4 % 1000000;
        ck_assert(
            st_hits_add(&hits, (struct st_hit){i % 2, i % 100 ? address : ST_HIT_BLOCKED, 1}));
    }
    ck_assert_uint_le(hits.capacity, 4 * (size_t)ST_MOST_HITS);
    double blocked = 0, hot = 0, first_tenth = 0, all = 0;
    for (const struct st_hit *hit = hits.items; hit < hits.items + hits.count; hit++) {
        blocked += hit->address == ST_HIT_BLOCKED ? (double)hit->ns : 0;
        hot += hit->address == 5000000 ? (double)hit->ns : 0;
        first_tenth += hit->address - 100 < 100000 ? (double)hit->ns : 0;
        all += (double)hit->ns;
    }
    ck_assert_double_eq(all, 300000);
    ck_assert_double_eq(blocked, 3000);
    ck_assert_double_eq_tol(hot, 74250, 1000);
    ck_assert_double_eq_tol(first_tenth, 22275, 1000);
    st_hits_free(&hits);
}
