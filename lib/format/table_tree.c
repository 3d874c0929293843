#include "format/table_tree.h"

#include <string.h>

#include "base/array.h"
#include "text/number.h"
#include "text/path.h"

enum { NARROWEST_TREE = 32 }; /* a wide unit widens the table, and does not crush the names */

/* Of the loop's time. A smaller rest shows only as its parent's self time. */
static const double least_unaccounted_share = 0.01;

static struct st_number duration(const struct st_table *table, double ns)
{
    return st_duration_text(ns, table->profile->run.unit);
}

static void add_figures(const struct st_table *table, struct st_grid *grid,
                        const struct st_row_view *view)
{
    st_grid_cell(grid, st_count_text(view->calls_per_rank).text);
    if (view->row->kind == ST_KIND_MARK)
        return;
    st_table_distribution(table, grid, &view->row->figures.call);
    st_table_duration(table, grid, view->time.value);
    st_table_duration(table, grid, view->self.value);
    st_grid_cell(grid, st_percent_text(view->share).text);
}

static void add_unaccounted(const struct st_table *table, struct st_grid *grid,
                            const struct st_row_view *parent)
{
    bool is_negligible = parent->unaccounted_share < least_unaccounted_share;
    if (!parent->is_divided || (is_negligible && !parent->is_overfull))
        return;
    st_grid_row(grid, parent->is_overfull ? ST_STYLE_BAD : ST_STYLE_DIM,
                st_table_indentation(table, parent->row->depth + 1));
    st_grid_spill(grid);
    st_grid_cellf(grid, "(unaccounted; children account for %s, %s)",
                  duration(table, parent->accounted_ns).text,
                  st_percent_text(parent->accounted_share).text);
    st_grid_skip(grid, 1 + ST_TABLE_DISTRIBUTION_CELLS);
    st_table_duration(table, grid, parent->unaccounted_ns);
    st_grid_skip(grid, 1);
    st_grid_cell(grid, st_percent_text(parent->unaccounted_share).text);
}

static void add_rows(struct st_table *table, struct st_grid *grid)
{
    const struct st_row *rows = table->loop->rows;
    for (uint32_t i = 0; i < table->loop->row_count; i++) {
        st_table_start_row(table, grid, &rows[i]);
        add_figures(table, grid, &table->rows[i]);
        for (uint32_t done = i; done != ST_NONE && rows[done].end == i + 1;
             done = rows[done].parent)
            add_unaccounted(table, grid, &table->rows[done]);
    }
}

/* Names get the room that the figures leave. Columns close up before any name is cut. */
static bool fit_names(struct st_table *table, struct st_grid figures)
{
    size_t wanted = 0;
    table->name_width = ST_TABLE_WIDTH;
    for (size_t i = 0; i < table->loop->row_count; i++) {
        const struct st_row *row = &table->loop->rows[i];
        size_t name = st_text_width(st_name_text(row->name, ST_TABLE_WIDTH).text);
        wanted =
            ST_MAX(wanted, ST_GRID_INDENT * row->depth + name + strlen(st_table_suffix(row).text));
        st_grid_row(&figures, ST_STYLE_PLAIN, 0);
        st_grid_skip(&figures, 1);
        add_figures(table, &figures, &table->rows[i]);
        add_unaccounted(table, &figures, &table->rows[i]);
    }
    figures.tight = table->tight = wanted + st_grid_width_after_first(&figures) > ST_TABLE_WIDTH;
    size_t taken = st_grid_width_after_first(&figures);
    table->name_width = ST_TABLE_WIDTH - ST_MIN(taken, ST_TABLE_WIDTH - NARROWEST_TREE);
    return st_grid_free(&figures);
}

static void warn_of_excess(struct st_table *table, const struct st_row_view *parent)
{
    if (!parent->is_overfull)
        return;
    struct st_buffer *out = &table->prose;
    st_put(out, "Warning: the children of ");
    st_path_write(out, table->loop, parent - table->rows, &table->labels);
    st_putf(out, " add up to %s, more than its own %s %s. Spans and added time can overlap.",
            duration(table, parent->accounted_ns).text, duration(table, parent->time.value).text,
            table->per_iteration);
    st_table_paragraph(table, ST_STYLE_BAD);
}

bool st_table_tree(struct st_table *table)
{
    const struct st_loop *loop = table->loop;
    const struct st_column columns[] = {
        {"step", .left = true},
        {.title = "calls"},
        ST_TABLE_DISTRIBUTION_COLUMNS("per call"),
        {"time", .group = table->per_iteration},
        {"self", .group = table->per_iteration},
        {"%", .group = table->per_iteration},
    };
    struct st_grid grid = {.columns = columns, .column_count = ST_COUNT(columns)};
    if (!fit_names(table, grid))
        return false;
    grid.tight = table->tight;
    add_rows(table, &grid);
    if (!st_grid_print(&grid, table->out, table->options->colour))
        return false;

    /* Alike names are numbered as they are met, which in sentences too is the tree's order. */
    for (size_t i = 0; i < loop->row_count; i++)
        st_label(&table->labels, loop->rows[i].name, ST_TABLE_MENTION_WIDTH);
    for (size_t i = 0; i < loop->row_count; i++)
        warn_of_excess(table, &table->rows[i]);
    return true;
}
