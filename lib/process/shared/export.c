#include "process/shared/export.h"

#include <stdlib.h>

#include "base/order.h"
#include "process/shared/export_functions.h"
#include "process/shared/export_implicit.h"
#include "process/shared/export_iterations.h"
#include "process/shared/export_trace.h"
#include "process/shared/gpu.h"
#include "process/shared/loop_history.h"
#include "process/shared/problems.h"
#include "profile/keep.h"

/* A row or a value, to be sorted into the order that reports have. */
struct ranked {
    st_wide key;
    uint32_t number;
};

static int by_key(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return ST_COMPARE(a->key, b->key);
}

static bool copy_series(const struct st_loop_state *loop_state, struct st_series **copy,
                        const struct st_series *series)
{
    if (series && series->occurred && !*copy)
        return (*copy = st_history_export(loop_state, series)) != NULL;
    return true;
}

static bool export_objects(const struct st_export *export, const struct st_objects *from,
                           struct st_row *row)
{
    if (!from || row->objects)
        return true;
    if (!(row->objects = malloc(sizeof *from)))
        return false;
    *row->objects = *from;
    for (size_t i = 0; i < from->count; i++)
        if (!(row->objects->items[i].name =
                  st_profile_string(export->profile, from->items[i].name)))
            return false;
    return true;
}

static bool pool_figures(const struct st_loop_state_row *from, enum st_scope scope,
                         struct st_figures *into)
{
    struct st_figures pooled = {.gpu.pending = from->gpu ? from->gpu->pending : 0};
    const struct st_figures *rest = scope == ST_SCOPE_RUN ? from->closed
                                    : from->open          ? &from->open->last_parts
                                                          : NULL;
    bool ok = st_figures_merge(&pooled, &from->window) &&
              (!from->open || st_figures_merge(&pooled, &from->open->so_far[scope])) &&
              (!rest || st_figures_merge(&pooled, rest));
    if (pooled.threads.count && from->closed)
        pooled.threads.count = ST_MAX(pooled.threads.count, from->closed->threads.count);
    st_finish_threads(&pooled);
    /* Two names are one row here if they differ only as a bad byte does from its spelling. */
    ok = ok && st_figures_merge(&pooled, into);
    st_figures_free(into);
    *into = pooled;
    return ok;
}

static bool export_figures(const struct st_export *export, const struct st_loop_state *loop_state,
                           const struct st_loop_state_row *from, enum st_scope scope,
                           struct st_row *row)
{
    row->is_wait = st_loop_state_row_waits(loop_state, from - loop_state->rows);
    if (!pool_figures(from, scope, &row->figures))
        return false;
    if (scope == ST_SCOPE_WINDOW)
        return true;
    row->misses = from->misses;
    if (export->figures_only)
        return true;
    if (from->gpu && from->gpu->history && from->gpu->sums[0].used && !row->gpu_history &&
        !(row->gpu_history = st_gpu_history(loop_state, from->gpu)))
        return false;
    return export_objects(export, from->objects, row) &&
           copy_series(loop_state, &row->history, from->history);
}

/* Lists the rows that have figures and their ancestors: parents first, siblings as they appeared.
 */
static size_t rank_rows(const struct st_loop_state *loop_state, enum st_scope scope,
                        uint32_t *places, struct ranked *ranked)
{
    size_t count = 0;
    for (uint32_t row = loop_state->row_index.count; row-- > 1;) {
        const struct st_loop_state_row *entry = &loop_state->rows[row];
        bool needed = places[row] || st_loop_state_row_has_figures(entry, scope);
        places[row] = ST_NONE;
        if (needed) {
            places[entry->parent] = true;
            ranked[count++] = (struct ranked){
                (st_wide)entry->depth << 96 | (st_wide)entry->first_ns << 32 | entry->order, row};
        }
    }
    places[0] = 0;
    qsort(ranked, count, sizeof *ranked, by_key);
    return count;
}

static bool export_rows(struct st_export *export, const struct st_loop_state *loop_state,
                        enum st_scope scope, uint32_t *places, struct st_loop *loop)
{
    struct ranked *ranked = calloc(loop_state->row_index.count, sizeof *ranked);
    bool ok = ranked && export_figures(export, loop_state, loop_state->rows, scope, loop->rows);
    for (size_t i = 0, count = ok ? rank_rows(loop_state, scope, places, ranked) : 0;
         ok && i < count; i++) {
        const struct st_loop_state_row *from = &loop_state->rows[ranked[i].number];
        const char *name = st_export_name(export, from->name);
        uint32_t row = name ? st_loop_row(loop, places[from->parent], from->kind, name) : ST_NONE;
        places[ranked[i].number] = row;
        ok = row != ST_NONE && export_figures(export, loop_state, from, scope, &loop->rows[row]);
    }
    free(ranked);
    return ok;
}

static bool export_value(struct st_export *export, const struct st_loop_state *loop_state,
                         const struct st_loop_state_value *from, enum st_scope scope,
                         struct st_loop *loop)
{
    const struct st_value_figures *figures = &from->in[scope];
    if (!figures->samples.count && !figures->non_finite)
        return true;
    const char *name = st_export_name(export, from->name);
    struct st_value *value = name ? st_loop_value(loop, name) : NULL;
    if (!value)
        return false;
    st_moments_merge(&value->samples, &figures->samples);
    if (!value->non_finite)
        value->first_non_finite_iteration = figures->first_non_finite_iteration;
    value->non_finite += figures->non_finite;
    return scope == ST_SCOPE_WINDOW || export->figures_only ||
           copy_series(loop_state, &value->history, from->history);
}

static bool export_values(struct st_export *export, const struct st_loop_state *loop_state,
                          enum st_scope scope, struct st_loop *loop)
{
    uint32_t count = loop_state->value_index.count;
    struct ranked *ranked = calloc(count + 1, sizeof *ranked);
    if (!ranked)
        return false;
    for (uint32_t value = 0; value < count; value++)
        ranked[value] = (struct ranked){loop_state->values[value].order, value};
    qsort(ranked, count, sizeof *ranked, by_key);
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = export_value(export, loop_state, &loop_state->values[ranked[i].number], scope, loop);
    free(ranked);
    return ok;
}

static bool export_problems(struct st_export *export, const struct st_loop_state *loop_state,
                            enum st_scope scope, struct st_problems *problems)
{
    for (size_t i = 0; i < loop_state->problem_count; i++) {
        uint32_t name = loop_state->problems[i].name;
        struct st_problem problem = st_loop_state_problem_in(loop_state, i, scope);
        if (!problem.count)
            continue;
        if ((name && !(problem.name = st_export_name(export, name))) ||
            !st_problems_add(problems, &problem))
            return false;
    }
    return true;
}

/* An open iteration is no loss to a window, since a later one will have it. */
static uint64_t unfinished(const struct st_loop_state *loop_state, enum st_scope scope)
{
    return loop_state->in[scope].unfinished +
           (scope == ST_SCOPE_RUN ? loop_state->open_iterations : 0);
}

static bool export_pace(const struct st_export *export, const struct st_loop_state *loop_state,
                        enum st_scope scope, struct st_pace *pace)
{
    struct st_distribution period = pace->period;
    if (scope == ST_SCOPE_RUN)
        *pace = loop_state->pace;
    pace->period = period;
    pace->budget = loop_state->in[scope].budget;
    pace->budget.budget_ns = loop_state->policy.budget_ns;
    st_pace_set_rank(pace, export->profile->run.rank);
    return st_distribution_merge(&pace->period, &loop_state->in[ST_SCOPE_WINDOW].period) &&
           (scope == ST_SCOPE_WINDOW ||
            st_distribution_merge(&pace->period, &loop_state->in[ST_SCOPE_RUN].period));
}

static bool export_iterations(struct st_export *export, const struct st_loop_state *loop_state,
                              enum st_scope scope, struct st_loop *loop)
{
    loop->warmup_iterations += loop_state->in[scope].warmup_iterations;
    loop->warmup_ns += loop_state->in[scope].warmup_ns;
    loop->unfinished += unfinished(loop_state, scope);
    loop->ended += loop_state->ended;
    loop->history.first_iteration = loop_state->policy.first_iteration;
    if (!export_pace(export, loop_state, scope, &loop->pace))
        return false;
    /* Two names are one here if they differ only as a bad byte does from its spelling. */
    if (loop->has_last || !loop_state->last || export->figures_only)
        return true;
    loop->has_last = true;
    bool ok = st_export_trace(export, loop_state->last, &loop->last);
    if (scope == ST_SCOPE_WINDOW)
        return ok;
    loop->history = st_history_of(loop_state);
    ok = ok && (!loop_state->memory ||
                st_loop_set_memory(loop, loop_state->memory, export->profile->run.rank));
    for (size_t i = 0; ok && i < loop_state->slowest_count; i++)
        ok = st_export_trace(export, loop_state->slowest[i], &loop->slowest[loop->slowest_count++]);
    return ok && st_export_iterations(export, loop_state, loop);
}

static bool has_content(const struct st_loop_state *loop_state, enum st_scope scope)
{
    if (st_loop_state_is_implicit(loop_state))
        return st_implicit_has_content(loop_state, scope);
    bool any = loop_state->in[scope].warmup_iterations || unfinished(loop_state, scope);
    for (uint32_t row = 0; !any && row < loop_state->row_index.count; row++)
        any = st_loop_state_row_has_figures(&loop_state->rows[row], scope);
    for (uint32_t i = 0; !any && i < loop_state->value_index.count; i++)
        any = loop_state->values[i].in[scope].samples.count ||
              loop_state->values[i].in[scope].non_finite;
    for (size_t i = 0; !any && i < loop_state->problem_count; i++)
        any = loop_state->problems[i].in[scope].count;
    return any;
}

static bool export_loop(struct st_export *export, const struct st_loop_state *loop_state,
                        enum st_scope scope, uint64_t now_ns)
{
    if (!has_content(loop_state, scope))
        return export_problems(export, loop_state, scope, &export->profile->problems);

    bool implicit = st_loop_state_is_implicit(loop_state);
    const char *name = st_export_name(export, loop_state->name);
    struct st_loop *loop = name ? st_profile_loop(export->profile, name, implicit) : NULL;
    uint32_t *places = calloc(loop_state->row_index.count, sizeof *places);
    export->places = places;
    bool ok = loop && places && export_rows(export, loop_state, scope, places, loop) &&
              export_problems(export, loop_state, scope, &loop->problems) &&
              (implicit ? st_implicit_export(export, loop_state, scope, now_ns, loop)
                        : export_values(export, loop_state, scope, loop) &&
                              export_iterations(export, loop_state, scope, loop)) &&
              (scope == ST_SCOPE_WINDOW || export->figures_only ||
               st_export_functions(export, loop_state, loop)) &&
              st_loop_order(loop);
    free(places);
    return ok;
}

static bool export_losses(const struct st_run_state *run_state, enum st_scope scope,
                          struct steptrace_profile *profile)
{
    struct st_problem lost = {.kind = ST_PROBLEM_LIMIT, .limits = 1U << ST_LIMIT_MEMORY};
    lost.count = run_state->lost - (scope == ST_SCOPE_RUN ? 0 : run_state->lost_before_window);
    return !lost.count || st_problems_add(&profile->problems, &lost);
}

static bool covers(enum st_extent extent, const struct st_loop_state *loop_state)
{
    return extent != ST_EXTENT_DUE_WINDOW || loop_state->report_due;
}

bool st_export_quantities(const struct st_run_state *run_state, struct steptrace_profile *profile)
{
    const struct st_meters *meters = run_state->rules.meters;
    for (size_t i = 0; i < meters->added_count; i++) {
        struct st_quantity quantity = *meters->added[i];
        quantity.is_estimate = meters->estimated >> (ST_FIXED_QUANTITIES + i) & 1;
        if (st_profile_quantity(profile, &quantity) == ST_NONE)
            return false;
    }
    return true;
}

bool st_export(struct st_run_state *run_state, enum st_extent extent, uint64_t now_ns,
               struct steptrace_profile *profile)
{
    enum st_scope scope = extent <= ST_EXTENT_RUN_FIGURES ? ST_SCOPE_RUN : ST_SCOPE_WINDOW;
    struct st_export export = {.run_state = run_state,
                               .profile = profile,
                               .figures_only = extent == ST_EXTENT_RUN_FIGURES};

    bool ok = export_losses(run_state, scope, profile) &&
              (!export.figures_only || st_profile_note_figures_only(profile));

    ok = ok && st_export_quantities(run_state, profile);
    profile->run.sampling =
        (struct st_sampling){run_state->samples, run_state->unsampled_ns / ST_SAMPLE_PERIOD_NS,
                             run_state->unsampled_threads};

    /* The implicit loop is the first loop's state, and the last loop. */
    for (size_t i = 1; ok && i <= run_state->loop_count; i++) {
        const struct st_loop_state *loop_state = run_state->loops[i % run_state->loop_count];
        if (!profile->run.first_loop && loop_state->begun)
            ok = (profile->run.first_loop = st_export_name(&export, loop_state->name)) != NULL;
        ok = ok && (!covers(extent, loop_state) || export_loop(&export, loop_state, scope, now_ns));
    }
    st_export_free(&export);
    return ok && st_keep_trace_budget(profile);
}

void st_export_close_window(struct st_run_state *run_state, enum st_extent extent, uint64_t now_ns)
{
    run_state->lost_before_window = run_state->lost;
    for (size_t i = 0; i < run_state->loop_count; i++) {
        struct st_loop_state *loop_state = run_state->loops[i];
        if (!covers(extent, loop_state))
            continue;
        if (st_loop_state_is_implicit(loop_state))
            st_implicit_close_window(&run_state->implicit, now_ns);
        st_loop_state_close_window(loop_state);
    }
}
