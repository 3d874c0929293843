/* Hosts that fork with a step open, while another thread records. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "host/host.h"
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
