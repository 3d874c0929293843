/* Runs out of memory at each allocation of a report in turn, on one rank at a time. The linker
 * sends only our own allocations here, and leaves MPI's alone. */
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <steptrace/mpi.h>
#include <string.h>

#include "mpi/require.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);
void __wrap_free(void *memory);

enum { MOST_BLOCKS = 8192 };

/* LeakSanitizer cannot tell our leaks from MPI's, so the live blocks are listed here. */
static void *blocks[MOST_BLOCKS];
static size_t block_count;
static long until_failure = -1;
static size_t largest = SIZE_MAX;
static int rank;

static void *remember(void *memory)
{
    REQUIRE(block_count < MOST_BLOCKS);
    if (memory)
        blocks[block_count++] = memory;
    return memory;
}

static void forget(const void *memory)
{
    for (size_t i = block_count; i-- > 0;) {
        if (blocks[i] == memory) {
            blocks[i] = blocks[--block_count];
            return;
        }
    }
}

static bool ran_out, stays_out;

static bool fails_now(size_t size)
{
    bool runs_out = until_failure >= 0 && until_failure-- == 0;
    ran_out |= runs_out;
    if (!runs_out && !(ran_out && stays_out) && size <= largest)
        return false;
    errno = ENOMEM;
    return true;
}

void *__wrap_malloc(size_t size)
{
    return fails_now(size) ? NULL : remember(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails_now(count * size) ? NULL : remember(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size)
{
    if (fails_now(size))
        return NULL;
    forget(memory);
    return remember(__real_realloc(memory, size));
}

void __wrap_free(void *memory)
{
    forget(memory);
    __real_free(memory);
}

static bool same_on_all_ranks(int number)
{
    int extremes[] = {number, -number};
    MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return extremes[0] == -extremes[1];
}

/* Returns how many reports failed. */
static int fail_each_allocation(int victim)
{
    char culprit[32];
    snprintf(culprit, sizeof culprit, "on rank %d:", victim);
    size_t blocks_before = block_count;
    int failures = 0;
    for (int skipped = 0, reached = true; reached; skipped++) {
        until_failure = rank == victim ? skipped : -1;
        int status = steptrace_mpi_report(MPI_COMM_WORLD);
        int code = errno;
        reached = ran_out;
        ran_out = false;
        until_failure = -1;
        MPI_Bcast(&reached, 1, MPI_INT, victim, MPI_COMM_WORLD);

        REQUIRE(same_on_all_ranks(status));
        REQUIRE(status == 0 || (reached && code == ENOMEM && strstr(steptrace_error(), culprit)));
        REQUIRE(block_count == blocks_before);
        failures += status != 0;
    }
    return failures;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    REQUIRE(steptrace_configure("output", "json:/dev/null") == 0);
    steptrace_add_time("step", 100);
    REQUIRE(steptrace_mpi_report(MPI_COMM_WORLD) == 0);

    /* Of four ranks: a leaf, one that both receives and sends, and the root. */
    REQUIRE(fail_each_allocation(3) == 0);
    REQUIRE(fail_each_allocation(2) == 0);
    stays_out = true;
    REQUIRE(fail_each_allocation(3) > 0);
    REQUIRE(fail_each_allocation(2) > 0);
    REQUIRE(fail_each_allocation(0) > 0);

    /* Rank 2 has the memory for its own long trace, and not for that of rank 3. */
    for (int i = 0; rank == 3 && i < 20000; i++)
        steptrace_add_time("step", 1);
    largest = rank == 2 ? 500000 : SIZE_MAX;
    REQUIRE(steptrace_configure("output", "run.json") == 0);
    REQUIRE(steptrace_mpi_report(MPI_COMM_WORLD) == 0);
    MPI_Finalize();
    return 0;
}
