/* What wrapping adds to an MPI call, as a multiple of the floor. Start it by steptrace run --mpi.
 */
#include <mpi.h>
#include <stdio.h>

#include "bench/rounds.h"

enum { ROUNDS = 41, CALLS = 400, LIMIT = 3 };

/* Each makes PAIRS calls that return at once. The first is a barrier, for --iteration. */
#define CASE(name, prefix, call)             \
    static void name(void)                   \
    {                                        \
        double in = 0, out = 0;              \
        MPI_Request none = MPI_REQUEST_NULL; \
        prefix##_Barrier(MPI_COMM_SELF);     \
        for (int i = 1; i < PAIRS; i++)      \
            prefix##_##call;                 \
        (void)in, (void)out, (void)none;     \
    }

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */
CASE(wait_bare, PMPI, Wait(&none, MPI_STATUS_IGNORE))
CASE(wait_wrapped, MPI, Wait(&none, MPI_STATUS_IGNORE))
CASE(reduce_bare, PMPI, Allreduce(&in, &out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF))
CASE(reduce_wrapped, MPI, Allreduce(&in, &out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF))
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static int compare(const char *name, void (*bare)(void), void (*wrapped)(void))
{
    double floors[ROUNDS], added[ROUNDS], ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        floors[round] = ns_per_call(read_counter_only, CALLS) / PAIRS;
        added[round] = (ns_per_call(wrapped, CALLS) - ns_per_call(bare, CALLS)) / PAIRS;
        ratios[round] = added[round] / floors[round];
    }
    double ratio = median(ratios, ROUNDS);
    printf("  %-26s adds %5.1f ns, %.2f x the floor of %.1f ns\n", name, median(added, ROUNDS),
           ratio, median(floors, ROUNDS));
    return ratio >= LIMIT;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int missed = compare("MPI_Wait", wait_bare, wait_wrapped);
    missed |= compare("MPI_Allreduce, with bytes", reduce_bare, reduce_wrapped);
    MPI_Finalize();
    return missed;
}
