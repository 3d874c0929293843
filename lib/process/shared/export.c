#include "process/shared/export.h"

#include <stdlib.h>

#include "process/shared/export_implicit.h"
#include "process/shared/gpu.h"
#include "process/shared/loop_history.h"
#include "process/thread/mistakes.h"
#include "profile/keep.h"

const char *st_export_name(struct st_export *export, uint32_t name)
{
    if (!ST_RESERVE(export->names, export->name_capacity, (size_t)name + 1))
        return NULL;
    if (!export->names[name])
        export->names[name] =
            st_profile_string(export->profile, st_ledger_loop_name(export->ledger, name));
    return export->names[name];
}

/* A row or a value, to be sorted into the order that reports have. */
struct ranked {
    st_wide key;
    uint32_t number;
};

static int by_key(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

static bool copy_series(const struct st_account *account, struct st_series **copy,
                        const struct st_series *series)
{
    if (series && series->occurred && !*copy)
        return (*copy = st_history_export(account, series)) != NULL;
    return true;
}

static bool export_figures(const struct st_export *export, const struct st_account *account,
                           const struct st_account_row *from, enum st_scope scope,
                           struct st_row *row)
{
    if (from->gpu)
        row->figures.gpu.pending += from->gpu->pending;
    if (!st_figures_merge(&row->figures, &from->window) ||
        (from->open && !st_figures_merge(&row->figures, &from->open->so_far[scope])))
        return false;
    if (scope == ST_SCOPE_WINDOW)
        return !from->open || st_figures_merge(&row->figures, &from->open->last_parts);
    if (!st_figures_merge(&row->figures, &from->closed))
        return false;
    if (export->figures_only)
        return true;
    if (from->gpu && from->gpu->history && from->gpu->sums[0].used && !row->gpu_history &&
        !(row->gpu_history = st_gpu_history(account, from->gpu)))
        return false;
    return copy_series(account, &row->history, from->history);
}

/* Lists the rows that have figures and their ancestors: parents first, siblings as they appeared.
 */
static size_t rank_rows(const struct st_account *account, enum st_scope scope, uint32_t *places,
                        struct ranked *ranked)
{
    size_t count = 0;
    for (uint32_t row = account->row_index.count; row-- > 1;) {
        const struct st_account_row *entry = &account->rows[row];
        bool needed = places[row] || st_account_row_has_figures(entry, scope);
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

static bool export_rows(struct st_export *export, const struct st_account *account,
                        enum st_scope scope, uint32_t *places, struct st_loop *loop)
{
    struct ranked *ranked = calloc(account->row_index.count, sizeof *ranked);
    bool ok = ranked && export_figures(export, account, account->rows, scope, loop->rows);
    for (size_t i = 0, count = ok ? rank_rows(account, scope, places, ranked) : 0; ok && i < count;
         i++) {
        const struct st_account_row *from = &account->rows[ranked[i].number];
        const char *name = st_export_name(export, from->name);
        uint32_t row = name ? st_loop_row(loop, places[from->parent], from->kind, name) : ST_NONE;
        places[ranked[i].number] = row;
        ok = row != ST_NONE && export_figures(export, account, from, scope, &loop->rows[row]);
    }
    free(ranked);
    return ok;
}

static bool export_value(struct st_export *export, const struct st_account *account,
                         const struct st_account_value *from, enum st_scope scope,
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
           copy_series(account, &value->history, from->history);
}

static bool export_values(struct st_export *export, const struct st_account *account,
                          enum st_scope scope, struct st_loop *loop)
{
    uint32_t count = account->value_index.count;
    struct ranked *ranked = calloc(count + 1, sizeof *ranked);
    if (!ranked)
        return false;
    for (uint32_t value = 0; value < count; value++)
        ranked[value] = (struct ranked){account->values[value].order, value};
    qsort(ranked, count, sizeof *ranked, by_key);
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++)
        ok = export_value(export, account, &account->values[ranked[i].number], scope, loop);
    free(ranked);
    return ok;
}

static bool export_problems(struct st_export *export, const struct st_account *account,
                            enum st_scope scope, struct st_problems *problems)
{
    for (size_t i = 0; i < account->problem_count; i++) {
        const struct st_account_problem *from = &account->problems[i];
        struct st_problem problem = {from->kind,
                                     NULL,
                                     from->in[scope].count,
                                     from->in[scope].first_iteration,
                                     from->in[scope].limits,
                                     from->cause};
        if (!problem.count)
            continue;
        if (!problem.cause && problem.kind != ST_PROBLEM_LIMIT)
            problem.cause = st_mistake_cause(export->ledger, from->name);
        if ((from->name && !(problem.name = st_export_name(export, from->name))) ||
            !st_problems_add(problems, &problem))
            return false;
    }
    return true;
}

/* An open iteration is no loss to a window, since a later one will have it. */
static uint64_t unfinished(const struct st_account *account, enum st_scope scope)
{
    return account->in[scope].unfinished + (scope == ST_SCOPE_RUN ? account->open_iterations : 0);
}

static bool export_iterations(struct st_export *export, const struct st_account *account,
                              enum st_scope scope, struct st_loop *loop)
{
    loop->warmup_iterations += account->in[scope].warmup_iterations;
    loop->warmup_ns += account->in[scope].warmup_ns;
    loop->unfinished += unfinished(account, scope);
    loop->ended += account->ended;
    /* Two names are one here if they differ only as a bad byte does from its spelling. */
    if (loop->has_last || !account->last || export->figures_only)
        return true;
    loop->has_last = true;
    bool ok = st_export_trace(export, account->last, &loop->last);
    if (scope == ST_SCOPE_WINDOW)
        return ok;
    loop->history = st_history_of(account);
    for (size_t i = 0; ok && i < account->slowest_count; i++)
        ok = st_export_trace(export, account->slowest[i], &loop->slowest[loop->slowest_count++]);
    return ok;
}

static bool has_content(const struct st_account *account, enum st_scope scope)
{
    if (st_account_is_implicit(account))
        return st_implicit_has_content(account, scope);
    bool any = account->in[scope].warmup_iterations || unfinished(account, scope);
    for (uint32_t row = 0; !any && row < account->row_index.count; row++)
        any = st_account_row_has_figures(&account->rows[row], scope);
    for (uint32_t i = 0; !any && i < account->value_index.count; i++)
        any = account->values[i].in[scope].samples.count || account->values[i].in[scope].non_finite;
    for (size_t i = 0; !any && i < account->problem_count; i++)
        any = account->problems[i].in[scope].count;
    return any;
}

static bool export_loop(struct st_export *export, const struct st_account *account,
                        enum st_scope scope, uint64_t now_ns)
{
    if (!has_content(account, scope))
        return export_problems(export, account, scope, &export->profile->problems);

    bool implicit = st_account_is_implicit(account);
    const char *name = st_export_name(export, account->name);
    struct st_loop *loop = name ? st_profile_loop(export->profile, name, implicit) : NULL;
    uint32_t *places = calloc(account->row_index.count, sizeof *places);
    export->places = places;
    bool ok = loop && places && export_rows(export, account, scope, places, loop) &&
              export_problems(export, account, scope, &loop->problems) &&
              (implicit ? st_implicit_export(export, account, scope, now_ns, loop)
                        : export_values(export, account, scope, loop) &&
                              export_iterations(export, account, scope, loop)) &&
              st_loop_order(loop);
    free(places);
    return ok;
}

static bool export_losses(const struct st_ledger *ledger, enum st_scope scope,
                          struct steptrace_profile *profile)
{
    struct st_problem lost = {.kind = ST_PROBLEM_LIMIT, .limits = 1U << ST_LIMIT_MEMORY};
    lost.count = ledger->lost - (scope == ST_SCOPE_RUN ? 0 : ledger->lost_before_window);
    return !lost.count || st_problems_add(&profile->problems, &lost);
}

static bool covers(enum st_extent extent, const struct st_account *account)
{
    return extent != ST_EXTENT_DUE_WINDOW || account->report_due;
}

bool st_export(struct st_ledger *ledger, enum st_extent extent, uint64_t now_ns,
               struct steptrace_profile *profile)
{
    enum st_scope scope = extent <= ST_EXTENT_RUN_FIGURES ? ST_SCOPE_RUN : ST_SCOPE_WINDOW;
    struct st_export export = {
        .ledger = ledger, .profile = profile, .figures_only = extent == ST_EXTENT_RUN_FIGURES};
    struct st_problem left_out = {.kind = ST_PROBLEM_LIMIT,
                                  .cause = ST_CAUSE_FIGURES_ONLY,
                                  .count = 1,
                                  .limits = 1U << ST_LIMIT_MEMORY};
    bool ok = export_losses(ledger, scope, profile) &&
              (!export.figures_only || st_problems_add(&profile->problems, &left_out));

    /* The implicit loop is the first account, and the last loop. */
    for (size_t i = 1; ok && i <= ledger->account_count; i++) {
        const struct st_account *account = ledger->accounts[i % ledger->account_count];
        if (!profile->run.first_loop && account->begun)
            ok = (profile->run.first_loop = st_export_name(&export, account->name)) != NULL;
        ok = ok && (!covers(extent, account) || export_loop(&export, account, scope, now_ns));
    }
    free(export.names);
    return ok && st_keep_trace_budget(profile);
}

void st_export_close_window(struct st_ledger *ledger, enum st_extent extent, uint64_t now_ns)
{
    ledger->lost_before_window = ledger->lost;
    for (size_t i = 0; i < ledger->account_count; i++) {
        struct st_account *account = ledger->accounts[i];
        if (!covers(extent, account))
            continue;
        if (st_account_is_implicit(account))
            st_implicit_close_window(&ledger->implicit, now_ns);
        st_account_close_window(account);
    }
}
