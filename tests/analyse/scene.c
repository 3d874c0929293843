#include "analyse/scene.h"

#include <stdlib.h>

#include "analyse/noise_source.h"
#include "format/explain_json.h"
#include "runtime/snapshot.h"

enum { COLLIDE, SOLVE, CG, OUTPUT, CHECKPOINT, STEPS };

struct state {
    struct scene scene;
    uint64_t random;
    double noise[STEPS], tide;
};

static void spend(struct state *state, int step, double ns)
{
    state->noise[step] = wander(&state->random, state->noise[step], state->scene.correlation);
    script_now += (uint64_t)llround(ns * exp(state->scene.noise * state->noise[step]));
}

static double count_contacts(struct state *state, double progress)
{
    switch (state->scene.contacts) {
    case CONTACTS_RANDOM:
        return round(250 + 340 * uniform(&state->random));
    case CONTACTS_WAVE:
        return round(420 + 200 * sin(20 * progress));
    case CONTACTS_GROWING:
        return round(300 + 400 * progress + 40 * normal(&state->random));
    default:
        return 420;
    }
}

static void solve(struct state *state, uint64_t i, double progress)
{
    const struct scene *scene = &state->scene;
    bool spike = (scene->spike_at && i == scene->spike_at) ||
                 (scene->spike_every && i % scene->spike_every == 0);
    double sweeps = spike ? 212 : 40;
    double slowdown = 1 + scene->drift * progress + (progress >= 0.6 ? scene->jump : 0);
    STEPTRACE_BEGIN("solve");
    spend(state, SOLVE, 300e3);
    STEPTRACE_BEGIN("cg");
    spend(state, CG, 50e3 * sweeps * slowdown);
    STEPTRACE_SET("cg_iterations", sweeps);
    STEPTRACE_END("cg");
    STEPTRACE_END("solve");
}

static void iterate(struct state *state, uint64_t i)
{
    const struct scene *scene = &state->scene;
    double progress = (double)i / (double)scene->iterations;
    double contacts = count_contacts(state, progress);
    bool slow = i >= scene->slow_from && i < scene->slow_to;

    STEPTRACE_ITERATION_BEGIN("animate");
    STEPTRACE_BEGIN("collide");
    spend(state, COLLIDE, (210e3 + 3100 * contacts) * (slow ? 3 : 1));
    STEPTRACE_SET("contacts", contacts);
    STEPTRACE_END("collide");
    solve(state, i, progress);
    STEPTRACE_BEGIN("output");
    spend(state, OUTPUT, 400e3);
    if (scene->checkpoint_every && i % scene->checkpoint_every == 0) {
        STEPTRACE_BEGIN("checkpoint");
        spend(state, CHECKPOINT, 100e6);
        STEPTRACE_END("checkpoint");
    }
    STEPTRACE_END("output");

    STEPTRACE_SET("weather", 100 * uniform(&state->random));
    STEPTRACE_SET("time", 0.01 * (double)i);
    STEPTRACE_SET("tide", state->tide += uniform(&state->random) - 0.5);
    if (scene->extra)
        scene->extra(i);
    STEPTRACE_ITERATION_END("animate");
}

void scene_start(void)
{
    static bool started;
    if (started)
        steptrace_reset();
    else
        script_start(1);
    started = true;
}

void scene_run(struct scene scene)
{
    scene.noise = scene.noise ? fmax(scene.noise, 0) : 0.03;
    struct state state = {.scene = scene, .random = scene.seed << 32};
    for (int step = 0; step < STEPS; step++)
        state.noise[step] = normal(&state.random);
    scene_start();
    for (uint64_t i = 0; i < scene.iterations; i++)
        iterate(&state, i);
}

struct steptrace_profile *scene_profile(void)
{
    struct st_error error;
    struct steptrace_profile *profile = st_snapshot(&error);
    ck_assert_msg(profile != NULL, "%s", error.message);
    return profile;
}

const cJSON *explain_profile(struct steptrace_profile *profile)
{
    struct st_format format = {"explain", .print_body = st_print_explain_json};
    char *text = st_format_render(&format, profile, &(struct st_print_options){0}, NULL);
    const cJSON *json = json_parse(text);
    free(text);
    st_profile_free(profile);
    return json_at(json, "loops/0");
}

const cJSON *scene_explain(struct scene scene)
{
    scene_run(scene);
    return explain_profile(scene_profile());
}

int unusual_count(const cJSON *loop)
{
    int count = 0;
    for (const cJSON *list = loop->child; list; list = list->next)
        count += cJSON_IsArray(list) && strcmp(list->string, "periodic") != 0
                     ? cJSON_GetArraySize(list)
                     : 0;
    return count;
}

const cJSON *explain_as_release_1(void)
{
    struct steptrace_profile *profile = scene_profile();
    for (size_t i = 0; i < profile->loop_count; i++)
        st_loop_forget_iterations(profile->loops[i]);
    return explain_profile(profile);
}

uint64_t scene_length(uint64_t seed)
{
    static const uint64_t lengths[] = {100, 200, 300, 400, 500, 700, 2000, 6000};
    return lengths[seed % (sizeof lengths / sizeof *lengths)];
}
