/* Discs in an open box, under gravity. Lengths are in grain diameters and times in seconds. */
#ifndef DEMO_WORLD_H
#define DEMO_WORLD_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { BOX_WIDTH = 120, BOX_HEIGHT = 60, MAX_PARTICLES = 2400 };

struct vector {
    double x, y;
};

struct particle {
    struct vector position, previous, velocity;
    double radius; /* at most 0.5 */
    double inverse_mass;
};

struct world {
    struct particle particles[MAX_PARTICLES];
    int count;
    uint32_t random_state;
};

/* Drops in one row of grains, until the world is full. */
void world_pour(struct world *world);

/* Throws the grains near one spot of the floor upwards. */
void world_blast(struct world *world);

/* Moves every particle as if nothing were in its way. */
void world_predict(struct world *world, double dt);

/* Takes the velocities from where the particles ended up. Returns the kinetic energy. */
double world_commit(struct world *world, double dt);

/* Overwrites the start of `file` with the state. False, with errno set, if that fails. */
bool world_save(const struct world *world, FILE *file);

#endif
