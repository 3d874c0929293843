/* Every text format, on what a program really recorded. */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/utf8.h"
#include "format/fixture.h"
#include "format/format.h"
#include "support/script.h"
#include "json/read.h"

static void record_recursion(int depth, uint64_t ns)
{
    script_start(0);
    steptrace_iteration_begin("solve");
    for (int level = 0; level < depth; level++) {
        steptrace_begin("vcycle");
        script_now += ns;
    }
    for (int level = 0; level < depth; level++)
        steptrace_end("vcycle");
    script_step("after", MS);
    steptrace_iteration_end("solve");
}

TEST(five_levels_of_recursion_are_five_milliseconds)
{
    record_recursion(5, MS);
    assert_contains(script_report("flat"),
                    "\nvcycle  step      5  5.00 ms  83.3%   1.00 ms  5.00 ms   83.3%   1.00 ms\n");
    assert_contains(script_report("table"), "\n          vcycle      1  1.00 ms  1.00 ms");
    assert_contains(script_report("trace"), "5.000 ms  5.00 ms  end vcycle\n");
    assert_contains(script_report("markdown"), "| &emsp;&emsp;vcycle | step | 1 |  |  | 4.00 ms |");
    assert_contains(script_report("csv"),
                    "\"solve/vcycle/vcycle\",\"vcycle\",step,2,1,1,1,,,4000000,");
    assert_contains(script_report("sofa"), "\t   4   \t  66.67\t..vcycle\n");
    const cJSON *rows = json_at(json_parse(script_report("sofa-ljson")), "1");
    assert_string(cJSON_GetObjectItem(rows, "vcycle/vcycle"), "Father", "vcycle");
}

TEST(recursion_past_the_depth_limit_spoils_no_format)
{
    record_recursion(100000, US);
    const char *table = script_report("table");
    assert_contains(table, "nesting passed 256 levels");
    assert_contains(table, "\n  after  ");
    ck_assert_uint_le(widest_line(table), 120);
    assert_contains(script_report("flat"), "  100 ms  99.0%    391 us   100 ms   99.0%");
    assert_contains(script_report("trace"), " 1.00 ms  end after\n");
    assert_contains(script_report("markdown"), "\n| &emsp;after | step | 1 |  |  | 1.00 ms |");
    assert_contains(script_report("csv"), "\"solve/after\",\"after\",step,1,1,1,1,,,1000000,");
    assert_contains(script_report("sofa"), "\t.after\n");
    assert_string(json_parse(script_report("sofa-ljson")), "1/after/Father", "TOTAL");
}

static const char *const odd_names[] = {
    "\"q\"", "a\nb",    "%s%n",       "a|b",  "</script>",
    "=1+1",  "\033[2J", "\302\2332J", "\xff", "\xf3\xa0\x80\x81",
    "",      NULL,
};

static void record_odd_names(void)
{
    script_start(0);
    steptrace_iteration_begin("\033]0;<b>\a");
    for (size_t i = 0; i < ST_COUNT(odd_names); i++) {
        script_step(odd_names[i], MS);
        steptrace_mark_on("mark", odd_names[i]);
        steptrace_set(odd_names[i], 1);
        steptrace_end(odd_names[i]);
    }
    steptrace_iteration_end("\033]0;<b>\a");
}

static void assert_valid_text(const char *text)
{
    assert_contains(text, "%s%n");
    assert_lacks(text, "a\nb");
    for (size_t length; *text; text += length) {
        uint32_t code;
        length = st_utf8_decode(text, &code);
        ck_assert_uint_gt(length, 0);
        ck_assert(code == '\n' || code == '\t' || (code >= ' ' && code < 0x7f));
    }
}

TEST(odd_names_give_valid_text_without_controls)
{
    record_odd_names();
    for (size_t i = 0; text_format(i); i++)
        assert_valid_text(script_report(text_format(i)));
}

TEST(odd_names_are_no_markup_in_markdown)
{
    record_odd_names();
    const char *text = script_report("markdown");
    assert_lacks(text, "<");
    assert_contains(text, "| &emsp;a\\|b | step |");
}

TEST(odd_names_come_back_from_ljson)
{
    record_odd_names();
    const cJSON *rows = json_at(json_parse(script_report("sofa-ljson")), "1");
    for (size_t i = 0; odd_names[i]; i++) {
        char *key = st_utf8_copy(odd_names[i]);
        ck_assert_ptr_nonnull(cJSON_GetObjectItemCaseSensitive(rows, key));
        free(key);
    }
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The lines that hold `part`, with equal ones counted once. */
static size_t distinct_lines(const char *text, const char *part)
{
    char *copy = strdup(text), *rest = copy, *lines[64];
    size_t count = 0, distinct = 0;
    for (char *line; count < ST_COUNT(lines) && (line = strsep(&rest, "\n"));)
        if (strstr(line, part))
            lines[count++] = line;
    qsort(lines, count, sizeof *lines, compare_lines);
    for (size_t i = 0; i < count; i++)
        distinct += i == 0 || strcmp(lines[i], lines[i - 1]) != 0;
    free(copy);
    return distinct;
}

TEST(long_names_that_barely_differ_stay_distinct)
{
    static const size_t changed[] = {4095, 2000, 2001, 2002};
    static char name[4097];
    script_start(0);
    steptrace_iteration_begin("animate");
    /* Equal figures leave only the names to tell the lines apart. */
    for (size_t i = 0; i < ST_COUNT(changed); i++) {
        memset(name, 'x', sizeof name - 1);
        name[changed[i]] = 'y';
        steptrace_mark(name);
    }
    steptrace_iteration_end("animate");
    for (size_t i = 0; text_format(i); i++) {
        size_t lines = strcmp(text_format(i), "sofa") == 0 ? 8 : 4; /* it has the trace too */
        ck_assert_uint_eq(distinct_lines(script_report(text_format(i)), "xxxx"), lines);
    }
}

TEST(a_single_iteration_is_shown_although_it_is_warm_up)
{
    script_start(1);
    steptrace_iteration_begin("init");
    script_step("load", 3 * MS);
    steptrace_iteration_end("init");
    assert_contains(script_report("table"), "\n  load      1  3.00 ms  3.00 ms  3.00 ms");
    assert_contains(script_report("trace"), "Trace of init, iteration 0 (warm-up): 3.00 ms\n");
    ck_assert_int_eq(cJSON_GetArraySize(json_parse(script_report("sofa-ljson"))), 0);
}

TEST(values_that_are_not_finite_keep_their_spelling)
{
    script_start(0);
    steptrace_iteration_begin("animate");
    steptrace_set("a", -NAN);
    steptrace_set("b", INFINITY);
    steptrace_add("c", -INFINITY);
    steptrace_iteration_end("animate");
    assert_contains(script_report("trace"), "set b = inf\n");
    const char *live = script_report("sofa"), *json = script_report("json");
    assert_contains(live, "a  = nan\n");
    assert_contains(live, "b  = inf\n");
    assert_contains(live, "c += -inf\n");

    struct st_error error;
    struct steptrace_profile *saved = st_read_profile(json, strlen(json), &error);
    char *again = st_format_render(st_format_by_name("sofa", &error), saved,
                                   &(struct st_print_options){0}, NULL);
    assert_text(again, live);
    free(again);
    st_profile_free(saved);
}
