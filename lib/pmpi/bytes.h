/* The size of the data that a call sends, which in a collective is this rank's send buffer. */
#ifndef ST_PMPI_BYTES_H
#define ST_PMPI_BYTES_H

#include <stdbool.h>
#include <stdint.h>

#include "pmpi/words.h"

struct st_pmpi_arguments {
    const st_word *words;
    bool is_fortran; /* and so each is a pointer */
};

/* Only for a call that has succeeded: MPI would raise errors of its own for bad arguments. */
typedef uint64_t st_pmpi_bytes_rule(struct st_pmpi_arguments arguments);

/* Each is named for a call, and serves all whose arguments begin alike. `block` is for a count and
 * a type in third and fourth place. */
st_pmpi_bytes_rule st_bytes_nothing, st_bytes_send, st_bytes_block, st_bytes_write_at,
    st_bytes_bcast, st_bytes_reduce, st_bytes_reduce_scatter, st_bytes_reduce_scatter_block,
    st_bytes_gather, st_bytes_gatherv, st_bytes_scatter, st_bytes_scatterv, st_bytes_allgather,
    st_bytes_allgatherv, st_bytes_alltoall, st_bytes_alltoallv, st_bytes_alltoallw,
    st_bytes_neighbor_alltoall, st_bytes_neighbor_alltoallv, st_bytes_neighbor_alltoallw;

/* Call it once, before any rule. False if MPI lacks a function that they need. */
bool st_pmpi_bytes_start(void);

#endif
