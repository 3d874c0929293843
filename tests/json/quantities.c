/* Quantities that no meter of ours gives, in files and merges. */
#include "json/saved.h"

/* One loop `a`, whose only row has these fields. */
static const char *file_with(const char *descriptors, const char *fields)
{
    return quoted(formatted("{'format': 'steptrace', 'version': 1, 'quantities': [%s], 'loops': ["
                            "{'name': 'a', 'steps': [{'calls': 1, 'total_ns': 9, %s}]}]}",
                            descriptors, fields));
}

/* Quantities q`first` to q`last`, each with its number as its total. */
static steptrace_profile *numbered(int first, int last, const char *unit)
{
    const char *descriptors = "", *totals = "";
    for (int i = first; i <= last; i++) {
        const char *comma = i > first ? "," : "";
        descriptors = formatted("%s%s{'name': 'q%d', 'unit': '%s'}", descriptors, comma, i, unit);
        totals = formatted("%s%s'q%d': {'total': %d}", totals, comma, i, i);
    }
    return parsed(file_with(descriptors, formatted("'quantities': {%s}", totals)));
}

TEST(an_invented_quantity_is_saved_exactly_and_can_be_looked_up)
{
    steptrace_profile *profile = numbered(1, 1, "count");
    uint32_t place =
        st_profile_quantity(profile, &(struct st_quantity){"q1.sent", "Sent", .unit = ST_IN_BYTES});
    st_amounts_add(&profile->loops[0]->rows[0].figures.amounts, place, ((st_wide)1 << 70) + 1);
    profile = reloaded(profile);
    const cJSON *json = as_json(profile);
    assert_string(json, "quantities/q1.sent/title", "Sent");
    assert_string(json, "quantities/q1.sent/unit", "bytes");
    assert_string(json, "quantities/q1/title", "q1");
    assert_string(json, "loops/a/steps/a/quantities/q1.sent/total_exact", "1180591620717411303425");

    double total;
    steptrace_entry row = steptrace_profile_row(profile, steptrace_profile_loop(profile, 0), 0);
    ck_assert_int_eq(steptrace_profile_get(profile, row, "quantities.q1.sent.total", &total), 0);
    ck_assert_double_eq(total, 0x1p70);
}

TEST(cpu_time_and_bytes_have_both_spellings_and_the_older_counts)
{
    const char *text =
        file_with("", "'bytes': 5, 'quantities': {'bytes': {'total': 6}, 'cpu_ns': {'total': 7}}");
    const cJSON *row = json_at(as_json(parsed(text)), "loops/a/steps/a");
    assert_number(row, "bytes", 5);
    assert_number(row, "quantities/bytes/total", 5);
    assert_number(row, "cpu_ns", 7);
    assert_number(row, "quantities/cpu_ns/total", 7);
}

TEST(a_quantity_with_no_known_unit_is_passed_over_and_listed)
{
    const char *text =
        file_with("{'name': 'heat', 'unit': 'joules'}, {'name': 'gpu', 'unit': 'ns'}",
                  "'quantities': {'heat': {'total': 1}, 'gpu': {'total': 2, 'p5': 1}}");
    struct st_unknowns unknowns = {0};
    struct st_read_options options = {.unknowns = &unknowns};
    const cJSON *json =
        as_json(kept(st_read_profile_with(text, strlen(text), options, &(struct st_error){0})));
    assert_absent(json, "loops/a/steps/a/quantities/heat");
    assert_number(json, "loops/a/steps/a/quantities/gpu/total", 2);
    ck_assert_uint_eq(unknowns.count, 3);
    ck_assert_str_eq(unknowns.items[0].text, quoted("quantities[].unit 'joules'"));
    ck_assert_str_eq(unknowns.items[1].text, quoted("loops[].steps[].quantities 'heat'"));
    ck_assert_str_eq(unknowns.items[2].text, "loops[].steps[].quantities[].p5");

    text = file_with("{'name': 'bytes', 'unit': 'ns'}", "'bytes': 1");
    assert_contains(refusal(text, strlen(text)), "quantities[0].unit differs");
}

TEST_LOOP(a_merge_matches_quantities_by_name, 2)
{
    const cJSON *json = as_json(MERGED(_i, numbered(2, 3, "count"), numbered(1, 2, "count")));
    assert_number(json, "loops/a/steps/a/quantities/q1/total", 1);
    assert_number(json, "loops/a/steps/a/quantities/q2/total", 4);
    assert_number(json, "loops/a/steps/a/quantities/q3/total", 3);
    ck_assert_int_eq(json_count(json, "problems"), 0);
}

TEST_LOOP(a_quantity_that_cannot_be_kept_is_named, 3)
{
    int last = ST_MOST_QUANTITIES - ST_FIXED_QUANTITIES + 1;
    steptrace_profile *profile =
        _i == 0 ? numbered(1, last, "count")
        : _i == 1
            ? MERGED(ST_MERGE_RUNS, numbered(1, 5, "count"), numbered(6, last, "count"))
            : MERGED(ST_MERGE_RANKS, numbered(last, last, "ns"), numbered(last, last, "count"));
    const cJSON *json = as_json(reloaded(profile));
    ck_assert_int_eq(json_count(json, "problems"), 1);
    assert_string(json, "problems/0/cause", "quantity_left_out");
    assert_contains(printed(profile, "table"), formatted("q%d was left out", last));
    int kept_total = _i == 2 ? last : last - 1;
    assert_number(json, formatted("loops/a/steps/a/quantities/q%d/total", kept_total), kept_total);
}
