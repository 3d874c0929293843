/* One iteration, record by record. */
#ifndef ST_PROFILE_TRACE_H
#define ST_PROFILE_TRACE_H

#include <math.h>
#include <stdlib.h>

#include "profile/figures.h"

enum { ST_TRACE_RECORDS = 65536, ST_SLOWEST = 5 };

enum st_trace_op {
    ST_TRACE_BEGIN,
    ST_TRACE_END,
    ST_TRACE_MARK,
    ST_TRACE_SET,
    ST_TRACE_ADD,
    ST_TRACE_TIME /* steptrace_add_time; in the JSON, a mark with `duration_ns` */
};

enum st_gpu_state { ST_GPU_NONE, ST_GPU_PENDING, ST_GPU_MEASURED, ST_GPU_UNMEASURED };

struct st_trace_gpu {
    enum st_gpu_state state;
    enum st_gpu_reason reason;      /* if unmeasured */
    uint32_t device, stream;        /* small numbers, if measured */
    uint64_t start_ns, duration_ns; /* if measured; the start is an estimate on the trace's axis */
};

/* Records are in order of time. Each thread's begins and ends nest, because repairs show as ends
 * and ignored ends are left out. A begin lacks its end only where the trace dropped records, where
 * a worker outlasted the iteration, and in the implicit loop. */
struct st_trace_record {
    uint64_t t_ns;
    enum st_trace_op op;
    uint32_t thread; /* 0 for the loop's own thread, else a worker's number */
    uint32_t row;    /* the step's or mark's index among the loop's rows, or ST_NONE */
    bool is_loop;    /* the begin or end of an inner loop's iteration */
    bool repaired;   /* an end that the program did not make */
    int8_t infinity; /* 1 or -1 where the value was infinite, and else 0 */
    const char *name;
    const char *object;      /* or NULL; an end repeats its begin's */
    double value;            /* of a set or an add; NaN for any that is not finite */
    uint64_t duration_ns;    /* of ST_TRACE_TIME */
    struct st_trace_gpu gpu; /* on a begin */
};

/* The value as the program gave it. */
static inline double st_given_value(const struct st_trace_record *record)
{
    return record->infinity ? record->infinity * INFINITY : record->value;
}

/* A stretch of one thread's time, within the self time of one call. */
struct st_trace_sample {
    uint64_t t_ns, duration_ns;
    const char *function; /* NULL for time off the CPU */
    uint32_t thread;
};

struct st_trace {
    uint64_t iteration, duration_ns, dropped;
    uint64_t wait_ns; /* the part of that in waiting steps; 0 until ranks merge */
    int64_t rank;     /* that it came from, or -1 */
    uint64_t source;  /* which input of a merge it came from, counted from 0 */
    struct st_trace_record *records;
    size_t record_count;
    struct st_trace_sample *samples;
    size_t sample_count;
};

static inline void st_trace_free(struct st_trace *trace)
{
    free(trace->records);
    free(trace->samples);
}

#endif
