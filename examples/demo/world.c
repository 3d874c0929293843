#include "world.h"

#include <math.h>
#include <steptrace.h>

static const double gravity = 30, drag = 0.5, pour_speed = 15;
static const double blast_radius = 8, blast_speed = 60;

/* Uniform in [0, 1). Unlike rand(), the same on every system. */
static double random_fraction(struct world *world)
{
    world->random_state = world->random_state * 1664525 + 1013904223;
    return world->random_state / 4294967296.0;
}

void world_pour(struct world *world)
{
    STEPTRACE_SCOPE("pour");
    for (int x = 1; x < BOX_WIDTH && world->count < MAX_PARTICLES; x += 2) {
        double radius = 0.35 + 0.15 * random_fraction(world);
        double offset = random_fraction(world) - 0.5;
        world->particles[world->count++] = (struct particle){
            .position = {x + offset, BOX_HEIGHT - 1},
            .velocity = {0, -pour_speed},
            .radius = radius,
            .inverse_mass = 0.25 / (radius * radius),
        };
    }
}

void world_blast(struct world *world)
{
    STEPTRACE_MARK("blast");
    double centre = BOX_WIDTH * (0.2 + 0.6 * random_fraction(world));
    for (int i = 0; i < world->count; i++) {
        struct particle *p = &world->particles[i];
        if (fabs(p->position.x - centre) < blast_radius && p->position.y < blast_radius)
            p->velocity.y += blast_speed;
    }
}

void world_predict(struct world *world, double dt)
{
    STEPTRACE_SCOPE("predict");
    for (int i = 0; i < world->count; i++) {
        struct particle *p = &world->particles[i];
        p->velocity.x -= dt * drag * p->velocity.x;
        p->velocity.y -= dt * (drag * p->velocity.y + gravity);
        p->previous = p->position;
        p->position.x += dt * p->velocity.x;
        p->position.y += dt * p->velocity.y;
    }
}

double world_commit(struct world *world, double dt)
{
    STEPTRACE_SCOPE("commit");
    double energy = 0;
    for (int i = 0; i < world->count; i++) {
        struct particle *p = &world->particles[i];
        struct vector v = {(p->position.x - p->previous.x) / dt,
                           (p->position.y - p->previous.y) / dt};
        p->velocity = v;
        energy += (v.x * v.x + v.y * v.y) / (2 * p->inverse_mass);
    }
    return energy;
}

bool world_save(const struct world *world, FILE *file)
{
    STEPTRACE_SCOPE("checkpoint");
    rewind(file);
    for (int i = 0; i < world->count; i++) {
        const struct particle *p = &world->particles[i];
        fprintf(file, "%.17g %.17g %.17g %.17g %.17g\n", p->position.x, p->position.y,
                p->velocity.x, p->velocity.y, p->radius);
    }
    if (fflush(file) != 0 || ferror(file))
        return false;
    STEPTRACE_BYTES(ftell(file));
    return true;
}
