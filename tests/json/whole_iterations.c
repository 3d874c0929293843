/* Saving, filtering and merging the sampled iterations, the outliers, the period and the budget. */
#include <math.h>

#include "view/selection.h"
#include "json/saved.h"

static steptrace_profile *eventful(unsigned seed)
{
    return kept(scene_eventful(seed, 100));
}

static const cJSON *frame(const steptrace_profile *profile)
{
    return json_at(as_json(profile), "loops/frame");
}

TEST_LOOP(whole_iterations_read_back_as_they_were, 4)
{
    steptrace_profile *profile = kept(scene_eventful(1, _i % 2 ? 100 : 1500));
    if (_i >= 2)
        profile = MERGED(ST_MERGE_RANKS, profile, kept(scene_eventful(2, _i % 2 ? 100 : 1500)));
    assert_same_in_every_format(reloaded(profile), profile);
}

TEST(the_saved_form_states_what_happened)
{
    const cJSON *loop = frame(reloaded(eventful(1)));
    assert_number(loop, "periods", 99);
    assert_number(loop, "budget/misses", 14);
    assert_number(loop, "budget/first_miss", 1042);
    assert_number(loop, "budget/longest_streak", 10);
    assert_number(loop, "budget/streak_start", 1061);
    assert_number(loop, "steps/force/misses/count", 11);
    ck_assert(cJSON_IsTrue(json_at(loop, "steps/halo/wait")));
    ck_assert_int_eq(json_count(loop, "steps/force/objects"), ST_OBJECTS);
    assert_number(loop, "sampled/iteration/90", 1091);
    assert_number(loop, "steps/halo/sampled/total_ns/90", 8000000);
    assert_null(loop, "steps/remesh/sampled/total_ns/49");
    assert_number(loop, "values/pairs/sampled/41", 900);
    assert_number(loop, "outliers/stretches/0/first_iteration", 1061);
}

TEST_LOOP(the_longest_iteration_of_a_point_keeps_its_number, 2)
{
    const struct st_loop *loop = reloaded(kept(scene_eventful(2, _i ? 100 : 1500)))->loops[0];
    ck_assert_uint_eq(loop->rows[1].history->points[42 / loop->history.width].after_max, 1044);
}

TEST(figures_alone_keep_the_budget_and_no_iterations)
{
    const char *text = printed(eventful(1), "json");
    const cJSON *loop = frame(kept(
        st_read_profile_with(text, strlen(text), (struct st_read_options){.figures_only = true},
                             &(struct st_error){0})));
    assert_number(loop, "budget/misses", 14);
    assert_absent(loop, "sampled");
    assert_absent(loop, "outliers");
}

/* Takes one part out of the saved loop, and loads the rest. */
static const struct st_loop *without(const steptrace_profile *profile, const char *owner,
                                     const char *part)
{
    cJSON *json = cJSON_Parse(printed(profile, "json"));
    cJSON *from = (cJSON *)json_at(json, formatted("loops/frame%s", owner));
    cJSON_Delete(cJSON_DetachItemViaPointer(from, (cJSON *)json_at(from, part)));
    char *text = cJSON_Print(json);
    steptrace_profile *loaded = parsed(text);
    cJSON_free(text);
    cJSON_Delete(json);
    printed(MERGED(ST_MERGE_RANKS, loaded, loaded), "explain");
    return loaded->loops[0];
}

static const struct st_outlier *outlier_at(const struct st_loop *loop, uint64_t number)
{
    for (size_t i = 0; i < loop->outliers.kept_count; i++)
        if (loop->outliers.kept[i].whole.number == number)
            return &loop->outliers.kept[i];
    ck_abort_msg("iteration %d is no outlier", (int)number);
    return NULL;
}

TEST(a_row_that_was_filtered_out_takes_its_blame_with_it)
{
    const struct st_loop *loop = without(eventful(1), "/steps", "halo");
    ck_assert_uint_eq(loop->sampled_count, 100);
    ck_assert_uint_eq(outlier_at(loop, 1091)->blamed_count, 0);
    ck_assert_str_eq(loop->rows[outlier_at(loop, 1051)->blamed[0].row].name, "remesh");
}

TEST(a_value_that_was_filtered_out_leaves_the_outliers)
{
    const struct st_loop *loop = without(eventful(1), "/values", "pairs");
    ck_assert(isnan(st_iteration_tally(&outlier_at(loop, 1042)->whole, 0, false)));
}

TEST_LOOP(a_sample_whose_columns_do_not_fit_is_left_out, 7)
{
    static const char *const cuts[][2] = {{"/steps/force/sampled/total_ns", "5"},
                                          {"/values/pairs/sampled", "5"},
                                          {"/sampled/iteration", "5"},
                                          {"/sampled", "duration_ns"},
                                          {"/steps/0", "sampled"},
                                          {"/steps/force/sampled", "max_rank"},
                                          {"/steps/0", "ranks"}};
    const struct st_loop *loop =
        without(MERGED(ST_MERGE_RANKS, eventful(1), eventful(2)), cuts[_i][0], cuts[_i][1]);
    ck_assert_uint_eq(loop->sampled_count, 0);
    ck_assert_uint_gt(loop->outliers.kept_count, 0);
}

TEST(hidden_and_sorted_rows_keep_their_own_iterations)
{
    steptrace_profile *profile = MERGED(ST_MERGE_RANKS, eventful(1), eventful(2));
    double work_ns = json_number(frame(profile), "steps/force/sampled/max_ns/90");
    struct st_selection selection = {.depth = 1, .sort = ST_SORT_NAME};
    ck_assert_int_eq(st_select_rows(profile, &selection, &(struct st_error){0}), 0);
    const struct st_loop *loop = profile->loops[0];
    ck_assert_str_eq(loop->rows[outlier_at(loop, 1051)->blamed[0].row].name, "remesh");
    ck_assert_uint_eq(outlier_at(loop, 1091)->blamed_count, 0);
    assert_number(frame(reloaded(profile)), "steps/remesh/sampled/max_ns/50", 7000000);
    assert_number(frame(reloaded(profile)), "steps/force/sampled/max_ns/90", work_ns);
}

/* `solve` takes `ns` and then waits until 100 have passed. Only odd times have a `log`. */
static steptrace_profile *rank_of(uint64_t ns, unsigned iterations)
{
    scene_start();
    steptrace_declare_wait("sum");
    for (unsigned i = 0; i < iterations; i++) {
        steptrace_iteration_begin("frame");
        steptrace_begin_on("solve", "liver");
        scene_now += ns;
        scene_step("sum", 100 - ns);
        steptrace_end("solve");
        if (ns % 2)
            scene_step("log", 9);
        steptrace_set("cells", (double)ns);
        steptrace_iteration_end("frame");
    }
    return snapshot();
}

TEST(ranks_are_compared_by_work_and_one_without_the_row_is_idle)
{
    steptrace_profile *job = MERGED(ST_MERGE_RANKS, rank_of(10, 3), rank_of(71, 3), rank_of(30, 3));
    const cJSON *loop = frame(job);
    assert_number(loop, "steps/solve/sampled/total_ns/2", 300);
    assert_number(loop, "steps/solve/sampled/work_ns/2", 111);
    assert_number(loop, "steps/solve/sampled/min_ns/2", 10);
    assert_number(loop, "steps/solve/sampled/max_ns/2", 71);
    assert_number(loop, "steps/solve/sampled/max_rank/2", 1);
    assert_number(loop, "steps/solve/ranks/work/max_ns", 213);
    assert_number(loop, "steps/log/sampled/min_ns/2", 0);
    assert_number(loop, "steps/solve/objects/liver/calls", 9);

    const struct st_iteration *mean = &job->loops[0]->sampled[2];
    ck_assert_uint_eq(mean->duration_ns, 103);
    ck_assert_double_eq(st_iteration_row(mean, 1)->self_ns, 37);
    ck_assert_double_eq(st_iteration_tally(mean, 0, false), 37);
}

TEST(the_sample_of_unequal_ranks_is_of_the_iterations_that_all_have)
{
    steptrace_profile *longer = rank_of(10, 5000);
    size_t shared = 0;
    while (longer->loops[0]->sampled[shared].number < 1000)
        shared++;
    const struct st_loop *loop = MERGED(ST_MERGE_RANKS, rank_of(20, 1000), longer)->loops[0];
    ck_assert_uint_eq(loop->sampled_count, shared);
    ck_assert_double_eq(st_iteration_row(&loop->sampled[shared - 1], 1)->self_ns, 15);
}

TEST(any_order_and_grouping_of_ranks_gives_the_same_iterations)
{
    steptrace_profile *in[6];
    for (int i = 0; i < 6; i++)
        (in[i] = kept(scene_eventful(i, 700)))->run.rank = i;
    const cJSON *chain = frame(merged(ST_MERGE_RANKS, in, 6));
    const cJSON *tree = frame(MERGED(ST_MERGE_RANKS, reloaded(MERGED(ST_MERGE_RANKS, in[5], in[2])),
                                     MERGED(ST_MERGE_RANKS, in[4], in[0], in[3]), in[1]));
    static const char *const parts[] = {
        "sampled",           "outliers",           "budget",
        "period_ns",         "longest_gaps",       "steps/force/sampled",
        "steps/force/ranks", "steps/halo/sampled", "values/pairs/sampled"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        ck_assert_msg(cJSON_Compare(json_at(chain, parts[i]), json_at(tree, parts[i]), true),
                      "%s differs", parts[i]);
}

TEST(a_slow_iteration_of_all_ranks_is_kept_once_and_missed_by_each)
{
    steptrace_profile *one = eventful(1);
    const cJSON *alone = frame(one), *job = frame(MERGED(ST_MERGE_RANKS, one, one, one));
    ck_assert_int_eq(json_count(job, "outliers/iterations"),
                     json_count(alone, "outliers/iterations"));
    ck_assert_int_eq(json_count(job, "outliers/stretches"), 1);
    assert_number(job, "outliers/stutters/0/count", 1);
    assert_number(job, "outliers/stutters/0/other_ranks", 2);
    assert_number(job, "budget/misses", 3 * 14);
    assert_number(job, "budget/longest_streak", 10);
    ck_assert_int_eq(json_count(job, "budget/longest_misses"), 14);
}

TEST(runs_pool_the_budget_and_keep_no_numbered_iteration)
{
    const cJSON *loop = frame(MERGED(ST_MERGE_RUNS, eventful(2), eventful(1)));
    assert_number(loop, "periods", 2 * 99);
    assert_number(loop, "budget/misses", 2 * 14);
    assert_number(loop, "budget/first_miss", 1042);
    ck_assert_int_eq(json_count(loop, "budget/longest_misses"), 0);
    ck_assert(cJSON_IsTrue(json_at(loop, "steps/halo/wait")));
    assert_absent(loop, "sampled");
    assert_absent(loop, "outliers");
    assert_absent(loop, "longest_gaps");
}

TEST_LOOP(inputs_with_different_budgets_have_none_and_say_so, 6)
{
    steptrace_profile *in[] = {eventful(1), eventful(2), eventful(3)};
    in[_i / 2]->loops[0]->pace.budget.budget_ns++;
    const cJSON *loop = frame(merged(_i % 2, in, 3));
    assert_absent(loop, "budget");
    assert_absent(loop, "steps/force/misses");
    assert_string(loop, "problems/0/cause", "budgets_differ");
}

TEST_LOOP(ranks_that_number_their_iterations_differently_are_not_aligned, 3)
{
    steptrace_profile *in[] = {eventful(1), eventful(2), eventful(3)};
    in[_i]->loops[0]->history.first_iteration--;
    steptrace_profile *job = merged(ST_MERGE_RANKS, in, 3);
    assert_absent(frame(job), "history");
    assert_absent(frame(job), "sampled");
    assert_contains(printed(job, "table"), "Give all ranks the same first_iteration.");
}
