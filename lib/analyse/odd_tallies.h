/* Which values and quantities of a slow iteration were far from their usual. */
#ifndef ST_ANALYSE_ODD_TALLIES_H
#define ST_ANALYSE_ODD_TALLIES_H

#include "analyse/analysis.h"

/* Sets its `oddness`, and returns whether it stands out from the iterations around that one. */
bool st_tally_is_odd(struct st_analysis *analysis, uint64_t iteration, struct st_odd_tally *tally);

/* Keeps it if it is among the oddest. */
void st_odd_tallies_add(struct st_odd_tallies *odd, const struct st_odd_tally *tally);

/* An outlier's tally, with no oddness yet. */
static inline struct st_odd_tally st_outlier_tally(const struct st_outlier *outlier, uint32_t at)
{
    const struct st_tally *tally = &outlier->whole.tallies[at];
    return (struct st_odd_tally){tally->index, tally->is_quantity, tally->sum,
                                 outlier->typical_tallies[at], 0};
}

#endif
