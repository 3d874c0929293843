/* Old runs against new ones, row by row. */
#ifndef ST_COMPARE_COMPARISON_H
#define ST_COMPARE_COMPARISON_H

#include "analyse/statistics.h"
#include "profile/profile.h"

enum st_side { ST_OLD, ST_NEW, ST_SIDES };

struct st_runs {
    struct steptrace_profile **items;
    size_t count;
};

enum st_verdict {
    ST_VERDICT_SLOWER, /* by more than the threshold, and beyond noise: a regression */
    ST_VERDICT_FASTER,
    ST_VERDICT_UNSURE, /* past the threshold, but it may be noise */
    ST_VERDICT_SAME,   /* within the threshold */
    ST_VERDICT_TINY,   /* too small to judge */
    ST_VERDICT_ADDED,
    ST_VERDICT_REMOVED,
    ST_VERDICT_WAITING,
    ST_VERDICT_IGNORED,
    ST_VERDICT_UNMEASURED, /* a side lacks the metric */
    ST_VERDICTS
};

/* The first three are judged, and leave out the waiting and ignored rows within a row. */
enum st_aspect {
    ST_TYPICAL, /* the median iteration */
    ST_TAIL,    /* the mean of the slowest iterations */
    ST_TOTAL,   /* over the number of iterations */
    ST_MEAN,    /* the same, with nothing left out */
    ST_ASPECTS
};

/* Bits for why a row is not judged, and its time is taken out of the rows around it. */
enum st_exemption {
    ST_WAITING = 1,
    ST_IGNORED = 2,
    ST_INNER_LOOP = 4 /* of the implicit loop; it is compared as a loop */
};

/* What accounts for a change, besides the code. */
enum st_excuse { ST_NO_EXCUSE, ST_MAYBE_THE_MACHINE, ST_THE_MACHINE };

struct st_ratio {
    double log;                        /* of new over old */
    struct st_uncertainty uncertainty; /* of that */
    double pooling;                    /* from repeats: that variance over one run's; else 0 */
    struct st_uncertainty shared;      /* if its noise is like that of the other rows */
};

/* Any figure that is unknown is NaN. */
struct st_estimate {
    double amount[ST_SIDES];  /* of the metric, in one iteration */
    double change, low, high; /* 0.1 for 10% slower */
    enum st_verdict verdict;
    enum st_excuse excuse;
    struct st_ratio ratio;
};

struct st_change {
    const struct st_loop *loop; /* of the comparison's tree */
    uint32_t row;
    bool gpu; /* about the row's GPU time, not the host's */
    enum st_verdict verdict;
    enum st_aspect aspect; /* that decided it */
    struct st_estimate of[ST_ASPECTS];
    unsigned left_out; /* the exemptions of the rows within it */
    bool sets_pace;    /* it waits, though nobody said so: it fills iterations up to one length */

    double share;                 /* of the loop, on the side where that is more */
    struct st_ratio against_rest; /* the typical time, over the speed of its run's other steps */
    double longest_ns[ST_SIDES];  /* its slowest iteration, in the mean run */
    double stutter_ns[ST_SIDES];  /* per iteration: the excess of outliers that are blamed on it */
    double lost_ns[ST_SIDES];     /* per iteration: the excess of the loop's preempted ones */
    double usual_loss[ST_SIDES];  /* the share of its loop's median iteration that was preempted */
};

struct st_compare_options {
    double threshold;     /* 0.05 for 5% */
    double min_share;     /* of the loop's time, below which a row is tiny */
    const char *quantity; /* the metric; NULL for wall time */
    char *const *ignored; /* names, with wildcards, or ends of paths */
    size_t ignored_count;
};

#define ST_WALL_METRIC "wall"
#define ST_CONFIDENCE 0.95
#define ST_TAIL_SHARE 0.01

struct st_comparison {
    struct st_compare_options options;
    size_t runs[ST_SIDES];
    uint64_t fewest_ranks[ST_SIDES], most_ranks[ST_SIDES]; /* of the runs' jobs */
    struct st_quantity metric;
    struct steptrace_profile *tree; /* every path of either side, with no figures */
    struct st_change *changes;      /* loop by loop, depth-first */
    size_t count, capacity;
    size_t verdicts[ST_VERDICTS]; /* how many of each */
    size_t doubts;                /* the unsure rows that may be regressions */
    enum st_verdict verdict;      /* slower, same, or unsure if the runs cannot tell */
};

/* Whether the row may have regressed, though that could not be shown. */
static inline bool st_is_in_doubt(const struct st_change *change, double threshold)
{
    const struct st_estimate *estimate = &change->of[change->aspect];
    return change->verdict == ST_VERDICT_UNSURE &&
           (estimate->change > 0 || estimate->high > threshold);
}

#endif
