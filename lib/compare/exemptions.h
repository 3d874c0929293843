/* The rows that a comparison does not judge: those that wait, and those that the user ignores. */
#ifndef ST_COMPARE_EXEMPTIONS_H
#define ST_COMPARE_EXEMPTIONS_H

#include "compare/row_measure.h"

/* Whether it is the row's name, with wildcards, or the end of its path from the loop's name on. */
bool st_names_row(const char *pattern, const struct st_loop *loop, uint32_t row);

/* Bits of enum st_exemption for each row of a loop of the tree, for the caller to free. `pacer` is
 * a row that waits too, or ST_NONE. NULL without memory. */
uint8_t *st_exemptions_of(const struct st_comparison *comparison, const struct st_loop *loop,
                          uint32_t pacer);

/* In a loop with no declared wait: the step that fills each iteration up to a fixed length, which
 * is no longer in the new runs. It takes longer when the work gets faster. Else ST_NONE. */
uint32_t st_find_pacer(const struct st_loop *loop, const struct st_compared_run *runs, size_t count,
                       double threshold);

#endif
