/* What the reader accepts. */
#include <stdlib.h>

#include "json/saved.h"

TEST_LOOP(a_loaded_run_prints_the_same_in_every_format, 4)
{
    static const unsigned iterations[] = {0, 1, 40, 1100};
    steptrace_profile *live = kept(scene_rich(1, iterations[_i]));
    assert_same_in_every_format(reloaded(live), live);
}

TEST_LOOP(a_loaded_merge_prints_the_same_in_every_format, 2)
{
    steptrace_profile *live =
        MERGED(_i, kept(scene_rich(1, 30)), kept(scene_rich(2, 600)), kept(scene_rich(3, 1)));
    assert_same_in_every_format(reloaded(live), live);
}

TEST(open_calls_and_causes_come_back_and_add_up)
{
    steptrace_profile *saved = reloaded(kept(scene_rich(1, 3)));
    const cJSON *loop = json_at(as_json(MERGED(ST_MERGE_RUNS, saved, saved)), "loops/program");
    assert_number(loop, "steps/load/open_calls", 2);
    assert_string(loop, "problems/load/cause", "span_never_ended");
    assert_number(loop, "problems/load/count", 2);
}

TEST(a_run_at_the_limits_loads_whole)
{
    scene_start();
    steptrace_iteration_begin("loop");
    for (int i = 0; i < 300; i++)
        steptrace_begin("deep");
    for (int i = 0; i < 300; i++)
        steptrace_end("deep");
    for (int i = 0; i < ST_TRACE_RECORDS / 2; i++)
        scene_step("often", 1);
    steptrace_iteration_end("loop");
    steptrace_profile *live = snapshot();
    ck_assert_uint_gt(live->loops[0]->last.dropped, 0);
    const char *text = printed(live, "json");
    assert_same_text(printed(parsed(text), "json"), text);
}

TEST(a_byte_order_mark_and_crlf_change_nothing)
{
    const char *text = printed(kept(scene_rich(1, 10)), "json");
    char *saved = calloc(2, strlen(text) + 4), *end = stpcpy(saved, "\xef\xbb\xbf");
    for (const char *c = text; *c; *end++ = *c++)
        if (*c == '\n')
            *end++ = '\r';
    assert_same_text(printed(parsed(saved), "json"), text);
    free(saved);
}

/* Only the plain figures, spelt as other tools spell them. */
static const char plain[] =
    "{'loops': [{'name': 'animate', 'implicit': false, 'iterations': 1e2, 'steps': ["
    " {'id': 0, 'parent': null, 'name': 'animate', 'kind': 'iteration', 'calls': 100.0,"
    "  'total_ns': 5e8},"
    " {'id': 7, 'parent': 0, 'name': 'solve', 'kind': 'step', 'calls': 200, 'iterations': 100,"
    "  'total_ns': 4e8, 'self_ns': 4e8, 'start_ns': 512000.5,"
    "  'call_ns': {'min': 1e6, 'max': 9e6, 'mean': 2e6, 'stddev': 654321.25,"
    "              'p50': 1.8e6, 'p90': 3e6, 'p99': 7e6},"
    "  'threads': {'count': 4, 'imbalance': 1.25},"
    "  'gpu': {'calls': 2, 'pending': 1, 'unmeasured': 3, 'total_ns': 30},"
    "  'ranks': {'count': 2, 'min_ns': 1e8, 'mean_ns': 2e8, 'max_ns': 3e8, 'stddev_ns': 1e8,"
    "            'min_rank': 1, 'max_rank': 0}}],"
    " 'values': [{'name': 'contacts', 'samples': 99, 'total': 41580, 'min': 0, 'max': 1230,"
    "             'mean': 420, 'stddev': 88.1}],"
    " 'traces': {'last': {'iteration': 99, 'duration_ns': 4100000, 'records': ["
    "   {'t_ns': 400, 'op': 'end', 'name': 'filtered'},"
    "   {'t_ns': 500, 'op': 'begin', 'name': 'solve', 'object': 'liver'},"
    "   {'t_ns': 4e6, 'op': 'end', 'name': 'solve'}]}}}],"
    " 'run': {'meta': {'cells': 4096}}, 'version': 1.0, 'format': 'steptrace'}";

static const cJSON *plain_at(const char *path)
{
    return json_at(as_json(parsed(quoted(plain))), path);
}

TEST(a_distribution_is_rebuilt_from_its_figures)
{
    const cJSON *calls = plain_at("loops/0/steps/solve/call_ns");
    assert_number(calls, "min", 1e6);
    assert_number(calls, "max", 9e6);
    assert_number(calls, "mean", 2e6);
    ck_assert_double_eq_tol(json_number(calls, "stddev"), 654321.25, 1e-6);
    ck_assert_double_eq_tol(json_number(calls, "p50"), 1.8e6, 1.8e6 * 0.016);
    ck_assert_double_eq_tol(json_number(calls, "p90"), 3e6, 3e6 * 0.016);
    ck_assert_double_eq_tol(json_number(calls, "p99"), 7e6, 7e6 * 0.016);
}

TEST(plain_figures_come_back_as_stated)
{
    const cJSON *loop = plain_at("loops/0");
    assert_number(loop, "steps/solve/start_ns", 512000.5);
    assert_number(loop, "steps/solve/threads/imbalance", 1.25);
    assert_number(loop, "steps/solve/gpu/unmeasured", 3);
    assert_number(loop, "steps/solve/ranks/stddev_ns", 1e8);
    assert_number(loop, "values/contacts/stddev", 88.1);
    assert_string(plain_at("run"), "meta/cells", "4096");
}

TEST(missing_figures_are_derived)
{
    const cJSON *loop = plain_at("loops/0");
    assert_number(loop, "steps/0/self_ns", 1e8);
    assert_number(loop, "steps/0/call_ns/p99", 5e6);
    assert_number(loop, "steps/solve/iteration_ns/mean", 4e6);
    assert_number(plain_at("run"), "ranks", 2);
}

TEST(a_trace_is_tied_to_rows_and_made_to_nest)
{
    const cJSON *trace = plain_at("loops/0/traces/last");
    assert_number(trace, "dropped", 1);
    assert_number(trace, "records/0/row", 1);
    assert_number(trace, "records/1/row", 1);
    assert_string(trace, "records/1/object", "liver");
}

TEST(a_plain_file_prints_in_every_format)
{
    steptrace_profile *profile = parsed(quoted(plain));
    assert_same_in_every_format(reloaded(profile), profile);
}

TEST(rows_may_come_in_any_order)
{
    const cJSON *json = as_json(
        parsed(quoted("{'format': 'steptrace', 'version': 1, 'loops': [{'name': 'loop', 'steps': ["
                      " {'id': 2, 'parent': 1, 'name': 'inner', 'calls': 1, 'total_ns': 1},"
                      " {'id': 3, 'parent': 0, 'name': 'after', 'calls': 1, 'total_ns': 2},"
                      " {'id': 1, 'parent': 0, 'name': 'outer', 'calls': 1, 'total_ns': 3},"
                      " {'id': 0, 'calls': 1, 'total_ns': 9}]}]}")));
    assert_string(json, "loops/0/steps/1/name", "outer");
    assert_number(json, "loops/0/steps/inner/parent", 1);
    assert_number(json, "loops/0/steps/after/id", 3);
}

TEST(a_line_of_jsonl_gives_the_same_percentiles)
{
    steptrace_profile *live = kept(scene_rich(1, 400));
    const cJSON *loaded = as_json(parsed(printed(live, "jsonl")));
    const cJSON *wanted = json_at(as_json(live), "loops/animate/steps/collide/call_ns");
    for (const cJSON *figure = wanted->child; figure; figure = figure->next)
        ck_assert_double_eq_tol(
            json_number(loaded,
                        formatted("loops/animate/steps/collide/call_ns/%s", figure->string)),
            figure->valuedouble, 1e-6);
}
