/* The parts of the reader. Each reports a fault through its node. */
#ifndef ST_JSON_READ_PARTS_H
#define ST_JSON_READ_PARTS_H

#include "json/read_node.h"

#define ST_MAX_TOTAL ((st_wide)ST_MAX_COUNT * UINT64_MAX)
#define ST_MAX_RANK UINT32_MAX

/* Larger sums of values could overflow as they are pooled. Recording keeps well below this. */
#define ST_MAX_SUM 1e300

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

/* The sum behind a stated mean: `likely` if that gives it. */
st_wide st_read_sum_behind(double mean, uint64_t count, st_wide likely);

/* `stated` is an object such as `call_ns`. The distribution has its count and sum already. */
void st_read_distribution(const struct st_node *stated, const struct st_node *exact,
                          struct st_distribution *distribution);

/* The loop's period, gaps and budget. */
void st_read_pace(const struct st_node *node, struct st_pace *pace);

void st_read_functions(const struct st_node *node, struct st_row *row);
void st_read_outlier_functions(const struct st_node *node, struct st_outlier *outlier);
void st_read_trace_samples(const struct st_node *node, struct st_trace *trace);

void st_read_memory(const struct st_node *node, struct st_loop *loop);

/* First the loop's part of the sample, then that of each row and value, once it has its history.
 * A sample whose columns do not fit together is left out. */
void st_read_sample(const struct st_node *node, struct st_loop *loop);
void st_read_sampled_row(const struct st_node *node, struct st_loop *loop, uint32_t row);
void st_read_sampled_value(const struct st_node *node, struct st_loop *loop, uint32_t value);
void st_read_end_of_sample(const struct st_node *node, struct st_loop *loop);

/* The loop's bands come before those of its rows. */
void st_read_bands(const struct st_node *node, struct st_bands *bands);
void st_read_row_bands(const struct st_node *node, const struct st_loop *loop, struct st_row *row);
void st_read_hosts(const struct st_node *root, struct st_hosts *hosts);

/* After the loop's rows and values. */
void st_read_outliers(const struct st_node *node, struct st_loop *loop, const struct st_map *ids);

/* `rank`, or -1. */
static inline int64_t st_read_rank(const struct st_node *node)
{
    return (int64_t)st_read_integer(node, "rank", ST_MAX_RANK, UINT64_MAX);
}

void st_read_history(const struct st_node *node, struct st_history *history);

/* NULL if there is none. A row's series holds times, and a value's any number. */
struct st_series *st_read_series(const struct st_node *node, const char *key,
                                 const struct st_history *history, bool is_time);

void st_read_traces(const struct st_node *node, struct st_loop *loop, const struct st_map *ids);

#endif
