/* A trace as it is written: numbers for names, and times on the run's axis. */
#ifndef ST_PROCESS_RAW_TRACE_H
#define ST_PROCESS_RAW_TRACE_H

#include "base/array.h"
#include "profile/trace.h"

enum {
    ST_LOG_LOOP = 1,
    ST_LOG_REPAIRED = 2,
    ST_LOG_PAUSE = 4 /* no record, but our own time: the argument is its length */
};

struct st_log_label {
    uint32_t name, object; /* an end may lack its begin's object */
    uint32_t thread;
    uint16_t row;
    uint8_t op; /* enum st_trace_op */
    uint8_t flags;
};

struct st_log_entry {
    uint64_t ns;
    uint64_t argument; /* a value's bits, an added time, or a begin's GPU launch */
    struct st_log_label label;
};

struct st_gpu_span {
    uint64_t launch;
    uint32_t row;
    bool counted;
    struct st_trace_gpu gpu; /* its start counts from the begin on the host */
};

/* All zeros is empty. */
struct st_log {
    struct st_log_entry *entries;
    size_t count, capacity;
    size_t limit; /* a power of two that the capacity keeps to; 0 for ST_TRACE_RECORDS */
    uint64_t dropped;
    struct st_gpu_span *spans;
    size_t span_count, span_capacity;
};

/* False at the limit, and without memory. */
bool st_log_grow(struct st_log *log);

/* Room for one more entry, or NULL if it is dropped. After one drop all is dropped, so that what is
 * kept has no holes. */
static inline struct st_log_entry *st_log_extend(struct st_log *log)
{
    if (!log->dropped && (log->count < log->capacity || st_log_grow(log)))
        return &log->entries[log->count++];
    log->dropped++;
    return NULL;
}

static inline void st_log_append(struct st_log *log, const struct st_log_entry *entry)
{
    struct st_log_entry *room = st_log_extend(log);
    if (room)
        *room = *entry;
}

static inline void st_log_clear(struct st_log *log)
{
    log->count = log->span_count = 0;
    log->dropped = 0;
}

/* Drops the entries past the first `capacity`, and frees their room. */
void st_log_shrink(struct st_log *log, size_t capacity);

/* False if it is not kept. */
bool st_log_add_span(struct st_log *log, const struct st_gpu_span *span);

/* Appends all of `from`, and clears it. */
void st_log_move(struct st_log *into, struct st_log *from);

void st_log_free(struct st_log *log);

#endif
