#include "analyse/comparisons.h"

#include "analyse/noise_source.h"

enum { STEPS = 30 };

struct steptrace_profile *noisy_run(uint64_t seed, int iterations, struct noise noise,
                                    double slowdown)
{
    uint64_t random = seed << 32;
    char names[STEPS][16];
    double own[STEPS], base_ns[STEPS], shared = normal(&random);
    for (int step = 0; step < STEPS; step++) {
        snprintf(names[step], sizeof names[step], "step%d", step);
        own[step] = normal(&random);
        base_ns[step] = 1e5 * (1 + step % 7) * exp(noise.between_runs * normal(&random));
    }
    base_ns[SLOWED_STEP] *= 1 + slowdown;

    scene_start();
    for (int i = 0; i < iterations; i++) {
        STEPTRACE_ITERATION_BEGIN("animate");
        shared = wander(&random, shared, noise.correlation);
        for (int step = 0; step < STEPS; step++) {
            own[step] = wander(&random, own[step], noise.correlation);
            double jitter = noise.jitter ? noise.jitter * normal(&random) : 0;
            double factor = exp(noise.own * own[step] + noise.shared * shared + jitter);
            script_step(names[step], (uint64_t)llround(base_ns[step] * factor));
        }
        STEPTRACE_ITERATION_END("animate");
    }
    return scene_profile();
}

struct st_comparison compare_repeats(struct steptrace_profile **old, struct steptrace_profile **new,
                                     size_t repeats)
{
    struct st_comparison comparison;
    const struct st_runs runs[ST_SIDES] = {{old, repeats}, {new, repeats}};
    ck_assert(
        st_compare(runs, &(struct st_compare_options){0.05, .min_share = 0.001}, &comparison));
    return comparison;
}

const struct st_change *change_in(const struct st_comparison *comparison, const char *name)
{
    for (size_t i = 0; i < comparison->count; i++) {
        const struct st_change *change = &comparison->changes[i];
        if (strcmp(change->loop->rows[change->row].name, name) == 0)
            return change;
    }
    ck_abort_msg("no row %s", name);
}
