#include <errno.h>
#include <math.h>

#include "json/saved.h"

/* Iterations of "loop" in which each letter of `steps` is a step of `ns`. */
static steptrace_profile *run_of(const char *steps, uint64_t ns, unsigned iterations)
{
    scene_start();
    for (unsigned i = 0; i < iterations; i++) {
        steptrace_iteration_begin("loop");
        for (const char *step = steps; *step; step++)
            scene_step((char[]){*step, '\0'}, ns);
        steptrace_set("ns", (double)ns);
        steptrace_iteration_end("loop");
    }
    return snapshot();
}

static steptrace_profile *as_rank(int rank, steptrace_profile *profile)
{
    profile->run.rank = rank;
    return profile;
}

TEST(runs_add_up_and_pool_their_distributions)
{
    const cJSON *json = as_json(MERGED(ST_MERGE_RUNS, run_of("a", 10, 3), run_of("a", 30, 1)));
    assert_number(json, "run/sources", 2);
    const cJSON *loop = json_at(json, "loops/loop");
    assert_number(loop, "iterations", 4);
    assert_number(loop, "steps/a/total_ns", 60);
    assert_number(loop, "steps/a/call_ns/stddev", sqrt(75));
    assert_number(loop, "steps/a/call_ns/p50", 10);
    assert_number(loop, "steps/a/call_ns/p90", 30);
    assert_number(loop, "values/ns/stddev", sqrt(75));
    assert_number(loop, "traces/slowest/0/source", 1);
    assert_number(loop, "traces/slowest/1/source", 0);
    assert_number(loop, "traces/last/source", 1);
}

TEST(runs_drop_history_and_ranks)
{
    steptrace_profile *ranks = MERGED(ST_MERGE_RANKS, run_of("a", 10, 3), run_of("a", 30, 3));
    ck_assert_int_eq(
        st_profile_merge(ranks, run_of("a", 1, 1), ST_MERGE_RUNS, &(struct st_error){0}), 0);
    const cJSON *json = as_json(ranks);
    assert_number(json, "run/sources", 3);
    assert_number(json, "run/ranks", 0);
    assert_absent(json, "loops/loop/history");
    assert_absent(json, "loops/loop/steps/a/history");
    assert_absent(json, "loops/loop/steps/a/ranks");
}

TEST(ranks_match_rows_by_path_and_an_absent_rank_is_no_minimum)
{
    const cJSON *json = as_json(MERGED(ST_MERGE_RANKS, run_of("", 0, 0), run_of("ab", 10, 2),
                                       run_of("ba", 30, 2), run_of("c", 7, 1)));
    assert_number(json, "run/ranks", 4);
    ck_assert_int_eq(json_count(json, "loops/loop/steps"), 4);
    const cJSON *ranks = json_at(json, "loops/loop/steps/b/ranks");
    assert_number(ranks, "count", 2);
    assert_number(ranks, "min_ns", 20);
    assert_number(ranks, "mean_ns", 40);
    assert_number(ranks, "max_ns", 60);
    assert_number(ranks, "stddev_ns", 20);
    assert_number(ranks, "min_rank", 1);
    assert_number(ranks, "max_rank", 2);
    assert_number(json, "loops/loop/steps/c/ranks/min_rank", 3);
}

TEST(a_rank_still_in_warm_up_is_no_minimum)
{
    const cJSON *json =
        as_json(MERGED(ST_MERGE_RANKS, kept(scene_rich(1, 1)), kept(scene_rich(2, 3))));
    assert_number(json, "loops/animate/steps/0/ranks/count", 1);
    assert_number(json, "loops/animate/steps/0/ranks/min_rank", 1);
}

TEST(a_profile_that_knows_its_rank_keeps_it)
{
    const cJSON *json =
        as_json(MERGED(ST_MERGE_RANKS, as_rank(12, run_of("a", 30, 1)),
                       as_rank(5, run_of("a", 30, 1)), as_rank(9, run_of("a", 10, 2))));
    assert_null(json, "run/rank");
    assert_number(json, "loops/loop/steps/a/ranks/min_rank", 9);
    assert_number(json, "loops/loop/steps/a/ranks/max_rank", 5);
    assert_number(json, "loops/loop/traces/slowest/0/rank", 5);
    assert_number(json, "loops/loop/traces/last/rank", 9);
}

TEST_LOOP(history_aligns_by_iteration_at_the_greater_width, 2)
{
    steptrace_profile *pair[] = {run_of("a", 10, 6), run_of("a", 1, 1500)};
    const cJSON *loop = json_at(as_json(MERGED(ST_MERGE_RANKS, pair[_i], pair[!_i])), "loops/loop");
    assert_number(loop, "history/width", 4);
    assert_number(loop, "history/points", 375);
    const cJSON *history = json_at(loop, "steps/a/history");
    assert_number(history, "last_iteration", 1499);
    assert_number(history, "sum/0", 44);
    assert_number(history, "count/1", 6);
    assert_number(history, "max/1", 10);
    assert_number(history, "max/2", 1);
    assert_number(loop, "values/ns/history/sum/1", 24);
}

/* `count` steps named PREFIX0 and so on, under "outer" if `nested`. */
static steptrace_profile *wide_run(const char *prefix, int count, bool nested)
{
    scene_start();
    steptrace_iteration_begin("loop");
    if (nested)
        steptrace_begin("outer");
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%d", prefix, i);
        scene_step(name, 1);
    }
    if (nested)
        steptrace_end("outer");
    steptrace_iteration_end("loop");
    return snapshot();
}

TEST(history_stays_with_the_outermost_rows)
{
    const struct st_loop *loop =
        MERGED(ST_MERGE_RANKS, wide_run("in", 200, true), wide_run("out", 200, false))->loops[0];
    size_t at_depth[3] = {0};
    for (size_t i = 0; i < loop->row_count; i++)
        at_depth[loop->rows[i].depth] += loop->rows[i].history != NULL;
    ck_assert_uint_eq(at_depth[0], 1);
    ck_assert_uint_eq(at_depth[1], 201);
    ck_assert_uint_eq(at_depth[2], ST_HISTORY_ROWS - 201);
}

TEST(rows_past_the_limit_are_counted_and_their_time_stays_with_the_parent)
{
    const struct st_loop *loop =
        MERGED(ST_MERGE_RUNS, wide_run("a", 9000, false), wide_run("b", 9000, false))->loops[0];
    ck_assert_uint_eq(loop->row_count, ST_MAX_ROWS);
    ck_assert_int_eq(loop->problems.items[0].kind, ST_PROBLEM_LIMIT);
    ck_assert_uint_eq(loop->problems.items[0].count, 18001 - ST_MAX_ROWS);
    ck_assert_uint_eq(loop->rows[0].figures.self_ns, 18001 - ST_MAX_ROWS);
}

TEST(traces_follow_their_rows_into_the_merged_tree)
{
    const struct st_loop *loop =
        MERGED(ST_MERGE_RANKS, run_of("abc", 10, 5), wide_run("in", 2, true), run_of("cxa", 99, 2))
            ->loops[0];
    ck_assert_uint_eq(loop->slowest_count, ST_SLOWEST);
    for (const struct st_trace *trace = loop->slowest; trace < loop->slowest + ST_SLOWEST; trace++)
        for (size_t i = 0; i < trace->record_count; i++)
            if (trace->records[i].op != ST_TRACE_SET)
                ck_assert_ptr_eq(loop->rows[trace->records[i].row].name, trace->records[i].name);
}

TEST(problems_and_non_finite_samples_add_up)
{
    const cJSON *loop = json_at(as_json(MERGED(ST_MERGE_RUNS, kept(scene_rich(1, 3)),
                                               kept(scene_rich(2, 8)), kept(scene_rich(3, 8)))),
                                "loops/animate");
    assert_number(loop, "problems/io/count", 2);
    assert_number(loop, "problems/io/first_iteration", 5);
    assert_number(loop, "values/residual/non_finite", 2);
    assert_number(loop, "values/residual/first_non_finite_iteration", 3);
    assert_number(loop, "warmup_iterations", 3);
}

TEST_LOOP(merging_loaded_profiles_equals_merging_live_ones, 2)
{
    steptrace_profile *a = kept(scene_rich(1, 20)), *b = kept(scene_rich(2, 600));
    assert_same_in_every_format(MERGED(_i, reloaded(a), reloaded(b)), MERGED(_i, a, b));
}

/* Sums of fractions depend on their order in the last digit, and `common` is an estimate. */
static const char *without_values(steptrace_profile *profile)
{
    cJSON *json = cJSON_Parse(printed(profile, "json"));
    for (cJSON *loop = json_at(json, "loops")->child; loop; loop = loop->next) {
        cJSON_DeleteItemFromObject(loop, "values");
        for (cJSON *row = json_at(loop, "steps")->child; row; row = row->next)
            cJSON_DeleteItemFromObject(cJSON_GetObjectItem(row, "ranks"), "common");
    }
    char *text = cJSON_Print(json);
    const char *copy = formatted("%s", text);
    cJSON_free(text);
    cJSON_Delete(json);
    return copy;
}

TEST_LOOP(a_tree_of_merges_equals_a_chain, 4)
{
    enum st_merge mode = _i % 2;
    steptrace_profile *in[7];
    for (unsigned i = 0; i < 7; i++)
        in[i] = as_rank(_i < 2 ? -1 : 10 + (int)i, kept(scene_rich(i, i == 5 ? 530 : 3 * i)));
    steptrace_profile *tree =
        MERGED(mode, MERGED(mode, merged(mode, in, 2), reloaded(merged(mode, in + 2, 2))),
               reloaded(MERGED(mode, merged(mode, in + 4, 2), in[6])));
    steptrace_profile *chain = merged(mode, in, 7);
    assert_same_text(without_values(tree), without_values(chain));
    const char *path = "loops/animate/values/residual/stddev";
    ck_assert_double_eq_tol(json_number(as_json(tree), path), json_number(as_json(chain), path),
                            1e-15);
}

TEST_LOOP(merging_in_place_equals_merging_into_a_new_profile, 2)
{
    steptrace_profile *a = kept(scene_rich(1, 9)), *b = kept(scene_rich(2, 12));
    steptrace_profile *wanted = MERGED(_i, a, b);
    ck_assert_int_eq(st_profile_merge(a, b, _i, &(struct st_error){0}), 0);
    assert_same_in_every_format(a, wanted);
}

TEST_LOOP(a_profile_merges_with_itself, 2)
{
    steptrace_profile *profile = kept(scene_rich(1, 9));
    steptrace_profile *wanted = MERGED(_i, profile, profile);
    ck_assert_int_eq(st_profile_merge(profile, profile, _i, &(struct st_error){0}), 0);
    assert_same_text(printed(profile, "json"), printed(wanted, "json"));
}

static int count_of(char c, const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += *text == c;
    return count;
}

TEST(past_the_number_of_bands_more_ranks_make_no_more_json_elements)
{
    steptrace_profile *copies[256] = {kept(scene_rich(1, 20))};
    for (int i = 1; i < 256; i++)
        copies[i] = copies[0];
    ck_assert_int_eq(count_of(',', printed(merged(ST_MERGE_RANKS, copies, 256), "json")),
                     count_of(',', printed(merged(ST_MERGE_RANKS, copies, 64), "json")));
}

TEST(counts_that_would_overflow_are_refused)
{
    steptrace_profile *profile = run_of("a", 1, 1);
    profile->loops[0]->rows[1].figures.call.count = ST_MAX_COUNT;
    struct st_error error;
    ck_assert_int_eq(st_profile_merge(profile, profile, ST_MERGE_RUNS, &error), -1);
    ck_assert_int_eq(error.code, EOVERFLOW);
}

TEST_LOOP(the_worst_pause_of_a_merge_is_the_longest, 2)
{
    steptrace_profile *a = kept(scene_rich(1, 2)), *b = kept(scene_rich(2, 2));
    assert_null(as_json(a), "run/worst_pause_ns");
    a->run.worst_pause_ns = 700;
    b->run.worst_pause_ns = 300;
    assert_number(as_json(MERGED(_i, reloaded(a), reloaded(b))), "run/worst_pause_ns", 700);
}
