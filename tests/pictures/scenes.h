/* Scripted runs that give the pictures something to show. Play one a process. */
#ifndef ST_TESTS_PICTURES_SCENES_H
#define ST_TESTS_PICTURES_SCENES_H

#include "profile/profile.h"

/* Each scene's name, and then NULL. scenes.c says what is in each. */
extern const char *const scene_names[];

/* The run, for the caller to free. NULL for an unknown name. */
struct steptrace_profile *scene_play(const char *name);

/* The steps of the scene "names", each of which takes 1 us, and then NULL. */
extern const char *const scene_odd_names[];

#endif
