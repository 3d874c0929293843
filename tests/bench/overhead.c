/* What a begin/end pair costs, as a multiple of two bare reads of the counter.
 * usage: overhead [part of a case's name] */
#include <pthread.h>
#include <steptrace.h>
#include <string.h>

#include "bench/rounds.h"

enum { ROUNDS = 41, ITERATIONS = 2000, EVICTING_ITERATIONS = 64, EVICTED_BYTES = 8 << 20 };

#define ITERATION(loop, body)        \
    STEPTRACE_ITERATION_BEGIN(loop); \
    body STEPTRACE_ITERATION_END(loop)

#define OPEN STEPTRACE_BEGIN
#define CLOSE STEPTRACE_END
#define VALUE STEPTRACE_SET

#define INNER_ITERATION(name, inside) \
    {                                 \
        ITERATION(name, inside);      \
    }
#define UNDER_PARENT(name, inside)           \
    {                                        \
        steptrace_begin_under(parent, name); \
        inside CLOSE(name);                  \
    }

static steptrace_parent parent;
static long records; /* of the cases that vary */

static void rounds_as_steps(void)
{
    ITERATION("steps", VARYING(STEP, records));
}
static void rounds_as_iterations(void)
{
    ITERATION("outer", VARYING(INNER_ITERATION, records));
}
static void rounds_under_a_parent(void)
{
    ITERATION("under", parent = steptrace_here(); VARYING(UNDER_PARENT, records));
}

static void twenty_steps(void)
{
    TWENTY_ROWS
}
static void twenty_rows(void)
{
    ITERATION("twenty", twenty_steps(););
}
static void many_rows(void)
{
    ITERATION("many", MANY_ROWS);
}
static void empty(void)
{
    ITERATION("empty", ;);
}

/* The same 100 pairs, in an order that never repeats. */
static void changing_tree(void)
{
    static uint64_t state = 1;
    STEPTRACE_ITERATION_BEGIN("changing");
    for (int chain = 0; chain < PAIRS / 4; chain++) {
        if (chain % 5 == 0)
            state = state * 6364136223846793005U + 1442695040888963407U;
        switch (((state >> 40) + chain) % 5) {
        case 0:
            CHAIN("body0") break;
        case 1:
            CHAIN("body1") break;
        case 2:
            CHAIN("body2") break;
        case 3:
            CHAIN("body3") break;
        default:
            CHAIN("body4")
        }
    }
    STEPTRACE_ITERATION_END("changing");
}

static void nexts(void)
{
    STEPTRACE_ITERATION_BEGIN("next");
    STEPTRACE_BEGIN("a");
    for (int i = 0; i < PAIRS / 3; i++) {
        STEPTRACE_NEXT("a", "b");
        BARRIER();
        STEPTRACE_NEXT("b", "c");
        BARRIER();
        STEPTRACE_NEXT("c", "a");
        BARRIER();
    }
    STEPTRACE_END("a");
    STEPTRACE_ITERATION_END("next");
}

static void values(void)
{
    STEPTRACE_ITERATION_BEGIN("values");
    for (int i = 0; i < PAIRS; i++) {
        STEPTRACE_SET("contacts", i);
        BARRIER();
        STEPTRACE_ADD("work", i);
        BARRIER();
    }
    STEPTRACE_ITERATION_END("values");
}

#undef OPEN
#undef CLOSE
#define OPEN steptrace_begin
#define CLOSE steptrace_end
static void run_time_names(void)
{
    ITERATION("names", TWENTY_ROWS);
}

static double plainly(void (*work)(void))
{
    return ns_per_call(work, ITERATIONS);
}

/* Only what lies between the iteration's begin and its end. */
static double recording_alone(void (*work)(void))
{
    uint64_t inside = 0, first = steptrace_counter_();
    double start = seconds_by(CLOCK_MONOTONIC);
    for (int i = 0; i < ITERATIONS; i++) {
        STEPTRACE_ITERATION_BEGIN("recording");
        uint64_t begun = steptrace_counter_();
        work();
        inside += steptrace_counter_() - begun;
        STEPTRACE_ITERATION_END("recording");
    }
    double share = (double)inside / (double)(steptrace_counter_() - first);
    return (seconds_by(CLOCK_MONOTONIC) - start) * 1e9 * share / ITERATIONS;
}

static double with_cold_caches(void (*work)(void))
{
    static volatile char memory[EVICTED_BYTES];
    double ns = 0;
    for (int i = 0; i < EVICTING_ITERATIONS; i++) {
        for (size_t at = 0; at < sizeof memory; at += 64)
            memory[at]++;
        seconds_by(CLOCK_MONOTONIC);
        ns += ns_per_call(work, 1);
    }
    return ns / EVICTING_ITERATIONS;
}

static double switched_off(void (*work)(void))
{
    steptrace_configure("enable", "off");
    double ns = plainly(work);
    steptrace_configure("enable", "on");
    return ns;
}

static const struct {
    const char *name;
    double (*time)(void (*)(void));
    void (*work)(void);
    int pairs;     /* or 0 if they vary */
    double target; /* or 0 */
} cases[] = {
    {"varying, the rounds are steps", plainly, rounds_as_steps, 0, 1.45},
    {"varying, the rounds are an inner loop", plainly, rounds_as_iterations, 0, 1.6},
    {"varying, the rounds are under a parent", plainly, rounds_under_a_parent, 0, 1.6},
    {"recording alone", recording_alone, twenty_steps, PAIRS, 1.05},
    {"20 rows, all processing", plainly, twenty_rows, PAIRS, 1.25},
    {"76 rows, all processing", plainly, many_rows, PAIRS, 1.4},
    {"switched off", switched_off, twenty_rows, PAIRS, 0.1},
    {"a tree that changes every iteration", plainly, changing_tree, PAIRS, 0},
    {"20 rows, caches evicted", with_cold_caches, twenty_rows, PAIRS, 0},
    {"20 rows, run-time names", plainly, run_time_names, PAIRS, 0},
    {"steps by STEPTRACE_NEXT", plainly, nexts, PAIRS, 0},
    {"a set and an add", plainly, values, PAIRS, 0},
    {"an empty iteration", plainly, empty, 1, 0},
};

static void print_result(const char *name, double ns, double ratio, const char *of, double target)
{
    printf("%-42s %7.1f ns %6.2f x %s", name, ns, ratio, of);
    if (target > 0)
        printf("   target %.2f: %s", target, ratio <= target ? "met" : "MISSED");
    printf("\n");
}

static void compare_with_floor(size_t at)
{
    double ns[ROUNDS], ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double floor = plainly(read_counter_only) / PAIRS;
        records = 0;
        ns[round] = cases[at].time(cases[at].work);
        ns[round] /= records ? (double)records / 2 / ITERATIONS : cases[at].pairs;
        ratios[round] = ns[round] / floor;
    }
    print_result(cases[at].name, median(ns, ROUNDS), median(ratios, ROUNDS), "floor",
                 cases[at].target);
}

struct team {
    void (*work)(void);
    pthread_barrier_t gate;
    double ratios[ROUNDS], ns[ROUNDS];
};

static void worker_steps(void)
{
    steptrace_begin_under(parent, "worker");
    twenty_steps();
    STEPTRACE_END("worker");
}

/* While the first thread works alone the second reads the counter, so that both cores are as busy
 * in either half, and what is left is what the threads cost each other. */
static void *second_thread(void *argument)
{
    struct team *team = argument;
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&team->gate);
        ns_per_call(read_counter_only, 4 * ITERATIONS);
        pthread_barrier_wait(&team->gate);
        ns_per_call(team->work, 4 * ITERATIONS);
    }
    return NULL;
}

static void compare_with_one_thread(const char *name, void (*work)(void))
{
    struct team team = {.work = work};
    pthread_t second;
    pthread_barrier_init(&team.gate, NULL, 2);
    pthread_create(&second, NULL, second_thread, &team);
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&team.gate);
        double alone = ns_per_call(work, 3 * ITERATIONS);
        pthread_barrier_wait(&team.gate);
        team.ns[round] = ns_per_call(work, 3 * ITERATIONS);
        team.ratios[round] = team.ns[round] / alone;
    }
    pthread_join(second, NULL);
    pthread_barrier_destroy(&team.gate);
    print_result(name, median(team.ns, ROUNDS) / PAIRS, median(team.ratios, ROUNDS), "alone", 1.15);
}

int main(int argc, char **argv)
{
    const char *wanted = argc > 1 ? argv[1] : "";
    steptrace_configure("output", "none");
    printf("A begin/end pair, the median of %d rounds. The floor is %.1f ns.\n", ROUNDS,
           ns_per_call(read_counter_only, 10 * ITERATIONS) / PAIRS);
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++)
        if (strstr(cases[at].name, wanted))
            compare_with_floor(at);

    if (strstr("two threads", wanted)) {
        compare_with_one_thread("two threads, iterations of one loop", twenty_rows);
        steptrace_configure("warmup", "0");
        STEPTRACE_ITERATION_SCOPE("team");
        parent = steptrace_here();
        compare_with_one_thread("two threads, workers under one parent", worker_steps);
    }
    return 0;
}
