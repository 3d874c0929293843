#include "text/grid.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "text/text.h"

struct st_grid_row {
    enum st_style style;
    unsigned depth;
    bool spills;
    size_t start, cell_count;
};

/* A hidden column's width is 0. */
struct widths {
    size_t of[ST_GRID_COLUMNS];
};

struct cells {
    const char *of[ST_GRID_COLUMNS];
};

void st_style_begin(struct st_buffer *out, enum st_style style, bool colour)
{
    static const char *const codes[] = {"", "\033[1m", "\033[2m", "\033[31m", "\033[32m"};
    if (colour)
        st_put(out, codes[style]);
}

void st_style_end(struct st_buffer *out, enum st_style style, bool colour)
{
    if (colour && style != ST_STYLE_PLAIN)
        st_put(out, "\033[0m");
}

void st_grid_row(struct st_grid *grid, enum st_style style, unsigned depth)
{
    if (ST_RESERVE(grid->rows, grid->row_capacity, grid->row_count + 1))
        grid->rows[grid->row_count++] =
            (struct st_grid_row){.style = style, .depth = depth, .start = grid->text_size};
    else
        grid->failed = true;
}

void st_grid_cell(struct st_grid *grid, const char *text)
{
    size_t size = strlen(text) + 1;
    if (grid->failed || !ST_RESERVE(grid->text, grid->text_capacity, grid->text_size + size)) {
        grid->failed = true;
        return;
    }
    memcpy(grid->text + grid->text_size, text, size);
    grid->text_size += size;
    grid->rows[grid->row_count - 1].cell_count++;
}

void st_grid_cellf(struct st_grid *grid, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        grid->failed = true;
        return;
    }
    st_grid_cell(grid, text);
    free(text);
}

void st_grid_spill(struct st_grid *grid)
{
    if (!grid->failed)
        grid->rows[grid->row_count - 1].spills = true;
}

void st_grid_skip(struct st_grid *grid, size_t cells)
{
    while (cells--)
        st_grid_cell(grid, "");
}

static size_t gap(const struct st_grid *grid)
{
    return grid->tight ? 1 : 2;
}

static struct cells cells_of(const struct st_grid *grid, const struct st_grid_row *row)
{
    struct cells cells;
    for (size_t i = 0, at = row->start; i < ST_GRID_COLUMNS; i++) {
        cells.of[i] = i < row->cell_count ? grid->text + at : "";
        at += strlen(cells.of[i]) + 1;
    }
    return cells;
}

static bool same_group(const struct st_column *a, const struct st_column *b)
{
    return a->group && b->group && strcmp(a->group, b->group) == 0;
}

/* The room that the group starting at column `first` has, and where it ends. */
static size_t group_width(const struct st_grid *grid, const struct widths *widths, size_t first,
                          size_t *end)
{
    size_t width = widths->of[first];
    for (*end = first + 1;
         *end < grid->column_count && same_group(&grid->columns[first], &grid->columns[*end]);
         ++*end)
        width += widths->of[*end] ? gap(grid) + widths->of[*end] : 0;
    return width;
}

static struct widths measure(const struct st_grid *grid)
{
    struct widths widths = {0};
    for (size_t r = 0; r < grid->row_count; r++) {
        struct cells cells = cells_of(grid, &grid->rows[r]);
        for (size_t i = grid->rows[r].spills; i < grid->column_count; i++) {
            size_t width =
                st_text_width(cells.of[i]) + (i ? 0 : ST_GRID_INDENT * grid->rows[r].depth);
            widths.of[i] = ST_MAX(widths.of[i], width);
        }
    }
    for (size_t i = 0; i < grid->column_count; i++)
        if (widths.of[i] || !grid->columns[i].optional)
            widths.of[i] = ST_MAX(widths.of[i], ST_MAX(st_text_width(grid->columns[i].title), 1));
    for (size_t i = 0, end; i < grid->column_count; i = end) {
        end = i + 1;
        if (widths.of[i] && grid->columns[i].group) {
            size_t room = group_width(grid, &widths, i, &end);
            widths.of[i] += ST_MAX(room, st_text_width(grid->columns[i].group)) - room;
        }
    }
    return widths;
}

size_t st_grid_width_after_first(const struct st_grid *grid)
{
    struct widths widths = measure(grid);
    size_t width = 0;
    for (size_t i = 1; i < grid->column_count; i++)
        width += widths.of[i] ? gap(grid) + widths.of[i] : 0;
    return width;
}

static void repeat(struct st_buffer *out, char c, size_t count)
{
    while (count--)
        st_put_char(out, c);
}

/* Spaces are owed until there is text to follow them, so that no line ends in any. */
static void print_groups(const struct st_grid *grid, struct st_buffer *out,
                         const struct widths *widths)
{
    bool any = false;
    for (size_t i = 0, end, owed = 0; i < grid->column_count; i = end) {
        const char *group = grid->columns[i].group;
        end = i + 1;
        if (!widths->of[i] || !group) {
            owed += widths->of[i] ? widths->of[i] + gap(grid) : 0;
            continue;
        }
        size_t spare = group_width(grid, widths, i, &end) - st_text_width(group);
        const char *space = spare < 4 ? "" : " ";
        size_t dashes = spare < 4 ? 0 : spare - 2;
        repeat(out, ' ', owed + (dashes ? 0 : spare));
        repeat(out, '-', dashes / 2);
        st_putf(out, "%s%s%s", space, group, space);
        repeat(out, '-', dashes - dashes / 2);
        owed = gap(grid);
        any = true;
    }
    if (any)
        st_put_char(out, '\n');
}

static void print_row(const struct st_grid *grid, struct st_buffer *out,
                      const struct widths *widths, const struct st_grid_row *row,
                      const struct cells *cells, bool colour)
{
    st_style_begin(out, row->style, colour);
    for (size_t i = 0, edge = 0, printed = 0; i < grid->column_count; i++) {
        if (*cells->of[i] && widths->of[i]) {
            size_t width = st_text_width(cells->of[i]), start = edge + widths->of[i] - width;
            if (grid->columns[i].left)
                start = i ? edge : ST_GRID_INDENT * row->depth;
            start = printed ? ST_MAX(start, printed + 1) : start;
            repeat(out, ' ', start - printed);
            st_text_write(out, cells->of[i]);
            printed = start + width;
        }
        edge += widths->of[i] ? widths->of[i] + gap(grid) : 0;
    }
    st_style_end(out, row->style, colour);
    st_put_char(out, '\n');
}

bool st_grid_free(struct st_grid *grid)
{
    free(grid->rows);
    free(grid->text);
    return !grid->failed;
}

bool st_grid_print(struct st_grid *grid, struct st_buffer *out, bool colour)
{
    if (grid->failed || !grid->row_count)
        return st_grid_free(grid);
    struct widths widths = measure(grid);
    struct cells cells = {0};
    for (size_t i = 0; i < grid->column_count; i++)
        cells.of[i] = grid->columns[i].title;
    print_groups(grid, out, &widths);
    print_row(grid, out, &widths, &(struct st_grid_row){.style = ST_STYLE_BOLD}, &cells, colour);
    for (size_t r = 0; r < grid->row_count; r++) {
        cells = cells_of(grid, &grid->rows[r]);
        print_row(grid, out, &widths, &grid->rows[r], &cells, colour);
    }
    return st_grid_free(grid);
}

static void print_markdown_heading(const struct st_grid *grid, struct st_buffer *out,
                                   const struct widths *widths)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct st_column *column = &grid->columns[i];
        if (!widths->of[i])
            continue;
        st_put(out, "| ");
        st_text_write_markdown(out, column->title);
        st_putf(out, "%s%s ", column->group ? " " : "", column->group ? column->group : "");
    }
    st_put(out, "|\n");
    for (size_t i = 0; i < grid->column_count; i++)
        if (widths->of[i])
            st_put(out, grid->columns[i].left ? "|:---" : "|---:");
    st_put(out, "|\n");
}

bool st_grid_print_markdown(struct st_grid *grid, struct st_buffer *out)
{
    if (grid->failed || !grid->row_count)
        return st_grid_free(grid);
    struct widths widths = measure(grid);
    print_markdown_heading(grid, out, &widths);
    for (size_t r = 0; r < grid->row_count; r++) {
        struct cells cells = cells_of(grid, &grid->rows[r]);
        for (size_t i = 0; i < grid->column_count; i++) {
            if (!widths.of[i])
                continue;
            st_put(out, "| ");
            for (unsigned level = 0; i == 0 && level < grid->rows[r].depth; level++)
                st_put(out, "&emsp;");
            st_text_write_markdown(out, cells.of[i]);
            st_put_char(out, ' ');
        }
        st_put(out, "|\n");
    }
    return st_grid_free(grid);
}
