/* Seeded runs of 30 steps, and their comparison. */
#ifndef ST_TESTS_COMPARISONS_H
#define ST_TESTS_COMPARISONS_H

#include "analyse/scene.h"
#include "compare/compare.h"

/* Deviations, as shares of a step's time. */
struct noise {
    double own, shared, correlation; /* each step's, and that of all at once: both correlated */
    double jitter;                   /* each step's, and not correlated */
    double between_runs;             /* each step's, and fixed for the run */
};

enum { SLOWED_STEP = 17 };

/* For the caller to free. */
struct steptrace_profile *noisy_run(uint64_t seed, int iterations, struct noise noise,
                                    double slowdown);

/* With the command's defaults. For the caller to free. */
struct st_comparison compare_repeats(struct steptrace_profile **old, struct steptrace_profile **new,
                                     size_t repeats);

/* The row of that name, which must be there. */
const struct st_change *change_in(const struct st_comparison *comparison, const char *name);

#endif
