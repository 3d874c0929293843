/* Each write to a file fails in turn, while every format is written at an interval. */
#include "host/host.h"
#include "host/spy.h"
#include "host/workload.h"

static long writes_to_go;

/* The disk takes half of one write, refuses the rest of it, and then has room again. */
static bool fill_up_once(size_t *size)
{
    writes_to_go--;
    if (writes_to_go == 0)
        *size /= 2;
    if (writes_to_go != -1)
        return true;
    errno = ENOSPC;
    return false;
}

HOST(meets_a_full_disk)
{
    use_scripted_clock();
    writes_to_go = argument;
    spy.may_write = fill_up_once;
    varied_iterations(5);
    return 0;
}

static void assert_whole_lines(const char *path)
{
    const char *text = read_text(path);
    ck_assert_msg(!*text || text[strlen(text) - 1] == '\n', "%s ends in half a line", path);
}

static void assert_nothing_half_written(void)
{
    ck_assert_int_eq(count_files(), FORMAT_COUNT);
    for (int i = 0; i < FORMAT_COUNT; i++)
        assert_whole_lines(formats[i]);
    read_json("json");
    read_json("perfetto");
    read_json("sofa-ljson");
    assert_contains(read_text("html"), "</html>");
    ck_assert_int_eq(count_occurrences(read_text("csv"), "bytes_per_call"), 1);

    char *lines = strdup(read_text("jsonl"));
    for (char *line = strtok(lines, "\n"); line; line = strtok(NULL, "\n"))
        json_parse(line);
    free(lines);
}

TEST(a_failed_write_is_reported_and_leaves_no_half_report)
{
    setenv("STEPTRACE_INTERVAL", "animate=3", 1);
    long write = 1;
    for (;; write++) {
        struct outcome outcome = run_host("meets_a_full_disk", write, every_output());
        assert_status(outcome, 0);
        assert_nothing_half_written();
        if (!*outcome.err)
            break;
        ck_assert_int_eq(count_occurrences(outcome.err, "steptrace: cannot write "), 1);
        assert_contains(outcome.err, strerror(ENOSPC));
    }
    ck_assert_int_gt(write, 2 * FORMAT_COUNT);
}

/* Writes are cut short or interrupted by turns, as on a network file system. */
static bool stutter(size_t *size)
{
    static bool interrupted;
    *size = (*size + 1) / 2;
    errno = EINTR;
    return interrupted = !interrupted;
}

HOST(has_a_slow_disk)
{
    use_scripted_clock();
    spy.may_write = stutter;
    varied_iterations(5);
    return 0;
}

TEST(short_and_interrupted_writes_lose_nothing)
{
    setenv("STEPTRACE_INTERVAL", "animate=3", 1);
    struct outcome outcome = run_host("has_a_slow_disk", 0, every_output());
    assert_status(outcome, 0);
    ck_assert_str_eq(outcome.err, "");
    assert_nothing_half_written();
    assert_number(read_json("json"), "loops/animate/iterations", 4);
}
