/* Findings in words. A sentence is one line with no final newline. Names in it are safe for a
 * terminal, but not escaped for HTML or Markdown. Call these as a printer does, in the C locale. */
#ifndef ST_FORMAT_FINDINGS_H
#define ST_FORMAT_FINDINGS_H

#include "analyse/explain.h"

/* For the caller to free. NULL without memory. It does not name the loop. */
char *st_finding_sentence(const struct steptrace_profile *profile, const struct st_loop *loop,
                          const struct st_finding *finding);

/* The same, with its names between ST_NAME_FENCEs. */
char *st_finding_for_page(const struct steptrace_profile *profile, const struct st_loop *loop,
                          const struct st_finding *finding);

/* The page chooses each figure's unit, whatever the text formats are set to. */
static inline struct st_run st_run_for_page(const struct st_run *run)
{
    struct st_run copy = *run;
    copy.unit = ST_UNIT_AUTO;
    return copy;
}

/* Sets `sentence` to the most important finding of all loops, for the caller to free, or to NULL if
 * nothing is unusual. It names the loop if there are several. False without memory. */
bool st_top_finding(const struct steptrace_profile *profile, char **sentence);

#endif
