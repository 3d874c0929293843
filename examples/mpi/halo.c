/* Heat flows through a plate that is cut into one strip for each rank. Neighbours swap their edge
 * rows in every time step. One rank is deliberately slow, so the others wait for it.
 *
 *     STEPTRACE_OUTPUT=table,explain mpirun -n 4 ./halo
 */
#include <math.h>
#include <steptrace/mpi.h>
#include <string.h>

enum { ROWS = 256, COLUMNS = 512, TIME_STEPS = 100, SLOWDOWN = 4 };

/* Rows 0 and ROWS + 1 are copies of the neighbours' edges. */
static double heat[ROWS + 2][COLUMNS], next[ROWS + 2][COLUMNS];

static void swap_row(int mine, int to, int halo, int from)
{
    MPI_Sendrecv(heat[mine], COLUMNS, MPI_DOUBLE, to, 0, heat[halo], COLUMNS, MPI_DOUBLE, from, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (to != MPI_PROC_NULL)
        STEPTRACE_BYTES(sizeof heat[mine]);
}

static void exchange(int rank, int size)
{
    STEPTRACE_SCOPE("exchange");
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int below = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
    swap_row(1, above, ROWS + 1, below);
    swap_row(ROWS, below, 0, above);
}

/* Returns the largest change. More passes follow the same span of time more finely. */
static double diffuse(int passes)
{
    STEPTRACE_SCOPE("diffuse");
    double largest = 0, rate = 0.2 / passes;
    for (int pass = 0; pass < passes; pass++) {
        for (int i = 1; i <= ROWS; i++) {
            for (int j = 1; j < COLUMNS - 1; j++) {
                double flow = heat[i - 1][j] + heat[i + 1][j] + heat[i][j - 1] + heat[i][j + 1] -
                              4 * heat[i][j];
                next[i][j] = heat[i][j] + rate * flow;
                largest = fmax(largest, fabs(0.2 * flow));
            }
        }
        memcpy(heat[1], next[1], ROWS * sizeof next[1]);
    }
    return largest;
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    steptrace_declare_wait("exchange");
    int slow_rank = size / 2;
    heat[ROWS][COLUMNS / 2] = 1000;

    for (int time = 0; time < TIME_STEPS; time++) {
        STEPTRACE_ITERATION_SCOPE("time step");
        exchange(rank, size);
        double change = diffuse(rank == slow_rank ? SLOWDOWN : 1);
        STEPTRACE_SET("change", change);
    }

    int failed = steptrace_mpi_report(MPI_COMM_WORLD);
    if (failed && rank == 0)
        fprintf(stderr, "%s\n", steptrace_error());
    MPI_Finalize();
    return failed ? 1 : 0;
}
