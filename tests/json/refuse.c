/* What the reader refuses, and what it says. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "json/saved.h"

#define FILE_WITH(members) "{'format': 'steptrace', 'version': 1, " members "}"
#define ROOT "{'id': 0, 'calls': 1, 'total_ns': 9}"
#define LOOP_WITH(members) FILE_WITH("'loops': [{'name': 'a', 'steps': [" ROOT "], " members "}]")
#define ROWS(rows) \
    FILE_WITH("'loops': [{'name': 'a', 'history': {'points': 2}, 'steps': [" rows "]}]")
#define ROW_WITH(members) \
    ROWS(ROOT ", {" members ", 'parent': 0, 'name': 'b', 'calls': 2, 'total_ns': 4}")
#define RECORDS(records) \
    LOOP_WITH("'traces': {'last': {'iteration': 0, 'duration_ns': 9, 'records': [" records "]}}")

static const struct {
    const char *text, *message;
} faults[] = {
    {"", "empty"},
    {"\xef\xbb\xbf \r\n", "empty"},
    {"\xff\xfe{", "UTF-16"},
    {"\x1f\x8b\x08", "gzip"},
    {"loop,step,calls\n", "not a steptrace profile"},
    {"[1, 2]", "not a steptrace profile"},
    {"{'traceEvents': []}", "not a steptrace profile"},
    {"{'format': 'other', 'by': 'steptrace'}", "not a steptrace profile"},
    {"{'format': 'steptrace', 'version': 2, 'loops': 0}",
     "newer steptrace: its format is version 2"},
    {"{'format': 'steptrace', 'version': '1'}", "version must be a number"},
    {"{'format': 'steptrace'}", "version is missing"},
    {"{'format': 'steptrace',\n 'version': NaN}",
     "line 2, column 13: syntax error at or before 'NaN}'"},
    {"{'format': 'steptrace,\n 'version': 1}", "line 1, column 23: a string has no closing quote"},
    {FILE_WITH("'loops': []") "\n" FILE_WITH("'loops': []"), "jsonl"},
    {FILE_WITH("'loops': []") " done", "more text after"},
    {FILE_WITH("'run': {}"), "loops is missing"},
    {FILE_WITH("'loops': {}"), "loops must be an array"},
    {FILE_WITH("'loops': [3]"), "loops[0] must be an object"},
    {FILE_WITH("'loops': [], 'run': {'sources': 0}"), "run.sources must be at least 1"},
    {FILE_WITH("'loops': [], 'run': {'complete': 1}"), "run.complete must be true or false"},
    {FILE_WITH("'loops': [{'name': 'a', 'steps': [" ROOT "]}, {'name': 'a'}]"),
     "loops[1] repeats the loop"},
    {LOOP_WITH("'iterations': 5"), "loops[0].iterations differs"},
    {LOOP_WITH("'history': {'width': 3}"), "width must be a power of two"},
    {LOOP_WITH("'history': {'points': 513}"), "points is 513, out of the range"},
    {LOOP_WITH("'values': [{'name': 'x', 'samples': 0}, {'name': 'x'}]"), "repeats the value"},
    {LOOP_WITH("'values': [{'name': 'x', 'samples': 1, 'mean': 1e999}]"), "mean is inf"},
    {LOOP_WITH("'problems': [{'kind': 7}]"), "problems[0].kind must be a string"},
    {ROWS(""), "steps is empty"},
    {ROWS(ROOT ", {'id': 1}"), "steps[1].parent is missing"},
    {ROWS(ROOT ", {'id': 1, 'parent': 1}"), "steps[1].parent makes a cycle"},
    {ROWS(ROOT ", {'parent': 2}, {'parent': 3}, {'parent': 2}"), "steps[3].parent makes a cycle"},
    {ROWS("{'parent': 1}, {'parent': 0}"), "makes a cycle"},
    {ROWS(ROOT ", {'parent': 0, 'name': 'b'}, {'parent': 0, 'name': 'b'}"),
     "repeats the row \"b\""},
    {ROWS(ROOT ", {'parent': 0, 'name': 'b', 'kind': 'mark'}, {'parent': 1, 'name': 'c'}"),
     "is a mark"},
    {ROWS(ROOT ", {'parent': 0, 'name': 'b'}"), "steps[1].calls is missing"},
    {ROW_WITH("'id': 0"), "id is 0, like that of an earlier row"},
    {ROW_WITH("'parent': 8"), "parent is 8, and no row has that id"},
    {ROW_WITH("'kind': 'iteration'"), "in a row that has a parent"},
    {ROW_WITH("'name': 5"), "loops[0].steps[1].name must be a string"},
    {ROW_WITH("'calls': '2'"), "calls must be a number"},
    {ROW_WITH("'calls': -1"), "calls is -1, out of the range"},
    {ROW_WITH("'calls': 1.5"), "not a whole number"},
    {ROW_WITH("'calls': 1e19"), "calls is 1e+19, out of the range"},
    {ROW_WITH("'total_ns': 1e30"), "total_ns is 1e+30, out of the range"},
    {ROW_WITH("'call_ns': {'min': 3, 'max': 1}"), "call_ns.min is greater than max"},
    {ROW_WITH("'exact': {'call': {'sum_squares': '-1'}}"), "sum_squares must hold the digits"},
    {ROW_WITH("'exact': {'call': {'buckets': [1920], 'counts': [2]}}"), "buckets[0] is 1920"},
    {ROW_WITH("'exact': {'call': {'buckets': [2], 'counts': []}}"), "as long as buckets"},
    {ROW_WITH("'history': {'sum': [1, 2, 3]}"), "sum must have the 2 points"},
    {RECORDS("{'t_ns': 1, 'name': 'b'}"), "records[0].op is missing"},
    {RECORDS("{'t_ns': 2, 'op': 'mark', 'name': 'b'}, {'t_ns': 1, 'op': 'mark', 'name': 'b'}"),
     "records[1].t_ns is earlier"},
};

TEST(each_fault_is_named)
{
    for (size_t i = 0; i < ST_COUNT(faults); i++) {
        const char *text = quoted(faults[i].text);
        const char *message = refusal(text, strlen(text));
        assert_contains(message, faults[i].message);
    }
}

TEST(each_fault_is_named_in_a_long_file_too)
{
    for (size_t i = 0; i < ST_COUNT(faults); i++) {
        const char *text = lengthened(quoted(faults[i].text), "[");
        assert_contains(refusal(text, strlen(text)), faults[i].message);
    }
}

TEST(bad_syntax_between_long_parts_is_found)
{
    static const char *const texts[] = {
        FILE_WITH("'loops': [],"),
        FILE_WITH("'loops' []"),
        FILE_WITH("'loops': [] 'run': {}"),
        FILE_WITH("'loops': [], 5: 1"),
        FILE_WITH("'loops': [,]"),
        ROWS(ROOT ","),
        ROWS(ROOT ROOT),
    };
    for (size_t i = 0; i < ST_COUNT(texts); i++) {
        const char *text = lengthened(quoted(texts[i]), "[");
        assert_contains(refusal(text, strlen(text)), "syntax error");
    }
}

TEST(a_file_cut_anywhere_is_truncated)
{
    const char *text = printed(kept(scene_rich(1, 1)), "json");
    for (size_t size = 1; size < strlen(text) - 1; size += 7) {
        const char *message = refusal(text, size);
        assert_contains(message, "truncated");
    }
}

TEST(deep_brackets_never_reach_the_recursive_parser)
{
    char text[5000] = "{\"steptrace\":";
    memset(text + strlen(text), '[', sizeof text - strlen(text));
    assert_contains(refusal(text, sizeof text), "nested too deeply");
}

TEST(rows_deeper_than_the_limit_are_refused)
{
    const char *rows = ROOT;
    for (int id = 1; id <= ST_MAX_DEPTH + 1; id++)
        rows = formatted("%s, {'parent': %d, 'name': 'b'}", rows, id - 1);
    const char *text = quoted(formatted(ROWS("%s"), rows));
    assert_contains(refusal(text, strlen(text)), "steps[257] is nested more than 256 deep");
}

TEST_LOOP(a_huge_file_is_refused_before_it_is_read, 2)
{
    FILE *file = tmpfile();
    fputs(_i ? "{" : "", file);
    rewind(file);
    ck_assert_int_eq(ftruncate(fileno(file), (off_t)sysconf(_SC_PHYS_PAGES) * getpagesize()), 0);
    ck_assert_ptr_null(steptrace_profile_read(file));
    ck_assert_int_eq(errno, _i ? EFBIG : EINVAL);
    assert_contains(steptrace_error(), _i ? "too large" : "not a steptrace profile");
    ck_assert_int_le(ftello(file), 1 << 20);
    fclose(file);
}

static ssize_t read_spaces(void *unused, char *bytes, size_t size)
{
    (void)unused;
    memset(bytes, ' ', size);
    return (ssize_t)size;
}

TEST(an_endless_stream_is_cut_off)
{
    FILE *in = fopencookie(NULL, "r", (cookie_io_functions_t){.read = read_spaces});
    ck_assert_ptr_null(steptrace_profile_read(in));
    assert_contains(steptrace_error(), "empty");
    fclose(in);
}

TEST(a_folder_is_an_error_of_reading)
{
    ck_assert_ptr_null(steptrace_profile_load("."));
    ck_assert_int_eq(errno, EISDIR);
}
