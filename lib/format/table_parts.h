/* What the parts of the `table` format share. */
#ifndef ST_FORMAT_TABLE_PARTS_H
#define ST_FORMAT_TABLE_PARTS_H

#include "format/printers.h"
#include "text/grid.h"
#include "text/labels.h"
#include "view/loop_view.h"

enum {
    ST_TABLE_WIDTH = 120,
    ST_TABLE_DISTRIBUTION_CELLS = 6,
    ST_TABLE_MENTION_WIDTH = 60 /* of a name in a sentence, as in a path */
};

struct st_table {
    struct st_buffer *out;
    const struct steptrace_profile *profile;
    const struct st_print_options *options;
    struct st_labels labels;
    struct st_buffer prose; /* sentences go here, and st_table_paragraph prints them */

    /* The loop that is being printed. st_table_tree sets the widths. */
    const struct st_loop *loop;
    const struct st_row_view *rows;
    const char *per_iteration;
    size_t name_width;
    bool tight;
};

/* Prints the prose written since the last call, wrapped into lines. */
void st_table_paragraph(struct st_table *table, enum st_style style);

/* Prints it after an empty line, unless it has no rows, and frees it. False without memory. */
bool st_table_grid(struct st_table *table, struct st_grid *grid);

/* What follows a row's name, such as " (mark)". */
struct st_label st_table_suffix(const struct st_row *row);

/* The levels by which a row at this depth is indented. */
unsigned st_table_indentation(const struct st_table *table, unsigned depth);

/* Starts a row of a grid with the name of one of the loop's rows. */
void st_table_start_row(struct st_table *table, struct st_grid *grid, const struct st_row *row);

/* Likewise with its path, for figures that few rows have. Returns whether the path fitted. */
bool st_table_start_path(struct st_table *table, struct st_grid *grid, uint32_t row);

void st_table_duration(const struct st_table *table, struct st_grid *grid, double ns);

/* The cells of ST_TABLE_DISTRIBUTION_COLUMNS. */
void st_table_distribution(const struct st_table *table, struct st_grid *grid,
                           const struct st_distribution *calls);

/* clang-format off */
#define ST_TABLE_DISTRIBUTION_COLUMNS(heading) \
    {"min", .group = (heading)}, {"mean", .group = (heading)}, {"max", .group = (heading)}, \
    {"stddev", .group = (heading)}, {"median", .group = (heading)}, {"p99", .group = (heading)}
/* clang-format on */

#endif
