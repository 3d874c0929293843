#include "json/scene.h"

#include <math.h>
#include <pthread.h>

#include "profile/profile.h"
#include "runtime/private.h"

_Thread_local uint64_t scene_now;

static uint64_t read_clock(void *unused)
{
    (void)unused;
    return scene_now;
}

void scene_start(void)
{
    steptrace_reset();
    steptrace_configure("output", "none");
    steptrace_configure("warmup", "0");
    steptrace_configure("budget", "none");
    steptrace_configure("first_iteration", "0");
    steptrace_set_clock(read_clock, NULL);
}

void scene_step(const char *name, uint64_t ns)
{
    steptrace_begin(name);
    scene_now += ns;
    steptrace_end(name);
}

static uint64_t noise(uint64_t *state, uint64_t range)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 33) % range;
}

struct task {
    steptrace_parent parent;
    uint64_t start_ns, ns;
};

static void *work(void *argument)
{
    const struct task *task = argument;
    scene_now = task->start_ns;
    steptrace_begin_under(task->parent, "kernel");
    scene_now += task->ns;
    steptrace_end("kernel");
    return NULL;
}

static void assemble(uint64_t *state)
{
    steptrace_begin("assemble");
    for (int i = 0; i < 2; i++) {
        struct task task = {steptrace_here(), scene_now, 3000 + noise(state, 2000)};
        pthread_t thread;
        if (pthread_create(&thread, NULL, work, &task) == 0)
            pthread_join(thread, NULL);
    }
    scene_now += 5000;
    steptrace_end("assemble");
}

/* One launch is measured, one is not, and one is still pending. */
static void launch(uint64_t *state)
{
    for (int i = 0; i < 3; i++) {
        struct steptrace_private_launch launched;
        steptrace_begin("stencil");
        bool due = steptrace_private_gpu_launch(&launched);
        steptrace_bytes(4096);
        scene_now += 700;
        steptrace_end("stencil");
        struct steptrace_private_gpu_result result = {i == 0, ST_GPU_CAPTURING,          1,
                                                      2,      20000 + noise(state, 999), 150};
        if (due && i < 2)
            steptrace_private_gpu_report(&launched, &result);
    }
}

static void solve(uint64_t *state, bool spike)
{
    uint64_t passes = spike ? 9 : 1 + noise(state, 2);
    steptrace_begin_on("solve", "liver");
    for (uint64_t pass = 0; pass < passes; pass++) {
        steptrace_iteration_begin("newton");
        scene_step("cg", 90000 + noise(state, 9000));
        steptrace_iteration_end("newton");
        steptrace_add("passes", 1);
    }
    steptrace_mark_on("converged", "liver");
    steptrace_end("solve");
}

static void iterate(unsigned iteration, const char *own_step, uint64_t *state)
{
    uint64_t contacts = noise(state, 500);
    steptrace_iteration_begin("animate");
    scene_now += noise(state, 100);
    scene_step("collide", 20000 + 31 * contacts);
    steptrace_set("contacts", (double)contacts);
    steptrace_set("residual", iteration == 3 ? NAN : 1 / (3.0 + (double)noise(state, 1000)));
    solve(state, iteration == 5);
    if (iteration < 8)
        assemble(state);
    launch(state);
    steptrace_add_time("wait", 1000 + noise(state, 50));
    if (iteration % 4 == 2)
        scene_step(own_step, 4000);
    if (iteration == 5) {
        steptrace_set("energy", -INFINITY);
        steptrace_end("stray");
        steptrace_mark(NULL);
        steptrace_begin("io");
    }
    scene_now += 300;
    steptrace_iteration_end("animate");
}

/* As if the report had come during `load`, with a span that was never ended. */
static steptrace_profile *with_open_work(steptrace_profile *profile)
{
    if (!profile)
        return NULL;
    struct st_loop *outside = profile->loops[profile->loop_count - 1];
    outside->rows[1].figures.open_calls = 1;
    st_problems_add(&outside->problems,
                    &(struct st_problem){ST_PROBLEM_UNCLOSED, outside->rows[1].name, .count = 1,
                                         .cause = ST_CAUSE_SPAN_NEVER_ENDED});
    return profile;
}

steptrace_profile *scene_rich(unsigned seed, unsigned iterations)
{
    char own_step[32];
    snprintf(own_step, sizeof own_step, "\"own\" \xc2\xb5/%u", seed);
    uint64_t state = seed;
    scene_start();
    steptrace_configure("warmup", "1");
    steptrace_meta("mesh", "64x64");
    steptrace_meta(seed % 2 ? "commit" : "branch", "main");
    scene_step("load", 123456);
    for (unsigned iteration = 0; iteration < iterations; iteration++)
        iterate(iteration, own_step, &state);
    return with_open_work(steptrace_profile_snapshot());
}

static void eventful_iteration(unsigned i, unsigned seed, uint64_t *state)
{
    char cell[16];
    snprintf(cell, sizeof cell, "cell %u", i % 20);
    bool spike = i == 40 + seed, slow = i >= 60 && i < 70;
    scene_now += i == 30 ? 900000 + seed : 50;
    steptrace_iteration_begin("frame");
    steptrace_begin_on("force", cell);
    scene_now += (spike ? 9000000 : slow ? 3000000 : 1000000) + noise(state, 9000);
    steptrace_set("pairs", spike ? 900 : 100 + seed);
    steptrace_bytes(64);
    scene_step("halo", i == 90 ? 8000000 : 200000 + noise(state, 9000));
    steptrace_end("force");
    for (unsigned sweep = 0; sweep < (i == 80 ? 50 : 1); sweep++) {
        steptrace_iteration_begin("sweeps");
        scene_now += 100000;
        steptrace_iteration_end("sweeps");
    }
    if (i == 50)
        scene_step("remesh", 7000000);
    steptrace_iteration_end("frame");
}

steptrace_profile *scene_eventful(unsigned seed, unsigned iterations)
{
    uint64_t state = seed;
    scene_start();
    steptrace_configure("budget", "frame=2ms");
    steptrace_configure("first_iteration", "1001");
    steptrace_declare_wait("halo");
    for (unsigned i = 0; i < iterations; i++)
        eventful_iteration(i, seed, &state);
    steptrace_profile *profile = steptrace_profile_snapshot();
    if (profile) /* as if a report had been written in a gap */
        profile->loops[0]->pace.gaps[0].ours_ns = 7;
    return profile;
}
