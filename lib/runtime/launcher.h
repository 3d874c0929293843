/* The process's place in a parallel job, from the environment, so that the core never calls MPI. */
#ifndef ST_RUNTIME_LAUNCHER_H
#define ST_RUNTIME_LAUNCHER_H

#include <stdbool.h>

struct st_job_place {
    int rank, size; /* each -1 if unknown */
};

/* As the innermost launcher gave it. */
struct st_job_place st_launcher_place(void);

/* By MPI_Comm_spawn, so that another world has the same ranks. */
bool st_launcher_has_spawned_us(void);

#endif
