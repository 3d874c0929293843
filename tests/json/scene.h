/* Recorded runs for the JSON tests, under a scripted clock. These forget any earlier run. */
#ifndef ST_TESTS_JSON_SCENE_H
#define ST_TESTS_JSON_SCENE_H

#include <steptrace/profile.h>

/* Each thread has its own. */
extern _Thread_local uint64_t scene_now;

/* Starts a run with no warm-up and no report at exit. */
void scene_start(void);
void scene_step(const char *name, uint64_t ns);

/* A run that uses every part of a profile. Each seed gives other times and one row of its own. */
steptrace_profile *scene_rich(unsigned seed, unsigned iterations);

/* Loop `frame`, numbered from 1001, with a budget of 2 ms: `force` on 20 objects, with the waiting
 * step `halo` inside, and the inner loop `sweeps`. Counted from 0: a gap before iteration 30, a
 * spike of force in 40 + `seed`, the first `remesh` in 50, a slow stretch from 60 to 69, many
 * sweeps in 80 and a long halo in 90. */
steptrace_profile *scene_eventful(unsigned seed, unsigned iterations);

#endif
