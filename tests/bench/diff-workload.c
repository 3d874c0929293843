/* What diff-gate.sh runs. `slower STEP` is a short simulation in which that step, if any, does
 * 10% more work: `relax` waits for its own results, and `stir` keeps a core busy, so it suffers
 * when the core is shared. `neighbour SEED` takes a CPU and the caches in bursts, until it is
 * killed. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <steptrace.h>
#include <string.h>
#include <time.h>

#include "analyse/noise_source.h"

enum { CELLS = 4096, ITERATIONS = 300, NEIGHBOUR_BYTES = 16 << 20 };

static volatile double field[CELLS];

static void relax(int updates)
{
    for (int n = 0; n < updates; n++) {
        int i = 1 + n % (CELLS - 2);
        field[i] = (field[i - 1] + field[i + 1]) / 2;
    }
}

static void simulate(const char *slower)
{
    double stirring = strcmp(slower, "stir") == 0 ? 1.1 : 1;
    double relaxing = strcmp(slower, "relax") == 0 ? 1.1 : 1;
    uint64_t random = 1;
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        STEPTRACE_ITERATION_BEGIN("animate");
        STEPTRACE_BEGIN("stir");
        for (int i = 0; i < (int)(CELLS * stirring / 2); i++)
            field[(int)(CELLS * uniform(&random))] = 2 + normal(&random) / 10;
        STEPTRACE_END("stir");
        STEPTRACE_BEGIN("relax");
        relax((int)(CELLS * (9 + 2 * uniform(&random)) * relaxing));
        STEPTRACE_END("relax");
        STEPTRACE_BEGIN("react");
        for (int i = 0; i < CELLS; i++)
            field[i] = 1 + exp(-field[i]);
        STEPTRACE_END("react");
        STEPTRACE_BEGIN("print");
        for (int i = 0; i < CELLS; i += 32)
            snprintf((char[32]){0}, 32, "%.9g", field[i]);
        STEPTRACE_END("print");
        STEPTRACE_ITERATION_END("animate");
    }
}

/* Bursts and pauses are about as long as a run, so each run meets another load. */
static _Noreturn void be_a_neighbour(uint64_t random)
{
    static volatile char memory[NEIGHBOUR_BYTES];
    for (;;) {
        clock_t end = clock() + (clock_t)(0.6 * uniform(&random) * CLOCKS_PER_SEC);
        while (clock() < end)
            for (size_t i = 0; i < NEIGHBOUR_BYTES; i += 64)
                memory[i]++;
        nanosleep(&(struct timespec){0, (long)(3e8 * uniform(&random))}, NULL);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: diff-workload slower STEP | neighbour SEED\n", stderr);
        return 2;
    }
    if (strcmp(argv[1], "neighbour") == 0)
        be_a_neighbour(strtoull(argv[2], NULL, 10) << 32);
    simulate(argv[2]);
    return 0;
}
