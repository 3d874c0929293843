/* How much recording slows the demo. Two whole runs differ by more than that, and two builds by
 * more still. So one program runs each stretch of iterations in every way from the same state, and
 * takes the least time of several runs, which leaves out what other programs did. */
#include <steptrace.h>

#include "../../examples/demo/simulation.h"
#include "bench/rounds.h"

enum { RUNS = 5, STRETCH = 20, STRETCHES = DEFAULT_ITERATIONS / STRETCH };

static const struct way {
    const char *enable, *measure;
    double target;
} ways[] = {{"off", "none", 0}, {"on", "none", 0.5}, {"on", "os", 1}, {"on", "samples", 2}};

enum { WAYS = sizeof ways / sizeof *ways };

static struct simulation sim, before;
static double least[WAYS][STRETCHES];

static double time_stretch(const struct way *way, int stretch)
{
    steptrace_configure("enable", way->enable);
    steptrace_configure("measure", way->measure);
    sim = before;
    double start = seconds_by(CLOCK_MONOTONIC);
    for (int i = 0; i < STRETCH; i++)
        simulation_advance(&sim, stretch * STRETCH + i);
    return seconds_by(CLOCK_MONOTONIC) - start;
}

static void time_run(int run, FILE *sink)
{
    steptrace_reset();
    before = (struct simulation){.checkpoint = sink};
    for (int stretch = 0; stretch < STRETCHES; stretch++) {
        for (int turn = 0; turn < WAYS; turn++) {
            int way = (turn + run + stretch) % WAYS;
            double seconds = time_stretch(&ways[way], stretch);
            if (!run || seconds < least[way][stretch])
                least[way][stretch] = seconds;
        }
        before = sim;
    }
}

int main(void)
{
    FILE *sink = fopen("/dev/null", "w");
    if (!sink)
        return 1;
    steptrace_configure("output", "none");
    for (int run = 0; run < RUNS; run++)
        time_run(run, sink);
    double seconds[WAYS] = {0};
    for (int way = 0; way < WAYS; way++) {
        for (int stretch = 0; stretch < STRETCHES; stretch++)
            seconds[way] += least[way][stretch];
        double percent = 100 * (seconds[way] / seconds[0] - 1);
        if (way)
            printf("measure=%-8s slows the demo's %.1f s by %5.2f%%   target %.1f%%: %s\n",
                   ways[way].measure, seconds[0], percent, ways[way].target,
                   percent < ways[way].target ? "met" : "MISSED");
    }
    double start = seconds_by(CLOCK_THREAD_CPUTIME_ID);
    steptrace_write("table", sink);
    printf("The table at exit takes another %.0f ms, however long the run.\n",
           1e3 * (seconds_by(CLOCK_THREAD_CPUTIME_ID) - start));
    return fclose(sink) != 0;
}
