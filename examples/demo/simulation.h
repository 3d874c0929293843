/* One iteration of the simulation. */
#ifndef DEMO_SIMULATION_H
#define DEMO_SIMULATION_H

#include "solve.h"

enum { DEFAULT_ITERATIONS = 2000 };

struct simulation {
    struct world world;
    struct pairs contacts;
    double energy;
    FILE *checkpoint;
};

/* False if the checkpoint could not be written. */
bool simulation_advance(struct simulation *sim, int iteration);

#endif
