/* Every figure that is derived from one loop, for all printers and the page to show as it is.
 * A figure that is undefined is NaN. "Per rank" is for the mean of the ranks that ran the loop. */
#ifndef ST_VIEW_LOOP_VIEW_H
#define ST_VIEW_LOOP_VIEW_H

#include "base/buffer.h"
#include "profile/profile.h"

/* A total over a count, which are kept to print every digit. The count is 0 if there is none. */
struct st_mean {
    st_wide total;
    uint64_t count;
    double value;
};

struct st_loop_view {
    const char *per_iteration; /* the heading over means per iteration */
    uint64_t ranks, open_calls;
    double iterations, total_ns, warmup_iterations, warmup_ns; /* per rank */
};

struct st_row_view {
    const struct st_row *row;
    struct st_mean calls, time, self; /* per iteration */
    struct st_mean open_calls;        /* likewise */
    double share;                     /* of the loop's time */
    double calls_per_rank, iterations_per_rank, ns_per_rank, self_ns_per_rank;

    /* Per iteration. It is the row's own GPU time if it has any, since that covers the GPU steps
     * inside it, and otherwise the sum over its children. */
    struct st_mean gpu;
    double gpu_share, gpu_calls_per_rank;
    uint64_t gpu_pending, gpu_unmeasured; /* the calls that `gpu` only estimates, or lacks */

    /* How its time per iteration divides. Workers run beside it, and account for none of it. */
    bool is_divided;
    bool is_overfull;                         /* added time makes its children longer than it */
    double accounted_ns, accounted_share;     /* of this row's time */
    double unaccounted_ns, unaccounted_share; /* of the loop's time */

    double rank_imbalance; /* the slowest rank's time over the mean rank's */
};

struct st_quantity_view {
    bool present;
    struct st_mean per_iteration, per_call, per_rank;
    double rate; /* as st_rate_heading says */
};

struct st_value_view {
    double samples_per_rank, per_iteration;
};

struct st_object_view {
    const struct st_object *object; /* with a doubt, its calls and times are lower bounds */
    double calls_per_rank, per_call_ns, per_iteration_ns;
    double share; /* of the row's time */
};

struct st_loop_view st_view_loop(const struct st_loop *loop);

/* One for each row, for the caller to free. NULL without memory. */
struct st_row_view *st_view_rows(const struct st_loop *loop);

/* The operating system's are absent here: see machine_view.h. */
struct st_quantity_view st_view_quantity(const struct steptrace_profile *profile,
                                         const struct st_loop *loop, const struct st_row_view *row,
                                         uint32_t quantity);
const char *st_rate_heading(const struct steptrace_profile *profile, uint32_t quantity);

struct st_value_view st_view_value(const struct st_loop *loop, const struct st_value *value);

/* The row's objects, the costliest first, but for any that an unlisted one may have outdone.
 * Returns their number. */
size_t st_view_objects(const struct st_loop *loop, const struct st_row *row,
                       struct st_object_view views[ST_OBJECTS]);

/* What totals are divided by to be per iteration. Late work may fill a window that has no
 * iteration, and is then shown whole. */
uint64_t st_iteration_divisor(const struct st_loop *loop);

/* False for a loop that a window lists for some other reason, such as late work or a problem. */
bool st_has_last_iteration(const struct st_run *run, const struct st_loop *loop);

/* What a loop's figures cover: "99 iterations in 1.20 s, after 1 warm-up iteration in 20.0 ms". */
void st_write_iterations(struct st_buffer *out, const struct st_run *run,
                         const struct st_loop *loop);

#endif
