/* Long runs with ugly noise, whose every iteration is known. */
#include "analyse/noise_source.h"
#include "analyse/scene.h"

enum { LENGTH = 20000, STEPS = 3, PLANTED = 6 };

enum noise { SKEWED, HEAVY, WANDERING, BIMODAL, RAMP, WAVE, NOISES };

static const char *const names[STEPS] = {"collide", "solve", "log"};
static const double base_ns[STEPS] = {2e6, 3e6, 1e6};

static struct truth {
    uint64_t ns[STEPS], duration_ns;
    double load;
    int planted_step; /* counted from 1 */
} truth[LENGTH];

static double factor(enum noise noise, uint64_t *random, double tide, uint64_t i)
{
    double jitter = exp(0.04 * normal(random));
    switch (noise) {
    case SKEWED:
        return 1 - 0.15 * log(uniform(random));
    case HEAVY:
        return exp(0.3 * normal(random));
    case WANDERING:
        return jitter * exp(0.06 * tide);
    case BIMODAL:
        return jitter * (st_sample_key(i) % 3 ? 1 : 1.15);
    case RAMP:
        return jitter * (1 + 3.0 * (double)i / LENGTH);
    default:
        return jitter * (1 + 0.1 * sin((double)i / 50));
    }
}

/* Spikes come in pairs, with a harmless odd value between them. Every other one has its load. */
static void plant(uint64_t *random, uint64_t length)
{
    for (int k = 0; k < PLANTED; k++) {
        struct truth *spike = &truth[length / 4 * (k / 2 + 1) + k % 2 * 4];
        spike->planted_step = 1 + (int)(STEPS * uniform(random));
        spike->ns[spike->planted_step - 1] += (uint64_t)(150e6 + 100e6 * uniform(random));
        spike[k % 2 ? 0 : 2].load = 5000;
    }
}

static void run(enum noise noise, uint64_t seed, uint64_t length, bool planted)
{
    uint64_t random = seed << 32;
    double tide = 0;
    for (uint64_t i = 0; i < length; i++) {
        tide = wander(&random, tide, 0.98);
        truth[i] = (struct truth){.load = round(100 * exp(0.3 * normal(&random)))};
        for (int step = 0; step < STEPS; step++)
            truth[i].ns[step] = (uint64_t)(base_ns[step] * factor(noise, &random, tide, i));
    }
    if (planted)
        plant(&random, length);
    scene_start();
    for (uint64_t i = 0; i < length; i++) {
        uint64_t start = script_now;
        STEPTRACE_ITERATION_BEGIN("animate");
        for (int step = 0; step < STEPS; step++)
            script_step(names[step], truth[i].ns[step]);
        if (i % 97 == 96)
            script_step("checkpoint", (uint64_t)(40e6 * exp(0.1 * normal(&random))));
        STEPTRACE_SET("load", truth[i].load);
        STEPTRACE_SET("time", 0.01 * (double)i);
        STEPTRACE_SET("parity", (double)(i % 2));
        STEPTRACE_ITERATION_END("animate");
        truth[i].duration_ns = script_now - start;
    }
}

static void assert_spikes_true(const cJSON *loop)
{
    for (const cJSON *spike = json_at(loop, "spikes")->child; spike; spike = spike->next) {
        const struct truth *own = &truth[(size_t)json_number(spike, "iteration")];
        ck_assert_msg(own->planted_step, "%s", json_string(spike, "text"));
        assert_number(spike, "duration_ns", own->duration_ns);
        assert_string(spike, "steps/0/path/0", names[own->planted_step - 1]);
        assert_near(spike, "steps/0/excess_ns", own->ns[own->planted_step - 1], 0.1);
        ck_assert_int_le(json_count(spike, "values"), own->load == 5000);
        if (json_count(spike, "values"))
            assert_number(spike, "values/load/value", own->load);
    }
}

TEST_LOOP(ugly_noise_is_no_finding, NOISES)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        run(_i, seed, seed % 4 ? 500 * seed : LENGTH, false);
        for (int old = 0; old < 2; old++) {
            const cJSON *loop = old ? explain_as_release_1() : explain_profile(scene_profile());
            int drifts = _i == RAMP ? json_count(loop, "drifts") : 0;
            ck_assert_msg(unusual_count(loop) == drifts, "seed %d: %.3000s", (int)seed,
                          cJSON_PrintUnformatted(loop));
        }
    }
}

TEST_LOOP(every_figure_of_a_spike_is_that_iterations, NOISES)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        run(_i, seed, seed % 4 ? 1000 * seed : LENGTH, true);
        const cJSON *loop = explain_profile(scene_profile());
        assert_count(loop, "spikes", PLANTED);
        assert_spikes_true(loop);
        int named = 0;
        for (const cJSON *spike = json_at(loop, "spikes")->child; spike; spike = spike->next)
            named += json_count(spike, "values");
        ck_assert_int_eq(named, PLANTED / 2);

        loop = explain_as_release_1();
        ck_assert_int_ge(json_count(loop, "spikes"), ST_SLOWEST);
        assert_spikes_true(loop);
    }
}
