/* A rank that fails must still answer the others. So it notes its first failure, whose code is 0
 * until then, and goes on to the end, where all ranks agree on one. */
#ifndef ST_MPI_FAILURE_H
#define ST_MPI_FAILURE_H

#include <mpi.h>
#include <stdbool.h>

#include "base/error.h"

void st_mpi_note(struct st_error *failure, int code, const char *message);

/* These note what went wrong in an MPI call or in a call to the core. True if nothing did. */
bool st_mpi_check(struct st_error *failure, int mpi_status);
bool st_mpi_check_core(struct st_error *failure, bool succeeded);

/* Collective. Gives every rank the failure of the lowest rank that has one, under its `name`. */
void st_mpi_agree(struct st_error *failure, int name, MPI_Comm comm);

#endif
