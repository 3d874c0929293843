/* Matches the runs' rows by path and measures each change. verdicts.c judges them. */
#include "analyse/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analyse/noise.h"
#include "analyse/verdicts.h"
#include "base/array.h"

/* Code placement and a clock's granularity move a call's time by about this much. */
static const double real_clock_floor_ns = 20;

/* One run's version of the loop at hand. */
struct member {
    enum st_side side;
    const struct steptrace_profile *profile;
    const struct st_loop *loop; /* or NULL */
    uint32_t *rows;             /* for each row of the tree, the run's own or ST_NONE */
};

struct matcher {
    struct st_comparison *comparison;
    struct member *members;
    size_t member_count;
    bool real_clock;
    double loop_ns; /* the longer side's iteration */
    double work[ST_HISTORY_POINTS];
};

/* One side's runs of one row. */
struct summary {
    struct st_moments ns;
    double calls;           /* per iteration, in the run with most */
    struct st_measure last; /* the last run that has it */
};

static bool add_paths(struct steptrace_profile *tree, const struct st_loop *from)
{
    if (!st_loop_iterations(from))
        return true;
    const char *name = st_profile_string(tree, from->name);
    struct st_loop *loop = name ? st_profile_loop(tree, name, from->implicit) : NULL;
    uint32_t *place = calloc(from->row_count, sizeof *place);
    bool ok = loop && place;
    for (size_t i = 1; ok && i < from->row_count; i++) {
        const struct st_row *row = &from->rows[i];
        ok = (name = st_profile_string(tree, row->name)) &&
             (place[i] = st_loop_row(loop, place[row->parent], row->kind, name)) != ST_NONE;
    }
    free(place);
    return ok;
}

static bool match(struct member *member, const struct st_loop *paths)
{
    const char *name = st_profile_find_string(member->profile, paths->name);
    member->loop = st_profile_find_loop(member->profile, name, paths->implicit);
    if (member->loop && !st_loop_iterations(member->loop))
        member->loop = NULL;
    free(member->rows);
    member->rows = calloc(paths->row_count, sizeof *member->rows);
    for (size_t i = 1; member->loop && member->rows && i < paths->row_count; i++) {
        const struct st_row *row = &paths->rows[i];
        uint32_t parent = member->rows[row->parent];
        name = st_profile_find_string(member->profile, row->name);
        member->rows[i] = st_loop_find_row(member->loop, parent, row->kind, name);
    }
    return member->rows != NULL;
}

static struct summary summarise(const struct matcher *matcher, enum st_side side, uint32_t index,
                                bool gpu)
{
    struct summary summary = {0};
    for (size_t i = 0; i < matcher->member_count; i++) {
        const struct member *member = &matcher->members[i];
        if (member->side != side || !member->loop)
            continue;
        uint32_t own = member->rows[index];
        struct st_measure measure = {member->loop, own == ST_NONE ? NULL : &member->loop->rows[own],
                                     gpu};
        /* A step that did not run took no time, but GPU time that was not measured is unknown. */
        if (gpu && measure.row && !measure.row->figures.gpu.call.count)
            continue;
        st_moments_add(&summary.ns, st_measure_ns(&measure));
        if (measure.row) {
            summary.last = measure;
            summary.calls = fmax(summary.calls, (double)measure.row->figures.call.count /
                                                    (double)st_loop_iterations(member->loop));
        }
    }
    return summary;
}

static void estimate_noise(struct matcher *matcher, const struct summary *sides,
                           struct st_change *change)
{
    const struct st_moments *old = &sides[ST_OLD].ns, *new = &sides[ST_NEW].ns;
    double freedom = (double)(old->count + new->count - 2);
    if (!freedom) {
        change->uncertainty =
            st_noise_within(&sides[ST_OLD].last, &sides[ST_NEW].last, matcher->work);
        return;
    }
    long double squares =
        old->squares / (old->mean * old->mean) + new->squares / (new->mean *new->mean);
    change->pooling = 1 / (double)old->count + 1 / (double)new->count;
    change->uncertainty =
        (struct st_uncertainty){(double)squares / freedom * change->pooling, freedom};
}

static bool is_tiny(const struct matcher *matcher, const struct summary *sides,
                    const struct st_change *change)
{
    double ns = fmax(change->ns[ST_OLD], change->ns[ST_NEW]);
    double floor_ns = real_clock_floor_ns * fmin(sides[ST_OLD].calls, sides[ST_NEW].calls);
    return ns < matcher->comparison->options.min_share * matcher->loop_ns ||
           (matcher->real_clock && fabs(change->change) > matcher->comparison->options.threshold &&
            fabs(change->ns[ST_NEW] - change->ns[ST_OLD]) < floor_ns);
}

static bool compare_row(struct matcher *matcher, const struct st_loop *loop, uint32_t row, bool gpu)
{
    struct summary sides[ST_SIDES];
    struct st_change change = {loop, row, gpu, ST_VERDICT_SAME, {NAN, NAN},
                               NAN,  NAN, NAN, {0, 0},          0};
    for (enum st_side side = ST_OLD; side < ST_SIDES; side++) {
        sides[side] = summarise(matcher, side, row, gpu);
        if (sides[side].last.row && loop->rows[row].kind != ST_KIND_MARK)
            change.ns[side] = st_moments_mean(&sides[side].ns);
    }
    if (row == 0 && !gpu)
        matcher->loop_ns = fmax(change.ns[ST_OLD], change.ns[ST_NEW]);

    if (!sides[ST_OLD].last.row && !sides[ST_NEW].last.row)
        return true;
    if (!sides[ST_OLD].last.row || !sides[ST_NEW].last.row) {
        change.verdict = sides[ST_NEW].last.row ? ST_VERDICT_ADDED : ST_VERDICT_REMOVED;
    } else if (loop->rows[row].kind == ST_KIND_MARK) {
        return true;
    } else {
        double old = change.ns[ST_OLD], new = change.ns[ST_NEW];
        change.change = new == old ? 0 : (new - old) / old;
        if (is_tiny(matcher, sides, &change))
            change.verdict = ST_VERDICT_TINY;
        else if (old > 0 && new > 0)
            estimate_noise(matcher, sides, &change);
    }
    struct st_comparison *comparison = matcher->comparison;
    if (!ST_RESERVE(comparison->changes, comparison->capacity, comparison->count + 1))
        return false;
    comparison->changes[comparison->count++] = change;
    return true;
}

static bool compare_loop(struct matcher *matcher, struct st_loop *loop)
{
    bool ok = st_loop_order(loop);
    for (size_t i = 0; ok && i < matcher->member_count; i++)
        ok = match(&matcher->members[i], loop);
    for (uint32_t i = 0; ok && i < loop->row_count; i++)
        if (!loop->implicit || loop->rows[i].kind != ST_KIND_LOOP)
            ok = compare_row(matcher, loop, i, false) && compare_row(matcher, loop, i, true);
    return ok;
}

static bool enrol(struct matcher *matcher, enum st_side side, const struct steptrace_profile *run)
{
    matcher->members[matcher->member_count++] = (struct member){.side = side, .profile = run};
    matcher->real_clock |= run->run.clock && strcmp(run->run.clock, "caller") != 0;
    bool ok = true;
    for (size_t i = 0; ok && i < run->loop_count; i++)
        ok = add_paths(matcher->comparison->tree, run->loops[i]);
    return ok;
}

bool st_compare(const struct st_runs runs[ST_SIDES], const struct st_compare_options *options,
                struct st_comparison *comparison)
{
    *comparison = (struct st_comparison){.options = *options,
                                         .runs = {runs[ST_OLD].count, runs[ST_NEW].count},
                                         .tree = st_profile_new()};
    struct matcher matcher = {
        .comparison = comparison,
        .members = calloc(runs[ST_OLD].count + runs[ST_NEW].count, sizeof *matcher.members)};
    bool ok = comparison->tree && matcher.members;

    for (enum st_side side = ST_OLD; side < ST_SIDES; side++)
        for (size_t i = 0; ok && i < runs[side].count; i++)
            ok = enrol(&matcher, side, runs[side].items[i]);
    for (size_t i = 0; ok && i < comparison->tree->loop_count; i++)
        ok = compare_loop(&matcher, comparison->tree->loops[i]);
    if (ok)
        comparison->tree->run.unit = runs[ST_NEW].items[0]->run.unit;

    for (size_t i = 0; i < matcher.member_count; i++)
        free(matcher.members[i].rows);
    free(matcher.members);
    return ok && st_judge(comparison);
}

void st_comparison_free(struct st_comparison *comparison)
{
    st_profile_free(comparison->tree);
    free(comparison->changes);
    *comparison = (struct st_comparison){0};
}
