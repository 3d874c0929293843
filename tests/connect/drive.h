/* Feeds the connector through Kokkos's hooks, under the scripted clock. */
#ifndef ST_TESTS_CONNECT_DRIVE_H
#define ST_TESTS_CONNECT_DRIVE_H

#include "connect/kokkos.h"
#include "support/script.h"
#include "support/test.h"

/* As `steptrace run` would, with no warm-up. `iteration` may be NULL. */
void drive_start(const char *iteration);

/* These take `ns` and hold nothing. */
void drive_kernel(const char *label, uint64_t ns);
/* As libsteptrace-pmpi records an MPI call. */
void drive_call(const char *name, uint64_t ns);

void drive_region(const char *name, uint64_t ns);

void assert_no_problems(void);

/* Compares a loop's rows with a text such as "a 2 30, a/b 1 10": each path, calls and total time.
 * It also fails if any loop has a problem. */
void assert_rows(const char *loop, const char *wanted);

#endif
