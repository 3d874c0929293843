/* Moves a profile from one rank to another. Whatever fails on either side, both return. */
#ifndef ST_MPI_TRANSFER_H
#define ST_MPI_TRANSFER_H

#include <mpi.h>
#include <steptrace/profile.h>

#include "mpi/failure.h"

/* A NULL profile tells the receiver that none will come. */
void st_mpi_send(const steptrace_profile *profile, int to, MPI_Comm comm, struct st_error *failure);

/* A profile for the caller to free. NULL if either side failed or it is not `wanted`. */
steptrace_profile *st_mpi_receive(bool wanted, int from, MPI_Comm comm, struct st_error *failure);

#endif
