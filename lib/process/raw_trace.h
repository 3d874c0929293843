/* A trace as it is written: numbers for names, and times on the run's axis. */
#ifndef ST_PROCESS_RAW_TRACE_H
#define ST_PROCESS_RAW_TRACE_H

#include "base/array.h"
#include "profile/trace.h"

enum {
    ST_RAW_LOOP = 1,
    ST_RAW_REPAIRED = 2,
    ST_RAW_LAUNCH = 4, /* without it, the argument of a begin or an end is unset */
    /* The rest are no records. */
    ST_RAW_PAUSE = 8,    /* our own time: the argument is its length */
    ST_RAW_OFF_CPU = 16, /* likewise, but it ends at its time */
    ST_RAW_SAMPLE = 32   /* the argument is an address */
};

struct st_raw_label {
    uint32_t name, object; /* an end may lack its begin's object */
    uint32_t thread;
    uint16_t row;
    uint8_t op; /* enum st_trace_op */
    uint8_t flags;
};

struct st_raw_entry {
    uint64_t ns;
    uint64_t argument; /* a value's bits, an added time, or a begin's GPU launch */
    struct st_raw_label label;
};

struct st_gpu_span {
    uint64_t launch;
    uint32_t row;
    bool counted;
    struct st_trace_gpu gpu; /* its start counts from the begin on the host */
};

/* All zeros is empty. */
struct st_raw_trace {
    struct st_raw_entry *entries;
    size_t count, capacity;
    size_t limit; /* a power of two that the capacity keeps to; 0 for ST_TRACE_RECORDS */
    uint64_t dropped;
    struct st_gpu_span *spans;
    size_t span_count, span_capacity;
};

/* False at the limit, and without memory. */
bool st_raw_grow(struct st_raw_trace *raw);

/* Room for one more entry, or NULL if it is dropped. After one drop all is dropped, so that what is
 * kept has no holes. */
static inline struct st_raw_entry *st_raw_extend(struct st_raw_trace *raw)
{
    if (!raw->dropped && (raw->count < raw->capacity || st_raw_grow(raw)))
        return &raw->entries[raw->count++];
    raw->dropped++;
    return NULL;
}

static inline void st_raw_append(struct st_raw_trace *raw, const struct st_raw_entry *entry)
{
    struct st_raw_entry *room = st_raw_extend(raw);
    if (room)
        *room = *entry;
}

static inline void st_raw_clear(struct st_raw_trace *raw)
{
    raw->count = raw->span_count = 0;
    raw->dropped = 0;
}

/* Drops the entries past the first `capacity`, and frees their room. */
void st_raw_shrink(struct st_raw_trace *raw, size_t capacity);

/* False if it is not kept. */
bool st_raw_add_span(struct st_raw_trace *raw, const struct st_gpu_span *span);

/* Appends all of `from`, and clears it. */
void st_raw_move(struct st_raw_trace *into, struct st_raw_trace *from);

void st_raw_free(struct st_raw_trace *raw);

#endif
