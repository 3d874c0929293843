/* A seeded MPI job under the scripted clock, whose truth is known for each iteration and rank.
 *
 * Loop `step`:  physics
 *                 force    3 ms, and what is planted
 *                 update   5 ms
 *               exchange   waits for the other ranks, and then takes `transfer_ns` */
#ifndef ST_TESTS_JOB_H
#define ST_TESTS_JOB_H

#include "analyse/scene.h"

/* Who is late, and when. */
enum plant {
    PLANT_NONE,
    PLANT_FIXED,
    PLANT_MOVING,
    PLANT_IDLE,    /* all but the guilty rank */
    PLANT_PHASE,   /* in the second quarter of the run */
    PLANT_SPIKE,   /* a quarter into the run */
    PLANT_STUTTER, /* in one iteration of 20, at random */
    PLANT_OUTPUT,  /* in a step `save` of its own, in every 100th iteration */
    PLANT_BETWEEN, /* between two iterations, a quarter into the run */
    PLANT_NETWORK, /* nobody: the transfer takes longer, a quarter into the run */
    PLANT_ALL      /* every rank, a quarter into the run */
};

enum layout {
    EXCHANGE_LAST,
    EXCHANGE_FIRST,     /* so the waiting is in the next iteration */
    EXCHANGE_IN_FORCE,  /* so force takes equally long on all ranks */
    EXCHANGE_IN_SOLVER, /* within the inner loop `solver` */
    LAYOUTS
};

struct job {
    uint64_t seed;
    int ranks, guilty, iterations;
    enum plant plant;
    enum layout layout;
    bool is_chain;     /* a rank waits only for its two neighbours */
    bool undeclared;   /* nothing says that exchange is waiting */
    bool is_preempted; /* what is planted is a lost CPU, and falls on force and update alike */
    double crowding;   /* the share of their time for which all ranks are preempted besides */
    int read_every;    /* the guilty rank reads the kernel's figures only so often, and when long */
    double more_ns;    /* of work in force, on the guilty rank in every iteration */
    double extra_ns, transfer_ns;
    double noise;   /* of each step, as a share of it */
    double hiccups; /* the chance in each step of up to 3 ms more */
    bool yields;    /* ranks give their CPU away while they wait, which counts as preemption */

    double lost_share; /* the truth, filled in: the slowest rank's planted step less the mean's */
    double load_balance, parallel_efficiency, transfer_share;
};

/* The merge of its ranks, of which rank R is on the host nodeR, for the caller to free. */
struct steptrace_profile *job_run(struct job *job);

#endif
