#include "simulation.h"

#include <steptrace.h>

enum { POUR_EVERY = 20, CHECKPOINT_EVERY = 200, BLAST_AT = 1500 };

static const double dt = 1.0 / 120;

bool simulation_advance(struct simulation *sim, int iteration)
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
