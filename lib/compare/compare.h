/* Compares old runs with new ones. */
#ifndef ST_COMPARE_COMPARE_H
#define ST_COMPARE_COMPARE_H

#include "compare/comparison.h"

/* Each side needs a run, and each run the metric. The intervals hold for all rows at once, with
 * ST_CONFIDENCE. False without memory. Free the comparison either way, before the runs. */
bool st_compare(const struct st_runs runs[ST_SIDES], const struct st_compare_options *options,
                struct st_comparison *comparison);

void st_comparison_free(struct st_comparison *comparison);

#endif
