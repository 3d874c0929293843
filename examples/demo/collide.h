/* Finds the particles that touch, or nearly do. */
#ifndef DEMO_COLLIDE_H
#define DEMO_COLLIDE_H

#include "world.h"

/* Far more than discs of these sizes can have, unless they are crushed together. */
enum { MAX_PAIRS = 16 * MAX_PARTICLES };

struct pair {
    int a, b; /* indices of particles */
};

struct pairs {
    struct pair items[MAX_PAIRS];
    int count;
};

void collide(const struct world *world, struct pairs *contacts);

#endif
