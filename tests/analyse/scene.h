/* A seeded simulation under the scripted clock, with faults to plant.
 *
 * Loop `animate`:  collide    0.21 ms + 3.1 us * contacts
 *                  solve      0.3 ms of its own
 *                    cg       50 us * cg_iterations (40)
 *                  output     0.4 ms of its own
 *                    checkpoint, if there is one
 * Its values `weather` (noise), `time` (a ramp) and `tide` (a random walk) affect nothing. */
#ifndef ST_TESTS_SCENE_H
#define ST_TESTS_SCENE_H

#include <math.h>

#include "profile/profile.h"
#include "support/script.h"
#include "support/test.h"

enum contacts { CONTACTS_FIXED, CONTACTS_RANDOM, CONTACTS_WAVE, CONTACTS_GROWING };

struct scene {
    uint64_t seed, iterations;
    double noise, correlation; /* the first is 3% unless it is set, and none if it is negative */
    enum contacts contacts;
    uint64_t spike_at, spike_every; /* cg_iterations is 212 there */
    double drift;                   /* of cg, over the run */
    double jump;                    /* of cg, from 60% of the run on */
    uint64_t slow_from, slow_to;    /* collide takes three times as long */
    uint64_t checkpoint_every;      /* it takes 100 ms */
    void (*extra)(uint64_t iteration);
};

/* The first call installs the clock, and later ones forget the last run. */
void scene_start(void);
void scene_run(struct scene scene);

/* The run so far, for the caller to free. */
struct steptrace_profile *scene_profile(void);

/* The first loop's object in `steptrace explain --json`. The first frees the profile. */
const cJSON *explain_profile(struct steptrace_profile *profile);
const cJSON *scene_explain(struct scene scene);

/* The run so far, without the whole iterations that release 1.0 did not keep. */
const cJSON *explain_as_release_1(void);

/* How many findings there are, periodic steps aside. */
int unusual_count(const cJSON *loop);

/* Short runs with a point for each iteration, and long ones with wide points. */
uint64_t scene_length(uint64_t seed);

enum { SEEDS = 40 };

#define assert_near(json, path, wanted, share) \
    ck_assert_double_eq_tol(json_number(json, path), wanted, fabs((double)(wanted)) * (share))

#define assert_count(json, path, wanted)                                   \
    ck_assert_msg(json_count(json, path) == (wanted), "%s: %.3000s", path, \
                  cJSON_PrintUnformatted(json))

#endif
