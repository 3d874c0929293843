#include "analyse/job.h"

#include <stdlib.h>

#include "analyse/noise_source.h"
#include "profile/merge.h"

/* One rank's times in one iteration. */
struct turn {
    double gap, force, update, save, exchange;
};

static double noisy(const struct job *job, uint64_t *random, double ns)
{
    double hiccup_ns = uniform(random) < job->hiccups ? 3e6 * uniform(random) : 0;
    return round(ns * exp(job->noise * normal(random)) + hiccup_ns);
}

static bool is_late(const struct job *job, int iteration, int rank, double chance)
{
    int quarter = job->iterations / 4;
    switch (job->plant) {
    case PLANT_FIXED:
        return rank == job->guilty;
    case PLANT_MOVING:
        return rank == (int)(chance * job->ranks);
    case PLANT_IDLE:
        return rank != job->guilty;
    case PLANT_PHASE:
        return rank == job->guilty && iteration / quarter == 1;
    case PLANT_SPIKE:
    case PLANT_BETWEEN:
        return rank == job->guilty && iteration == quarter;
    case PLANT_ALL:
        return iteration == quarter;
    case PLANT_STUTTER:
        return rank == job->guilty && chance < 0.05;
    case PLANT_OUTPUT:
        return rank == job->guilty && iteration % 100 == 50;
    default:
        return false;
    }
}

static void draw(const struct job *job, uint64_t *random, int iteration, struct turn *turns)
{
    double chance = uniform(random);
    for (int rank = 0; rank < job->ranks; rank++) {
        struct turn *turn = &turns[rank];
        turn->force = noisy(job, random, 3e6);
        turn->update = noisy(job, random, 5e6);
        if (is_late(job, iteration, rank, chance))
            *(job->plant == PLANT_OUTPUT    ? &turn->save
              : job->plant == PLANT_BETWEEN ? &turn->gap
                                            : &turn->force) += job->extra_ns;
    }
}

static double before_exchange(const struct job *job, const struct turn *turn)
{
    if (job->layout == EXCHANGE_FIRST)
        return turn->gap;
    return turn->gap + turn->save + turn->force +
           (job->layout == EXCHANGE_IN_FORCE ? 0 : turn->update);
}

/* `now` has each rank's time, and is moved on to the iteration's end. */
static void meet(const struct job *job, int iteration, struct turn *turns, double *now)
{
    bool is_slow = job->plant == PLANT_NETWORK && iteration == job->iterations / 4;
    for (int rank = 0; rank < job->ranks; rank++) {
        double met = 0;
        for (int other = 0; other < job->ranks; other++)
            if (!job->is_chain || abs(other - rank) <= 1)
                met = fmax(met, now[other] + before_exchange(job, &turns[other]));
        turns[rank].exchange = met + job->transfer_ns + (is_slow ? job->extra_ns : 0) - now[rank] -
                               before_exchange(job, &turns[rank]);
    }
    for (const struct turn *turn = turns; turn < turns + job->ranks; turn++)
        *now++ += turn->gap + turn->save + turn->force + turn->update + turn->exchange;
}

static void exchange_if(bool here, const struct turn *turn)
{
    if (here)
        script_step("exchange", (uint64_t)turn->exchange);
}

static void play(enum layout layout, const struct turn *turn)
{
    script_now += (uint64_t)turn->gap;
    STEPTRACE_ITERATION_SCOPE("step");
    exchange_if(layout == EXCHANGE_FIRST, turn);
    if (turn->save > 0)
        script_step("save", (uint64_t)turn->save);
    STEPTRACE_BEGIN("physics");
    STEPTRACE_BEGIN("force");
    script_now += (uint64_t)turn->force;
    exchange_if(layout == EXCHANGE_IN_FORCE, turn);
    STEPTRACE_END("force");
    script_step("update", (uint64_t)turn->update);
    STEPTRACE_END("physics");
    exchange_if(layout == EXCHANGE_LAST, turn);
    if (layout == EXCHANGE_IN_SOLVER) {
        STEPTRACE_ITERATION_SCOPE("solver");
        exchange_if(true, turn);
    }
}

static double lost_ns(const struct job *job, const struct turn *turns)
{
    double most = 0, mean = 0;
    for (const struct turn *turn = turns; turn < turns + job->ranks; turn++) {
        double ns = job->plant == PLANT_OUTPUT ? turn->save : turn->force;
        most = fmax(most, ns);
        mean += ns / job->ranks;
    }
    return most - mean;
}

struct steptrace_profile *job_run(struct job *job)
{
    size_t ranks = job->ranks;
    struct turn *turns = calloc(ranks * job->iterations, sizeof *turns);
    double *now = calloc(ranks, sizeof *now), lost = 0, warmup_ns = 0;
    ck_assert(turns && now);
    uint64_t random = job->seed << 32;
    for (int i = 0; i < job->iterations; i++) {
        draw(job, &random, i, turns + i * ranks);
        meet(job, i, turns + i * ranks, now);
        lost += i ? lost_ns(job, turns + i * ranks) : 0;
        warmup_ns = i ? warmup_ns : now[job->guilty];
    }
    job->lost_share = lost / (now[job->guilty] - warmup_ns);

    struct steptrace_profile *pool = st_profile_new();
    for (size_t rank = 0; rank < ranks; rank++) {
        scene_start();
        if (!job->undeclared)
            steptrace_declare_wait("exchange");
        for (int i = 0; i < job->iterations; i++)
            play(job->layout, &turns[i * ranks + rank]);
        struct steptrace_profile *one = scene_profile();
        ck_assert_int_eq(st_profile_merge(pool, one, ST_MERGE_RANKS, &(struct st_error){0}), 0);
        st_profile_free(one);
    }
    free(turns);
    free(now);
    return pool;
}
