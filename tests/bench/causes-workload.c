/* A steady loop with one slow iteration, whose cause is planted: causes-workload CAUSE */
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <steptrace.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { ITERATIONS = 100, PLANTED_AT = 70, NEIGHBOURS = 4, MS = 1000000, PLANTED_NS = 20 * MS };

static long now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline __attribute__((always_inline)) void compute(clockid_t clock, long ns)
{
    for (long end = now_ns(clock) + ns; now_ns(clock) < end;)
        for (volatile int i = 0; i < 20000; i++)
            continue;
}

__attribute__((noinline)) static void relax(void)
{
    compute(CLOCK_THREAD_CPUTIME_ID, 2L * MS);
}

__attribute__((noinline)) static void rebuild_tree(void)
{
    compute(CLOCK_THREAD_CPUTIME_ID, PLANTED_NS);
}

static void sleep_long(void)
{
    nanosleep(&(struct timespec){.tv_nsec = PLANTED_NS}, NULL);
}

static int pipe_ends[2];

/* The reader takes the first byte at once, and the rest late. */
static void read_late(void)
{
    static char bytes[1 << 20];
    if (read(pipe_ends[0], bytes, 1) == 1)
        sleep_long();
    while (read(pipe_ends[0], bytes, sizeof bytes) > 0)
        continue;
}

static void write_much(void)
{
    static const char bytes[200000];
    if (write(pipe_ends[1], bytes, sizeof bytes) < 0)
        abort();
}

static void touch_pages(void)
{
    enum { BYTES = 64 << 20 };
    char *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, BYTES, MADV_NOHUGEPAGE);
    for (long at = 0; pages != MAP_FAILED && at < BYTES; at += 4096)
        pages[at] = 1;
}

static void be_busy(void)
{
    char byte;
    if (read(pipe_ends[0], &byte, 1) == 1)
        compute(CLOCK_MONOTONIC, PLANTED_NS);
}

static void wake_neighbours(void)
{
    if (write(pipe_ends[1], "wake", NEIGHBOURS) < 0)
        abort();
    for (int i = 0; i < NEIGHBOURS; i++)
        sched_yield();
}

static const struct plant {
    const char *name;
    void (*act)(void), (*helper)(void);
    int helpers;
} plants[] = {
    {"work", rebuild_tree, NULL, 0},
    {"sleep", sleep_long, NULL, 0},
    {"write", write_much, read_late, 1},
    {"faults", touch_pages, NULL, 0},
    {"neighbours", wake_neighbours, be_busy, NEIGHBOURS},
};

static bool start_helpers(const struct plant *plant)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0 || pipe(pipe_ends) != 0)
        return false;
    for (int i = 0; i < plant->helpers; i++) {
        if (fork() != 0)
            continue;
        close(pipe_ends[1]);
        plant->helper();
        _exit(0);
    }
    return true;
}

int main(int argc, char **argv)
{
    const struct plant *plant = plants, *end = plants + sizeof plants / sizeof *plants;
    while (argc == 2 && plant < end && strcmp(plant->name, argv[1]) != 0)
        plant++;
    if (argc != 2 || plant == end || !start_helpers(plant))
        return EXIT_FAILURE;
    for (int i = 0; i < ITERATIONS; i++) {
        STEPTRACE_ITERATION_BEGIN("sim");
        STEPTRACE_BEGIN("collide");
        relax();
        if (i == PLANTED_AT)
            plant->act();
        STEPTRACE_NEXT("collide", "solve");
        relax();
        STEPTRACE_END("solve");
        STEPTRACE_ITERATION_END("sim");
    }
    return EXIT_SUCCESS;
}
