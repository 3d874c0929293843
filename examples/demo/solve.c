/* Gauss-Seidel on positions. Mending one contact disturbs its neighbours, so it takes several
 * sweeps: few while grains fall freely, and many when a deep pile is struck. */
#include "solve.h"

#include <math.h>
#include <steptrace.h>

enum { MAX_SWEEPS = 400 };

static const double tolerated_overlap = 0.01;

static double clamp(double x, double low, double high)
{
    return x < low ? low : x > high ? high : x;
}

static void keep_in_box(struct world *world)
{
    for (int i = 0; i < world->count; i++) {
        struct particle *p = &world->particles[i];
        p->position.x = clamp(p->position.x, p->radius, BOX_WIDTH - p->radius);
        p->position.y = clamp(p->position.y, p->radius, INFINITY);
    }
}

/* Returns the overlap that it removed. The lighter particle gives way more. */
static double separate(struct particle *a, struct particle *b)
{
    double dx = b->position.x - a->position.x, dy = b->position.y - a->position.y;
    double distance = sqrt(dx * dx + dy * dy);
    double overlap = a->radius + b->radius - distance;
    if (overlap <= 0 || distance == 0)
        return 0;

    double push = overlap / (distance * (a->inverse_mass + b->inverse_mass));
    a->position.x -= push * a->inverse_mass * dx;
    a->position.y -= push * a->inverse_mass * dy;
    b->position.x += push * b->inverse_mass * dx;
    b->position.y += push * b->inverse_mass * dy;
    return overlap;
}

/* Returns the worst overlap that it met. */
static double sweep(struct world *world, const struct pairs *contacts)
{
    STEPTRACE_SCOPE("sweep");
    double worst = 0;
    for (int i = 0; i < contacts->count; i++) {
        struct pair pair = contacts->items[i];
        double overlap = separate(&world->particles[pair.a], &world->particles[pair.b]);
        if (overlap > worst)
            worst = overlap;
    }
    keep_in_box(world);
    return worst;
}

void solve(struct world *world, const struct pairs *contacts)
{
    STEPTRACE_SCOPE("solve");
    int sweeps = 1;
    while (sweep(world, contacts) > tolerated_overlap && sweeps < MAX_SWEEPS)
        sweeps++;
    STEPTRACE_SET("sweeps", sweeps);
}
