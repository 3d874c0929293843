/* Passes a call on to MPI, and records it as a waiting step. */
#ifndef ST_PMPI_CALL_H
#define ST_PMPI_CALL_H

#include "pmpi/bytes.h"

/* One symbol that we export. */
struct st_pmpi_entry {
    const char *symbol, *step;
    st_pmpi_bytes_rule *bytes;
    int word_count;
    int error_at; /* Fortran's ierror; 0 in C */

    /* Filled at the first call. */
    _Atomic(void *) next;
    _Atomic(const char *) range_name; /* the connector's copy of `step` */
    uint32_t begin_site, end_site;
};

/* Both return what MPI did, which means nothing for Fortran. */
int st_pmpi_call(struct st_pmpi_entry *entry, st_word *words);
int st_pmpi_finalize(struct st_pmpi_entry *entry, st_word *words);

#endif
