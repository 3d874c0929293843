/* What samples show of a row's self time. */
#ifndef ST_PROFILE_FUNCTIONS_H
#define ST_PROFILE_FUNCTIONS_H

#include <stddef.h>

#include "profile/distribution.h"

/* About 1 kHz, and out of step with the kernel's tick and with loops that keep to round rates. */
enum { ST_SAMPLE_PERIOD_NS = 997000, ST_FUNCTIONS = 32 };

struct st_function {
    const char *name; /* equal names are equal pointers */
    uint64_t ns;
};

/* All zeros is empty. */
struct st_functions {
    uint64_t off_cpu_ns;   /* from the thread's switches, so exact */
    uint64_t preempted_ns; /* the part of that which began while it could have run on */
    size_t count;
    struct st_function items[ST_FUNCTIONS]; /* the largest first */
};

/* Adds to the function of that name. The least of too many is left out. */
void st_functions_add(struct st_functions *functions, struct st_function function);

/* 0 if it is not listed. `functions` may be NULL. */
uint64_t st_functions_ns(const struct st_functions *functions, const char *name);

#endif
