/* An MPI program that knows nothing of steptrace. It checks its own results, for three ranks. */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : (puts("not true: " #condition), exit(1)))

enum { RANKS = 3, THREADS = 4, ROUNDS = 50 };

static int rank, next, previous;

static void point_to_point(void)
{
    double out[10] = {rank}, in[10];
    MPI_Status status;
    MPI_Sendrecv(out, 10, MPI_DOUBLE, next, 7, in, 10, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG,
                 MPI_COMM_WORLD, &status);
    CHECK(in[0] == previous && status.MPI_SOURCE == previous && status.MPI_TAG == 7);

    MPI_Datatype every_other;
    MPI_Type_vector(3, 1, 2, MPI_DOUBLE, &every_other);
    MPI_Type_commit(&every_other);
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(in, 3, MPI_DOUBLE, previous, 8, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, 1, every_other, next, 8, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    CHECK(requests[0] == MPI_REQUEST_NULL && statuses[0].MPI_TAG == 8);
    MPI_Type_free(&every_other);
    MPI_Send(out, 10, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}

/* In place, the type to send is one that MPI would refuse to tell the size of. */
static void collectives(void)
{
    int sum = rank, all[6] = {0}, got[9], counts[] = {1, 2, 3}, places[] = {0, 1, 3};
    int twos[] = {2, 2, 2}, evens[] = {0, 2, 4};
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(sum == 3);
    MPI_Bcast(all, 6, MPI_INT, 1, MPI_COMM_WORLD);
    MPI_Scatter(all, 2, rank ? MPI_DATATYPE_NULL : MPI_INT, got, 2, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Scatterv(all, counts, places, MPI_INT, got, rank + 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 5, MPI_DATATYPE_NULL, all, counts, places, MPI_INT,
                   MPI_COMM_WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 5, MPI_DATATYPE_NULL, all, 2, MPI_INT, MPI_COMM_WORLD);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, all, twos, evens, MPI_INT,
                  MPI_COMM_WORLD);
    MPI_Reduce_scatter(all, got, counts, MPI_INT, MPI_SUM, MPI_COMM_WORLD);

    MPI_Comm ring;
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){RANKS}, (int[]){1}, 0, &ring);
    MPI_Neighbor_alltoall(all, 3, MPI_INT, got, 3, MPI_INT, ring);
    MPI_Comm_free(&ring);
}

static void one_sided_and_files(void)
{
    int *shared, value = rank;
    MPI_Win window; /* MPICH 4.0 misplaces windows of a few bytes */
    MPI_Win_allocate(64, sizeof value, MPI_INFO_NULL, MPI_COMM_WORLD, &shared, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&value, 1, MPI_INT, next, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    CHECK(*shared == previous);
    MPI_Win_free(&window);

    /* The offset needs all of its 64 bits. */
    MPI_File file;
    MPI_Offset far = (MPI_Offset)1 << 32, size;
    MPI_File_open(MPI_COMM_WORLD, "sparse",
                  MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, far + 4L * rank, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_get_size(file, &size);
    CHECK(size == far + 4L * RANKS);
    MPI_File_close(&file);
}

/* The error must not reach MPI_COMM_WORLD's handler, which would end the job. */
static void errors(void)
{
    MPI_Comm lenient;
    int class;
    MPI_Comm_dup(MPI_COMM_WORLD, &lenient);
    MPI_Comm_set_errhandler(lenient, MPI_ERRORS_RETURN);
    MPI_Error_class(MPI_Ssend(&rank, 1, MPI_DATATYPE_NULL, next, 0, lenient), &class);
    CHECK(class == MPI_ERR_TYPE);
    MPI_Comm_free(&lenient);
}

static void *pass_around(void *tag)
{
    for (int i = 0; i < ROUNDS; i++) {
        int number = rank;
        MPI_Sendrecv_replace(&number, 1, MPI_INT, next, *(int *)tag, previous, *(int *)tag,
                             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK(number == previous);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t started[THREADS];
    int tags[THREADS] = {0, 1, 2, 3};
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&started[i], NULL, pass_around, &tags[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(started[i], NULL);
}

/* Loads the tool as Kokkos does. */
static void in_kokkos_region(const char *name, void (*work)(void))
{
    const char *path = getenv("KOKKOS_TOOLS_LIBS");
    void *tool = path ? dlopen(path, RTLD_NOW | RTLD_GLOBAL) : NULL;
    void (*push)(const char *), (*pop)(void);
    if (!tool) {
        work();
        return;
    }
    *(void **)&push = dlsym(tool, "kokkosp_push_profile_region");
    *(void **)&pop = dlsym(tool, "kokkosp_pop_profile_region");
    push(name);
    work();
    pop();
}

static void time_steps(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        int sum = rank;
        in_kokkos_region("halo", point_to_point);
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    next = (rank + 1) % RANKS;
    previous = (rank + RANKS - 1) % RANKS;
    if (argc > 1) {
        time_steps();
    } else {
        point_to_point();
        collectives();
        one_sided_and_files();
        errors();
        threads();
    }
    return MPI_Finalize();
}
