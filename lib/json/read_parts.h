/* The parts of the reader. Each reports a fault through its node. */
#ifndef ST_JSON_READ_PARTS_H
#define ST_JSON_READ_PARTS_H

#include "json/read_node.h"

#define ST_MAX_TOTAL ((st_wide)ST_MAX_COUNT * UINT64_MAX)
#define ST_MAX_RANK UINT32_MAX

/* The list must be read before any row's amounts. */
void st_read_quantities(const struct st_node *root);
void st_read_amounts(const struct st_node *row, struct st_amounts *amounts);

/* Adds the loop's `steps`, parents first, and maps each `id` to its row. */
void st_read_rows(const struct st_node *node, struct st_loop *loop, struct st_map *ids);

/* The loop's root must have its figures before any other row. */
void st_read_figures(const struct st_node *node, struct st_loop *loop, struct st_row *row);
void st_read_values(const struct st_node *node, struct st_loop *loop);

/* Whether a figure worked out from `exact` is the one that the file states, if it states any. A
 * file that was edited no longer agrees, and what it states counts. */
bool st_read_agrees(double exact, double stated);

/* `stated` is an object such as `call_ns`. The distribution has its count and sum already. */
void st_read_distribution(const struct st_node *stated, const struct st_node *exact,
                          struct st_distribution *distribution);

void st_read_history(const struct st_node *node, struct st_history *history);

/* NULL if there is none. A row's series holds times, and a value's any number. */
struct st_series *st_read_series(const struct st_node *node, const char *key,
                                 const struct st_history *history, bool is_time);

void st_read_traces(const struct st_node *node, struct st_loop *loop, const struct st_map *ids);

#endif
