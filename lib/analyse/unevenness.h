/* How unevenly the ranks of a merge share a row's work. */
#ifndef ST_ANALYSE_UNEVENNESS_H
#define ST_ANALYSE_UNEVENNESS_H

#include "analyse/analysis.h"

/* Times are over the iterations that all ranks ran. A rank without the row counts as idle. */
struct st_unevenness {
    double mean_ns;    /* the mean rank's work */
    double lost_ns;    /* in each iteration the slowest rank's less the mean one's */
    double spare_ns;   /* the mean rank's less the fastest one's */
    double lasting_ns; /* the part of lost_ns that shows in the ranks' totals */
    int64_t slowest_rank;
    double its_part;     /* of lost_ns, from the iterations in which that rank was slowest */
    bool is_lower_bound; /* from totals, which miss what moves between ranks */
    bool stands_out;     /* from noise, and is worth mentioning */
};

/* One for each row, for the caller to free. NULL without memory. */
struct st_unevenness *st_measure_unevenness(struct st_analysis *analysis);

/* The loop's time on its slowest rank, for which the job lasts. */
static inline double st_compared_ns(const struct st_loop *loop)
{
    return st_compared_ranks(loop, &loop->rows[0])->total_ns.max;
}

/* The share of the loop's time beyond which even a random imbalance is not noise. */
#define ST_LARGE_IMBALANCE 0.04

/* The iterations of one rank that they are compared over. */
double st_compared_iterations(const struct st_analysis *analysis);

/* The rank that is slowest for the most time, and its part of all. Reorders the array. */
struct st_lateness {
    int64_t rank;
    double ns;
};

int64_t st_latest_rank(struct st_lateness *late, size_t count, double *part);

#endif
