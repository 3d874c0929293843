/* Files of a later release, with fields and words that this one does not know. */
#include "json/saved.h"

static steptrace_profile *parsed_noting(const char *text, struct st_unknowns *unknowns)
{
    struct st_error error;
    steptrace_profile *profile = st_read_profile_with(
        text, strlen(text), (struct st_read_options){.unknowns = unknowns}, &error);
    ck_assert_msg(profile != NULL, "%s", error.message);
    return kept(profile);
}

static const char later[] =
    "{'format': 'steptrace', 'version': 1, 'notes': 1, 'run': {'unit': 'days'}, 'loops': [{"
    " 'name': 'a', 'steps': [{'calls': 1, 'total_ns': 9, 'joules': 2},"
    "  {'parent': 0, 'name': 'b', 'kind': 'wait', 'calls': 1, 'total_ns': 4, 'joules': 1},"
    "  {'parent': 1, 'name': 'c', 'calls': 1, 'total_ns': 3},"
    "  {'parent': 0, 'name': 'b', 'calls': 2, 'total_ns': 2,"
    "   'gpu': {'unmeasured': 2, 'unmeasured_reasons': {'asleep': 2}, 'device': 0}}],"
    " 'traces': {'last': {'iteration': 0, 'duration_ns': 9, 'records': ["
    "  {'t_ns': 1, 'op': 'begin', 'name': 'b', 'gpu': {'state': 'queued'}}, {'op': 'jump'},"
    "  {'t_ns': 3, 'op': 'end', 'name': 'b'}]}},"
    " 'problems': [{'kind': 'stall', 'count': 'many'},"
    "  {'kind': 'unclosed', 'name': 'b', 'cause': 'signal', 'count': 3},"
    "  {'kind': 'limit', 'limits': ['disk', 'depth']}]}]}";

TEST(unknown_words_are_passed_over_and_the_rest_loads)
{
    const cJSON *loop = json_at(as_json(parsed(quoted(later))), "loops/a");
    assert_number(loop, "steps/b (wait)/total_ns", 4);
    assert_number(loop, "steps/c/depth", 2);
    assert_number(loop, "steps/b/gpu/unmeasured", 2);
    ck_assert_int_eq(json_count(loop, "traces/last/records"), 2);
    assert_number(loop, "traces/last/dropped", 0);
    assert_absent(loop, "traces/last/records/0/gpu");
    ck_assert_int_eq(json_count(loop, "problems"), 2);
    assert_number(loop, "problems/b/count", 3);
    assert_absent(loop, "problems/b/cause");
    ck_assert_int_eq(json_count(loop, "problems/1/limits"), 1);
    assert_string(loop, "problems/1/limits/0", "depth");
}

TEST(each_unknown_is_listed_once)
{
    struct st_unknowns unknowns = {0};
    parsed_noting(quoted(later), &unknowns);
    const char *list = "";
    for (size_t i = 0; i < unknowns.count; i++)
        list = formatted("%s%s\n", list, unknowns.items[i].text);
    assert_same_text(list, quoted("notes\n"
                                  "run.unit 'days'\n"
                                  "loops[].steps[].joules\n"
                                  "loops[].steps[].kind 'wait'\n"
                                  "loops[].steps[].gpu.device\n"
                                  "loops[].steps[].gpu.unmeasured_reasons 'asleep'\n"
                                  "loops[].traces.last.records[].gpu.state 'queued'\n"
                                  "loops[].traces.last.records[].op 'jump'\n"
                                  "loops[].problems[].kind 'stall'\n"
                                  "loops[].problems[].cause 'signal'\n"
                                  "loops[].problems[].limits[] 'disk'\n"));
}

/* The schema's test shows that these scenes have every field. */
TEST(nothing_that_we_write_is_unknown)
{
    struct st_unknowns unknowns = {0};
    steptrace_profile *wide = kept(scene_rich(1, 600));
    parsed_noting(printed(wide, "json"), &unknowns);
    parsed_noting(printed(MERGED(ST_MERGE_RANKS, wide, kept(scene_rich(2, 30))), "json"),
                  &unknowns);
    parsed_noting(printed(MERGED(ST_MERGE_RANKS, kept(scene_eventful(1, 100))), "json"), &unknowns);
    parsed_noting(fixture("profile-1.0"), &unknowns);
    parsed_noting(fixture("workers-gpu-1.0"), &unknowns);
    ck_assert_msg(!unknowns.count, "lib/json/unknowns.c lacks %s", unknowns.items[0].text);
}
