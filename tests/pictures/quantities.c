/* Quantities that no printer has heard of. page-sections.mjs looks for them in the page. */
#include "pictures/render.h"

static const char *invented(const char *format)
{
    return render(scene_play("quantities"), format);
}

TEST(the_table_has_columns_for_each_invented_quantity)
{
    assert_contains(invented("table"),
                    "       ------- Stalled --------  -------- <b>Spilt|\\n --------\n"
                    "step   per iteration  over wall  per iteration  per call  GB/s\n"
                    "solve         500 us       0.25        3.00 MB   3.00 MB   1.5\n"
                    "\n"
                    "       ------------ Gremlins -------------\n"
                    "step   per iteration  per call  per second\n"
                    "solve            150       150       75000\n");
}

TEST(markdown_has_a_column_for_each_invented_quantity)
{
    const char *text = invented("markdown");
    assert_contains(text, "| bytes/call | Stalled | &lt;b&gt;Spilt\\|\\n | Gremlins |\n");
    assert_contains(text, "| 2.00 ms |  |  |  |  | 500 us | 3000000 | 150 |\n");
}

TEST(csv_has_a_line_for_each_invented_quantity)
{
    const char *text = invented("csv");
    assert_contains(text, ",\"stalled_ns\",quantity,2,4,2000000,500000,,,,,,,,,,\n");
    assert_contains(text, ",\"spilt \"\"bytes\"\"\",quantity,2,4,12000000,3000000,,,,,,,,,,\n");
    assert_contains(text, "\"animate/solve/gremlins\",\"gremlins\",quantity,2,4,600,150,");
    ck_assert_int_eq(count_occurrences(text, ","), 21 * count_occurrences(text, "\n"));
}

TEST(prometheus_has_a_series_for_each_invented_quantity)
{
    const char *text = invented("prometheus");
    assert_contains(text, "name=\"stalled_ns\"} 0.002\n# HELP steptrace_quantity_bytes_total ");
    assert_contains(text,
                    "name=\"spilt \\\"bytes\\\"\"} 12000000\n# HELP steptrace_quantity_total ");
    assert_contains(text, "step=\"solve\",kind=\"step\",depth=\"1\",name=\"gremlins\"} 600\n");
}

static const char *const formats[] = {"table", "markdown", "csv", "prometheus", "html"};

TEST_LOOP(the_last_of_a_full_list_of_quantities_is_shown_on_the_iteration, 5)
{
    struct steptrace_profile *profile = scene_play("quantities");
    while (profile->quantity_count < ST_MOST_QUANTITIES) {
        char name[32];
        snprintf(name, sizeof name, "event%zu", profile->quantity_count);
        uint32_t at =
            st_profile_quantity(profile, &(struct st_quantity){name, name, .unit = ST_IN_COUNT});
        st_amounts_add(&profile->loops[0]->rows[0].figures.amounts, at, 4);
    }
    const char *last = profile->quantities[ST_MOST_QUANTITIES - 1].name;
    char wanted[32];
    snprintf(wanted, sizeof wanted, "%s", last);
    assert_contains(render(profile, formats[_i]), wanted);
}

TEST_LOOP(the_table_and_markdown_end_with_the_worst_pause, 2)
{
    assert_contains(invented(formats[_i]),
                    "\n\nsteptrace's own overhead: 30 records. Worst pause: 40.0 us.\n");
}
