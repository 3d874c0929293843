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

#endif
