/* Turns a trace's samples into stretches of time that nest within its steps. */
#ifndef ST_PROCESS_SHARED_EXPORT_SAMPLES_H
#define ST_PROCESS_SHARED_EXPORT_SAMPLES_H

#include "process/shared/export_context.h"

/* All zeros, with the first two set, is ready. */
struct st_sample_export {
    struct st_export *export;
    struct st_trace *trace;
    size_t capacity;
    struct st_map lane_index;
    struct st_sample_lane *lanes; /* one for each thread */
    size_t lane_capacity;
};

/* For each entry but a pause, in order, with its time in the trace. False without memory. */
bool st_sample_export_take(struct st_sample_export *samples, const struct st_raw_entry *entry,
                           uint64_t t_ns);

void st_sample_export_finish(struct st_sample_export *samples);

#endif
