/* What the `prometheus` format exports. A new metric is one entry in the table. */
#ifndef ST_FORMAT_PROMETHEUS_METRICS_H
#define ST_FORMAT_PROMETHEUS_METRICS_H

#include "profile/profile.h"

/* A metric has a series for each of these. Rows are those beneath a loop's root. Quantities are
 * those past the fixed ones, on any row. */
enum st_metric_scope {
    ST_OF_RUN,
    ST_OF_META,
    ST_OF_LOOP,
    ST_OF_ROW,
    ST_OF_QUANTITY,
    ST_OF_VALUE,
    ST_OF_PROBLEM
};

/* What one series is about. Whatever its scope does not cover is NULL. */
struct st_subject {
    const struct st_run *run;
    const struct st_meta *meta;
    const struct st_loop *loop;
    const struct st_row *row;
    const struct st_quantity *quantity;
    double amount; /* of the quantity */
    const struct st_value *value;
    const struct st_problem *problem;
};

/* A summary has `times`, and any other metric `figure`. NULL and NaN mean no series. */
struct st_metric {
    enum st_metric_scope scope;
    const char *type, *name, *help;
    double (*figure)(const struct st_subject *of);
    const struct st_distribution *(*times)(const struct st_subject *of);
};

extern const struct st_metric st_metrics[];
extern const size_t st_metric_count;

static inline double st_seconds(double ns)
{
    return ns / 1e9;
}

#endif
