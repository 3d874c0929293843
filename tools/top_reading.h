/* One reading of a job, for steptrace top. */
#ifndef ST_TOOLS_TOP_READING_H
#define ST_TOOLS_TOP_READING_H

#include "live/job.h"

/* All zeros is empty. */
struct st_top_reading {
    struct st_job job;
    struct st_error error;             /* why the job is empty or has no profile */
    struct st_error warning;           /* of the last file that was passed over, if any */
    struct steptrace_profile *profile; /* or NULL */
    /* Only calls, times, values' samples and misses: all between the last two publications. */
    struct steptrace_profile *recent;
    struct st_rank_pace {
        const struct st_process *process;
        const struct st_loop *loop; /* of `recent` */
        double recent_ns, mean_ns;  /* of an iteration, or NaN */
    } * paces;
    size_t pace_count, pace_capacity;
};

/* Replaces what it held. */
void st_top_read(struct st_top_reading *reading, const char *path);
void st_top_reading_free(struct st_top_reading *reading);

/* The loop's value of that name in another profile, or NULL. */
const struct st_value *st_same_value(const struct steptrace_profile *in, const struct st_loop *loop,
                                     const char *name);

#endif
