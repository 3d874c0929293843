/* How well the ranks of a merge use their time in a loop. */
#ifndef ST_VIEW_EFFICIENCY_H
#define ST_VIEW_EFFICIENCY_H

#include "base/buffer.h"
#include "profile/profile.h"

struct st_efficiency {
    /* The usual three, by each rank's work over the whole run. */
    double load_balance;  /* the mean rank's work over the slowest one's */
    double communication; /* the slowest one's work over the longest time */
    double parallel;      /* their product */

    double wait_share;     /* of the mean rank's time */
    double transfer_share; /* the part of that which even the rank that waits least has */
    bool is_upper_bound;   /* that is from totals, and so may hold an imbalance that moves */
};

/* False with one rank, with no waiting step, or where some ranks stopped early. */
bool st_view_efficiency(const struct steptrace_profile *profile, const struct st_loop *loop,
                        struct st_efficiency *view);

/* The first includes the second. */
void st_write_efficiency(struct st_buffer *out, const struct st_efficiency *view);
void st_write_waiting(struct st_buffer *out, const struct st_efficiency *view);

#endif
