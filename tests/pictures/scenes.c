#include "pictures/scenes.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "base/array.h"
#include "profile/merge.h"
#include "runtime/host_shield.h"
#include "runtime/private.h"
#include "runtime/snapshot.h"

enum { US = 1000, MS = 1000 * US };

static _Thread_local uint64_t now;

static uint64_t read_clock(void *unused)
{
    (void)unused;
    return now;
}

static void step(const char *name, uint64_t ns)
{
    steptrace_begin(name);
    now += ns;
    steptrace_end(name);
}

/* 2,000 iterations with a cost that follows a value, a spike in 1234, a step that is left open in
 * 3, and set-up outside the loop. */
static void play_simulation(void)
{
    steptrace_meta("mesh", "liver");
    step("load", 20 * MS);
    for (int i = 0; i < 2000; i++) {
        int contacts = 100 + i * 37 % 101, sweeps = i == 1234 ? 400 : 20;
        steptrace_iteration_begin("animate");
        step("collide", 200 * US + 3 * US * contacts);
        steptrace_set("contacts", contacts);
        steptrace_begin("solve");
        step("assemble", 500 * US);
        step("cg", 100 * US * sweeps);
        steptrace_set("sweeps", sweeps);
        steptrace_mark("converged");
        steptrace_end("solve");
        steptrace_begin("draw");
        now += 300 * US;
        if (i != 3)
            steptrace_end("draw");
        steptrace_iteration_end("animate");
    }
}

struct work {
    steptrace_parent parent;
    uint64_t start_ns, ns;
};

static void *do_work(void *argument)
{
    const struct work *work = argument;
    now = work->start_ns;
    steptrace_begin_under(work->parent, "kernel");
    now += work->ns;
    steptrace_end("kernel");
    return NULL;
}

static struct steptrace_private_launch launch(const char *name)
{
    struct steptrace_private_launch launched = {0};
    steptrace_begin(name);
    steptrace_private_gpu_launch(&launched);
    now += 10 * US;
    return launched;
}

static void finish(struct steptrace_private_launch launched, uint32_t stream, uint64_t delay_ns,
                   uint64_t ns)
{
    struct steptrace_private_gpu_result result = {true, .stream = stream, .duration_ns = ns,
                                                  .delay_ns = delay_ns};
    steptrace_private_gpu_report(&launched, &result);
}

/* Two workers, and two GPU streams on which the estimated starts contradict the durations. */
static void play_parallel(void)
{
    for (int i = 0; i < 4; i++) {
        steptrace_iteration_begin("animate");
        steptrace_begin("assemble");
        for (uint64_t worker = 1; worker <= 2; worker++) {
            pthread_t thread;
            struct work work = {steptrace_here(), now, worker * 100 * US};
            if (pthread_create(&thread, NULL, do_work, &work) == 0)
                pthread_join(thread, NULL);
        }
        now += 200 * US;
        steptrace_end("assemble");

        struct steptrace_private_launch outer = launch("stencil"), inner = launch("edges");
        steptrace_end("edges");
        steptrace_end("stencil");
        struct steptrace_private_launch next = launch("reduce");
        steptrace_end("reduce");
        struct steptrace_private_launch copy = launch("copy");
        steptrace_bytes(1000000);
        steptrace_end("copy");
        finish(outer, 1, 0, 100 * US);
        finish(inner, 1, 70 * US, 30 * US);
        finish(next, 1, 75 * US, 50 * US);
        finish(copy, 2, 0, 80 * US);
        steptrace_add_time("elsewhere", 500 * US);
        steptrace_iteration_end("animate");
    }
}

const char *const scene_odd_names[] = {
    "</script>", "<!--",     "<!--<script>", "<img src=x onerror=alert(1)>",
    "a;b",       "a%3Bb",    "a/b",          "a%2Fb",
    "a b",       "a b ",     " a b",         "a\nb",
    "a\\nb",     "\"q\"",    "%s%n",         "a|b",
    "=1+1",      "\033[31m", "\xff",         "",
    "%00",       "level 2",  "io_[k]",       "-",
    "#",         "x [loop]", "\xe2\x80\xa8", "\xce\xb1\xce\xb2",
    NULL,
};

/* Names that could break a format or be taken for each other, in every place that takes one. */
static void play_names(void)
{
    static char long_name[4097];
    step("setup", US);
    for (int i = 0; i < 2; i++) {
        steptrace_iteration_begin("program");
        for (const char *const *name = scene_odd_names; *name; name++) {
            steptrace_meta(*name, *name);
            steptrace_begin_on(*name, *name);
            now += US;
            steptrace_end(*name);
            steptrace_mark(*name);
            steptrace_set(*name, 1);
            steptrace_end(*name);
        }
        step("setup", US);
        steptrace_begin("a");
        step("b", US);
        steptrace_end("a");
        memset(long_name, 'n', sizeof long_name - 1);
        for (int last = '1'; last <= '2'; last++) {
            long_name[sizeof long_name - 2] = last;
            step(long_name, US);
        }
        step(NULL, 0);
        steptrace_set("<!--</script>", NAN);
        steptrace_iteration_end("program");
    }
}

/* 2,000 steps, and a last iteration that has more records than a trace keeps. */
static void play_large(void)
{
    for (int i = 0; i < 3; i++) {
        steptrace_iteration_begin("animate");
        for (int row = 0; row < 2000; row++) {
            char name[32];
            snprintf(name, sizeof name, "%s %d", row % 40 ? "kernel" : "phase", row);
            if (row % 40 == 0)
                steptrace_begin(name);
            for (int call = 0; row % 40 && call < (i == 2 ? 20 : 1); call++)
                step(name, 1001 + row * 7 % 1000);
            if (row % 40 == 39)
                steptrace_pop();
        }
        steptrace_iteration_end("animate");
    }
}

static void play_one_iteration(uint64_t solve_ns)
{
    steptrace_iteration_begin("animate");
    step("collide", MS);
    step("solve", solve_ns);
    steptrace_iteration_end("animate");
}

/* Against a budget of 5 ms, iterations 10, 11 and 60 take 10 ms and all others 4. */
static void play_budget(void)
{
    steptrace_configure("budget", "200Hz");
    steptrace_declare_wait("vsync");
    for (int i = 0; i <= 100; i++) {
        steptrace_iteration_begin("frame");
        steptrace_begin_on("solve", "<b>liver");
        now += i == 10 || i == 11 || i == 60 ? 9 * MS : 3 * MS;
        steptrace_end("solve");
        step("vsync", MS);
        steptrace_iteration_end("frame");
    }
}

/* Every fourth iteration saves two files: a habit, and no finding. */
static void play_saving(void)
{
    for (int i = 0; i <= 100; i++) {
        steptrace_iteration_begin("frame");
        step("solve", MS);
        if (i % 4 == 0) {
            step("save", 4 * MS);
            steptrace_set("file size", 10);
            steptrace_set("file size", 20);
        }
        steptrace_iteration_end("frame");
    }
}

static void play_free_motion(int contacts, uint64_t extra_ns)
{
    steptrace_begin("FreeMotionAnimationLoop::step");
    steptrace_begin("FreeMotion+CollisionDetection");
    steptrace_begin("Mechanical (Liver) EulerImplicitSolver");
    step("ComputeForce", 300 * US);
    step("MBKSolve", 900 * US + extra_ns);
    steptrace_pop();
    steptrace_begin("Mechanical (Instrument) EulerImplicitSolver");
    step("ComputeForce", 100 * US);
    step("MBKSolve", 700 * US);
    steptrace_pop();
    steptrace_pop();
    step("GenericConstraintSolver::solveSystem::ConstraintsGaussSeidel", 10 * US * contacts);
    steptrace_pop();
}

/* Long names under one outermost step, as a scene graph has them. Iterations are numbered from
 * 1,000. From 1,600 on the contacts double, and in every 50th the liver's solver stalls. */
static void play_scene_graph(void)
{
    steptrace_configure("first_iteration", "1000");
    for (int i = 0; i < 1200; i++) {
        int contacts = 100 + i * 37 % 41 + (i >= 600 ? 120 : 0);
        steptrace_iteration_begin("Animate");
        steptrace_begin("Simulation::animate");
        play_free_motion(contacts, i % 50 == 49 ? (uint64_t)(8 * MS + i * US) : 0);
        steptrace_set("contacts 2000 us", contacts);
        steptrace_set("residual", 1.0 / (1 + i % 7));
        step("UpdateMappingVisitor", 50 * US);
        steptrace_pop();
        steptrace_iteration_end("Animate");
    }
}

/* More steps than have a history. */
static void play_crowd(void)
{
    for (int i = 0; i <= 20; i++) {
        steptrace_iteration_begin("animate");
        for (int row = 0; row < 300; row++) {
            char name[32];
            snprintf(name, sizeof name, "body %d", row);
            step(name, US);
        }
        steptrace_iteration_end("animate");
    }
}

static void play_open(void)
{
    steptrace_begin("load");
    step("parse", MS);
}

static void play_warmup(void)
{
    play_one_iteration(2 * MS);
}

static void play_nothing(void) {}

static struct steptrace_profile *snapshot(void)
{
    struct st_call call;
    st_call_enter(&call);
    struct steptrace_profile *profile = st_snapshot(&call.error);
    st_call_leave(&call, profile ? 0 : -1);
    return profile;
}

static void merge_as_rank(struct steptrace_profile *merged, int rank)
{
    struct st_error error;
    struct steptrace_profile *one = snapshot();
    one->run.rank = rank;
    st_profile_merge(merged, one, ST_MERGE_RANKS, &error);
    st_profile_free(one);
}

/* Four ranks, of which number 2 is slow. */
static struct steptrace_profile *merge_ranks(void)
{
    struct steptrace_profile *merged = st_profile_new();
    for (int rank = 0; rank < 4; rank++) {
        steptrace_reset();
        for (int i = 0; i < 101; i++)
            play_one_iteration(rank == 2 ? 6 * MS : 2 * MS);
        merge_as_rank(merged, rank);
    }
    return merged;
}

/* Each iteration takes 7 ms. Rank 1 is the slow one up to iteration 63, and then the last is.
 * Rank 0 once waits a little longer. */
static struct steptrace_profile *merge_waiting_ranks(int ranks)
{
    struct steptrace_profile *merged = st_profile_new();
    steptrace_configure("warmup", "0");
    steptrace_declare_wait("exchange");
    for (int rank = 0; rank < ranks; rank++) {
        steptrace_reset();
        for (int i = 0; i < 128; i++) {
            uint64_t solve_ns = rank == (i < 64 ? 1 : ranks - 1) ? 6 * MS : 2 * MS;
            steptrace_iteration_begin("animate");
            step("solve", solve_ns);
            step("exchange", 7 * MS - solve_ns + (rank == 0 && i == 100 ? 20 * US : 0));
            steptrace_iteration_end("animate");
        }
        merge_as_rank(merged, rank);
    }
    return merged;
}

/* Only the first of two ranks runs the loop. In each of its ten iterations, `move` copies 1 MB in
 * 100 us on a GPU, and the last copy is pending. `upload` has its GPU time from a child. */
static struct steptrace_profile *merge_uneven_ranks(void)
{
    struct steptrace_profile *merged = st_profile_new();
    steptrace_configure("warmup", "0");
    for (int rank = 0; rank < 2; rank++) {
        steptrace_reset();
        for (int i = 0; rank == 0 && i < 10; i++) {
            steptrace_iteration_begin("animate");
            struct steptrace_private_launch move = launch("move");
            steptrace_bytes(1000000);
            steptrace_end("move");
            steptrace_begin("upload");
            steptrace_bytes(1000000);
            finish(launch("copy"), 1, 0, 200 * US);
            steptrace_end("copy");
            steptrace_end("upload");
            if (i < 9)
                finish(move, 1, 0, 100 * US);
            steptrace_set("contacts", 3);
            steptrace_iteration_end("animate");
        }
        step("idle", US);
        merge_as_rank(merged, rank);
    }
    return merged;
}

/* One of each unit that no meter has, on `solve`, and a worst pause. */
static struct steptrace_profile *invent_quantities(void)
{
    static const struct st_quantity invented[] = {
        {"stalled_ns", "Stalled", .unit = ST_IN_NS},
        {"spilt \"bytes\"", "<b>Spilt|\n", .unit = ST_IN_BYTES},
        {"gremlins", "Gremlins", .unit = ST_IN_COUNT},
    };
    static const uint64_t totals[] = {2000000, 12000000, 600};
    for (int i = 0; i < 5; i++)
        play_one_iteration(2 * MS);
    struct steptrace_profile *profile = snapshot();
    for (size_t i = 0; i < ST_COUNT(invented); i++)
        st_amounts_add(&profile->loops[0]->rows[2].figures.amounts,
                       st_profile_quantity(profile, &invented[i]), totals[i]);
    profile->run.worst_pause_ns = 40000;
    return profile;
}

/* As a live file has it: no traces, and a history that ends before the spike. */
static struct steptrace_profile *catch_running(void)
{
    play_simulation();
    struct steptrace_profile *profile = snapshot();
    struct st_loop *loop =
        st_profile_find_loop(profile, st_profile_string(profile, "animate"), false);
    loop->history.points /= 2;
    loop->has_last = false;
    while (loop->slowest_count)
        st_trace_free(&loop->slowest[--loop->slowest_count]);
    return profile;
}

const char *const scene_names[] = {"simulation", "parallel", "names",   "large", "warmup",
                                   "nothing",    "budget",   "saving",  "graph", "crowd",
                                   "open",       "ranks",    "waiting", "bands", "uneven",
                                   "quantities", "running",  NULL};

struct steptrace_profile *scene_play(const char *name)
{
    static void (*const plays[])(void) = {play_simulation,  play_parallel, play_names,  play_large,
                                          play_warmup,      play_nothing,  play_budget, play_saving,
                                          play_scene_graph, play_crowd,    play_open};
    steptrace_configure("output", "none");
    steptrace_set_clock(read_clock, NULL);
    for (size_t i = 0; i < ST_COUNT(plays); i++) {
        if (strcmp(name, scene_names[i]) == 0) {
            plays[i]();
            return snapshot();
        }
    }
    if (strcmp(name, "waiting") == 0 || strcmp(name, "bands") == 0)
        return merge_waiting_ranks(strcmp(name, "bands") == 0 ? 70 : 4);
    if (strcmp(name, "running") == 0)
        return catch_running();
    if (strcmp(name, "uneven") == 0)
        return merge_uneven_ranks();
    if (strcmp(name, "quantities") == 0)
        return invent_quantities();
    return strcmp(name, "ranks") == 0 ? merge_ranks() : NULL;
}
