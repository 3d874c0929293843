/* Pours grains into a box and lets them settle. Every run does exactly the same work.
 *
 *     settle [ITERATIONS] [--steptrace-KEY=VALUE]...
 */
#include <limits.h>
#include <stdlib.h>
#include <steptrace.h>

#include "solve.h"

enum { DEFAULT_ITERATIONS = 2000, POUR_EVERY = 20, CHECKPOINT_EVERY = 200, BLAST_AT = 1500 };

static const double dt = 1.0 / 120;

struct simulation {
    struct world world;
    struct pairs contacts;
    double energy;
    FILE *checkpoint;
};

/* False if the checkpoint could not be written. */
static bool advance(struct simulation *sim, int iteration)
{
    STEPTRACE_ITERATION_SCOPE("settle");

    if (iteration % POUR_EVERY == 0 && sim->world.count < MAX_PARTICLES)
        world_pour(&sim->world);
    if (iteration == BLAST_AT)
        world_blast(&sim->world);
    STEPTRACE_SET("particles", sim->world.count);

    world_predict(&sim->world, dt);
    collide(&sim->world, &sim->contacts);
    solve(&sim->world, &sim->contacts);
    sim->energy = world_commit(&sim->world, dt);
    STEPTRACE_SET("energy", sim->energy);

    if ((iteration + 1) % CHECKPOINT_EVERY == 0)
        return world_save(&sim->world, sim->checkpoint);
    return true;
}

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
        saved = advance(&sim, i);
    if (!saved) {
        perror("settle: cannot write the checkpoint");
        return 1;
    }
    fclose(sim.checkpoint);

    printf("%d grains after %d iterations: %d contacts, kinetic energy %.6g\n", sim.world.count,
           iterations, sim.contacts.count, sim.energy);
    return 0;
}
