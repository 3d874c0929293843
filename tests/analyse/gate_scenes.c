/* What diff makes of whole scenes whose truth is known: busy neighbours, hitches, rare steps and
 * waiting. The loop `frame` has sim/forces (3 ms), sim/move (1), draw (1.5) and sound (0.5). */
#include <stdlib.h>

#include "analyse/comparisons.h"
#include "analyse/noise_source.h"
#include "base/array.h"

enum { FORCES, MOVE, DRAW, SOUND, STEPS, REPEATS = 3, MS = 1000000 };

struct game {
    int iterations;     /* 300 unless it is set */
    double forces, all; /* how much slower they are */
    double busy;        /* the share of iterations in which a neighbour takes 4 ms of any step */
    bool busy_varies;   /* up to that, from run to run */
    int hitch_every;    /* forces takes 20 ms more, and less in the others to keep its mean */
    int save_ms;        /* every 100th iteration */
    int paced_ms;       /* `present/vsync` fills the iteration up to this */
    int exchange_ms;    /* a waiting step of a fixed length */
    bool wait_undeclared, wait_unannotated;
};

static void work(const struct game *game, uint64_t *random, int number, double slowness)
{
    double ns[STEPS] = {3 * MS * (1 + game->forces), MS, 1.5 * MS, 0.5 * MS};
    double hit_at = uniform(random) < game->busy ? 6 * MS * uniform(random) : INFINITY;
    for (int step = 0; step < STEPS; step++) {
        bool is_hit = hit_at >= 0 && hit_at < ns[step];
        hit_at -= ns[step];
        ns[step] = ns[step] * slowness * exp(0.07 * normal(random)) + 4 * MS * is_hit;
    }
    if (game->hitch_every)
        ns[FORCES] += 20.0 * MS * ((number % game->hitch_every == 3) - 1.0 / game->hitch_every);
    steptrace_begin("sim");
    script_step("forces", (uint64_t)ns[FORCES]);
    script_step("move", (uint64_t)ns[MOVE]);
    steptrace_end("sim");
    script_step("draw", (uint64_t)ns[DRAW]);
    script_step("sound", (uint64_t)ns[SOUND]);
    if (game->save_ms && number % 100 == 99)
        script_step("save", (uint64_t)(game->save_ms * (MS + 20000 * normal(random))));
}

static void wait_until(const struct game *game, uint64_t end)
{
    uint64_t ns = end - ST_MIN(end, script_now);
    if (game->wait_unannotated) {
        script_now += ns;
        return;
    }
    steptrace_begin("present");
    script_step("vsync", ns);
    steptrace_end("present");
}

static struct steptrace_profile *play(struct game game, uint64_t seed)
{
    uint64_t random = seed << 32;
    double speed = (1 + game.all) * exp(0.012 * normal(&random)), level = normal(&random);
    game.busy *= game.busy_varies ? uniform(&random) : 1;
    scene_start();
    steptrace_configure("waits", game.wait_undeclared ? "none" : "vsync,exchange");
    for (int i = 0; i <= (game.iterations ? game.iterations : 300); i++) {
        uint64_t start = script_now;
        level = wander(&random, level, 0.95);
        STEPTRACE_ITERATION_BEGIN("frame");
        work(&game, &random, i, speed * exp(0.025 * level));
        if (game.exchange_ms)
            script_step("exchange", (uint64_t)game.exchange_ms * MS);
        if (game.paced_ms)
            wait_until(&game, start + (uint64_t)game.paced_ms * MS);
        STEPTRACE_ITERATION_END("frame");
    }
    struct steptrace_profile *profile = scene_profile();
    steptrace_configure("waits", "none");
    return profile;
}

/* The causes that a real clock gives. */
static void blame_neighbours(struct st_loop *loop, const char *spared)
{
    for (size_t i = 0; i < loop->outliers.stutter_count; i++) {
        struct st_stutter *stutter = &loop->outliers.stutters[i];
        if (stutter->row == ST_NONE || strcmp(loop->rows[stutter->row].name, spared) != 0) {
            stutter->cause = ST_SLOW_PREEMPTED;
            stutter->row = ST_NONE;
        }
    }
}

struct match {
    struct game old, new;
    size_t repeats;         /* 3 unless it is set */
    const char *not_theirs; /* if set, the stutters of all other steps are known to be preempted */
    char *ignored;
};

static struct st_comparison play_match(struct match match, uint64_t seed)
{
    struct steptrace_profile *runs[ST_SIDES][REPEATS];
    size_t repeats = match.repeats ? match.repeats : REPEATS;
    for (size_t i = 0; i < ST_SIDES * repeats; i++) {
        runs[i % 2][i / 2] = play(i % 2 ? match.new : match.old, 10 * seed + i);
        if (match.not_theirs)
            blame_neighbours(runs[i % 2][i / 2]->loops[0], match.not_theirs);
    }
    struct st_comparison comparison;
    struct st_compare_options options = {0.05, 0.001, NULL, &match.ignored, match.ignored != NULL};
    ck_assert(st_compare((struct st_runs[]){{runs[ST_OLD], repeats}, {runs[ST_NEW], repeats}},
                         &options, &comparison));
    for (size_t i = 0; i < ST_SIDES * repeats; i++)
        st_profile_free(runs[i % 2][i / 2]);
    return comparison;
}

#define BUSY .busy = 0.3, .busy_varies = true
#define PACED .paced_ms = 12
#define UNDECLARED PACED, .wait_undeclared = true
#define UNANNOTATED PACED, .wait_unannotated = true

static const struct truth {
    struct match match;
    const char *slower; /* or NULL if nothing is */
    enum st_aspect aspect;
    bool is_clear; /* without a regression: diff can also tell that there is none */
} truths[] = {
    {.is_clear = true},
    {{.old = {BUSY}, .new = {BUSY}}, .is_clear = false},
    {{.old = {BUSY}, .new = {BUSY, .forces = 0.1}}, .slower = "forces", ST_TYPICAL},
    {{.old = {BUSY}, .new = {BUSY, .all = 0.12}}, .slower = "frame", ST_TYPICAL},
    {{.old = {BUSY}, .new = {BUSY, .forces = -0.2}}, .is_clear = false},
    {{.new = {.busy = 0.3}}, .is_clear = false},
    {{.new = {.busy = 0.3}, .not_theirs = ""}, .is_clear = true},
    {{.new = {.hitch_every = 25}, .not_theirs = ""}, .is_clear = true},
    {{.new = {.hitch_every = 25}}, .slower = "forces", ST_TAIL},
    {{.new = {.hitch_every = 25}, .repeats = 1}, .slower = "forces", ST_TAIL},
    {{.old = {.iterations = 2000}, .new = {2000, .hitch_every = 200}}, .slower = "forces", ST_TAIL},
    {{.old = {BUSY}, .new = {BUSY, .hitch_every = 25}}, .slower = "forces", ST_TAIL},
    {{{BUSY}, {BUSY, .hitch_every = 25}, .not_theirs = "forces"}, .slower = "forces", ST_TAIL},
    {{.old = {.hitch_every = 25}, .new = {.hitch_every = 25}}, .is_clear = true},
    {{.old = {.save_ms = 100}, .new = {.save_ms = 130}}, .slower = "save", ST_TOTAL},
    {{.old = {BUSY, .save_ms = 100}, .new = {BUSY, .save_ms = 200}}, .slower = "save", ST_TOTAL},
    {{.old = {298, .save_ms = 100}, .new = {301, .save_ms = 100}}, .is_clear = false},
    {{{.save_ms = 100}, {.save_ms = 200}, .ignored = "save"}, .is_clear = true},
    {{.new = {.forces = 0.5}, .ignored = "sim/forces"}, .is_clear = true},
    {{.old = {.exchange_ms = 2}, .new = {.exchange_ms = 9}}, .is_clear = true},
    {{.old = {PACED}, .new = {PACED, .forces = -0.5}}, .is_clear = true},
    {{.old = {PACED}, .new = {PACED, .forces = 0.3}}, .slower = "frame", ST_TYPICAL},
    {{.old = {UNDECLARED}, .new = {.paced_ms = 20}}, .is_clear = true},
    {{.old = {UNDECLARED}, .new = {UNDECLARED, .forces = -0.5}}, .is_clear = true},
    {{.old = {UNDECLARED}, .new = {UNDECLARED, .forces = 0.3}}, .slower = "forces", ST_TYPICAL},
    {{.old = {UNANNOTATED}, .new = {UNANNOTATED, .forces = 0.3}}, .slower = "forces", ST_TYPICAL},
};

TEST_LOOP(diff_finds_what_was_planted_and_nothing_else, ST_COUNT(truths))
{
    enum { MATCHES = 20 };
    const struct truth *truth = &truths[_i];
    int right = 0, clear = 0;
    for (int seed = 0; seed < MATCHES; seed++) {
        struct st_comparison comparison = play_match(truth->match, seed);
        const struct st_change *change =
            truth->slower ? change_in(&comparison, truth->slower) : NULL;
        right += change ? change->verdict == ST_VERDICT_SLOWER && change->aspect == truth->aspect
                        : comparison.verdict != ST_VERDICT_SLOWER;
        clear += comparison.verdict == ST_VERDICT_SAME;
        st_comparison_free(&comparison);
    }
    ck_assert_int_ge(right, MATCHES - 1);
    ck_assert_int_ge(clear, truth->is_clear ? MATCHES - 2 : 0);
}

/* Counts the instructions that a quiet machine would need for the frames. */
static void count_instructions(struct steptrace_profile *profile, double more, uint64_t random)
{
    struct st_loop *loop = profile->loops[0];
    uint32_t at = st_profile_quantity(
        profile, &(struct st_quantity){"instructions", "", .unit = ST_IN_COUNT});
    for (struct st_iteration *frame = loop->sampled; frame < loop->sampled + loop->sampled_count;
         frame++) {
        double count =
            round(1e6 * (2 + sin((double)frame->number)) * (1 + more) + 500 * normal(&random));
        ck_assert_uint_eq(frame->tally_count, 0);
        free(frame->tallies);
        frame->tallies = malloc(sizeof *frame->tallies);
        frame->tallies[frame->tally_count++] = (struct st_tally){at, true, count};
        st_amounts_add(&loop->rows[0].figures.amounts, at, (uint64_t)count);
    }
}

TEST_LOOP(a_counter_shows_a_small_change_in_one_run_on_a_busy_machine, 2)
{
    struct steptrace_profile *runs[ST_SIDES];
    for (int side = 0; side < ST_SIDES; side++) {
        runs[side] = play((struct game){.busy = 0.3}, side + 1);
        count_instructions(runs[side], 0.02 * side * _i, (uint64_t)(side + 1) << 32);
    }
    struct st_comparison comparison;
    ck_assert(st_compare((struct st_runs[]){{runs, 1}, {runs + 1, 1}},
                         &(struct st_compare_options){0.01, 0.001, .quantity = "instructions"},
                         &comparison));
    ck_assert_int_eq(comparison.verdict, _i ? ST_VERDICT_SLOWER : ST_VERDICT_SAME);
    ck_assert_int_eq(change_in(&comparison, "draw")->verdict, ST_VERDICT_UNMEASURED);
    st_comparison_free(&comparison);
    for (int side = 0; side < ST_SIDES; side++)
        st_profile_free(runs[side]);
}

TEST(hitches_in_every_step_without_a_known_cause_leave_diff_unsure)
{
    struct st_comparison comparison = play_match((struct match){.new = {.busy = 0.3}}, 0);
    const struct st_change *frame = change_in(&comparison, "frame");
    ck_assert_int_eq(comparison.verdict, ST_VERDICT_UNSURE);
    ck_assert_int_eq(frame->of[frame->aspect].excuse, ST_MAYBE_THE_MACHINE);
    st_comparison_free(&comparison);
}

TEST(a_parent_is_judged_without_its_waiting_and_its_mean_keeps_it)
{
    struct st_comparison comparison =
        play_match((struct match){.old = {.exchange_ms = 2}, .new = {.exchange_ms = 9}}, 0);
    const struct st_change *frame = change_in(&comparison, "frame");
    ck_assert_int_eq(change_in(&comparison, "exchange")->verdict, ST_VERDICT_WAITING);
    ck_assert_double_eq_tol(frame->of[ST_TYPICAL].amount[ST_NEW], 6 * MS, 0.2 * MS);
    ck_assert_double_eq_tol(frame->of[ST_MEAN].amount[ST_NEW] - frame->of[ST_TOTAL].amount[ST_NEW],
                            9 * MS, 1);
    st_comparison_free(&comparison);
}

/* Each side lies just across a bucket's edge, so the buckets' middles are 9% apart. */
TEST(the_typical_time_is_finer_than_a_histogram)
{
    const uint64_t ns[ST_SIDES] = {(33 << 15) - 200, (35 << 15) + 200};
    struct steptrace_profile *runs[ST_SIDES];
    for (int side = 0; side < ST_SIDES; side++) {
        scene_start();
        for (int i = 0; i < 3000; i++) {
            STEPTRACE_ITERATION_BEGIN("frame");
            script_step("draw", i == 7 ? ns[side] / 2 : i == 8 ? 2 * ns[side] : ns[side]);
            STEPTRACE_ITERATION_END("frame");
        }
        runs[side] = scene_profile();
    }
    struct st_comparison comparison = compare_repeats(runs, runs + 1, 1);
    for (int side = 0; side < ST_SIDES; side++) {
        ck_assert_double_eq(change_in(&comparison, "draw")->of[ST_TYPICAL].amount[side], ns[side]);
        st_profile_free(runs[side]);
    }
    st_comparison_free(&comparison);
}
