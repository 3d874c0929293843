/* What the library exports: each call under its names in C, in mpif.h and `use mpi`, and in
 * mpi_f08. Where MPICH's mpi_f08 has other names, those call C. */
#include <steptrace.h>

#include "pmpi/call.h"
#include "pmpi/calls.h"

#define PARAMETER(index) st_word word##index
#define WORD(index) word##index
#define LIST(...) __VA_ARGS__

#define ENTRY(handler, name, parameters, values, count, ...)                           \
    STEPTRACE_API int name parameters;                                                 \
    int name parameters                                                                \
    {                                                                                  \
        static struct st_pmpi_entry entry = {#name, .word_count = count, __VA_ARGS__}; \
        return handler(&entry, (st_word[]){LIST values});                              \
    }

#define FORTRAN_ENTRIES(handler, lower, ...)    \
    ENTRY(handler, mpi_##lower##_, __VA_ARGS__) \
    ENTRY(handler, mpi_##lower##_f08_, __VA_ARGS__)

#define ENTRIES(name, lower, count, rule, added_parameters, added_values, added)               \
    ENTRY(st_pmpi_call, MPI_##name, (ST_WORDS_##count(PARAMETER)), (ST_WORDS_##count(WORD)),   \
          count, .step = "MPI_" #name, .bytes = st_bytes_##rule)                               \
    FORTRAN_ENTRIES(st_pmpi_call, lower, (ST_WORDS_##count(PARAMETER), LIST added_parameters), \
                    (ST_WORDS_##count(WORD), LIST added_values), (count) + (added),            \
                    .step = "MPI_" #name, .bytes = st_bytes_##rule, .error_at = (count))

#define ROW(...) ENTRIES(__VA_ARGS__, (st_word error), (error), 1)
#define TEXT_ROW(...) ENTRIES(__VA_ARGS__, (st_word error, st_word length), (error, length), 2)

/* NOLINTBEGIN(readability-identifier-naming) */
ST_PMPI_CALLS(ROW, TEXT_ROW)

ENTRY(st_pmpi_finalize, MPI_Finalize, (void), (NULL), 0, .step = NULL)
FORTRAN_ENTRIES(st_pmpi_finalize, finalize, (st_word error), (error), 1, .step = NULL)
/* NOLINTEND(readability-identifier-naming) */
