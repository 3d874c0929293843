/* The one file here that knows MPI's types. It must use no symbol of MPI's, not even
 * MPI_COMM_WORLD: see pmpi/symbols.h. */
#include "pmpi/bytes.h"

#include <mpi.h>
#include <pthread.h>
#include <stddef.h>

#include "pmpi/calls.h"
#include "pmpi/symbols.h"

#define ZERO(index) 0
#define CHECK_COUNT(name, lower, count, rule) \
    _Static_assert(sizeof PMPI_##name(ST_WORDS_##count(ZERO)), "the table's count is mpi.h's");
ST_PMPI_CALLS(CHECK_COUNT, CHECK_COUNT)

/* clang-format off */
#define QUERIES(EACH) \
    EACH(Type_size_x) EACH(Comm_rank) EACH(Comm_size) EACH(Comm_remote_size) EACH(Comm_test_inter) \
    EACH(Topo_test) EACH(Cartdim_get) EACH(Graph_neighbors_count) EACH(Dist_graph_neighbors_count) \
    CONVERSIONS(EACH)
/* clang-format on */

/* Where handles are integers, as in MPICH, these are macros. */
#ifdef MPI_Type_f2c
#define CONVERSIONS(EACH)
#define FROM_FORTRAN(kind, handle) MPI_##kind##_f2c(handle)
#else
#define CONVERSIONS(EACH) EACH(Type_f2c) EACH(Comm_f2c)
#define FROM_FORTRAN(kind, handle) mpi.kind##_f2c(handle)
#endif

#define POINTER(name) __typeof__(PMPI_##name) *(name);
static struct {
    QUERIES(POINTER)
} mpi;

bool st_pmpi_bytes_start(void)
{
    bool found = true;
#define FIND(name) found &= (*(void **)&mpi.name = st_pmpi_next("PMPI_" #name)) != NULL;
    QUERIES(FIND)
    return found;
}

typedef struct st_pmpi_arguments arguments;

static int integer(arguments of, int at)
{
    return of.is_fortran ? *(const MPI_Fint *)of.words[at] : (int)(intptr_t)of.words[at];
}

static int element(arguments of, int at, int index)
{
    if (of.is_fortran)
        return ((const MPI_Fint *)of.words[at])[index];
    return ((const int *)of.words[at])[index];
}

/* NOLINTBEGIN(performance-no-int-to-ptr): a handle may be either */
static MPI_Datatype type(arguments of, int at)
{
    return of.is_fortran ? FROM_FORTRAN(Type, integer(of, at))
                         : (MPI_Datatype)(intptr_t)of.words[at];
}

static MPI_Comm comm(arguments of, int at)
{
    return of.is_fortran ? FROM_FORTRAN(Comm, integer(of, at)) : (MPI_Comm)(intptr_t)of.words[at];
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* With a count of 0 the type need not be valid. */
static uint64_t size_of(int64_t count, MPI_Datatype datatype)
{
    MPI_Count size = 0;
    if (count <= 0 || mpi.Type_size_x(datatype, &size) != MPI_SUCCESS || size < 0)
        return 0;
    return (uint64_t)count * (uint64_t)size;
}

/* A count, followed by its type. */
static uint64_t block(arguments of, int at)
{
    int count = integer(of, at);
    return count > 0 ? size_of(count, type(of, at + 1)) : 0;
}

static uint64_t blocks(arguments of, int counts_at, int type_at, int number)
{
    int64_t count = 0;
    for (int i = 0; i < number; i++)
        count += element(of, counts_at, i);
    return size_of(count, type(of, type_at));
}

static uint64_t mixed_blocks(arguments of, int counts_at, int types_at, int number)
{
    uint64_t bytes = 0;
    for (int i = 0; i < number; i++)
        bytes += size_of(element(of, counts_at, i),
                         of.is_fortran ? FROM_FORTRAN(Type, element(of, types_at, i))
                                       : ((const MPI_Datatype *)of.words[types_at])[i]);
    return bytes;
}

static int ask(int (*query)(MPI_Comm, int *), MPI_Comm about)
{
    int answer = 0;
    query(about, &answer);
    return answer;
}

static int receivers(MPI_Comm in)
{
    return ask(ask(mpi.Comm_test_inter, in) ? mpi.Comm_remote_size : mpi.Comm_size, in);
}

static int neighbours(MPI_Comm in)
{
    int topology = ask(mpi.Topo_test, in), count = 0, unused;
    if (topology == MPI_CART)
        count = 2 * ask(mpi.Cartdim_get, in);
    else if (topology == MPI_GRAPH)
        mpi.Graph_neighbors_count(in, ask(mpi.Comm_rank, in), &count);
    else if (topology == MPI_DIST_GRAPH)
        mpi.Dist_graph_neighbors_count(in, &unused, &count, &unused);
    return count;
}

/* False for MPI_PROC_NULL, and for MPI_ROOT in an intercommunicator. */
static bool is_rank(arguments of, int at)
{
    return integer(of, at) != MPI_PROC_NULL && integer(of, at) != MPI_ROOT;
}

/* The communicator follows the root. */
static bool is_root(arguments of, int at)
{
    MPI_Comm in = comm(of, at + 1);
    return integer(of, at) == (ask(mpi.Comm_test_inter, in) ? MPI_ROOT : ask(mpi.Comm_rank, in));
}

static const void *fortran_in_place;

/* The standard gives C no way to ask. Open MPI has a common block, and MPICH a pointer to one. */
static void find_fortran_in_place(void)
{
    void *const *pointer = st_pmpi_variable("MPIR_F_MPI_IN_PLACE");
    fortran_in_place = pointer ? *pointer : st_pmpi_variable("mpi_fortran_in_place_");
}

/* In place, the arguments for sending may hold anything. */
enum source { SEND_BUFFER, IN_PLACE, UNKNOWN };

static enum source source_of(arguments of)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!of.is_fortran) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        return of.words[0] == MPI_IN_PLACE ? IN_PLACE : SEND_BUFFER;
    pthread_once(&once, find_fortran_in_place);
    return !fortran_in_place ? UNKNOWN : of.words[0] == fortran_in_place ? IN_PLACE : SEND_BUFFER;
}

static uint64_t gathered_share(arguments of, int comm_at)
{
    enum source source = source_of(of);
    if (source == IN_PLACE)
        return size_of(element(of, 4, ask(mpi.Comm_rank, comm(of, comm_at))), type(of, 6));
    return source == UNKNOWN ? 0 : block(of, 1);
}

uint64_t st_bytes_nothing(arguments of)
{
    (void)of;
    return 0;
}

uint64_t st_bytes_send(arguments of)
{
    return is_rank(of, 3) ? block(of, 1) : 0;
}

uint64_t st_bytes_block(arguments of)
{
    return block(of, 2);
}

uint64_t st_bytes_write_at(arguments of)
{
    return block(of, 3);
}

uint64_t st_bytes_bcast(arguments of)
{
    return is_root(of, 3) ? block(of, 1) : 0;
}

uint64_t st_bytes_reduce(arguments of)
{
    return is_rank(of, 5) ? block(of, 2) : 0;
}

uint64_t st_bytes_reduce_scatter(arguments of)
{
    return blocks(of, 2, 3, ask(mpi.Comm_size, comm(of, 5)));
}

uint64_t st_bytes_reduce_scatter_block(arguments of)
{
    return block(of, 2) * ask(mpi.Comm_size, comm(of, 5));
}

uint64_t st_bytes_allgather(arguments of)
{
    enum source source = source_of(of);
    return source == UNKNOWN ? 0 : block(of, source == IN_PLACE ? 4 : 1);
}

uint64_t st_bytes_allgatherv(arguments of)
{
    return gathered_share(of, 7);
}

uint64_t st_bytes_gather(arguments of)
{
    return is_rank(of, 6) ? st_bytes_allgather(of) : 0;
}

uint64_t st_bytes_gatherv(arguments of)
{
    return is_rank(of, 7) ? gathered_share(of, 8) : 0;
}

uint64_t st_bytes_scatter(arguments of)
{
    return is_root(of, 6) ? block(of, 1) * receivers(comm(of, 7)) : 0;
}

uint64_t st_bytes_scatterv(arguments of)
{
    return is_root(of, 7) ? blocks(of, 1, 3, receivers(comm(of, 8))) : 0;
}

uint64_t st_bytes_alltoall(arguments of)
{
    return st_bytes_allgather(of) * receivers(comm(of, 6));
}

uint64_t st_bytes_alltoallv(arguments of)
{
    enum source source = source_of(of);
    int at = source == IN_PLACE ? 5 : 1;
    return source == UNKNOWN ? 0 : blocks(of, at, at + 2, receivers(comm(of, 8)));
}

uint64_t st_bytes_alltoallw(arguments of)
{
    enum source source = source_of(of);
    int at = source == IN_PLACE ? 5 : 1;
    return source == UNKNOWN ? 0 : mixed_blocks(of, at, at + 2, receivers(comm(of, 8)));
}

uint64_t st_bytes_neighbor_alltoall(arguments of)
{
    int number = neighbours(comm(of, 6));
    return number ? block(of, 1) * number : 0;
}

uint64_t st_bytes_neighbor_alltoallv(arguments of)
{
    return blocks(of, 1, 3, neighbours(comm(of, 8)));
}

uint64_t st_bytes_neighbor_alltoallw(arguments of)
{
    return mixed_blocks(of, 1, 3, neighbours(comm(of, 8)));
}
