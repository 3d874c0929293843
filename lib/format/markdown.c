/* The `markdown` format: a table for each loop, of GPU, CPU and wall time and of quantities. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "format/printers.h"
#include "text/grid.h"
#include "text/labels.h"
#include "text/number.h"
#include "text/wording.h"
#include "view/efficiency.h"
#include "view/loop_view.h"
#include "view/pace_view.h"

static const struct st_column fixed_columns[] = {
    {"step", .left = true}, {"kind", .left = true},  {.title = "calls"},    {.title = "GPU"},
    {.title = "CPU"},       {.title = "wall"},       {.title = "CPU/wall"}, {.title = "GB/s"},
    {.title = "bytes"},     {.title = "bytes/call"},
};

/* Each further quantity has one column. */
enum { FURTHER_QUANTITIES = ST_MOST_QUANTITIES - ST_FIXED_QUANTITIES };
_Static_assert(ST_COUNT(fixed_columns) + FURTHER_QUANTITIES <= ST_GRID_COLUMNS, "too many columns");

static void add_gpu_time(struct st_grid *grid, const struct st_row_view *view, enum st_unit unit)
{
    char text[160] = "";
    if (view->gpu.count)
        st_append_text(text, sizeof text, "%s", st_duration_text(view->gpu.value, unit).text);
    if (view->gpu_pending)
        st_append_text(text, sizeof text, "%s%" PRIu64 " pending", *text ? ", " : "",
                       view->gpu_pending);
    if (view->gpu_unmeasured)
        st_append_text(text, sizeof text, "%s%" PRIu64 " unmeasured", *text ? ", " : "",
                       view->gpu_unmeasured);
    st_grid_cell(grid, text);
}

static struct st_number exactly(struct st_mean mean)
{
    return st_quotient_text(mean.total, mean.count);
}

static void add_amount(struct st_grid *grid, const struct steptrace_profile *profile,
                       uint32_t quantity, struct st_quantity_view view)
{
    struct st_number text = profile->quantities[quantity].unit == ST_IN_NS
                                ? st_duration_text(view.per_iteration.value, profile->run.unit)
                                : exactly(view.per_iteration);
    st_grid_cell(grid, view.present ? text.text : "");
}

static void add_figures(struct st_grid *grid, const struct steptrace_profile *profile,
                        const struct st_loop *loop, const struct st_row_view *view)
{
    const struct st_row *row = view->row;
    struct st_quantity_view cpu = st_view_quantity(profile, loop, view, ST_QUANTITY_CPU);
    struct st_quantity_view bytes = st_view_quantity(profile, loop, view, ST_QUANTITY_BYTES);
    st_grid_cellf(grid, "%s%s", st_kind_names[row->kind], st_row_notes(row));
    st_grid_cell(grid, st_count_text(view->calls.value).text);
    if (row->kind == ST_KIND_MARK)
        return;
    add_gpu_time(grid, view, profile->run.unit);
    add_amount(grid, profile, ST_QUANTITY_CPU, cpu);
    st_grid_cell(grid, st_duration_text(view->time.value, profile->run.unit).text);
    st_grid_cell(grid, cpu.present ? st_decimal_text(cpu.rate, 2).text : "");
    st_grid_cell(grid, bytes.present ? st_count_text(bytes.rate).text : "");
    add_amount(grid, profile, ST_QUANTITY_BYTES, bytes);
    st_grid_cell(grid, bytes.present ? exactly(bytes.per_call).text : "");
    for (uint32_t at = ST_FIXED_QUANTITIES; at < profile->quantity_count; at++)
        add_amount(grid, profile, at, st_view_quantity(profile, loop, view, at));
}

static bool print_rows(struct st_buffer *out, const struct steptrace_profile *profile,
                       const struct st_loop *loop, struct st_labels *labels)
{
    struct st_row_view *rows = st_view_rows(loop);
    if (!rows)
        return false;
    struct st_column columns[ST_GRID_COLUMNS];
    struct st_grid grid = {.columns = memcpy(columns, fixed_columns, sizeof fixed_columns),
                           .column_count = ST_COUNT(fixed_columns)};
    for (uint32_t at = ST_FIXED_QUANTITIES; at < profile->quantity_count; at++)
        columns[grid.column_count++] =
            (struct st_column){profile->quantities[at].title, .optional = true};
    for (size_t i = 0; i < loop->row_count; i++) {
        st_grid_row(&grid, ST_STYLE_PLAIN, loop->rows[i].depth);
        st_grid_cell(&grid, st_label(labels, loop->rows[i].name, ST_LABEL_MAX_WIDTH).text);
        add_figures(&grid, profile, loop, &rows[i]);
    }
    free(rows);
    return st_grid_print_markdown(&grid, out);
}

static bool print_pace(struct st_buffer *out, const struct st_run *run, const struct st_loop *loop,
                       struct st_labels *labels)
{
    const char *before = "\n- ";
    for (int part = 0; part < ST_PACE_PARTS; part++) {
        struct st_buffer line = {0};
        if (!st_pace_writers[part](&line, run, loop, labels))
            continue;
        char *text = st_buffer_take(&line, NULL);
        if (!text)
            return false;
        st_put(out, before);
        st_text_write_markdown(out, text);
        st_put_char(out, '\n');
        free(text);
        before = "- ";
    }
    return true;
}

static bool print_loop(struct st_buffer *out, const struct steptrace_profile *profile,
                       const struct st_loop *loop, struct st_labels *labels)
{
    const struct st_run *run = &profile->run;
    st_put(out, "### ");
    st_text_write_markdown(out, st_label(labels, loop->name, ST_LABEL_MAX_WIDTH).text);
    st_put(out, " (");
    st_write_scope(out, run);
    st_put(out, ")\n\nCovers ");
    st_write_iterations(out, run, loop);
    bool has_figures = st_loop_iterations(loop) || loop->row_count > 1;
    st_put(out, has_figures ? "." : ", so there are no statistics.");
    if (loop->unfinished) {
        st_put_char(out, ' ');
        st_write_unfinished(out, loop);
    }
    if (st_loop_iterations(loop) && !loop->implicit)
        st_put(out, " Calls, times and bytes are per iteration.");
    struct st_efficiency efficiency;
    if (st_view_efficiency(profile, loop, &efficiency)) {
        st_put_char(out, ' ');
        st_write_efficiency(out, &efficiency);
    }
    st_put(out, has_figures ? "\n\n" : "\n");
    return !has_figures ||
           (print_rows(out, profile, loop, labels) && print_pace(out, run, loop, labels));
}

bool st_print_markdown(struct st_buffer *out, const struct steptrace_profile *profile,
                       const struct st_print_options *options)
{
    (void)options;
    struct st_labels labels = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < profile->loop_count; i++) {
        st_put(out, i ? "\n" : "");
        ok = print_loop(out, profile, profile->loops[i], &labels);
    }
    if (profile->loop_count && profile->run.records) {
        st_put_char(out, '\n');
        st_write_overhead(out, &profile->run);
        st_put_char(out, '\n');
    }
    return st_labels_free(&labels) && ok;
}
