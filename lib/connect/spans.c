#include "connect/spans.h"

#include <stdatomic.h>
#include <steptrace.h>

#include "connect/request.h"

enum { MAX_SPANS = 8192, SLOTS = 2 * MAX_SPANS };

struct span {
    _Atomic uint32_t id; /* 0 while the slot is free */
    atomic_bool running;
    uint64_t start_ns;
    struct st_range range;
};

/* Ids count up and each has one slot, so a stale id finds nothing. */
static struct span spans[SLOTS];
static _Atomic uint32_t last_id;
static atomic_int span_count;

static struct span *find(uint32_t id)
{
    struct span *span = &spans[id % SLOTS];
    return id && span->id == id ? span : NULL;
}

uint32_t st_span_create(const struct st_range *range)
{
    if (!st_request_start())
        return 0;
    if (span_count++ >= MAX_SPANS) {
        span_count--;
        steptrace_mark(NULL);
        return 0;
    }
    for (;;) {
        uint32_t id = ++last_id, vacant = 0;
        struct span *span = &spans[id % SLOTS];
        if (id && atomic_compare_exchange_strong(&span->id, &vacant, id)) {
            span->range = *range;
            span->range.shape = ST_SHAPE_SPAN;
            span->range.stack = span;
            return id;
        }
    }
}

void st_span_start(uint32_t id)
{
    struct span *span = find(id);
    if (!span || span->running)
        return;
    st_range_begin(&span->range);
    span->start_ns = steptrace_now_ns();
    span->running = true;
}

void st_span_stop(uint32_t id)
{
    struct span *span = find(id);
    if (!span || !atomic_exchange(&span->running, false))
        return;
    uint64_t now_ns = steptrace_now_ns();
    if (!st_range_end_span(span))
        steptrace_add_time(span->range.name, now_ns > span->start_ns ? now_ns - span->start_ns : 0);
}

void st_span_destroy(uint32_t id)
{
    st_span_stop(id);
    if (id && atomic_compare_exchange_strong(&spans[id % SLOTS].id, &id, 0))
        span_count--;
}
