/* Pushes overlapping particles apart. */
#ifndef DEMO_SOLVE_H
#define DEMO_SOLVE_H

#include "collide.h"

void solve(struct world *world, const struct pairs *contacts);

#endif
