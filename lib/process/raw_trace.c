#include "process/raw_trace.h"

#include <stdlib.h>
#include <string.h>

bool st_raw_grow(struct st_raw_trace *raw)
{
    return raw->count < (raw->limit ? raw->limit : ST_TRACE_RECORDS) &&
           ST_RESERVE(raw->entries, raw->capacity, raw->count + 1);
}

void st_raw_shrink(struct st_raw_trace *raw, size_t capacity)
{
    if (raw->capacity <= capacity)
        return;
    if (raw->count > capacity) {
        raw->dropped += raw->count - capacity;
        raw->count = capacity;
    }
    struct st_raw_entry *entries = realloc(raw->entries, capacity * sizeof *entries);
    raw->entries = entries ? entries : raw->entries;
    raw->capacity = capacity;
}

bool st_raw_add_span(struct st_raw_trace *raw, const struct st_gpu_span *span)
{
    if (raw->span_count == ST_TRACE_RECORDS ||
        !ST_RESERVE(raw->spans, raw->span_capacity, raw->span_count + 1))
        return false;
    raw->spans[raw->span_count++] = *span;
    return true;
}

void st_raw_move(struct st_raw_trace *into, struct st_raw_trace *from)
{
    size_t fitting = into->dropped ? 0 : ST_MIN(from->count, into->capacity - into->count);
    if (fitting)
        memcpy(into->entries + into->count, from->entries, fitting * sizeof *from->entries);
    into->count += fitting;
    for (size_t i = fitting; i < from->count; i++)
        st_raw_append(into, &from->entries[i]);
    for (size_t i = 0; i < from->span_count; i++)
        st_raw_add_span(into, &from->spans[i]);
    into->dropped += from->dropped;
    st_raw_clear(from);
}

void st_raw_free(struct st_raw_trace *raw)
{
    free(raw->entries);
    free(raw->spans);
}
