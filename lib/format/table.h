/* The parts of the `table` format. Those that return a bool are false without memory. */
#ifndef ST_FORMAT_TABLE_H
#define ST_FORMAT_TABLE_H

#include "format/printers.h"
#include "text/grid.h"
#include "text/labels.h"

enum {
    ST_TABLE_WIDTH = 110,
    ST_TABLE_DISTRIBUTION_CELLS = 5,
    ST_TABLE_MENTION_WIDTH = 60 /* of a name in a sentence, as in a path */
};

struct st_table {
    struct st_buffer *out;
    const struct st_run *run;
    const struct st_print_options *options;
    struct st_labels labels;
    struct st_buffer prose; /* sentences go here, and st_table_paragraph prints them */

    /* Set by st_table_tree, for all that is printed about that loop. */
    const struct st_loop *loop;
    size_t name_width;
    bool tight;
    const char *per_iteration; /* the heading over totals divided by the loop's iterations */
};

/* The host's times, and a warning wherever children add up to more than their parent. */
bool st_table_tree(struct st_table *table, const struct st_loop *loop);

/* GPU time, threads, CPU time, bytes and ranks, each if any row has it. */
bool st_table_sections(struct st_table *table);

void st_table_problems(struct st_table *table, const struct st_problems *problems, bool in_loop);

/* Prints the prose written since the last call, in lines that keep within the table's width. */
void st_table_paragraph(struct st_table *table, enum st_style style);

/* Starts a row of a grid with the name of one of the loop's rows. */
void st_table_start_row(struct st_table *table, struct st_grid *grid, const struct st_row *row);

void st_table_duration(const struct st_table *table, struct st_grid *grid, double ns);

/* The cells of ST_TABLE_DISTRIBUTION_COLUMNS. */
void st_table_distribution(const struct st_table *table, struct st_grid *grid,
                           const struct st_distribution *calls);

/* clang-format off */
#define ST_TABLE_DISTRIBUTION_COLUMNS(heading) \
    {"min", .group = (heading)}, {"mean", .group = (heading)}, {"max", .group = (heading)}, \
    {"stddev", .group = (heading)}, {"p99", .group = (heading)}
/* clang-format on */

#endif
