/* Hosts that fork: with a step open, while another thread records or reports, and for workers. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "host/host.h"
#include "host/spy.h"
#include "host/workload.h"

static atomic_bool stop;
static pthread_barrier_t under_way;

static void *keep_recording(void *unused)
{
    for (long i = 0; !stop; i++) {
        if (i == 10000)
            pthread_barrier_wait(&under_way);
        STEPTRACE_ITERATION_SCOPE("background");
        STEPTRACE_SCOPE("poll");
    }
    return unused;
}

static void fork_and_wait(void)
{
    STEPTRACE_ITERATION_SCOPE("parent");
    STEPTRACE_SCOPE("spawn");
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        plain_iterations(4);
        require(steptrace_flush() == 0);
        exit(0);
    }
    int status;
    require(waitpid(child, &status, 0) == child && status == 0);
    printf("%d", child);
    fflush(stdout);
}

HOST(forks)
{
    pthread_t thread;
    pthread_barrier_init(&under_way, NULL, 2);
    require(pthread_create(&thread, NULL, keep_recording, NULL) == 0);
    pthread_barrier_wait(&under_way);
    for (int i = 0; i < argument; i++)
        fork_and_wait();
    stop = true;
    pthread_join(thread, NULL);
    require(access("run.json", F_OK) != 0);
    return 0;
}

static struct outcome run_forks(int children, const char *output)
{
    /* In a child, the leak checker cannot see what the parent's other thread holds. */
    setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
    struct outcome outcome = run_host("forks", children, output);
    assert_status(outcome, 0);
    return outcome;
}

TEST(forked_children_neither_hang_nor_write_the_parents_report)
{
    struct outcome outcome = run_forks(30, "table,run.csv,run.json");
    assert_contains(outcome.err, "spawn");
    assert_lacks(outcome.err, "solve");
    assert_lacks(read_text("run.csv"), "solve");
    const cJSON *loops = json_at(read_json("run.json"), "loops");
    ck_assert_int_eq(cJSON_GetArraySize(loops), 2);
    assert_number(loops, "parent/steps/spawn/calls", 29);
    ck_assert_int_eq(json_count(loops, "parent/problems"), 0);
}

TEST(a_forked_child_reports_only_its_own_work_under_its_own_number)
{
    char path[64];
    snprintf(path, sizeof path, "run-%s.json", run_forks(1, "run-%p.json").out);
    const cJSON *loops = json_at(read_json(path), "loops");
    ck_assert_int_eq(cJSON_GetArraySize(loops), 1);
    assert_number(loops, "animate/iterations", 3);
    ck_assert_int_eq(count_files(), 2);
}

static int child_status(pid_t child)
{
    int status;
    require(child > 0 && waitpid(child, &status, 0) == child);
    return status;
}

static sem_t held_up, forked;
static _Thread_local bool is_reporter;

static void wait_for_a_fork(void)
{
    if (is_reporter) {
        sem_post(&held_up);
        sem_wait(&forked);
    }
}

static bool hold_up_allocation(long number)
{
    (void)number;
    wait_for_a_fork();
    return true;
}

static bool
hold_up_write(size_t *size) /* NOLINT(readability-non-const-parameter): the spy's type */
{
    (void)size;
    wait_for_a_fork();
    return true;
}

static void *report_slowly(void *unused)
{
    /* Not before the thread has started, which a sanitizer does with allocations of its own. */
    spy_ask_before_allocating(hold_up_allocation);
    is_reporter = true;
    require(steptrace_flush() == 0);
    is_reporter = false;
    stop = true;
    sem_post(&held_up);
    return unused;
}

/* The thread sanitizer ends a child that starts a thread, if its parent had several. */
#ifdef __SANITIZE_THREAD__
#define CHILD_MAY_START_THREADS false
#else
#define CHILD_MAY_START_THREADS true
#endif

/* The C library gives it the stack of the thread that was reporting. */
static void *overwrite_stack(void *unused)
{
    volatile char bytes[65536];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = 1;
    return unused;
}

/* Forks at each allocation and write of another thread's report. Prints how often. */
HOST(forks_during_a_report)
{
    plain_iterations(3);
    sem_init(&held_up, 0, 0);
    sem_init(&forked, 0, 0);
    spy.may_write = hold_up_write;
    pthread_t reporter;
    require(pthread_create(&reporter, NULL, report_slowly, NULL) == 0);
    int forks = 0;
    for (; sem_wait(&held_up) == 0 && !stop; forks++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            if (CHILD_MAY_START_THREADS)
                on_thread(overwrite_stack, NULL);
            if (argument)
                plain_iterations(2);
            exit(argument ? steptrace_flush() : 0);
        }
        require(child_status(child) == 0);
        sem_post(&forked);
    }
    printf("%d", forks);
    return pthread_join(reporter, NULL);
}

TEST_LOOP(a_child_forked_during_a_report_is_unharmed_whether_or_not_it_records, 2)
{
    setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
    struct outcome outcome = run_host("forks_during_a_report", _i, "run.txt,+run.csv");
    assert_status(outcome, 0);
    ck_assert_int_gt(strtol(outcome.out, NULL, 10), 20);
    ck_assert_int_eq(count_occurrences(read_text("run.csv"), "\n"), 3);
    ck_assert_int_eq(count_files(), 2);
}

/* The bare system call runs no handlers, so its child has all of the parent's state. */
HOST(forks_a_bystander)
{
    plain_iterations(2);
    pid_t child = argument ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork();
    if (child == 0)
        exit(0);
    return child_status(child);
}

TEST_LOOP(a_child_that_records_nothing_writes_nothing, 2)
{
    setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
    struct outcome outcome = run_host("forks_a_bystander", _i, "run-%p.json,table");
    assert_status(outcome, 0);
    ck_assert_int_eq(count_occurrences(outcome.err, "animate: 1 iteration"), 1);
    ck_assert_int_eq(count_files(), 1);
}

enum { PARENT_RECORDS = 1, CHILD_RECORDS = 2, CHILD_FLUSHES = 4 };

HOST(has_a_pool_of_workers)
{
    if (argument & PARENT_RECORDS)
        plain_iterations(2);
    for (int i = 0; i < 3; i++) {
        pid_t child = fork();
        if (child == 0) {
            plain_iterations(argument & CHILD_RECORDS ? 2 : 0);
            _exit(argument & CHILD_FLUSHES ? steptrace_flush() : 0);
        }
        require(child_status(child) == 0);
    }
    return 0;
}

static const struct {
    long plan;
    const char *output;
    bool is_lost;
} pools[] = {
    {PARENT_RECORDS | CHILD_RECORDS, "run-%p.json", true},
    {CHILD_RECORDS, "run.json", true},
    {PARENT_RECORDS | CHILD_RECORDS | CHILD_FLUSHES, "run.json", true},
    {PARENT_RECORDS | CHILD_RECORDS | CHILD_FLUSHES, "run-%p.json", false},
    {PARENT_RECORDS | CHILD_RECORDS, "none", false},
    {PARENT_RECORDS, "run.json", false},
};

TEST_LOOP(work_of_children_that_is_in_no_report_gets_one_message, sizeof pools / sizeof *pools)
{
    struct outcome outcome = run_host("has_a_pool_of_workers", pools[_i].plan, pools[_i].output);
    assert_status(outcome, 0);
    ck_assert_int_eq(count_occurrences(outcome.err, "\n"), pools[_i].is_lost);
    ck_assert_int_eq(count_occurrences(outcome.err, "3 forked processes"), pools[_i].is_lost);
}

/* The middle process leaves as daemon() does, and the first waits for the end of a pipe. */
HOST(starts_a_daemon)
{
    int ends[2];
    plain_iterations(2);
    require(pipe(ends) == 0);
    if (fork() == 0) {
        pid_t middle = getpid();
        if (fork() != 0)
            _exit(0);
        while (getppid() == middle)
            usleep(1000);
        plain_iterations(2);
        _exit(0);
    }
    close(ends[1]);
    _exit((int)read(ends[0], &(char){0}, 1));
}

TEST(a_child_whose_parent_has_gone_speaks_for_itself)
{
    assert_contains(run_host("starts_a_daemon", 0, "run.json").err, "1 forked process has");
}
