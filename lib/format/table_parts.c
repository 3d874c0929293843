#include "format/table_parts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "text/number.h"
#include "text/path.h"
#include "text/wording.h"

enum {
    PROSE_WIDTH = 110,
    HANGING_INDENT = 4,
    SHORTEST_LABEL = 3,
    NARROWEST_NAME = 16 /* rows too deep to leave this much are indented no further */
};

static void write_wrapped(struct st_buffer *out, char *text)
{
    size_t column = 0;
    for (char *word; (word = strsep(&text, " "));) {
        size_t width = st_text_width(word);
        if (column > HANGING_INDENT && column + width > PROSE_WIDTH) {
            st_putf(out, "\n%*s", HANGING_INDENT, "");
            column = HANGING_INDENT;
        } else if (column) {
            st_put_char(out, ' ');
        }
        st_put(out, word);
        column += width + 1;
    }
}

void st_table_paragraph(struct st_table *table, enum st_style style)
{
    struct st_buffer *prose = &table->prose;
    st_put_char(prose, '\0');
    if (prose->failed)
        return;
    st_style_begin(table->out, style, table->options->colour);
    write_wrapped(table->out, prose->text);
    st_style_end(table->out, style, table->options->colour);
    st_put_char(table->out, '\n');
    prose->size = 0;
}

bool st_table_grid(struct st_table *table, struct st_grid *grid)
{
    if (grid->row_count)
        st_put_char(table->out, '\n');
    return st_grid_print(grid, table->out, table->options->colour);
}

struct st_label st_table_suffix(const struct st_row *row)
{
    struct st_label suffix = {0};
    bool is_plain = row->kind == ST_KIND_STEP || row->kind == ST_KIND_ITERATION;
    const char *notes = st_row_notes(row);
    if (!is_plain || *notes)
        snprintf(suffix.text, sizeof suffix.text, " (%s%s)",
                 is_plain ? "" : st_kind_names[row->kind], notes + (is_plain ? strlen(", ") : 0));
    return suffix;
}

unsigned st_table_indentation(const struct st_table *table, unsigned depth)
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
    unsigned levels = st_table_indentation(table, row->depth);
    char depth[16] = "";
    if (levels < row->depth)
        snprintf(depth, sizeof depth, "[%u] ", row->depth);
    size_t room = table->name_width - ST_GRID_INDENT * levels - strlen(depth);
    size_t width = room - ST_MIN(strlen(st_table_suffix(row).text), room - SHORTEST_LABEL);
    struct st_label label = st_label_showing(&table->labels, row->name, width,
                                             differs_from_neighbours_at(table->loop, row));
    st_grid_row(grid, row->depth ? ST_STYLE_PLAIN : ST_STYLE_BOLD, levels);
    st_grid_cellf(grid, "%s%s%s", depth, label.text, st_table_suffix(row).text);
}

bool st_table_start_path(struct st_table *table, struct st_grid *grid, uint32_t row)
{
    struct st_buffer path = {0};
    st_path_write(&path, table->loop, row, &table->labels);
    st_put(&path, st_table_suffix(&table->loop->rows[row]).text);
    char *text = st_buffer_take(&path, NULL);
    table->prose.failed |= !text;
    bool fits = text && st_text_width(text) <= table->name_width;
    st_grid_row(grid, ST_STYLE_PLAIN, 0);
    st_grid_cell(grid, text ? st_name_text(text, table->name_width).text : "");
    free(text);
    return fits;
}

void st_table_duration(const struct st_table *table, struct st_grid *grid, double ns)
{
    st_grid_cell(grid, st_duration_text(ns, table->profile->run.unit).text);
}

void st_table_distribution(const struct st_table *table, struct st_grid *grid,
                           const struct st_distribution *calls)
{
    st_table_duration(table, grid, calls->count ? (double)calls->min : NAN);
    st_table_duration(table, grid, st_distribution_mean(calls));
    st_table_duration(table, grid, calls->count ? (double)calls->max : NAN);
    st_table_duration(table, grid, st_distribution_stddev(calls));
    st_table_duration(table, grid, st_distribution_percentile(calls, 50));
    st_table_duration(table, grid, st_distribution_percentile(calls, 99));
}
