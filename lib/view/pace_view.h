/* A loop's period and budget, as figures and as sentences. An undefined figure is NaN. */
#ifndef ST_VIEW_PACE_VIEW_H
#define ST_VIEW_PACE_VIEW_H

#include "base/buffer.h"
#include "profile/profile.h"
#include "text/labels.h"

struct st_pace_view {
    double period_ns, jitter_ns; /* the periods' mean and standard deviation */
    double missed_share;         /* of the iterations */
    bool is_steady;              /* nearly all iterations are close to the median */
};

struct st_pace_view st_view_pace(const struct st_loop *loop);

/* Each writes one paragraph of safe text. It is false, and writes nothing, if it does not apply. */
typedef bool st_pace_writer(struct st_buffer *out, const struct st_run *run,
                            const struct st_loop *loop, struct st_labels *labels);

/* The period, the budget, which iterations missed it, and the steps to blame. */
enum st_pace_part { ST_PACE_PERIOD, ST_PACE_BUDGET, ST_PACE_MISSES, ST_PACE_BLAME, ST_PACE_PARTS };
extern st_pace_writer *const st_pace_writers[ST_PACE_PARTS];

#endif
