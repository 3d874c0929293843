#include "analyse/job.h"

#include <stdio.h>
#include <stdlib.h>

#include "analyse/noise_source.h"
#include "base/array.h"
#include "profile/merge.h"

/* One rank's times in one iteration. */
struct turn {
    double gap, force, update, save, exchange;
    double preempted; /* a part of those */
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
        turn->force = noisy(job, random, 3e6) + (rank == job->guilty ? job->more_ns : 0);
        turn->update = noisy(job, random, 5e6);
        if (!is_late(job, iteration, rank, chance))
            continue;
        if (job->is_preempted) {
            turn->preempted = job->extra_ns;
            turn->force += round(job->extra_ns * 3 / 8);
            turn->update += round(job->extra_ns * 5 / 8);
        } else {
            *(job->plant == PLANT_OUTPUT    ? &turn->save
              : job->plant == PLANT_BETWEEN ? &turn->gap
                                            : &turn->force) += job->extra_ns;
        }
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

static void note_efficiency(struct job *job, const struct turn *turns)
{
    double mean_ns = 0, most_ns = 0, longest_ns = 0, all_ns = 0;
    for (int rank = 0; rank < job->ranks; rank++) {
        double work_ns = 0, wait_ns = 0;
        for (int i = 1; i < job->iterations; i++) {
            const struct turn *turn = &turns[i * job->ranks + rank];
            work_ns += turn->force + turn->update + turn->save;
            wait_ns += turn->exchange;
        }
        mean_ns += work_ns / job->ranks;
        most_ns = fmax(most_ns, work_ns);
        longest_ns = fmax(longest_ns, work_ns + wait_ns);
        all_ns += (work_ns + wait_ns) / job->ranks;
    }
    job->load_balance = mean_ns / most_ns;
    job->parallel_efficiency = mean_ns / longest_ns;
    job->transfer_share = job->transfer_ns * (job->iterations - 1) / all_ns;
}

/* A scripted clock measures nothing, so this writes in what the kernel would have said. `turns` has
 * the rank's first. */
static void add_preemption(const struct job *job, bool is_guilty, const struct turn *turns,
                           struct steptrace_profile *profile)
{
    struct st_loop *loop = st_profile_find_loop(profile, st_profile_string(profile, "step"), false);
    uint32_t quantity = st_profile_quantity(profile, &st_os_quantities[ST_OS_PREEMPTED]);
    for (struct st_iteration *at = loop->sampled; at < loop->sampled + loop->sampled_count; at++) {
        double ns = turns[at->number * job->ranks].preempted;
        if (is_guilty && job->read_every && at->number % job->read_every &&
            at->duration_ns < 50000000)
            continue;
        ns += job->yields ? turns[at->number * job->ranks].exchange : 0;
        ns += job->crowding * ((double)at->duration_ns - ns);
        at->tallies = realloc(at->tallies, (at->tally_count + 1) * sizeof *at->tallies);
        at->tallies[at->tally_count++] = (struct st_tally){quantity, true, round(ns)};
    }
    double planted_ns = 0, all_ns = (double)loop->rows->figures.call.sum;
    for (size_t i = 1; i < (size_t)job->iterations; i++)
        planted_ns +=
            turns[i * job->ranks].preempted + (job->yields ? turns[i * job->ranks].exchange : 0);
    st_amounts_add(&loop->rows->figures.amounts, quantity,
                   (uint64_t)(planted_ns + job->crowding * (all_ns - planted_ns)));
    struct st_outliers *all = &loop->outliers;
    for (struct st_outlier *at = all->kept; at < ST_END(all->kept, all->kept_count); at++) {
        if (turns[at->whole.number * job->ranks].preempted > 0) {
            at->cause = ST_SLOW_PREEMPTED;
            at->blamed_count = 0;
        }
    }
    for (struct st_stutter *at = all->stutters; at < ST_END(all->stutters, all->stutter_count);
         at++) {
        if (turns[at->first_iteration * job->ranks].preempted > 0) {
            at->cause = ST_SLOW_PREEMPTED;
            at->row = ST_NONE;
        }
    }
    for (struct st_stretch *at = all->stretches; at < all->stretches + all->stretch_count; at++) {
        if (turns[at->first_iteration * job->ranks].preempted > 0) {
            at->cause = ST_SLOW_PREEMPTED;
            at->row = ST_NONE;
        }
    }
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
    note_efficiency(job, turns);

    struct steptrace_profile *pool = st_profile_new();
    for (size_t rank = 0; rank < ranks; rank++) {
        scene_start();
        if (!job->undeclared)
            steptrace_declare_wait("exchange");
        for (int i = 0; i < job->iterations; i++)
            play(job->layout, &turns[i * ranks + rank]);
        struct steptrace_profile *one = scene_profile();
        char host[32];
        snprintf(host, sizeof host, "node%zu", rank);
        one->run.host = st_profile_string(one, host);
        if (job->is_preempted || job->yields || job->crowding > 0)
            add_preemption(job, (int)rank == job->guilty, turns + rank, one);
        ck_assert_int_eq(st_profile_merge(pool, one, ST_MERGE_RANKS, &(struct st_error){0}), 0);
        st_profile_free(one);
    }
    free(turns);
    free(now);
    return pool;
}
