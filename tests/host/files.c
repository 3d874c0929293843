/* Hosts whose folders, streams and disks let the report down. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>

#include "host/host.h"
#include "host/workload.h"

HOST(changes_folder)
{
    plain_iterations(2);
    require(mkdir("elsewhere", 0700) == 0 && chdir("elsewhere") == 0);
    plain_iterations(2);
    return 0;
}

TEST(a_relative_path_does_not_follow_chdir)
{
    assert_number(run_clean_host("changes_folder", 0), "loops/animate/iterations", 3);
    ck_assert_int_eq(rmdir("elsewhere"), 0);
}

HOST(closes_standard_error)
{
    if (argument)
        fclose(stderr);
    else
        close(STDERR_FILENO);
    plain_iterations(4);
    return 0;
}

TEST_LOOP(a_closed_standard_error_spoils_no_other_output, 2)
{
    setenv("STEPTRACE_INTERVAL", "4", 1);
    struct outcome outcome = run_host("closes_standard_error", _i, "run.jsonl,table,run.json");
    assert_status(outcome, 0);
    assert_number(read_json("run.json"), "loops/animate/iterations", 3);
    assert_lacks(read_text("run.jsonl"), "stddev ");
    ck_assert_int_eq(read_text("run.jsonl")[0], '{');
}

/* As a daemon does. Its next file gets the number of the first that it closed. */
HOST(closes_every_file)
{
    plain_iterations(4);
    closefrom(3);
    int own = open("own", O_WRONLY | O_CREAT, 0600);
    plain_iterations(4);
    require(write(own, "mine", 4) == 4);
    return 0;
}

TEST(reports_never_go_to_a_file_of_the_host)
{
    setenv("STEPTRACE_INTERVAL", "2", 1);
    struct outcome outcome = run_host("closes_every_file", 0, "run.csv,run.json");
    assert_status(outcome, 0);
    ck_assert_str_eq(read_text("own"), "mine");
    assert_number(read_json("run.json"), "loops/animate/iterations", 7);
}

HOST(loses_its_reader)
{
    int ends[2];
    require(pipe(ends) == 0 && dup2(ends[1], (int)argument) >= 0);
    close(ends[0]);
    plain_iterations(10);
    return 0;
}

TEST(a_broken_standard_output_gets_one_message)
{
    setenv("STEPTRACE_INTERVAL", "2", 1);
    struct outcome outcome = run_host("loses_its_reader", STDOUT_FILENO, "table:-,run.json");
    assert_status(outcome, 0);
    ck_assert_int_eq(count_occurrences(outcome.err, strerror(EPIPE)), 1);
    assert_number(read_json("run.json"), "loops/animate/iterations", 9);
}

TEST(a_broken_standard_error_does_not_kill_the_host)
{
    setenv("STEPTRACE_ECHO", "on", 1);
    setenv("STEPTRACE_UNIT", "cubits", 1);
    struct outcome outcome = run_host("loses_its_reader", STDERR_FILENO, "table,run.json");
    assert_status(outcome, 0);
    assert_number(read_json("run.json"), "loops/animate/iterations", 9);
}

HOST(is_killed)
{
    use_scripted_clock();
    plain_iterations(35);
    return raise(SIGKILL);
}

TEST(a_killed_job_leaves_its_last_report)
{
    setenv("STEPTRACE_INTERVAL", "10", 1);
    setenv("STEPTRACE_WARMUP", "0", 1);
    struct outcome outcome = run_host("is_killed", 0, "run.json,run.jsonl,sofa-ljson:sofa");
    assert_status(outcome, 128 + SIGKILL);
    const cJSON *json = read_json("run.json");
    ck_assert(cJSON_IsFalse(json_at(json, "run/complete")));
    assert_number(json, "loops/animate/iterations", 30);
    ck_assert_int_eq(count_occurrences(read_text("run.jsonl"), "\n"), 3);
    ck_assert_int_eq(cJSON_GetArraySize(read_json("sofa")), 3);
    ck_assert_int_eq(count_files(), 3);
}

HOST(is_killed_while_writing)
{
    plain_iterations(10);
    require(steptrace_flush() == 0);
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    require(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    require(!timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = argument}, NULL));
    while (steptrace_flush() == 0)
        plain_iterations(1);
    return 1;
}

TEST(the_report_is_whole_whenever_the_kill_comes)
{
    for (int i = 1; i <= 10; i++) {
        struct outcome outcome = run_host("is_killed_while_writing", i * 370000, "run.json");
        assert_status(outcome, 128 + SIGKILL);
        ck_assert_double_ge(json_number(read_json("run.json"), "loops/animate/iterations"), 9);
    }
}

HOST(fills_the_disk)
{
    plain_iterations(4);
    require(steptrace_flush() == 0);
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){500, 500}) == 0);
    plain_iterations(4);
    require(steptrace_flush() == -1 && errno == EFBIG);
    require(strstr(steptrace_error(), "run.json"));
    return 0;
}

TEST(a_full_disk_keeps_the_old_report_and_says_why)
{
    struct outcome outcome = run_host("fills_the_disk", 0, "run.json");
    assert_status(outcome, 0);
    assert_contains(outcome.err, "run.json");
    assert_contains(outcome.err, strerror(EFBIG));
    assert_number(read_json("run.json"), "loops/animate/iterations", 3);
    ck_assert_int_eq(count_files(), 1);
}

HOST(plain)
{
    plain_iterations(argument);
    return 0;
}

TEST(a_full_device_is_named_and_the_next_output_is_written)
{
    struct outcome outcome = run_host("plain", 4, "csv:/dev/full,run.json");
    assert_status(outcome, 0);
    assert_contains(outcome.err, "/dev/full");
    ck_assert_int_eq(count_occurrences(outcome.err, strerror(ENOSPC)), 1);
    assert_number(read_json("run.json"), "loops/animate/iterations", 3);
}

TEST(a_host_that_records_nothing_prints_nothing)
{
    struct outcome outcome = run_host("plain", 0, "table");
    assert_status(outcome, 0);
    ck_assert_str_eq(outcome.err, "");
}
