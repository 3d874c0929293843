/* Hosts whose reports go to a reader that is absent, stalled or slow. */
#include <fcntl.h>
#include <pty.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "host/host.h"
#include "host/workload.h"

/* Each is a report of a kilobyte or two, so together they fill any pipe. */
enum { ITERATIONS = 400 };

enum { PIPE, SOCKET, TERMINAL, OPEN_FIFO, UNOPENED_FIFO, KINDS };

/* Returns the reader's end. */
static int redirect(int fd, long kind)
{
    int ends[2];
    require(kind == PIPE     ? pipe(ends) == 0
            : kind == SOCKET ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0
                             : openpty(&ends[0], &ends[1], NULL, NULL, NULL) == 0);
    require(dup2(ends[1], fd) == fd && close(ends[1]) == 0);
    return ends[0];
}

HOST(is_never_read)
{
    if (argument < OPEN_FIFO)
        redirect(STDOUT_FILENO, argument);
    else
        require(mkfifo("fifo", 0600) == 0);
    require(argument != OPEN_FIFO || open("fifo", O_RDONLY | O_NONBLOCK) >= 0);
    use_scripted_clock();
    plain_iterations(ITERATIONS);
    require(!(fcntl(STDOUT_FILENO, F_GETFL) & O_NONBLOCK));
    if (argument == PIPE)
        puts("the host's own line still fits");
    return 0;
}

static const char *run_with_reports(const char *host, long argument, const char *output)
{
    setenv("STEPTRACE_INTERVAL", "animate=1", 1);
    struct outcome outcome = run_host(host, argument, output);
    assert_status(outcome, 0);
    return outcome.err;
}

TEST_LOOP(a_stalled_reader_gets_one_message_and_a_count_and_spoils_no_other_output, KINDS)
{
    const char *said = run_with_reports(
        "is_never_read", _i, _i < OPEN_FIFO ? "jsonl:-,all.jsonl" : "jsonl:fifo,all.jsonl");
    ck_assert_int_eq(count_occurrences(said, "its reader is slow or absent"), 1);
    ck_assert_int_eq(count_occurrences(said, " reports that the reader of "), 1);
    if (_i == UNOPENED_FIFO)
        assert_contains(said, "dropped 400 reports");
    ck_assert_int_eq(count_occurrences(read_text("all.jsonl"), "\n"), ITERATIONS);
}

static void copy_to_file(int fd, useconds_t pause)
{
    char bytes[4096];
    int got = open("got", O_WRONLY | O_CREAT, 0600);
    for (ssize_t count; (count = read(fd, bytes, sizeof bytes)) > 0; usleep(pause))
        require(write(got, bytes, count) == count);
}

enum { AT_ONCE, AFTER_THE_LOOP, AFTER_EXIT, SLOWLY };

/* Runs the loop in a child, and copies what that writes to `fd`, or else to "fifo", into "got". */
static int run_and_read(int fd, long when, long iterations)
{
    int status, looping[2], reader = fd < 0 ? mkfifo("fifo", 0600) : redirect(fd, PIPE);
    require(pipe(looping) == 0);
    pid_t writer = fork();
    if (writer == 0) {
        use_scripted_clock();
        plain_iterations(iterations);
        close(looping[1]);
        exit(0);
    }
    close(looping[1]);
    close(fd);
    if (when == AFTER_THE_LOOP)
        require(read(looping[0], &(char){0}, 1) == 0);
    if (when == AFTER_EXIT)
        waitid(P_PID, writer, &(siginfo_t){0}, WEXITED | WNOWAIT);
    copy_to_file(fd < 0 ? open("fifo", O_RDONLY) : reader, when == SLOWLY ? 100000 : 0);
    return waitpid(writer, &status, 0) == writer ? status : 1;
}

HOST(reads_a_named_pipe)
{
    return run_and_read(-1, argument, ITERATIONS);
}

TEST_LOOP(a_reader_that_keeps_up_or_comes_late_loses_nothing, 2)
{
    assert_lacks(run_with_reports("reads_a_named_pipe", _i, "jsonl:fifo,all.jsonl"),
                 "did not take");
    ck_assert_int_eq(count_occurrences(read_text("got"), "\n"), ITERATIONS);
    ck_assert(strcmp(read_text("got"), read_text("all.jsonl")) == 0);
}

HOST(is_a_rank_with_a_named_pipe)
{
    require(symlink("fifo", "fifo1") == 0 && setenv("STEPTRACE_RANK", "1", 1) == 0);
    return run_and_read(-1, AT_ONCE, 3);
}

TEST(a_rank_writes_to_a_named_pipe_of_its_own)
{
    run_with_reports("is_a_rank_with_a_named_pipe", 0, "jsonl:fifo%r");
    ck_assert_int_eq(count_occurrences(read_text("got"), "\n"), 3);
}

HOST(reads_very_slowly)
{
    return run_and_read(STDOUT_FILENO, SLOWLY, 10000);
}

/* Reading it all would take longer than the tests wait for a host. */
TEST(the_wait_for_a_slow_reader_is_bounded_in_all_and_every_report_is_sent_or_counted)
{
    const char *count = strstr(run_with_reports("reads_very_slowly", 0, "jsonl:-"), "e: dropped ");
    ck_assert_ptr_nonnull(count);
    long dropped = strtol(count + strlen("e: dropped "), NULL, 10);
    ck_assert_int_eq(dropped + count_occurrences(read_text("got"), "\n"), 10000);
}

HOST(reads_its_echo_too_late)
{
    return run_and_read(STDERR_FILENO, AFTER_EXIT, 50000);
}

TEST(echo_to_a_stalled_pipe_is_dropped_and_counted_in_that_pipe)
{
    setenv("STEPTRACE_ECHO", "on", 1);
    assert_number(run_clean_host("reads_its_echo_too_late", 0), "loops/animate/iterations", 49999);
    const char *got = read_text("got"), *count = strstr(got, "dropped ");
    ck_assert_ptr_nonnull(count);
    long dropped = strtol(count + strlen("dropped "), NULL, 10);
    ck_assert_int_eq(dropped + count_occurrences(got, " us\n"), 2 * 50000L);
}

static void *record_and_flush(void *unused)
{
    plain_iterations(2);
    require(steptrace_configure("unit", "cubits") == -1 && steptrace_flush() == 0);
    return unused;
}

HOST(locks_its_streams)
{
    flockfile(stdout);
    flockfile(stderr);
    fputs("the host's\n", stdout);
    on_thread(record_and_flush, NULL);
    funlockfile(stderr);
    funlockfile(stdout);
    return 0;
}

TEST(a_host_that_holds_its_streams_locks_still_gets_echo_messages_and_reports)
{
    setenv("STEPTRACE_ECHO", "on", 1);
    struct outcome outcome = run_host("locks_its_streams", 0, "table:-");
    assert_status(outcome, 0);
    assert_contains(outcome.err, "animate, iteration 1");
    assert_contains(outcome.err, "cubits");
    assert_contains(outcome.out, "solve");
    assert_contains(outcome.out, "the host's\n");
}

static bool holds_the_named_pipe(void)
{
    struct stat status;
    for (int fd = STDERR_FILENO + 1; fd < 64; fd++)
        if (fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode) && fcntl(fd, F_GETFD) == FD_CLOEXEC)
            return true;
    return false;
}

HOST(forks_and_closes_around_a_named_pipe)
{
    int status;
    require(mkfifo("fifo", 0600) == 0);
    int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    plain_iterations(2);
    require(holds_the_named_pipe());
    pid_t child = fork();
    if (child == 0)
        _exit(holds_the_named_pipe());
    require(waitpid(child, &status, 0) == child && status == 0);

    closefrom(reader + 1);
    int own = open("own", O_WRONLY | O_CREAT, 0600);
    plain_iterations(2);
    require(write(own, "mine", 4) == 4);
    copy_to_file(reader, 0);
    return 0;
}

TEST(the_descriptor_of_a_named_pipe_is_kept_from_children_and_never_trusted)
{
    run_with_reports("forks_and_closes_around_a_named_pipe", 0, "jsonl:fifo");
    ck_assert_str_eq(read_text("own"), "mine");
    ck_assert_int_eq(count_occurrences(read_text("got"), "\n"), 4);
}
