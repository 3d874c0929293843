/* Long and large runs: counts stay exact, memory stays flat and time stays linear.
 * usage: soak [DIVISOR], where a divisor shrinks the largest runs. Without one, the last needs
 * 8 GiB, for 65,536 names of 64 KiB. Exits with 1 if a check fails. */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <steptrace/profile.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_NAMES = 65536, MAX_NAME_BYTES = 65536, MAX_ROWS = 16384, MAX_DEPTH = 256 };

/* Enough to fill the last trace and the five slowest. */
enum { LIMIT_ITERATIONS = 8 };

/* Histograms widen with the range of real times, and the kernel counts resident pages loosely. */
static const double flat_within_mib = 1;

/* Ten times the rows also fit the caches less well. Quadratic time would be 100 times. */
static const double linear_within = 15;

enum { THREADS = 64, ROWS_A_THREAD = 1000 };
static const double threads_within_mib = 256;

struct cost {
    double peak_mib, cpu_seconds;
};

static bool all_held = true;

/* Ends the process unless the row at `path` in the loop "soak" has that many calls. */
static void expect_calls(const char *const *path, size_t depth, long wanted)
{
    steptrace_profile *profile = steptrace_profile_snapshot();
    steptrace_entry loop = steptrace_profile_find_loop(profile, "soak");
    double calls;
    steptrace_profile_get(profile, steptrace_profile_find_row(profile, loop, path, depth), "calls",
                          &calls);
    steptrace_profile_free(profile);
    if (calls != (double)wanted) {
        fprintf(stderr, "soak: %s has %.0f calls, not %ld\n", path[depth - 1], calls, wanted);
        exit(1);
    }
}

static void pairs(long count)
{
    for (long i = 0; i < count; i++) {
        STEPTRACE_SCOPE("step");
    }
}

static void many_records(long records)
{
    for (long i = 0; i < records / 200; i++) {
        STEPTRACE_ITERATION_SCOPE("soak");
        pairs(100);
    }
    expect_calls((const char *[]){"step"}, 1, records / 200 * 100);
}

/* Both the row and the value keep a history. */
static void many_iterations(long iterations)
{
    for (long i = 0; i < iterations; i++) {
        STEPTRACE_ITERATION_SCOPE("soak");
        STEPTRACE_SET("value", i % 1000);
        pairs(1);
    }
    expect_calls((const char *[]){"step"}, 1, iterations);
}

static void one_huge_iteration(long calls)
{
    STEPTRACE_ITERATION_BEGIN("soak");
    pairs(calls);
    STEPTRACE_ITERATION_END("soak");
    expect_calls((const char *[]){"step"}, 1, calls);
}

static void call_rows(long rows)
{
    for (long row = 0; row < rows; row++) {
        char name[32];
        snprintf(name, sizeof name, "%ld", row);
        steptrace_begin(name);
        steptrace_pop();
    }
}

static void many_rows(long rows)
{
    for (int i = 0; i < 500; i++) {
        STEPTRACE_ITERATION_SCOPE("soak");
        call_rows(rows);
    }
    expect_calls((const char *[]){"0"}, 1, 500);
}

static struct {
    pthread_barrier_t gate;
    steptrace_parent parent;
    long rounds, rows;
} team;

static void *work_in_team(void *unused)
{
    for (long round = 0; round < team.rounds; round++) {
        pthread_barrier_wait(&team.gate);
        steptrace_begin_under(team.parent, "task");
        call_rows(team.rows);
        steptrace_pop();
        pthread_barrier_wait(&team.gate);
    }
    pthread_barrier_wait(&team.gate);
    return unused;
}

/* All workers have a task in each iteration of each loop, and live until the figures are checked.
 */
static void run_team(int threads, long rows, long loops, long iterations)
{
    team.rounds = loops * iterations;
    team.rows = rows;
    pthread_barrier_init(&team.gate, NULL, threads + 1);
    for (int i = 0; i < threads; i++) {
        pthread_t worker;
        if (pthread_create(&worker, NULL, work_in_team, NULL) != 0)
            exit(1);
    }
    for (long round = 0; round < team.rounds; round++) {
        char loop[32] = "soak";
        if (round % loops)
            snprintf(loop, sizeof loop, "loop %ld", round % loops);
        steptrace_iteration_begin(loop);
        team.parent = steptrace_here();
        pthread_barrier_wait(&team.gate);
        pthread_barrier_wait(&team.gate);
        steptrace_iteration_end(loop);
    }
    expect_calls((const char *[]){"task", "0"}, 2, threads * iterations);
}

static void workers_with_rows(long rows)
{
    run_team(THREADS, rows, 1, 100);
}

static void workers_over_loops(long loops)
{
    run_team(4, 5, loops, 20);
}

static void many_workers(long threads)
{
    run_team((int)threads, 5, 1, 200);
}

static void *own_iterations(void *unused)
{
    for (int i = 0; i < 100; i++) {
        STEPTRACE_ITERATION_SCOPE("soak");
        call_rows(team.rows);
    }
    pthread_barrier_wait(&team.gate);
    pthread_barrier_wait(&team.gate);
    return unused;
}

static void threads_with_rows(long rows)
{
    team.rows = rows;
    pthread_barrier_init(&team.gate, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, own_iterations, NULL) != 0)
            exit(1);
    }
    pthread_barrier_wait(&team.gate);
    expect_calls((const char *[]){"0"}, 1, THREADS * 100L);
}

/* Passes the limits on depth, rows, names and the length of a trace, all in one loop. */
static void every_limit(long name_bytes)
{
    static char name[MAX_NAME_BYTES + 1];
    for (int i = 0; i < LIMIT_ITERATIONS; i++) {
        STEPTRACE_ITERATION_SCOPE("soak");
        pairs(1);
        for (int depth = 0; depth <= MAX_DEPTH; depth++)
            STEPTRACE_BEGIN("deep");
        for (int depth = 0; depth <= MAX_DEPTH; depth++)
            STEPTRACE_END("deep");
        for (int n = 0; n <= MAX_NAMES; n++) {
            snprintf(name, sizeof name, "%0*d", (int)name_bytes, n);
            steptrace_begin(name);
            steptrace_end(name);
        }
    }
    expect_calls((const char *[]){"step"}, 1, LIMIT_ITERATIONS);
}

static void every_limit_and_json(long name_bytes)
{
    every_limit(name_bytes);
    FILE *nowhere = fopen("/dev/null", "w");
    if (!nowhere || steptrace_write("json", nowhere) != 0)
        exit(1);
}

/* Each run has a process of its own, and so a peak of its own. That includes one snapshot. */
static struct cost measure(void (*run)(long), long size)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        run(size);
        exit(0);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0) {
        fprintf(stderr, "soak: the run of size %ld failed\n", size);
        exit(1);
    }
    double seconds = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
                     1e-6 * (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    return (struct cost){usage.ru_maxrss / 1024.0, seconds};
}

static void print_cost(const char *what, long size, struct cost cost, const char *verdict)
{
    printf("%-28s %13ld %10.1f %8.2f  %s\n", what, size, cost.peak_mib, cost.cpu_seconds, verdict);
}

static bool is_flat(struct cost small, struct cost large)
{
    return large.peak_mib <= small.peak_mib + flat_within_mib;
}

static bool is_linear(struct cost small, struct cost large)
{
    return large.cpu_seconds <= small.cpu_seconds * linear_within;
}

static void compare_tenfold(const char *what, void (*run)(long), long size,
                            bool (*holds)(struct cost, struct cost))
{
    struct cost small = measure(run, size / 10);
    print_cost(what, size / 10, small, "");
    struct cost large = measure(run, size);
    bool held = holds(small, large);
    print_cost(what, size, large, !held ? "GREW TOO MUCH" : holds == is_flat ? "flat" : "linear");
    all_held &= held;
}

static void bound_memory(const char *what, void (*run)(long))
{
    struct cost cost = measure(run, ROWS_A_THREAD);
    bool held = cost.peak_mib <= threads_within_mib;
    print_cost(what, ROWS_A_THREAD, cost, held ? "bounded" : "TOO LARGE");
    all_held &= held;
}

int main(int argc, char **argv)
{
    long divisor = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    if (argc > 2 || divisor < 1 || divisor > 100) {
        fputs("usage: soak [DIVISOR], from 1 to 100\n", stderr);
        return 2;
    }
    steptrace_configure("output", "none");
    steptrace_configure("warmup", "0");

    printf("%-28s %13s %10s %8s\n", "run, with exact counts", "size", "peak MiB", "CPU s");
    compare_tenfold("records", many_records, 1000000000 / divisor, is_flat);
    compare_tenfold("iterations with history", many_iterations, 100000000 / divisor, is_flat);
    compare_tenfold("calls in one iteration", one_huge_iteration, 100000000 / divisor, is_flat);
    compare_tenfold("rows", many_rows, MAX_ROWS - 4, is_linear);
    compare_tenfold("loops with workers", workers_over_loops, 2000, is_linear);
    compare_tenfold("workers", many_workers, 510, is_linear);
    bound_memory("rows on each of 64 workers", workers_with_rows);
    bound_memory("rows on each of 64 threads", threads_with_rows);
    print_cost("every limit, bytes a name", 32, measure(every_limit, 32), "");
    print_cost("the same, writing JSON", 32, measure(every_limit_and_json, 32), "");
    long longest = MAX_NAME_BYTES / divisor;
    print_cost("every limit, bytes a name", longest, measure(every_limit, longest), "");
    return !all_held;
}
