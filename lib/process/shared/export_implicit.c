#include "process/shared/export_implicit.h"

#include "base/order.h"
#include "process/shared/export_trace.h"

static const struct st_iteration_sums *values_in(const struct st_implicit *implicit,
                                                 enum st_scope scope)
{
    return scope == ST_SCOPE_RUN ? &implicit->inbox.sums : &implicit->window;
}

bool st_implicit_has_content(const struct st_loop_state *loop_state, enum st_scope scope)
{
    for (uint32_t row = 1; row < loop_state->row_index.count; row++)
        if (loop_state->rows[row].kind != ST_KIND_LOOP &&
            st_loop_state_row_has_figures(&loop_state->rows[row], scope))
            return true;
    return values_in(&loop_state->run_state->implicit, scope)->values.count > 0;
}

static bool export_values(struct st_export *export, const struct st_loop_state *loop_state,
                          const struct st_iteration_sums *sums, struct st_loop *loop)
{
    for (size_t i = 0; i < sums->values.count; i++) {
        const char *name = st_export_name(export, loop_state->values[sums->values.items[i]].name);
        struct st_value *value = name ? st_loop_value(loop, name) : NULL;
        if (!value)
            return false;
        struct st_value_samples samples = sums->samples[sums->values.items[i]];
        st_value_samples_finish(&samples);
        st_moments_merge(&value->samples, &samples.finite);
        value->non_finite += samples.non_finite;
    }
    return true;
}

/* `row_sums` is NULL if no call of the row has ended. */
static bool export_row(const struct st_row_sums *row_sums, uint64_t offset_ns,
                       struct st_figures *figures)
{
    if (!figures->call.count || figures->iteration.count)
        return true;
    figures->start_sum_ns = offset_ns;
    if (!st_distribution_add(&figures->iteration, (uint64_t)ST_MIN(figures->call.sum, UINT64_MAX)))
        return false;
    if (row_sums && row_sums->shares.threads > 1) {
        st_row_sums_count_threads(row_sums, &figures->threads);
        st_finish_threads(figures);
    }
    return true;
}

static bool export_root(struct st_loop *loop, uint64_t duration_ns)
{
    st_wide children_ns = 0;
    for (size_t i = 1; i < loop->row_count; i++)
        if (loop->rows[i].parent == 0)
            children_ns += st_ns_within_parent(&loop->rows[i].figures);
    struct st_figures *root = &loop->rows[0].figures;
    root->self_ns = ST_MINUS_OR_0(duration_ns, children_ns);
    loop->ended = 1;
    return st_distribution_add(&root->call, duration_ns) &&
           st_distribution_add(&root->iteration, duration_ns);
}

bool st_implicit_export(struct st_export *export, const struct st_loop_state *loop_state,
                        enum st_scope scope, uint64_t now_ns, struct st_loop *loop)
{
    const struct st_implicit *implicit = &export->run_state->implicit;
    const struct st_iteration_sums *sums = &implicit->inbox.sums;
    uint64_t end_ns = st_implicit_end_ns(implicit, now_ns);
    uint64_t start_ns =
        ST_MAX(implicit->start_ns, scope == ST_SCOPE_RUN ? 0 : implicit->window_start_ns);

    for (uint32_t row = 1; row < loop_state->row_index.count; row++) {
        if (export->places[row] != ST_NONE &&
            !export_row(st_sums_find(sums, row),
                        ST_MAX(loop_state->rows[row].first_ns, start_ns) - start_ns,
                        &loop->rows[export->places[row]].figures))
            return false;
    }

    struct st_kept_trace trace = {0, implicit->start_ns, end_ns - implicit->start_ns, sums->raw};
    loop->has_last = !export->figures_only;
    return export_root(loop, ST_MINUS_OR_0(end_ns, start_ns)) &&
           export_values(export, loop_state, values_in(implicit, scope), loop) &&
           (!loop->has_last || st_export_trace(export, &trace, &loop->last));
}

void st_implicit_close_window(struct st_implicit *implicit, uint64_t now_ns)
{
    st_sums_clear_values(&implicit->window);
    implicit->window_start_ns = st_implicit_end_ns(implicit, now_ns);
}
