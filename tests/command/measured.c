/* A program for samples and counters on the real kernel: measured [TROUBLE] */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <steptrace.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ITERATIONS = 21, SPIKE = 15, PAGES = 100, FILES = 20 };

/* By CPU time, so that it gets its samples on a busy machine too. */
__attribute__((noinline)) static void relax(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 200; clock() < end;)
        for (volatile int i = 0; i < 50000; i++)
            continue;
}

__attribute__((no_sanitize("address", "thread"))) static void touch_pages(void)
{
    size_t page = getpagesize(), bytes = PAGES * page;
    volatile char *pages =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t at = 0; at < bytes; at += page)
        pages[at] = 1;
}

static void iterate(int count)
{
    for (int i = 0; i < count; i++) {
        STEPTRACE_ITERATION_SCOPE("sim");
        STEPTRACE_BEGIN("solve");
        for (int round = 0; round < (i == SPIKE ? 5 : 1); round++)
            relax();
        STEPTRACE_END("solve");
        {
            STEPTRACE_SCOPE("grow");
            touch_pages();
        }
        STEPTRACE_SCOPE_NAMED("grow again");
        touch_pages();
    }
}

static void *work(void *unused)
{
    STEPTRACE_SCOPE("on a thread");
    relax();
    return unused;
}

static void *outlive(void *main_thread)
{
    pthread_join(*(pthread_t *)main_thread, NULL);
    exit(work(NULL) != NULL);
}

static int next_descriptor(void)
{
    int fd = open("/dev/null", O_RDONLY);
    close(fd);
    return fd;
}

static int start_threads(void)
{
    int before = next_descriptor();
    for (int i = 0; i < FILES; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, work, NULL) != 0 || pthread_join(thread, NULL) != 0)
            return 1;
    }
    return next_descriptor() != before;
}

/* The bare system call runs no handler. */
static int fork_children(void)
{
    int failed = 0;
    for (int is_bare = 0; is_bare < 2; is_bare++) {
        pid_t child = is_bare ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork();
        if (child == 0) {
            iterate(2);
            _exit(0);
        }
        int status;
        failed |= waitpid(child, &status, 0) != child || status != 0;
    }
    return failed;
}

/* The host's own files take the numbers that ours had, and nothing may be read from them. */
static int replace_descriptors(const char *path)
{
    for (int fd = 3; fd < 100; fd++)
        close(fd);
    int files[FILES], failed = 0;
    for (int i = 0; i < FILES; i++)
        files[i] = open(path, O_RDONLY);
    iterate(1);
    for (int i = 0; i < FILES; i++)
        failed |= lseek(files[i], 0, SEEK_CUR) != 0;
    return failed;
}

static void *load(void *path)
{
    return dlopen(path, RTLD_NOW);
}

/* The library's constructor makes the file, and records only after we have begun to. */
static void wait_for_constructor(pthread_t *loader)
{
    pthread_create(loader, NULL, load, "./libslow.so");
    while (access("constructing", F_OK) != 0)
        usleep(1000);
}

int main(int argc, char **argv)
{
    const char *trouble = argc > 1 ? argv[1] : "";
    pthread_t loader;
    bool loads = strcmp(trouble, "loads") == 0;
    if (loads)
        wait_for_constructor(&loader);
    iterate(ITERATIONS);
    if (loads)
        pthread_join(loader, NULL);
    if (strcmp(trouble, "late") == 0) {
        steptrace_configure("measure", "page-faults");
        steptrace_configure("measure_steps", "grow");
        iterate(2);
    }
    static pthread_t main_thread, last;
    main_thread = pthread_self();
    if (strcmp(trouble, "leaves") == 0 && pthread_create(&last, NULL, outlive, &main_thread) == 0)
        pthread_exit(NULL);
    if (strcmp(trouble, "threads") == 0)
        return start_threads();
    if (strcmp(trouble, "forks") == 0)
        return fork_children();
    return strcmp(trouble, "closes") == 0 && replace_descriptors(argv[0]);
}
