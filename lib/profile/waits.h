/* How much one rank waited, also within inner loops, whose steps an outer loop has no rows for. */
#ifndef ST_PROFILE_WAITS_H
#define ST_PROFILE_WAITS_H

#include "profile/profile.h"

/* All zeros is empty. */
struct st_waits {
    const struct steptrace_profile *profile;
    struct st_map names; /* of its waiting steps */
    double *shares;      /* of each loop's time */
};

/* False without memory. Free it either way. */
bool st_survey_waits(struct st_waits *waits, const struct steptrace_profile *profile);
void st_waits_free(struct st_waits *waits);

/* The share of the row's time that counts as its loop's waiting; 0 beneath a row that counts. An
 * inner loop is taken to wait as much here as it does on average. */
double st_waiting_share(const struct st_waits *waits, const struct st_loop *loop, uint32_t row);

/* Of the loop's own thread. */
uint64_t st_waited_in_trace(const struct st_waits *waits, const struct st_trace *trace);

#endif
