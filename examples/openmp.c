/* Times the workers of an OpenMP region beneath the step that started it.
 *
 * The work is the potential energy of a cloud of charges, summed over pairs. Early charges have the
 * most partners left, so a static schedule loads the first thread most, and the table shows that
 * imbalance. Run it again with OMP_SCHEDULE=dynamic to see it go. */
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <steptrace.h>

enum { CHARGES = 1000, ITERATIONS = 20 };

struct point {
    double x, y;
};

static void place(struct point *charges, double twist)
{
    STEPTRACE_SCOPE("place");
    for (int i = 0; i < CHARGES; i++)
        charges[i] = (struct point){sqrt(i) * cos(twist * i), sqrt(i) * sin(twist * i)};
}

static double potential_energy(const struct point *charges)
{
    STEPTRACE_SCOPE("potential");
    steptrace_parent parent = steptrace_here();
    double energy = 0;

#pragma omp parallel reduction(+ : energy)
    {
        steptrace_begin_under(parent, "pairs");
        /* With nowait, a thread's time is its own work and not its wait for the others. */
#pragma omp for schedule(runtime) nowait
        for (int i = 0; i < CHARGES; i++)
            for (int j = i + 1; j < CHARGES; j++)
                energy += 1 / hypot(charges[i].x - charges[j].x, charges[i].y - charges[j].y);
        steptrace_end("pairs");
    }
    return energy;
}

int main(void)
{
    if (!getenv("OMP_SCHEDULE"))
        omp_set_schedule(omp_sched_static, 0);

    static struct point charges[CHARGES];
    double lowest = INFINITY;
    for (int i = 0; i < ITERATIONS; i++) {
        STEPTRACE_ITERATION_SCOPE("search");
        place(charges, 2.3 + 0.01 * i);
        double energy = potential_energy(charges);
        STEPTRACE_SET("energy", energy);
        lowest = fmin(lowest, energy);
    }
    printf("lowest energy %.1f\n", lowest);
    return 0;
}
