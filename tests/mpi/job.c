/* Runs one scenario on every rank under a scripted clock. ranks.sh checks what it writes. */
#include <errno.h>
#include <stdbool.h>
#include <steptrace/mpi.h>
#include <string.h>
#include <sys/stat.h>

#include "mpi/require.h"
#include "runtime/private.h"

static uint64_t now;
static int rank;
static bool core_is_later;

/* This takes the place of the core's own function. */
unsigned steptrace_private_version(void)
{
    return ST_PRIVATE_VERSION + core_is_later;
}

static uint64_t read_clock(void *unused)
{
    (void)unused;
    return now;
}

static void step(const char *name, uint64_t ns)
{
    steptrace_begin(name);
    now += ns;
    steptrace_end(name);
}

/* Rank 0 has nothing, 1 and 2 the same steps in opposite order, and 3 its own. Rank N has N
 * iterations. */
static void record_uneven(void)
{
    for (int i = 0; i < rank; i++) {
        STEPTRACE_ITERATION_SCOPE("loop");
        if (rank == 2)
            step("b", 10);
        step(rank == 3 ? "own" : "a", 100 * (uint64_t)rank);
        if (rank == 1)
            step("b", 50);
        STEPTRACE_SET("cells", rank);
    }
}

/* Every iteration takes 5 ms on every rank, because the others wait for rank 2. */
static void record_even(int iterations)
{
    for (int i = 0; i < iterations; i++) {
        STEPTRACE_ITERATION_SCOPE("loop");
        step("compute", rank == 2 ? 4000000 : 1000000);
        step("wait", rank == 2 ? 1000000 : 4000000);
    }
}

static void report(MPI_Comm comm)
{
    errno = EDOM;
    REQUIRE(steptrace_mpi_report(comm) == 0 && errno == EDOM);
}

static bool refused(MPI_Comm comm, const char *reason)
{
    return steptrace_mpi_report(comm) == -1 && errno == EINVAL && strstr(steptrace_error(), reason);
}

static void uneven(void)
{
    record_uneven();
    report(MPI_COMM_WORLD);
}

static void even(void)
{
    record_even(20);
}

/* Rank 1 is gone while the others record, flush and write, so none of that may be collective. */
static void leave_early(void)
{
    if (rank == 1)
        return;
    record_even(2);
    REQUIRE(steptrace_flush() == 0);
    FILE *nowhere = fopen("/dev/null", "w");
    REQUIRE(nowhere && steptrace_write("table", nowhere) == 0);
    fclose(nowhere);
}

/* The second report is on a communicator that has the ranks in reverse, while the host has a
 * receive pending that any message of ours would match. */
static void twice(void)
{
    MPI_Comm reversed;
    MPI_Request request;
    MPI_Errhandler handler;
    int message = 0, matched;
    record_even(5);
    report(MPI_COMM_WORLD);
    record_even(15);

    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Irecv(&message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &request);
    report(reversed);
    MPI_Test(&request, &matched, MPI_STATUS_IGNORE);
    REQUIRE(!matched);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_get_errhandler(reversed, &handler);
    REQUIRE(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Comm_free(&reversed);
}

/* Rank 0 alone, ranks 1 to 3 together, and the rest in no group. */
static void groups(void)
{
    MPI_Comm group, between;
    record_even(1);
    MPI_Comm_split(MPI_COMM_WORLD, rank > 3 ? MPI_UNDEFINED : rank > 0, 0, &group);
    if (rank > 3) {
        REQUIRE(refused(group, "MPI_COMM_NULL"));
        return;
    }
    MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, rank == 0, 0, &between);
    REQUIRE(refused(between, "intercommunicator"));
    report(group);
    MPI_Comm_free(&between);
    MPI_Comm_free(&group);
}

static void one_rank_off(void)
{
    if (rank == 2)
        REQUIRE(steptrace_configure("enable", "off") == 0);
    record_even(1);
    report(MPI_COMM_WORLD);
}

/* A first report succeeds. Then a folder stands where rank 0 must write run.json. */
static void unwritable(void)
{
    record_even(1);
    report(MPI_COMM_WORLD);
    record_even(1);
    if (rank == 0)
        REQUIRE(remove("run.json") == 0 && mkdir("run.json", 0700) == 0);
    REQUIRE(steptrace_mpi_report(MPI_COMM_WORLD) == -1 && errno == EISDIR);
    REQUIRE(strstr(steptrace_error(), "rank 0") && strstr(steptrace_error(), "run.json"));
}

static void long_traces(void)
{
    for (int i = 0; rank == 1 && i < 3; i++) {
        STEPTRACE_ITERATION_SCOPE("loop");
        for (int call = 0; call < 30000; call++)
            step("a", 1);
    }
    report(MPI_COMM_WORLD);
}

static void other_release(void)
{
    core_is_later = rank == 1;
    record_even(2);
    REQUIRE(steptrace_mpi_report(MPI_COMM_WORLD) == -1 && errno == ENOTSUP);
    REQUIRE(strstr(steptrace_error(), "on rank 1: libsteptrace-mpi"));
}

static const struct {
    const char *name;
    void (*run)(void);
} scenarios[] = {
    {"uneven", uneven},    {"uneven-apart", record_uneven},
    {"even-apart", even},  {"leave", leave_early},
    {"twice", twice},      {"groups", groups},
    {"off", one_rank_off}, {"unwritable", unwritable},
    {"long", long_traces}, {"release", other_release},
};

int main(int argc, char **argv)
{
    size_t chosen = 0;
    REQUIRE(argc == 2);
    while (strcmp(argv[1], scenarios[chosen].name) != 0) {
        chosen++;
        REQUIRE(chosen < sizeof scenarios / sizeof scenarios[0]);
    }
    steptrace_set_clock(read_clock, NULL);
    steptrace_configure("warmup", "0");

    REQUIRE(refused(MPI_COMM_WORLD, "before MPI_Init"));
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    scenarios[chosen].run();
    MPI_Finalize();
    REQUIRE(refused(MPI_COMM_WORLD, "after MPI_Finalize"));
    return 0;
}
