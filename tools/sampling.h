/* Samples a program that has no annotation, from outside: all its threads and child processes, for
 * any length of time. */
#ifndef ST_TOOLS_SAMPLING_H
#define ST_TOOLS_SAMPLING_H

#include "profile/profile.h"

struct st_outside;

/* For the programs that this process starts from now on. NULL, with errno, on failure. */
struct st_outside *st_outside_start(void);

/* Empties the kernel's buffers, which last for four seconds. */
void st_outside_poll(struct st_outside *outside);

/* Once the program has been waited for. The profile stays the sampler's. NULL without memory. */
const struct steptrace_profile *st_outside_finish(struct st_outside *outside, const char *program);

void st_outside_free(struct st_outside *outside);

#endif
