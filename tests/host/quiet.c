/* Once its names and rows are known, a record takes no lock, system call or allocation. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

#include "host/host.h"
#include "host/spy.h"
#include "host/workload.h"

static void every_kind_of_record(void)
{
    STEPTRACE_BEGIN("collide");
    STEPTRACE_SET("contacts", 12);
    STEPTRACE_BYTES(4096);
    STEPTRACE_NEXT("collide", "solve");
    STEPTRACE_MARK("converged");
    steptrace_begin_on("cg", "liver");
    script_now += 100;
    steptrace_add("sweeps", 1);
    steptrace_add_time("transfer", 50);
    steptrace_pop();
    STEPTRACE_END("solve");
}

static void iterations(int count)
{
    for (int i = 0; i < count; i++) {
        STEPTRACE_ITERATION_SCOPE("animate");
        for (int k = 0; k < 5; k++)
            every_kind_of_record();
    }
}

/* The history is full after the first thousand iterations. */
HOST(counts_allocations)
{
    use_scripted_clock();
    iterations(1000);
    long allocations = spy.allocations;
    iterations(10000);
    require(allocations > 0 && spy.allocations == allocations);
    return 0;
}

TEST(records_allocate_nothing)
{
    assert_number(run_clean_host("counts_allocations", 0), "loops/animate/steps/cg/calls", 54995);
}

static sem_t frozen, thawed;
static atomic_bool reported;
static _Thread_local bool is_reporter;

static bool freeze_the_reporter(long number)
{
    (void)number;
    if (is_reporter) {
        sem_post(&frozen);
        sem_wait(&thawed);
    }
    return true;
}

static void *report(void *unused)
{
    is_reporter = true;
    spy_ask_before_allocating(freeze_the_reporter);
    free(report_text("folded"));
    spy_ask_before_allocating(NULL);
    reported = true;
    sem_post(&frozen);
    return unused;
}

/* A report takes all of the library's locks. It is held up at each of its allocations, and a record
 * that wanted one of them would wait for ever. Prints how often it recorded. */
HOST(records_during_a_report)
{
    iterations(2);
    STEPTRACE_ITERATION_SCOPE("animate");
    sem_init(&frozen, 0, 0);
    sem_init(&thawed, 0, 0);
    pthread_t reporter;
    require(pthread_create(&reporter, NULL, report, NULL) == 0);
    int rounds = 0;
    for (; sem_wait(&frozen) == 0 && !reported; rounds++) {
        every_kind_of_record();
        sem_post(&thawed);
    }
    printf("%d", rounds);
    return pthread_join(reporter, NULL);
}

TEST_LOOP(records_take_no_lock_under_either_clock, 2)
{
    setenv("STEPTRACE_CLOCK", _i ? "monotonic" : "auto", 1);
    struct outcome outcome = run_host("records_during_a_report", 0, "run.json");
    assert_status(outcome, 0);
    long rounds = strtol(outcome.out, NULL, 10);
    ck_assert_int_gt(rounds, 20);
    assert_number(read_json("run.json"), "loops/animate/steps/cg/calls", 5 + rounds);
}

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN_IF(test, number, verdict) \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, !(test), test), BPF_STMT(BPF_RET | BPF_K, verdict)

/* Allowed are the heap's calls, since real times can widen a histogram, and the monotonic clock,
 * which on some machines only the kernel can read. Any other call kills this process. */
static bool forbid_system_calls(void)
{
    struct sock_filter rules[] = {
        LOAD(nr),
        RETURN_IF(true, SYS_exit_group, SECCOMP_RET_ALLOW),
        RETURN_IF(true, SYS_brk, SECCOMP_RET_ALLOW),
        RETURN_IF(true, SYS_mmap, SECCOMP_RET_ALLOW),
        RETURN_IF(false, SYS_clock_gettime, SECCOMP_RET_KILL_PROCESS),
        LOAD(args),
        RETURN_IF(true, CLOCK_MONOTONIC_RAW, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

/* system-calls.sh runs this, because it may have to skip. An argument makes one call after all. */
HOST(forbids_system_calls)
{
    steptrace_configure("measure", "none");
    iterations(1000);
    if (!forbid_system_calls()) {
        perror("this kernel cannot filter system calls");
        return 77;
    }
    iterations(10000);
    if (argument)
        getppid();
    return (int)syscall(SYS_exit_group, 0);
}
