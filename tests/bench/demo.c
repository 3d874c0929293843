/* How much recording slows the demo. Two whole runs differ by more than that, and two builds by
 * more still. So one program runs each iteration twice from the same state, once with recording
 * switched off, in alternating order. */
#include <steptrace.h>

#include "../../examples/demo/simulation.h"
#include "bench/rounds.h"

enum { RUNS = 5 };

static struct simulation sim, before;

static double time_iteration(int iteration, bool recording)
{
    steptrace_configure("enable", recording ? "on" : "off");
    sim = before;
    double start = seconds_by(CLOCK_THREAD_CPUTIME_ID);
    simulation_advance(&sim, iteration);
    return seconds_by(CLOCK_THREAD_CPUTIME_ID) - start;
}

static double slowdown_of_run(int run, FILE *sink, double *seconds_off)
{
    double seconds[2] = {0};
    steptrace_reset();
    before = (struct simulation){.checkpoint = sink};
    for (int i = 0; i < DEFAULT_ITERATIONS; i++) {
        bool first = (i + i / 200 + run) % 2;
        seconds[first] += time_iteration(i, first);
        seconds[!first] += time_iteration(i, !first);
        before = sim;
    }
    *seconds_off = seconds[0];
    return 100 * (seconds[1] / seconds[0] - 1);
}

int main(void)
{
    FILE *sink = fopen("/dev/null", "w");
    if (!sink)
        return 1;
    steptrace_configure("output", "none");
    double slowdowns[RUNS], seconds = 0;
    for (int run = 0; run < RUNS; run++)
        slowdowns[run] = slowdown_of_run(run, sink, &seconds);
    double typical = median(slowdowns, RUNS), start = seconds_by(CLOCK_THREAD_CPUTIME_ID);
    steptrace_write("table", sink);
    double report = seconds_by(CLOCK_THREAD_CPUTIME_ID) - start;

    printf("Recording slows the demo by %.2f%%: the median of %d runs of %.1f s, from %.2f%% to "
           "%.2f%%.\n"
           "Target 0.5%%: %s. The table at exit takes another %.0f ms, however long the run.\n",
           typical, RUNS, seconds, slowdowns[0], slowdowns[RUNS - 1],
           typical < 0.5 ? "met" : "MISSED", 1e3 * report);
    return fclose(sink) != 0;
}
