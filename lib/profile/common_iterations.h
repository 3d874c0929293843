/* A rank that stopped early has less time in every row, which is no imbalance. So ranks that ran
 * unequal numbers of iterations are also compared over the first ones, which all of them have. */
#ifndef ST_PROFILE_COMMON_ITERATIONS_H
#define ST_PROFILE_COMMON_ITERATIONS_H

#include "profile/profile.h"

/* The common_iterations of a merge of two loops. Where history is wide, it ends with a point. */
uint64_t st_common_iterations(const struct st_loop *a, const struct st_loop *b);

/* Narrows the row's `figures` to the first `iterations`. They are exact for one rank
 * with history. Several ranks are scaled together, and a row without history like its ancestor. */
struct st_rank_figures st_common_figures(const struct st_loop *loop, const struct st_row *row,
                                         struct st_rank_figures figures, uint64_t iterations);

/* Sets each loop's compares_common, once all loops are there. An inner loop whose count differs
 * although its outer loop's does not, as a solver's may, is real work: it is compared whole. */
void st_choose_comparisons(struct steptrace_profile *profile);

#endif
