/* A loop's slow iterations, judged as they ended against the recent ones. A row's typical time is
 * the median of its own recent iterations, so a checkpoint is compared with checkpoints. */
#ifndef ST_PROFILE_OUTLIERS_H
#define ST_PROFILE_OUTLIERS_H

#include "base/map.h"
#include "profile/functions.h"
#include "profile/hits.h"
#include "profile/iterations.h"

enum {
    ST_OUTLIERS = 64,
    ST_OUTLIERS_A_ROW = 16, /* so that one step's stutter leaves room for spikes in the others */
    ST_BLAMED = 3,
    ST_STUTTERS = 32,
    ST_MERGED_STUTTERS = 64,
    ST_WAITED_PART =
        4, /* a merge leaves one in so many of each list to those that may have waited */
    ST_STRETCHES = 8,
    ST_SHORTEST_STRETCH = 8,
    ST_LONGEST_STRETCH = 64 /* after so many slow iterations in a row, they are the typical ones */
};

/* What accounts for most of a slow iteration's excess. */
enum st_slowdown {
    ST_SLOW_UNKNOWN,
    ST_SLOW_WORK,
    ST_SLOW_PREEMPTED,
    ST_SLOW_BLOCKED,
    ST_SLOW_PAGE_FAULTS,
    ST_SLOW_WAITING,
    ST_SLOW_STEPTRACE,
    ST_SLOWDOWNS
};

/* As in the JSON. */
extern const char *const st_slowdown_names[ST_SLOWDOWNS];

struct st_blame {
    uint32_t row;     /* 0 for time outside every step */
    double excess_ns; /* of self time; for a row that workers ran, the busiest one's part */
    uint64_t calls;
    bool is_first_call; /* the row had never run, so all of its time is excess */
    const char *object; /* whose one call, of this row or one around it, has most of the excess */
    uint64_t first_inner, last_inner; /* for an inner loop's row: the numbers of its iterations */
};

struct st_outlier {
    struct st_iteration whole;
    double *typical_tallies; /* beside whole.tallies; NaN where unknown */
    double typical_ns;       /* of an iteration that runs these rows */
    double spread_ns;        /* the recent iterations' scatter, as a standard deviation */
    enum st_slowdown cause;
    int64_t rank; /* or -1 */
    /* Those with a tenth of the excess, the largest first. Waiting rows come last if work has half
     * of the excess. There are none if it is spread more thinly. */
    struct st_blame blamed[ST_BLAMED];
    size_t blamed_count;
    uint64_t other_ranks; /* in a merge: those that blamed the same row first, for less excess */
    struct st_function functions[ST_BLAMED]; /* where the excess went, the largest first */
    size_t function_count;
    struct st_hits hits; /* in their place, while the run is recorded */
};

static inline double st_outlier_excess_ns(const struct st_outlier *outlier)
{
    return (double)outlier->whole.duration_ns - outlier->typical_ns;
}

static inline uint32_t st_first_blamed(const struct st_outlier *outlier)
{
    return outlier->blamed_count ? outlier->blamed->row : ST_NONE;
}

/* Whether the row first to blame had never run. */
static inline bool st_blames_first_call(const struct st_outlier *outlier)
{
    return outlier->blamed_count && outlier->blamed->is_first_call;
}

/* What holds for each of several iterations also holds for their sums. */
static inline bool st_is_mild(double duration_ns, double typical_ns)
{
    return duration_ns < 2 * typical_ns;
}

/* All outliers with one first row to blame and one cause, kept or not, but for first calls. Mild
 * ones are counted apart, or a machine's hiccups would water down a step's real stalls. */
struct st_stutter {
    uint32_t row; /* ST_NONE for those that blame none, and for those that there was no room for */
    enum st_slowdown cause;
    int64_t rank; /* or -1 */
    uint64_t count, first_iteration, last_iteration;
    double duration_ns, typical_ns; /* summed over them, like the tallies */
    struct st_stutter_tally {
        uint32_t index;
        bool is_quantity;
        uint64_t count;
        double sum, typical_sum;
    } * tallies;
    size_t tally_count, tally_capacity;
    uint64_t other_ranks; /* in a merge: those with a lesser stutter of this row and cause */
};

/* Of them all. */
static inline double st_stutter_excess_ns(const struct st_stutter *stutter)
{
    return stutter->duration_ns - stutter->typical_ns;
}

/* Slow iterations in a row. They are no outliers. One of ST_LONGEST_STRETCH may have gone on. */
struct st_stretch {
    uint64_t first_iteration, count;
    double duration_ns, typical_ns; /* summed over them */
    uint32_t row;                   /* first to blame in most of them, or ST_NONE */
    double row_excess_ns;           /* summed over those */
    enum st_slowdown cause;
    int64_t rank; /* or -1 */
};

static inline double st_stretch_excess_ns(const struct st_stretch *stretch)
{
    return stretch->duration_ns - stretch->typical_ns;
}

/* All zeros is empty. Each list has those with the most excess, in no order. */
struct st_outliers {
    struct st_outlier *kept;
    size_t kept_count, kept_capacity;
    struct st_stutter *stutters;
    size_t stutter_count, stutter_capacity;
    struct st_stretch stretches[ST_STRETCHES];
    size_t stretch_count;
    uint64_t judged; /* iterations; 0 in a window, a merge of runs and a file of release 1.0 */
};

/* These keep a copy if it is among those with the most excess. The first is false without memory.
 * The second returns the stretch that there is now no room for, or one with a count of 0. */
bool st_outliers_keep(struct st_outliers *outliers, const struct st_outlier *outlier);
struct st_stretch st_outliers_keep_stretch(struct st_outliers *outliers,
                                           const struct st_stretch *stretch);

/* The same iterations, with no tallies. */
static inline struct st_stutter st_stretch_as_stutter(const struct st_stretch *stretch)
{
    return (struct st_stutter){stretch->row,
                               stretch->cause,
                               stretch->rank,
                               stretch->count,
                               stretch->first_iteration,
                               stretch->first_iteration + stretch->count - 1,
                               stretch->duration_ns,
                               .typical_ns = stretch->typical_ns};
}

/* Adds to the stutter of the same row, cause, rank and mildness. With a count of 0 it adds only the
 * tallies. False without memory. */
bool st_outliers_count(struct st_outliers *outliers, const struct st_stutter *stutter);

/* Replaces `into`, which may be all zeros. Without memory, false, and it is left empty. */
bool st_outlier_copy(struct st_outlier *into, const struct st_outlier *from);

/* Blame for a row without a place is left out, and so is all lesser blame. */
void st_outliers_renumber(struct st_outliers *outliers, const struct st_renumbering *to);

/* Makes them all that rank's. */
void st_outliers_set_rank(struct st_outliers *outliers, int64_t rank);

void st_outlier_free(struct st_outlier *outlier);
void st_outliers_free(struct st_outliers *outliers);

#endif
