/* A rank of a small job, for the tests of live files. Its arguments are an ending and the iteration
 * in which it comes. It prints "ready" when it gets there.
 *
 * Endings: `io` and `halo` hang in those steps, `inner` in an inner loop, `workers` with two tasks
 * open, and `between` after the iteration. `crash` faults in io, `quit` calls exit there, `exec`
 * becomes a sleep, `closed` closes all descriptors early and hangs in io, and `exit` just ends.
 * `fork` and `clone` let a child record a great deal before they hang in io.
 *
 * With a third argument the clock is scripted, and iteration 123 has a spike in cg. */
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <steptrace.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *ending;
static bool is_scripted;
static uint64_t now_ns;
static pthread_barrier_t tasks_open;

static uint64_t read_clock(void *unused)
{
    (void)unused;
    return now_ns;
}

static bool ends(const char *how)
{
    return strcmp(ending, how) == 0;
}

static void say_ready(void)
{
    puts("ready");
    fflush(stdout);
}

static void hang(void)
{
    say_ready();
    for (;;)
        pause();
}

static void step(const char *name, uint64_t ns)
{
    steptrace_begin(name);
    now_ns += ns;
    usleep(is_scripted ? 50 : ns / 1000);
    steptrace_end(name);
}

static void *work(void *parent)
{
    steptrace_begin_under(*(steptrace_parent *)parent, "task");
    STEPTRACE_BEGIN("lock");
    pthread_barrier_wait(&tasks_open);
    for (;;)
        pause();
    return NULL;
}

static void start_workers(void)
{
    static steptrace_parent parent;
    pthread_t thread;
    parent = steptrace_here();
    pthread_barrier_init(&tasks_open, NULL, 3);
    for (int i = 0; i < 2; i++)
        pthread_create(&thread, NULL, work, &parent);
    pthread_barrier_wait(&tasks_open);
}

/* A bare clone runs no fork handler. */
static void run_child(void)
{
    pid_t child = ends("fork") ? fork() : (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    for (int i = 0; !child && i < 5000; i++) {
        STEPTRACE_BEGIN("solve");
        STEPTRACE_ITERATION_BEGIN("child");
        steptrace_mark(i % 2 ? "odd" : "even");
        STEPTRACE_ITERATION_END("child");
        STEPTRACE_END("solve");
    }
    if (!child)
        _exit(0);
    int status;
    if (waitpid(child, &status, 0) != child || status != 0)
        abort();
}

static void end_in_io(void)
{
    if (ends("fork") || ends("clone"))
        run_child();
    if (ends("workers"))
        start_workers();
    if (ends("quit"))
        exit(0);
    if (ends("exec"))
        execlp("sh", "sh", "-c", "echo ready; exec sleep 600", (char *)NULL);
    if (ends("crash")) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    hang();
}

static void iterate(int i, bool is_last)
{
    STEPTRACE_ITERATION_BEGIN("step");
    STEPTRACE_BEGIN("solve");
    for (int k = 0; k < 3; k++) {
        STEPTRACE_ITERATION_BEGIN("newton");
        STEPTRACE_BEGIN("assemble");
        now_ns += 10000;
        if (is_last && k == 1 && ends("inner"))
            hang();
        STEPTRACE_END("assemble");
        STEPTRACE_ITERATION_END("newton");
    }
    step("cg", is_scripted && i == 123 ? 9000000 : 400000 + i % 7 * 1000);
    STEPTRACE_SET("residual", 1.0 / (i + 1));
    STEPTRACE_BEGIN("io");
    if (is_last && !ends("halo") && !ends("exit") && !ends("between"))
        end_in_io();
    STEPTRACE_END("io");
    STEPTRACE_END("solve");
    STEPTRACE_BEGIN("halo");
    STEPTRACE_BEGIN("barrier");
    if (is_last && ends("halo"))
        hang();
    STEPTRACE_END("barrier");
    STEPTRACE_END("halo");
    STEPTRACE_ITERATION_END("step");
}

int main(int argc, char **argv)
{
    if (steptrace_parse_args(&argc, argv) != 0 || argc < 3)
        return 2;
    ending = argv[1];
    is_scripted = argc > 3;
    if (is_scripted)
        steptrace_set_clock(read_clock, NULL);
    steptrace_declare_wait("barrier");
    step("setup", 1000);
    for (int fd = 3; ends("closed") && fd < 64; fd++)
        close(fd);
    for (int i = 0, last = (int)strtol(argv[2], NULL, 10); i <= last; i++)
        iterate(i, i == last);
    if (ends("between"))
        hang();
    return 0;
}
