/* The `markdown` format: a table for each loop, of GPU, CPU and wall time and of bytes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "format/printers.h"
#include "text/grid.h"
#include "text/labels.h"
#include "text/number.h"
#include "text/wording.h"
#include "view/averages.h"

static void add_gpu_time(struct st_grid *grid, const struct st_gpu_total *gpu, double iterations,
                         enum st_unit unit)
{
    char pending[48] = "", unmeasured[48] = "";
    if (gpu->pending)
        snprintf(pending, sizeof pending, "%s%" PRIu64 " pending", gpu->measured ? ", " : "",
                 gpu->pending);
    if (gpu->unmeasured)
        snprintf(unmeasured, sizeof unmeasured, "%s%" PRIu64 " unmeasured",
                 gpu->measured || gpu->pending ? ", " : "", gpu->unmeasured);
    struct st_number time = st_duration_text(gpu->ns / iterations, unit);
    st_grid_cellf(grid, "%s%s%s", gpu->measured ? time.text : "", pending, unmeasured);
}

static void add_figures(struct st_grid *grid, const struct st_loop *loop, const struct st_row *row,
                        const struct st_gpu_total *gpu, enum st_unit unit)
{
    const struct st_figures *figures = &row->figures;
    double iterations = st_iteration_divisor(loop);
    st_grid_cellf(grid, "%s%s", st_kind_names[row->kind], figures->open_calls ? ", open" : "");
    st_grid_cell(grid, st_count_text(figures->call.count / iterations).text);
    if (row->kind == ST_KIND_MARK)
        return;
    add_gpu_time(grid, gpu, iterations, unit);
    struct st_number cpu =
        st_duration_text(figures->amounts.of[ST_QUANTITY_CPU] / iterations, unit);
    st_grid_cell(grid, st_amounts_have(&figures->amounts, ST_QUANTITY_CPU) ? cpu.text : "");
    st_grid_cell(grid, st_duration_text(figures->call.sum / iterations, unit).text);
    st_grid_cell(grid, st_amounts_have(&figures->amounts, ST_QUANTITY_CPU)
                           ? st_decimal_text(st_cpu_over_wall(row), 2).text
                           : "");
    if (st_amounts_have(&figures->amounts, ST_QUANTITY_BYTES)) {
        st_grid_cell(grid, st_count_text(st_gigabytes_per_second(row, gpu)).text);
        st_grid_cell(grid, st_quotient_text(figures->amounts.of[ST_QUANTITY_BYTES],
                                            st_iteration_divisor(loop))
                               .text);
        st_grid_cell(
            grid,
            st_quotient_text(figures->amounts.of[ST_QUANTITY_BYTES], figures->call.count).text);
    }
}

static bool print_rows(struct st_buffer *out, const struct st_loop *loop, enum st_unit unit,
                       struct st_labels *labels)
{
    static const struct st_column columns[] = {
        {"step", .left = true}, {"kind", .left = true},  {.title = "calls"},    {.title = "GPU"},
        {.title = "CPU"},       {.title = "wall"},       {.title = "CPU/wall"}, {.title = "GB/s"},
        {.title = "bytes"},     {.title = "bytes/call"},
    };
    struct st_gpu_total *gpu = st_gpu_totals(loop);
    if (!gpu)
        return false;
    struct st_grid grid = {.columns = columns, .column_count = ST_COUNT(columns)};
    for (size_t i = 0; i < loop->row_count; i++) {
        st_grid_row(&grid, ST_STYLE_PLAIN, loop->rows[i].depth);
        st_grid_cell(&grid, st_label(labels, loop->rows[i].name, ST_LABEL_MAX_WIDTH).text);
        add_figures(&grid, loop, &loop->rows[i], &gpu[i], unit);
    }
    free(gpu);
    return st_grid_print_markdown(&grid, out);
}

static bool print_loop(struct st_buffer *out, const struct st_run *run, const struct st_loop *loop,
                       struct st_labels *labels)
{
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
    st_put(out, has_figures ? "\n\n" : "\n");
    return !has_figures || print_rows(out, loop, run->unit, labels);
}

bool st_print_markdown(struct st_buffer *out, const struct steptrace_profile *profile,
                       const struct st_print_options *options)
{
    (void)options;
    struct st_labels labels = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < profile->loop_count; i++) {
        st_put(out, i ? "\n" : "");
        ok = print_loop(out, &profile->run, profile->loops[i], &labels);
    }
    return st_labels_free(&labels) && ok;
}
