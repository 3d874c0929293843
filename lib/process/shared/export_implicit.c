#include "process/shared/export_implicit.h"

static const struct st_sheet *values_in(const struct st_implicit *implicit, enum st_scope scope)
{
    return scope == ST_SCOPE_RUN ? &implicit->meeting.sheet : &implicit->window;
}

bool st_implicit_has_content(const struct st_account *account, enum st_scope scope)
{
    for (uint32_t row = 1; row < account->row_index.count; row++)
        if (account->rows[row].kind != ST_KIND_LOOP &&
            st_account_row_has_figures(&account->rows[row], scope))
            return true;
    return values_in(&account->ledger->implicit, scope)->values.count > 0;
}

static bool export_values(struct st_export *export, const struct st_account *account,
                          const struct st_sheet *sheet, struct st_loop *loop)
{
    for (size_t i = 0; i < sheet->values.count; i++) {
        const char *name = st_export_name(export, account->values[sheet->values.items[i]].name);
        struct st_value *value = name ? st_loop_value(loop, name) : NULL;
        if (!value)
            return false;
        struct st_samples samples = sheet->samples[sheet->values.items[i]];
        st_samples_finish(&samples);
        st_moments_merge(&value->samples, &samples.finite);
        value->non_finite += samples.non_finite;
    }
    return true;
}

/* `cell` is NULL if no call of the row has ended. */
static bool export_row(const struct st_cell *cell, uint64_t offset_ns, struct st_figures *figures)
{
    if (!figures->call.count || figures->iteration.count)
        return true;
    figures->start_sum_ns = offset_ns;
    if (cell && cell->shares.threads > 1 && !cell->shares.has_span)
        figures->threads =
            (struct st_thread_figures){cell->shares.threads, 1, st_cell_imbalance(cell)};
    return st_distribution_add(&figures->iteration,
                               (uint64_t)ST_MIN(figures->call.sum, UINT64_MAX));
}

static bool export_root(struct st_loop *loop, uint64_t duration_ns)
{
    st_wide children_ns = 0;
    for (size_t i = 1; i < loop->row_count; i++) {
        const struct st_figures *child = &loop->rows[i].figures;
        if (loop->rows[i].parent == 0)
            children_ns +=
                child->call.sum - ST_MIN(child->call.sum, child->added_ns + child->worker_ns);
    }
    struct st_figures *root = &loop->rows[0].figures;
    root->self_ns = duration_ns - ST_MIN(duration_ns, children_ns);
    loop->ended = 1;
    return st_distribution_add(&root->call, duration_ns) &&
           st_distribution_add(&root->iteration, duration_ns);
}

bool st_implicit_export(struct st_export *export, const struct st_account *account,
                        enum st_scope scope, uint64_t now_ns, struct st_loop *loop)
{
    const struct st_implicit *implicit = &export->ledger->implicit;
    const struct st_sheet *sheet = &implicit->meeting.sheet;
    uint64_t end_ns = st_implicit_end_ns(implicit, now_ns);
    uint64_t start_ns =
        ST_MAX(implicit->start_ns, scope == ST_SCOPE_RUN ? 0 : implicit->window_start_ns);

    for (uint32_t row = 1; row < account->row_index.count; row++) {
        if (export->places[row] != ST_NONE &&
            !export_row(st_sheet_find(sheet, row),
                        ST_MAX(account->rows[row].first_ns, start_ns) - start_ns,
                        &loop->rows[export->places[row]].figures))
            return false;
    }

    struct st_kept_trace trace = {0, implicit->start_ns, end_ns - implicit->start_ns, sheet->log};
    loop->has_last = !export->figures_only;
    return export_root(loop, ST_MAX(end_ns, start_ns) - start_ns) &&
           export_values(export, account, values_in(implicit, scope), loop) &&
           (!loop->has_last || st_export_trace(export, &trace, &loop->last));
}

void st_implicit_close_window(struct st_implicit *implicit, uint64_t now_ns)
{
    st_sheet_clear_values(&implicit->window);
    implicit->window_start_ns = st_implicit_end_ns(implicit, now_ns);
}
