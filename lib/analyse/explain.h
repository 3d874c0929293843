/* Finds what stands out in a loop. */
#ifndef ST_ANALYSE_EXPLAIN_H
#define ST_ANALYSE_EXPLAIN_H

#include "analyse/finding.h"

/* Fills `findings`, which are valid while the loop is. False, and empty, without memory. */
bool st_explain(const struct steptrace_profile *profile, const struct st_loop *loop,
                struct st_findings *findings);

void st_findings_free(struct st_findings *findings);

/* False if there are none, or if they only describe how the program works: "nothing unusual". */
bool st_findings_unusual(const struct st_findings *findings);

/* The most important finding of all loops. `loop` is NULL if nothing is unusual. False without
 * memory. */
bool st_explain_top(const struct steptrace_profile *profile, const struct st_loop **loop,
                    struct st_finding *top);

#endif
