/* What stands out in a loop, as data. Rows and values are indices into the loop's. */
#ifndef ST_ANALYSE_FINDING_H
#define ST_ANALYSE_FINDING_H

#include "profile/profile.h"

enum st_finding_kind {
    ST_FINDING_NON_FINITE,
    ST_FINDING_BUDGET,
    ST_FINDING_STUTTER,
    ST_FINDING_SPIKE,
    ST_FINDING_LATE_START,
    ST_FINDING_DRIFT,
    ST_FINDING_MEMORY,
    ST_FINDING_PHASE,
    ST_FINDING_RANK_IMBALANCE,
    ST_FINDING_THREAD_IMBALANCE,
    ST_FINDING_COST,
    ST_FINDING_OCCASIONAL,
    ST_FINDING_OBJECT,
    ST_FINDING_PERIODIC,
    ST_FINDING_FUNCTIONS,
    ST_FINDING_KINDS
};

enum { ST_NAMED = 3 }; /* steps or values in one finding */

/* The values and quantities that were far from their usual, the furthest first. */
struct st_odd_tallies {
    struct st_odd_tally {
        uint32_t index;
        bool is_quantity;
        double sum, typical; /* the latter is NaN for one that seldom occurs */
        double oddness;
    } items[ST_NAMED];
    size_t count;
};

/* Where samples show that the excess went, the largest first. */
struct st_odd_functions {
    struct st_function items[ST_BLAMED];
    size_t count;
};

/* An iteration that took far longer than those around it. */
struct st_spike {
    uint64_t iteration;
    int64_t rank;                 /* or -1 */
    const struct st_trace *trace; /* or NULL */
    double duration_ns, typical_ns;
    uint32_t occasional_row; /* the longest of those whose time typical_ns includes, or ST_NONE */
    enum st_slowdown cause;
    bool is_partly_work;  /* that is its cause, but much of the excess was off the CPU */
    double lost_ns;       /* with no cause: what the lost CPU may be of the excess, if over half */
    uint64_t other_ranks; /* on which the first step leapt too */
    size_t step_count;
    struct st_spike_step {
        struct st_blame blame;
        double mean_calls; /* in an iteration, if more calls account for the excess; else 0 */
        const struct st_loop *inner_loop; /* these two if one inner iteration accounts for it */
        const struct st_outlier *inner;
    } steps[ST_BLAMED];
    struct st_odd_functions functions;
    struct st_odd_tallies odd;
};

/* Many slow iterations with the finding's row to blame. Figures are means over them. */
struct st_slow_group {
    uint64_t count, first_iteration, last_iteration;
    uint64_t every;       /* if they come at regular intervals; else 0 */
    int64_t rank;         /* or -1 */
    uint64_t other_ranks; /* that had some too */
    double duration_ns, typical_ns;
    double share; /* their excess over the loop's time */
    enum st_slowdown cause;
    bool is_estimate; /* from the sampled iterations */
    bool is_partial;  /* the slow ones were often too many to be told from the typical ones */
    uint32_t companions[ST_NAMED - 1]; /* other rows that leap in them too, the furthest first */
    size_t companion_count;
    const char *object; /* that most of the slowest ones blame, or NULL */
    struct st_odd_functions functions;
    struct st_odd_tallies odd;
    double lost_ns; /* with no cause: what the lost CPU may be of their excess in all */
};

/* The rows on which most misses of the budget were laid; the loop has the figures. */
struct st_missed_budget {
    uint32_t rows[ST_NAMED];
    size_t row_count;
    const struct st_miss *longest; /* or NULL */
};

/* The latest of the iterations that began late. */
struct st_late_start {
    const struct st_gap *gap;
    double late_ns, typical_period_ns;
    size_t count; /* a lower bound if it is ST_LATE_STARTS */
};

/* The row's time in an iteration, as a straight line in the value. */
struct st_cost {
    double base_ns, ns_per_unit, r2;
    double least_value, most_value; /* of those fitted */
    uint64_t pooled;                /* each point of the fit is the mean of so many iterations */
};

/* The row's time in an iteration. The finding's value, if it has one, accounts for the change. */
struct st_drift {
    double first_ns, last_ns;
    double change; /* 0.38 for 38% more */
    double first_value, last_value;
    const struct st_stretch *jump; /* if most of the change came at once, where it did */
    uint32_t newcomer; /* a child that began to run midway and has most of the change; else 0 */
};

/* Two readings of resident memory, between which it grew steadily. */
struct st_growth {
    struct st_memory_point from, to;
    int64_t rank; /* or -1 */
};

/* Slow iterations in a row. The finding's row, if it has one, has most of their excess. */
struct st_phase {
    uint64_t first_iteration, last_iteration;
    bool open_ended;                           /* it may have gone on for longer */
    bool rough_start, rough_end;               /* known only to within a point of the history */
    bool less_occasional;                      /* the times leave out occasional steps */
    double duration_ns, typical_ns, excess_ns; /* of one iteration; the excess is the row's */
    enum st_slowdown cause;
    int64_t rank;      /* or -1 */
    bool rank_is_rows; /* only the row's excess is that rank's, and the durations the mean one's */
};

/* A step that runs now and then. */
struct st_period {
    uint64_t every, first_iteration; /* the former is 0 unless it is periodic */
    double mean_ns;                  /* each time */
    double share;                    /* of the loop's time */
};

struct st_imbalance_figures {
    double ratio;   /* the slowest rank's or thread's work over the mean one's */
    double cost_ns; /* how much shorter the run would be if they were even */
    double share;   /* the slowest one's work less the mean one's, over the loop's time */
    int64_t slowest_rank;
    double its_part;     /* of the cost */
    bool is_lower_bound; /* from totals alone */
};

/* An imbalance moves between ranks unless one has this part of its cost. */
#define ST_FIXED_PART 0.75

static inline bool st_is_moving(const struct st_imbalance_figures *figures)
{
    return figures->its_part < ST_FIXED_PART;
}

struct st_imbalance {
    struct st_imbalance_figures figures;
    /* The rest is for ranks. */
    uint32_t waiting_row;  /* where the others make up most of the difference, or ST_NONE */
    bool waits_in_others;  /* and a good part elsewhere */
    double preempted_part; /* of the cost: from the slowest rank's losing the CPU */
    bool is_preempted;     /* that leaves no step to blame, so the row is the whole loop */
    bool certain;          /* else the finding's row may be the waiting, and waiting_row the work */
    struct st_imbalance_figures other; /* of waiting_row, in that reading */
};

struct st_finding {
    enum st_finding_kind kind;
    uint32_t row, value; /* or ST_NONE */
    /* For slow iterations among ranks with no waiting step known: a row that leapt as much as
     * `row`, so that either may have waited for the other. Else 0. */
    uint32_t rival;
    /* For ordering: the share of the loop's time that it costs. It is below 0 for one that only
     * describes how the program works. */
    double importance;
    union {
        struct st_spike spike;
        struct st_slow_group stutter;
        struct st_missed_budget budget;
        struct st_late_start late;
        const struct st_object *object;
        struct st_cost cost;
        struct st_drift drift;
        struct st_growth growth;
        struct st_phase phase;
        struct st_period period;
        struct st_imbalance imbalance;
    };
};

/* All zeros is empty. */
struct st_findings {
    struct st_finding *items; /* most important first */
    size_t count, capacity;
    size_t more_spikes;     /* at least this many, beyond those listed */
    uint64_t spike_spacing; /* if five or more all lie a multiple of this apart; else 0 */
};

#endif
