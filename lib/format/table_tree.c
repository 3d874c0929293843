/* The table's main part: the tree of rows with the host's times. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "format/table.h"
#include "text/number.h"
#include "text/path.h"
#include "view/averages.h"

enum {
    SHORTEST_LABEL = 3,
    NARROWEST_TREE = 32, /* a wide unit widens the table, and does not crush the names */
    NARROWEST_NAME = 16  /* rows too deep to leave this much are indented no further */
};

static const char *kind_suffix(const struct st_row *row)
{
    if (row->figures.open_calls)
        return row->kind == ST_KIND_LOOP ? " (loop, open)" : " (open)";
    return row->kind == ST_KIND_MARK ? " (mark)" : row->kind == ST_KIND_LOOP ? " (loop)" : "";
}

static unsigned indentation(const struct st_table *table, unsigned depth)
{
    return ST_MIN(depth, (table->name_width - NARROWEST_NAME) / ST_GRID_INDENT);
}

static size_t common_prefix(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

/* Siblings often start alike, and the part that tells them apart is the one to keep. */
static size_t differs_from_neighbours_at(const struct st_loop *loop, const struct st_row *row)
{
    if (!row->depth)
        return 0;
    const struct st_row *before = row - 1;
    while (before->depth > row->depth)
        before = &loop->rows[before->parent];
    size_t offset = before->depth == row->depth ? common_prefix(row->name, before->name) : 0;
    if (row->end == loop->rows[row->parent].end)
        return offset;
    size_t after = common_prefix(row->name, loop->rows[row->end].name);
    return ST_MAX(offset, after);
}

void st_table_start_row(struct st_table *table, struct st_grid *grid, const struct st_row *row)
{
    unsigned levels = indentation(table, row->depth);
    char depth[16] = "";
    if (levels < row->depth)
        snprintf(depth, sizeof depth, "[%u] ", row->depth);
    size_t room = table->name_width - ST_GRID_INDENT * levels - strlen(depth);
    size_t width = room - ST_MIN(strlen(kind_suffix(row)), room - SHORTEST_LABEL);
    struct st_label label = st_label_showing(&table->labels, row->name, width,
                                             differs_from_neighbours_at(table->loop, row));
    st_grid_row(grid, row->depth ? ST_STYLE_PLAIN : ST_STYLE_BOLD, levels);
    st_grid_cellf(grid, "%s%s%s", depth, label.text, kind_suffix(row));
}

void st_table_duration(const struct st_table *table, struct st_grid *grid, double ns)
{
    st_grid_cell(grid, st_duration_text(ns, table->run->unit).text);
}

void st_table_distribution(const struct st_table *table, struct st_grid *grid,
                           const struct st_distribution *calls)
{
    st_table_duration(table, grid, calls->count ? (double)calls->min : NAN);
    st_table_duration(table, grid, st_distribution_mean(calls));
    st_table_duration(table, grid, calls->count ? (double)calls->max : NAN);
    st_table_duration(table, grid, st_distribution_stddev(calls));
    st_table_duration(table, grid, st_distribution_percentile(calls, 99));
}

/* How a parent's time divides. Workers run beside it, so their time accounts for none of it. */
struct account {
    bool applies;
    double accounted_ns, unaccounted_ns; /* the second is negative if added time is too much */
};

static struct account account_for(const struct st_loop *loop, const struct st_row *parent)
{
    struct account account = {0};
    st_wide added_ns = 0;
    for (uint32_t i = parent - loop->rows + 1; i < parent->end; i = loop->rows[i].end) {
        const struct st_figures *child = &loop->rows[i].figures;
        account.applies |= child->call.sum > child->worker_ns;
        added_ns += child->added_ns;
    }
    account.unaccounted_ns = (double)((long double)parent->figures.self_ns - added_ns);
    account.accounted_ns = (double)parent->figures.call.sum - account.unaccounted_ns;
    return account;
}

static struct st_number per_iteration(const struct st_table *table, double ns)
{
    return st_duration_text(ns / st_iteration_divisor(table->loop), table->run->unit);
}

static struct st_number share_of(const struct st_row *row, double ns)
{
    return st_percent_text(ns / row->figures.call.sum);
}

static void add_figures(const struct st_table *table, struct st_grid *grid,
                        const struct st_row *row)
{
    const struct st_figures *figures = &row->figures;
    uint64_t ranks = st_rank_count(table->loop);
    st_grid_cell(grid, st_count_text((double)figures->call.count / ranks).text);
    if (row->kind == ST_KIND_MARK)
        return;
    st_table_distribution(table, grid, &figures->call);
    st_grid_cell(grid, per_iteration(table, figures->call.sum).text);
    st_grid_cell(grid, per_iteration(table, figures->self_ns).text);
    st_grid_cell(grid, share_of(table->loop->rows, figures->call.sum).text);
}

static void add_account(const struct st_table *table, struct st_grid *grid,
                        const struct st_row *parent)
{
    struct account account = account_for(table->loop, parent);
    if (!account.applies)
        return;
    bool over = account.unaccounted_ns < 0;
    double unaccounted_ns = over ? 0 : account.unaccounted_ns;
    st_grid_row(grid, over ? ST_STYLE_BAD : ST_STYLE_DIM, indentation(table, parent->depth + 1));
    st_grid_spill(grid);
    st_grid_cellf(grid, "(unaccounted; children account for %s, %s)",
                  per_iteration(table, account.accounted_ns).text,
                  share_of(parent, account.accounted_ns).text);
    st_grid_skip(grid, 1 + ST_TABLE_DISTRIBUTION_CELLS);
    st_grid_cell(grid, per_iteration(table, unaccounted_ns).text);
    st_grid_skip(grid, 1);
    st_grid_cell(grid, share_of(table->loop->rows, unaccounted_ns).text);
}

static void add_rows(struct st_table *table, struct st_grid *grid)
{
    const struct st_row *rows = table->loop->rows;
    for (uint32_t i = 0; i < table->loop->row_count; i++) {
        st_table_start_row(table, grid, &rows[i]);
        add_figures(table, grid, &rows[i]);
        for (uint32_t done = i; done != ST_NONE && rows[done].end == i + 1;
             done = rows[done].parent)
            add_account(table, grid, &rows[done]);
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
        wanted = ST_MAX(wanted, ST_GRID_INDENT * row->depth + name + strlen(kind_suffix(row)));
        st_grid_row(&figures, ST_STYLE_PLAIN, 0);
        st_grid_skip(&figures, 1);
        add_figures(table, &figures, row);
        add_account(table, &figures, row);
    }
    figures.tight = table->tight = wanted + st_grid_width_after_first(&figures) > ST_TABLE_WIDTH;
    size_t taken = st_grid_width_after_first(&figures);
    table->name_width = ST_TABLE_WIDTH - ST_MIN(taken, ST_TABLE_WIDTH - NARROWEST_TREE);
    return st_grid_free(&figures);
}

static void warn_of_excess(struct st_table *table, const struct st_row *parent)
{
    struct account account = account_for(table->loop, parent);
    if (account.unaccounted_ns >= 0)
        return;
    struct st_buffer *out = &table->prose;
    st_put(out, "Warning: the children of ");
    st_path_write(out, table->loop, parent - table->loop->rows, &table->labels);
    st_putf(out, " add up to %s, more than its own %s %s. Spans and added time can overlap.",
            per_iteration(table, account.accounted_ns).text,
            per_iteration(table, parent->figures.call.sum).text, table->per_iteration);
    st_table_paragraph(table, ST_STYLE_BAD);
}

static const char *per_iteration_heading(const struct st_loop *loop)
{
    if (loop->implicit)
        return st_loop_iterations(loop) > 1 ? "per process" : "in all";
    return st_loop_iterations(loop) ? "per iteration" : "in all";
}

bool st_table_tree(struct st_table *table, const struct st_loop *loop)
{
    table->loop = loop;
    table->per_iteration = per_iteration_heading(loop);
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
        warn_of_excess(table, &loop->rows[i]);
    return true;
}
