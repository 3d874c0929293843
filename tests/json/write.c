#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "json/saved.h"
#include "json/writer.h"

TEST(a_row_has_its_figures)
{
    scene_start();
    for (uint64_t i = 1; i <= 2; i++) {
        steptrace_iteration_begin("loop");
        scene_now += i;
        scene_step("solve", 10 * i);
        scene_step("solve", 10 * i);
        steptrace_iteration_end("loop");
    }
    const cJSON *row = json_at(as_json(snapshot()), "loops/loop/steps/solve");
    assert_number(row, "id", 1);
    assert_number(row, "parent", 0);
    assert_string(row, "kind", "step");
    assert_number(row, "calls", 4);
    assert_number(row, "iterations", 2);
    assert_number(row, "total_ns", 60);
    assert_number(row, "start_ns", 1.5);
    assert_number(row, "call_ns/stddev", 5);
    assert_number(row, "call_ns/p50", 10);
    assert_number(row, "iteration_ns/mean", 30);
    assert_number(row, "iteration_ns/p99", 40);
    static const char *const optional[] = {"bytes", "cpu_ns", "threads", "gpu", "ranks"};
    for (size_t i = 0; i < ST_COUNT(optional); i++)
        assert_absent(row, optional[i]);
}

TEST(a_mark_has_calls_and_no_durations)
{
    const cJSON *mark = json_at(as_json(kept(scene_rich(1, 10))), "loops/animate/steps/converged");
    assert_number(mark, "calls", 9);
    assert_number(mark, "total_ns", 0);
    ck_assert_int_eq(json_count(mark, "call_ns"), 7);
    for (const cJSON *figure = json_at(mark, "call_ns")->child; figure; figure = figure->next)
        ck_assert(cJSON_IsNull(figure));
    assert_null(mark, "iteration_ns/max");
}

TEST(gpu_calls_are_measured_pending_or_unmeasured)
{
    const cJSON *gpu = json_at(as_json(kept(scene_rich(1, 10))), "loops/animate/steps/stencil/gpu");
    assert_number(gpu, "calls", 9);
    assert_number(gpu, "pending", 9);
    assert_number(gpu, "unmeasured", 9);
    assert_number(gpu, "unmeasured_reasons/capturing", 9);
    ck_assert_double_ge(json_number(gpu, "call_ns/min"), 20000);
}

TEST(added_time_is_a_mark_with_a_duration_in_a_trace)
{
    scene_start();
    steptrace_iteration_begin("loop");
    steptrace_add_time("wait", 77);
    steptrace_iteration_end("loop");
    const cJSON *record = json_at(as_json(snapshot()), "loops/loop/traces/last/records/0");
    assert_string(record, "op", "mark");
    assert_number(record, "duration_ns", 77);
}

TEST(a_loop_in_warm_up_has_zero_counts_and_null_figures)
{
    const cJSON *loop = json_at(as_json(kept(scene_rich(1, 1))), "loops/animate");
    ck_assert_int_eq(json_count(loop, "steps"), 1);
    assert_number(loop, "steps/0/total_ns", 0);
    assert_null(loop, "steps/0/start_ns");
    assert_null(loop, "steps/0/call_ns/mean");
    assert_number(loop, "traces/last/iteration", 0);
}

static const cJSON *value_of(const double *samples, size_t count)
{
    scene_start();
    for (size_t i = 0; i < count; i++) {
        steptrace_iteration_begin("loop");
        steptrace_set("x", samples[i]);
        steptrace_iteration_end("loop");
    }
    steptrace_profile *profile = snapshot();
    assert_same_in_every_format(reloaded(profile), profile);
    return json_at(as_json(profile), "loops/loop/values/x");
}

TEST(a_value_with_no_finite_sample_has_null_figures)
{
    const cJSON *value = value_of((double[]){NAN, INFINITY}, 2);
    assert_number(value, "samples", 0);
    assert_number(value, "total", 0);
    assert_null(value, "min");
    assert_null(value, "stddev");
    assert_number(value, "non_finite", 2);
    assert_number(value, "first_non_finite_iteration", 0);
}

TEST(a_large_offset_leaves_the_deviation_exact)
{
    const cJSON *value = value_of((double[]){1e9 + 4, 1e9 + 7, 1e9 + 13, 1e9 + 16}, 4);
    ck_assert_double_eq_tol(json_number(value, "stddev"), sqrt(22.5), 1e-9);
}

TEST(a_total_too_large_for_a_double_is_null)
{
    const cJSON *value = value_of((double[]){DBL_MAX, DBL_MAX}, 2);
    assert_null(value, "total");
    assert_number(value, "mean", DBL_MAX);
}

TEST(extreme_samples_survive_saving)
{
    assert_number(value_of((double[]){-DBL_MAX, DBL_MAX}, 2), "stddev", DBL_MAX);
    assert_number(value_of((double[]){DBL_TRUE_MIN, -0.0, 0}, 3), "max", DBL_TRUE_MIN);
}

TEST(doubles_read_back_exactly)
{
    uint64_t bits = 1;
    int wrong = 0;
    for (int i = 0; i < 20000; i++) {
        bits = bits * 6364136223846793005U + 1442695040888963407U;
        double number;
        memcpy(&number, &bits, sizeof number);
        wrong += isfinite(number) && strtod(st_json_number_text(number).text, NULL) != number;
    }
    ck_assert_int_eq(wrong, 0);
}

TEST(integers_past_two_to_the_53_keep_every_digit)
{
    scene_start();
    for (uint64_t i = 0; i < 2; i++) {
        steptrace_iteration_begin("loop");
        steptrace_begin("copy");
        steptrace_bytes(UINT64_MAX - i);
        scene_now += (UINT64_C(1) << 53) + 1;
        steptrace_end("copy");
        steptrace_iteration_end("loop");
    }
    steptrace_profile *profile = snapshot();
    const cJSON *row = json_at(as_json(profile), "loops/loop/steps/copy");
    assert_string(row, "bytes_exact", "36893488147419103229");
    assert_string(row, "call_ns/max_exact", "9007199254740993");
    assert_same_in_every_format(reloaded(profile), profile);
}

TEST(a_host_that_traps_floating_point_exceptions_is_not_trapped)
{
    steptrace_profile *profile = kept(scene_rich(1, 1));
    FILE *file = tmpfile();
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    ck_assert_int_eq(steptrace_profile_write(profile, "json", file), 0);
    rewind(file);
    steptrace_profile *loaded = kept(steptrace_profile_read(file));
    ck_assert_int_eq(steptrace_profile_merge(loaded, profile, STEPTRACE_MERGE_RANKS), 0);
    ck_assert_int_eq(steptrace_profile_write(loaded, "jsonl", file), 0);
    fedisableexcept(FE_ALL_EXCEPT);
    fclose(file);
}

TEST_LOOP(odd_names_stay_distinct_text, 2)
{
    const char *names[] = {"\"quoted\\",
                           "two\nlines",
                           "%s%n",
                           "a/b",
                           "</script>",
                           "=1+1",
                           "\x1b[31m\x7f",
                           "",
                           "\xe2\x80\xa8\xf0\x9f\x99\x82",
                           formatted("%4095da", 0),
                           formatted("%4095db", 0),
                           "\xff"};
    scene_start();
    steptrace_meta("\n\"", "\xff");
    steptrace_iteration_begin(names[0]);
    for (size_t i = 0; i < ST_COUNT(names); i++) {
        steptrace_begin_on(names[i], names[i]);
        steptrace_set(names[i], 1);
        steptrace_end(names[i]);
    }
    steptrace_iteration_end(names[0]);

    steptrace_profile *profile = snapshot();
    const char *text = printed(profile, _i ? "jsonl" : "json");
    ck_assert(!strpbrk(text, "\xff\x1b"));
    const cJSON *json = json_parse(text);
    names[ST_COUNT(names) - 1] = "\\xFF";
    for (size_t i = 0; i < ST_COUNT(names); i++) {
        assert_same_text(json_string(json, formatted("loops/0/steps/%zu/name", i + 1)), names[i]);
        assert_same_text(json_string(json, formatted("loops/0/values/%zu/name", i)), names[i]);
    }
    assert_string(json, "run/meta/\n\"", "\\xFF");
    assert_same_in_every_format(reloaded(profile), profile);
}

TEST(jsonl_is_one_line_with_the_same_figures_and_no_bulk)
{
    steptrace_profile *profile = kept(scene_rich(1, 10));
    profile->run.window = 3;
    const char *line = printed(profile, "jsonl");
    ck_assert_ptr_eq(strchr(line, '\n'), line + strlen(line) - 1);
    assert_lacks(line, "\"exact\"");
    assert_lacks(line, "history\"");
    assert_lacks(line, "\"traces\"");

    const cJSON *json = json_parse(line), *full = as_json(profile);
    assert_number(json, "run/window", 3);
    assert_string(json, "run/id", profile->run.id);
    const char *figures = "loops/animate/steps/collide/call_ns";
    ck_assert(cJSON_Compare(json_at(json, figures), json_at(full, figures), true));
}

TEST(history_of_single_iterations_is_one_column)
{
    const cJSON *loop = json_at(as_json(kept(scene_rich(1, 10))), "loops/animate");
    assert_number(loop, "history/width", 1);
    ck_assert_int_eq(json_count(loop, "steps/collide/history/sum"), 10);
    assert_null(loop, "steps/collide/history/sum/0");
    assert_absent(loop, "steps/collide/history/count");
}
