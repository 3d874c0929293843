/* The table renderer. Cells are given in reading order, and may be users' text. */
#ifndef ST_TEXT_GRID_H
#define ST_TEXT_GRID_H

#include "base/buffer.h"
#include "base/error.h"

enum { ST_GRID_COLUMNS = 24, ST_GRID_INDENT = 2 };

struct st_column {
    const char *title;
    const char *group; /* safe text over the neighbouring columns that share it, or NULL */
    bool left;         /* for text; numbers are aligned on the right */
    bool optional;     /* left out if all of its cells are empty */
};

enum st_style { ST_STYLE_PLAIN, ST_STYLE_BOLD, ST_STYLE_DIM, ST_STYLE_BAD, ST_STYLE_GOOD };

/* Start with {.columns = columns, .column_count = ST_COUNT(columns)}. Running out of memory shows
 * only at the end, when it is printed. */
struct st_grid {
    const struct st_column *columns;
    size_t column_count; /* at most ST_GRID_COLUMNS */
    bool tight;          /* one space between columns, and not two */

    struct st_grid_row *rows;
    size_t row_count, row_capacity;
    char *text; /* the cells, one after another */
    size_t text_size, text_capacity;
    bool failed;
};

/* Starts a row, whose first cell is indented by `depth` levels. Cells not given are empty. */
void st_grid_row(struct st_grid *grid, enum st_style style, unsigned depth);
void st_grid_cell(struct st_grid *grid, const char *text);
void st_grid_cellf(struct st_grid *grid, const char *format, ...) ST_PRINTF(2);
void st_grid_skip(struct st_grid *grid, size_t cells);

/* Lets this row's first cell, aligned on the left, run on over the empty cells after it. */
void st_grid_spill(struct st_grid *grid);

/* The columns that all but the first of the grid's columns take so far, with their gaps. */
size_t st_grid_width_after_first(const struct st_grid *grid);

/* These print nothing if there are no rows. They free the grid, and are false without memory. */
bool st_grid_print(struct st_grid *grid, struct st_buffer *out, bool colour);
bool st_grid_print_markdown(struct st_grid *grid, struct st_buffer *out);

/* For a grid that is not printed. False if memory ran out at any time. */
bool st_grid_free(struct st_grid *grid);

/* Around styled text. They print nothing unless colour is on. */
void st_style_begin(struct st_buffer *out, enum st_style style, bool colour);
void st_style_end(struct st_buffer *out, enum st_style style, bool colour);

#endif
