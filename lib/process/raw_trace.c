#include "process/raw_trace.h"

#include <stdlib.h>
#include <string.h>

bool st_log_grow(struct st_log *log)
{
    return log->count < (log->limit ? log->limit : ST_TRACE_RECORDS) &&
           ST_RESERVE(log->entries, log->capacity, log->count + 1);
}

void st_log_shrink(struct st_log *log, size_t capacity)
{
    if (log->capacity <= capacity)
        return;
    if (log->count > capacity) {
        log->dropped += log->count - capacity;
        log->count = capacity;
    }
    struct st_log_entry *entries = realloc(log->entries, capacity * sizeof *entries);
    log->entries = entries ? entries : log->entries;
    log->capacity = capacity;
}

bool st_log_add_span(struct st_log *log, const struct st_gpu_span *span)
{
    if (log->span_count == ST_TRACE_RECORDS ||
        !ST_RESERVE(log->spans, log->span_capacity, log->span_count + 1))
        return false;
    log->spans[log->span_count++] = *span;
    return true;
}

void st_log_move(struct st_log *into, struct st_log *from)
{
    size_t fitting = into->dropped ? 0 : ST_MIN(from->count, into->capacity - into->count);
    if (fitting)
        memcpy(into->entries + into->count, from->entries, fitting * sizeof *from->entries);
    into->count += fitting;
    for (size_t i = fitting; i < from->count; i++)
        st_log_append(into, &from->entries[i]);
    for (size_t i = 0; i < from->span_count; i++)
        st_log_add_span(into, &from->spans[i]);
    into->dropped += from->dropped;
    st_log_clear(from);
}

void st_log_free(struct st_log *log)
{
    free(log->entries);
    free(log->spans);
}
