/* Large profiles. */
#include <malloc.h>
#include <stdlib.h>

#include "base/array.h"
#include "profile/keep.h"
#include "runtime/state.h"
#include "json/saved.h"

TEST_LOOP(a_long_array_of_any_kind_loads_like_a_short_one, 6)
{
    const char *opening = (const char *[]){"\"loops\":[",  "\"steps\":[",    "\"records\":[",
                                           "\"counts\":[", "\"problems\":[", "\"meta\":{"}[_i];
    const char *text = printed(kept(scene_rich(1, 6)), "json");
    const char *saved = formatted("\xef\xbb\xbf%s", lengthened(text, opening));
    assert_same_text(printed(parsed(saved), "json"), text);
}

/* Iterations of `calls` calls of one step. */
static void run_loop(const char *loop, const char *step, int iterations, int calls)
{
    for (int i = 0; i < iterations; i++) {
        steptrace_iteration_begin(loop);
        for (int call = 0; call < calls; call++)
            scene_step(step, 1);
        steptrace_iteration_end(loop);
    }
}

static size_t tree_bytes, most_tree_bytes;

static void *counting_malloc(size_t size)
{
    void *memory = malloc(size);
    tree_bytes += malloc_usable_size(memory);
    most_tree_bytes = ST_MAX(most_tree_bytes, tree_bytes);
    return memory;
}

static void counting_free(void *memory)
{
    tree_bytes -= malloc_usable_size(memory);
    free(memory);
}

TEST(loading_builds_no_tree_of_long_traces)
{
    scene_start();
    run_loop("loop", "a\"],\\", 2, 10000);
    const char *text = printed(snapshot(), "json");
    cJSON_InitHooks(&(cJSON_Hooks){counting_malloc, counting_free});
    steptrace_profile *profile = parsed(text);
    ck_assert_uint_lt(most_tree_bytes, strlen(text) / 20);
    assert_same_text(printed(profile, "json"), text);
}

static size_t held_bytes(void)
{
    size_t entries = 0;
    for (size_t i = 0; i < st_runtime.run_state.loop_count; i++)
        for (size_t slot = 0; slot < ST_SLOWEST + 2; slot++)
            entries += st_runtime.run_state.loops[i]->traces[slot].raw.capacity;
    return entries * sizeof(struct st_raw_entry);
}

/* Loops run in turns, or one after another. */
TEST_LOOP(many_busy_loops_share_the_room_for_traces, 2)
{
    enum { LOOPS = 8, ITERATIONS = 7, CALLS = 17000 };
    scene_start();
    for (int turn = 0; turn < LOOPS * ITERATIONS; turn++)
        run_loop(formatted("%d", _i ? turn / ITERATIONS : turn % LOOPS), "a", 1, CALLS);
    run_loop("small", "a", ITERATIONS, 100);
    steptrace_profile *profile = snapshot();
    ck_assert_uint_le(held_bytes(), 48 << 20);
    for (int i = 0; i < LOOPS; i++) {
        const struct st_loop *loop = profile->loops[i];
        ck_assert_uint_eq(loop->rows[1].figures.call.count, ITERATIONS * CALLS);
        ck_assert_uint_ge(loop->last.record_count, 4096);
        ck_assert_uint_eq(loop->last.record_count + loop->last.dropped, 2 * CALLS);
        ck_assert_uint_eq(loop->slowest[4].record_count + loop->slowest[4].dropped, 2 * CALLS);
    }
    ck_assert_uint_eq(profile->loops[LOOPS]->last.dropped, 0);
}

static steptrace_profile *long_named_run(const char *loop, int calls)
{
    scene_start();
    run_loop("small", "a", 1, 100);
    run_loop(loop, formatted("%60000s", "a"), 1, calls);
    return snapshot();
}

TEST(long_names_count_against_the_budget_for_traces)
{
    steptrace_profile *profile = long_named_run("big", 1000);
    const struct st_trace *trace = &profile->loops[1]->last;
    ck_assert_uint_eq(trace->record_count, ST_TRACE_BUDGET / 2 / 60064);
    ck_assert_uint_eq(trace->record_count + trace->dropped, 2000);
    ck_assert_uint_eq(profile->loops[0]->last.dropped, 0);
}

TEST_LOOP(a_merge_keeps_to_the_budget_for_traces, 2)
{
    steptrace_profile *a = long_named_run("one", 250), *b = long_named_run("two", 250);
    ck_assert_uint_eq(a->cut_records, 0);
    steptrace_profile *both = MERGED(_i, a, b);
    size_t kept_records = ST_TRACE_BUDGET / 4 / 60064;
    ck_assert_uint_eq(both->loops[1]->last.record_count, kept_records);
    ck_assert_uint_eq(both->loops[2]->slowest[0].dropped, 500 - kept_records);
    ck_assert_uint_eq(both->cut_records, 4 * (500 - kept_records));
    ck_assert_uint_eq(both->loops[0]->last.dropped, 0);
}

TEST(a_series_that_the_process_has_no_room_for_is_reported)
{
    scene_start();
    for (int loop = 0; loop < ST_MAX_SERIES / 2; loop++) {
        char name[16];
        snprintf(name, sizeof name, "%d", loop);
        run_loop(name, "a", 1, 1);
    }
    run_loop("late", "a", 3, 1);
    steptrace_profile *profile = snapshot();
    ck_assert_uint_eq(profile->loops[ST_MAX_SERIES / 2 - 1]->problems.count, 0);
    const struct st_loop *late = profile->loops[ST_MAX_SERIES / 2];
    ck_assert_uint_eq(late->rows[1].figures.call.count, 3);
    ck_assert_uint_eq(late->problems.count, 1);
    ck_assert_int_eq(late->problems.items[0].cause, ST_CAUSE_HISTORY_FULL);
    ck_assert_uint_eq(late->problems.items[0].count, 2);
}
