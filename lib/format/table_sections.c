/* The figures that only some rows have. Each section repeats the part of the tree that has them. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "format/table.h"
#include "text/number.h"
#include "text/path.h"
#include "text/wording.h"
#include "view/averages.h"

struct section {
    const struct st_column *columns;
    size_t column_count;
    bool (*applies)(const struct st_row *row);
    void (*add_cells)(const struct st_table *table, struct st_grid *grid, const struct st_row *row,
                      const struct st_gpu_total *gpu);
};

static bool print_section(struct st_table *table, const struct section *section,
                          const struct st_gpu_total *gpu)
{
    const struct st_loop *loop = table->loop;
    struct st_grid grid = {section->columns, section->column_count, .tight = table->tight};
    /* A row is listed if it or a descendant applies: if the next that does lies before its end. */
    for (size_t i = 0, next = 0; i < loop->row_count; i++) {
        while (next < loop->row_count && (next < i || !section->applies(&loop->rows[next])))
            next++;
        if (next < loop->rows[i].end) {
            st_table_start_row(table, &grid, &loop->rows[i]);
            section->add_cells(table, &grid, &loop->rows[i], &gpu[i]);
        }
    }
    if (grid.row_count)
        st_put_char(table->out, '\n');
    return st_grid_print(&grid, table->out, table->options->colour);
}

static bool ran_on_gpu(const struct st_row *row)
{
    return st_gpu_applies(&row->figures.gpu);
}

static void add_gpu_cells(const struct st_table *table, struct st_grid *grid,
                          const struct st_row *row, const struct st_gpu_total *gpu)
{
    const struct st_distribution *calls = &row->figures.gpu.call;
    if (ran_on_gpu(row)) {
        st_grid_cell(grid, st_count_text((double)calls->count / st_rank_count(table->loop)).text);
        st_table_distribution(table, grid, calls);
    } else {
        st_grid_skip(grid, 1 + ST_TABLE_DISTRIBUTION_CELLS);
    }
    double ns = gpu->measured ? (double)gpu->ns : NAN;
    st_table_duration(table, grid, ns / st_iteration_divisor(table->loop));
    st_grid_cell(grid, st_percent_text(ns / table->loop->rows[0].figures.call.sum).text);
}

static void explain_missing_gpu_times(struct st_table *table, const struct st_row *row)
{
    const struct st_gpu_figures *gpu = &row->figures.gpu;
    if (!gpu->pending && !st_gpu_unmeasured(gpu))
        return;
    struct st_buffer *out = &table->prose;
    st_put(out, "No GPU time for ");
    st_path_write(out, table->loop, row - table->loop->rows, &table->labels);
    const char *separator = ": ";
    if (gpu->pending) {
        st_putf(out, ": %" PRIu64 " call%s pending", gpu->pending, st_plural(gpu->pending));
        separator = ", ";
    }
    for (int reason = 0; reason < ST_GPU_REASONS; reason++) {
        uint64_t calls = gpu->unmeasured[reason];
        if (calls) {
            st_putf(out, "%s%" PRIu64 " call%s unmeasured (%s)", separator, calls, st_plural(calls),
                    st_gpu_reason_phrases[reason]);
            separator = ", ";
        }
    }
    st_put_char(out, '.');
    st_table_paragraph(table, ST_STYLE_PLAIN);
}

static bool print_gpu(struct st_table *table, const struct st_gpu_total *gpu)
{
    const struct st_column columns[] = {
        {"GPU time", .left = true},
        {.title = "measured"},
        ST_TABLE_DISTRIBUTION_COLUMNS("per call"),
        {"time", .group = table->per_iteration},
        {"%", .group = table->per_iteration},
    };
    if (!print_section(
            table, &(struct section){columns, ST_COUNT(columns), ran_on_gpu, add_gpu_cells}, gpu))
        return false;
    for (size_t i = 0; i < table->loop->row_count; i++)
        explain_missing_gpu_times(table, &table->loop->rows[i]);
    return true;
}

static bool has_resources(const struct st_row *row)
{
    return row->figures.threads.count || st_amounts_have(&row->figures.amounts, ST_QUANTITY_CPU) ||
           st_amounts_have(&row->figures.amounts, ST_QUANTITY_BYTES);
}

static void add_resource_cells(const struct st_table *table, struct st_grid *grid,
                               const struct st_row *row, const struct st_gpu_total *gpu)
{
    const struct st_figures *figures = &row->figures;
    double iterations = st_iteration_divisor(table->loop);
    if (figures->threads.count) {
        st_grid_cell(grid, st_integer_text(figures->threads.count).text);
        st_grid_cell(grid, st_decimal_text(st_thread_imbalance(&figures->threads), 2).text);
    } else {
        st_grid_skip(grid, 2);
    }
    if (st_amounts_have(&figures->amounts, ST_QUANTITY_CPU)) {
        st_table_duration(table, grid, figures->amounts.of[ST_QUANTITY_CPU] / iterations);
        st_grid_cell(grid, st_decimal_text(st_cpu_over_wall(row), 2).text);
    } else {
        st_grid_skip(grid, 2);
    }
    if (st_amounts_have(&figures->amounts, ST_QUANTITY_BYTES)) {
        st_grid_cell(grid, st_bytes_text(figures->amounts.of[ST_QUANTITY_BYTES] / iterations).text);
        st_grid_cell(grid, st_bytes_text((double)figures->amounts.of[ST_QUANTITY_BYTES] /
                                         figures->call.count)
                               .text);
        st_grid_cell(grid, st_count_text(st_gigabytes_per_second(row, gpu)).text);
    }
}

static bool print_resources(struct st_table *table, const struct st_gpu_total *gpu)
{
    const struct st_column columns[] = {
        {"step", .left = true},
        {"threads", .optional = true},
        {"imbalance", .optional = true},
        {table->per_iteration, "CPU time", .optional = true},
        {"CPU/wall", "CPU time", .optional = true},
        {table->per_iteration, "bytes", .optional = true},
        {"per call", "bytes", .optional = true},
        {"GB/s", "bytes", .optional = true},
    };
    return print_section(
        table, &(struct section){columns, ST_COUNT(columns), has_resources, add_resource_cells},
        gpu);
}

static bool has_ranks(const struct st_row *row)
{
    return row->ranks.total_ns.count && row->kind != ST_KIND_MARK;
}

static void add_rank_cells(const struct st_table *table, struct st_grid *grid,
                           const struct st_row *row, const struct st_gpu_total *gpu)
{
    (void)gpu;
    const struct st_rank_figures *ranks = st_compared_ranks(table->loop, row);
    const struct st_moments *totals = &ranks->total_ns;
    if (!totals->count)
        return;
    st_grid_cell(grid, st_integer_text(totals->count).text);
    st_table_duration(table, grid, totals->min);
    st_table_duration(table, grid, st_moments_mean(totals));
    st_table_duration(table, grid, totals->max);
    st_table_duration(table, grid, st_moments_stddev(totals));
    st_grid_cellf(grid, "rank %" PRId64, ranks->min_rank);
    st_grid_cellf(grid, "rank %" PRId64, ranks->max_rank);
}

static bool print_ranks(struct st_table *table, const struct st_gpu_total *gpu)
{
    const struct st_loop *loop = table->loop;
    const char *heading =
        loop->compares_common ? "time in common iterations" : "total time on a rank";
    const struct st_column columns[] = {
        {"across ranks", .left = true}, {.title = "ranks"},        {"min", .group = heading},
        {"mean", .group = heading},     {"max", .group = heading}, {"stddev", .group = heading},
        {.title = "fastest"},           {.title = "slowest"},
    };
    if (!print_section(
            table, &(struct section){columns, ST_COUNT(columns), has_ranks, add_rank_cells}, gpu))
        return false;
    if (loop->compares_common) {
        st_putf(&table->prose,
                "The ranks ran unequal numbers of iterations, so they are compared over the first "
                "%" PRIu64 ".",
                loop->common_iterations);
        st_table_paragraph(table, ST_STYLE_PLAIN);
    }
    return true;
}

bool st_table_sections(struct st_table *table)
{
    struct st_gpu_total *gpu = st_gpu_totals(table->loop);
    bool ok =
        gpu && print_gpu(table, gpu) && print_resources(table, gpu) && print_ranks(table, gpu);
    free(gpu);
    return ok;
}
