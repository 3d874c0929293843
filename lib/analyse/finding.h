/* What stands out in a loop, as data. Rows and values are indices into the loop's. */
#ifndef ST_ANALYSE_FINDING_H
#define ST_ANALYSE_FINDING_H

#include "profile/profile.h"

enum st_finding_kind {
    ST_FINDING_NON_FINITE,
    ST_FINDING_SPIKE,
    ST_FINDING_DRIFT,
    ST_FINDING_PHASE,
    ST_FINDING_RANK_IMBALANCE,
    ST_FINDING_THREAD_IMBALANCE,
    ST_FINDING_COST,
    ST_FINDING_PERIODIC, /* a description, not an anomaly */
    ST_FINDING_KINDS
};

enum { ST_SPIKE_CAUSES = 3 };

/* An iteration that took far longer than those around it. */
struct st_spike {
    /* It is one of the `span` iterations from `iteration` on: 1, unless even history cannot tell.
     */
    uint64_t iteration, span;
    const struct st_trace *trace; /* or NULL */
    double duration_ns, typical_ns;
    size_t step_count, value_count;
    struct st_spike_step {
        uint32_t row;     /* 0 for time outside every step */
        double excess_ns; /* of self time */
    } steps[ST_SPIKE_CAUSES];
    struct st_spike_value {
        uint32_t index;
        double value, typical; /* the sum of its samples in an iteration */
    } values[ST_SPIKE_CAUSES];
};

/* The row's time in an iteration, as a straight line in the value. */
struct st_cost {
    double base_ns, ns_per_unit, r2;
};

/* The row's time in an iteration. The finding's value, if it has one, accounts for the change. */
struct st_drift {
    double first_ns, last_ns;
    double change; /* 0.38 for 38% more */
    double first_value, last_value;
};

/* A stretch of slow iterations. The finding's row has most of their excess. */
struct st_phase {
    uint64_t first_iteration, last_iteration;
    double duration_ns, typical_ns, excess_ns; /* of one iteration; the excess is the row's */
};

struct st_period {
    uint64_t every, first_iteration;
    double mean_ns; /* each time */
    double share;   /* of the loop's time */
};

struct st_imbalance {
    double ratio;         /* the slowest rank's or thread's time over the mean one's */
    double cost_ns;       /* how much shorter the run would be if they were even */
    double share;         /* cost_ns over the loop's time */
    uint32_t waiting_row; /* where the other ranks seem to make up the difference, or ST_NONE */
};

struct st_finding {
    enum st_finding_kind kind;
    uint32_t row, value; /* or ST_NONE */
    double importance;   /* for ordering; mostly a share of the loop's time */
    union {
        struct st_spike spike;
        struct st_cost cost;
        struct st_drift drift;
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
