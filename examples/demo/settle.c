/* Pours grains into a box and lets them settle. Every run does exactly the same work.
 *
 *     settle [ITERATIONS] [--steptrace-KEY=VALUE]...
 */
#include <limits.h>
#include <stdlib.h>
#include <steptrace.h>

#include "simulation.h"

/* The number of iterations, or 0 after printing the usage. */
static int parse_arguments(int argc, char **argv)
{
    const char *options = "";
#ifndef STEPTRACE_DISABLE
    /* A bad setting has had its message, and is no reason not to simulate. */
    (void)steptrace_parse_args(&argc, argv);
    options = steptrace_help();
#endif
    if (argc == 1)
        return DEFAULT_ITERATIONS;

    char *end;
    long iterations = strtol(argv[1], &end, 10);
    if (argc == 2 && !*end && iterations > 0 && iterations <= INT_MAX)
        return (int)iterations;
    fprintf(stderr, "usage: settle [ITERATIONS]\nITERATIONS is 1 or more; the default is %d.\n%s",
            DEFAULT_ITERATIONS, options);
    return 0;
}

int main(int argc, char **argv)
{
    int iterations = parse_arguments(argc, argv);
    if (!iterations)
        return 2;
    steptrace_meta("solver", "Gauss-Seidel");

    static struct simulation sim;
    sim.checkpoint = tmpfile();
    bool saved = sim.checkpoint != NULL;
    for (int i = 0; saved && i < iterations; i++)
        saved = simulation_advance(&sim, i);
    if (!saved) {
        perror("settle: cannot write the checkpoint");
        return 1;
    }
    fclose(sim.checkpoint);

    printf("%d grains after %d iterations: %d contacts, kinetic energy %.6g\n", sim.world.count,
           iterations, sim.contacts.count, sim.energy);
    return 0;
}
