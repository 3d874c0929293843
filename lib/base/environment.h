/* How `steptrace run` finds our libraries, and the variables through which it speaks to them. */
#ifndef ST_BASE_ENVIRONMENT_H
#define ST_BASE_ENVIRONMENT_H

#define ST_CONNECTOR_FILE "libsteptrace-connect.so"
#define ST_PMPI_FILE "libsteptrace-pmpi.so.1"
#define ST_MPI_FILE "libsteptrace-mpi.so.1"

/* Its path. <steptrace/optional.h> loads it, and so the core, in a process that has none. */
#define ST_RUN_LIBRARY "STEPTRACE_RUN_LIBRARY"

/* The name given to --iteration. */
#define ST_RUN_ITERATION "STEPTRACE_RUN_ITERATION"

/* Where the command was given. The core reads this one, for relative paths in STEPTRACE_OUTPUT. */
#define ST_RUN_DIRECTORY "STEPTRACE_RUN_DIRECTORY"

/* A folder in which each process makes empty ones at its first event: ST_RECEIPT_EVENT, and one of
 * its own that it removes when it exits. Unlike a pipe, that gets through launchers that close
 * descriptors, and a stale or mistaken path can destroy no data. */
#define ST_RUN_RECEIPT "STEPTRACE_RUN_RECEIPT"
#define ST_RECEIPT_EVENT "event"

#endif
