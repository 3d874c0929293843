/* Check forks for each case, which MPI does not allow, so these tests are plain programs. */
#ifndef ST_TESTS_MPI_REQUIRE_H
#define ST_TESTS_MPI_REQUIRE_H

#include <stdlib.h>
#include <steptrace.h>

static inline void require(int holds, const char *condition, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: not true: %s\n  last error: %s\n", file, line, condition,
            steptrace_error());
    _Exit(1); /* the launcher then ends the other ranks */
}

#define REQUIRE(condition) require(!!(condition), #condition, __FILE__, __LINE__)

#endif
