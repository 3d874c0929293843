/* The work of a job with one planted imbalance, and the job in C. Work is sleep, so that many ranks
 * fit on few cores.
 *
 * PLANT="KIND STEP RANK ITERATION EXTRA_MS": KIND is fixed, moving, phase or spike. */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <steptrace.h>
#include <string.h>
#include <time.h>

enum { ITERATIONS = 80, PHASE = 25, TURN = 3, EDGE = 256 };

void work(int step, int iteration, int rank, int size);

static double planted_ms(int step, int iteration, int rank, int size)
{
    char *kind = getenv("PLANT"), *rest = kind ? strchr(kind, ' ') : NULL;
    if (!rest)
        return 0;
    long its_step = strtol(rest, &rest, 10), its_rank = strtol(rest, &rest, 10);
    long first = strtol(rest, &rest, 10);
    if (*kind == 'm')
        its_rank = (its_rank + iteration / TURN) % size;
    bool is_now = *kind == 'p'   ? iteration >= first && iteration < first + PHASE
                  : *kind == 's' ? iteration == first
                                 : true;
    return is_now && step == its_step && rank == its_rank ? strtod(rest, NULL) : 0;
}

/* 2 ms, give or take a tenth. */
void work(int step, int iteration, int rank, int size)
{
    unsigned short seed[] = {step, iteration, rank};
    erand48(seed);
    double ms = 1.8 + 0.4 * erand48(seed) + planted_ms(step, iteration, rank, size);
    nanosleep(&(struct timespec){.tv_nsec = (long)(ms * 1e6)}, NULL);
}

#ifndef WORK_ONLY
static void exchange(int rank, int size)
{
    static double edge[EDGE], halos[2][EDGE];
    int sides[] = {rank ? rank - 1 : MPI_PROC_NULL, rank + 1 < size ? rank + 1 : MPI_PROC_NULL};
    MPI_Request requests[4];
    MPI_Status statuses[4];
    for (int i = 0; i < 2; i++) {
        MPI_Irecv(halos[i], EDGE, MPI_DOUBLE, sides[i], 0, MPI_COMM_WORLD, &requests[i]);
        MPI_Isend(edge, EDGE, MPI_DOUBLE, sides[i], 0, MPI_COMM_WORLD, &requests[2 + i]);
    }
    MPI_Waitall(4, requests, statuses);
}

/* The communication is hidden in `solve`, and nothing is declared to wait. */
int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < ITERATIONS; i++) {
        double residual = 0;
        STEPTRACE_ITERATION_SCOPE("step");
        STEPTRACE_BEGIN("forces");
        work(0, i, rank, size);
        STEPTRACE_NEXT("forces", "solve");
        work(1, i, rank, size);
        if (argc > 1 && strcmp(argv[1], "halo") == 0)
            exchange(rank, size);
        else
            MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        STEPTRACE_NEXT("solve", "update");
        work(2, i, rank, size);
        STEPTRACE_END("update");
    }
    return MPI_Finalize();
}
#endif
