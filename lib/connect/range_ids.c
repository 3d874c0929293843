#include "connect/range_ids.h"

#include <stdatomic.h>

#include "connect/request.h"

enum { MAX_IDS = 8192, SLOTS = 2 * MAX_IDS };

struct slot {
    _Atomic uint32_t id; /* 0 while it is free */
    atomic_bool running;
    struct st_range range;
    struct st_started_range started;
};

/* Ids count up and each has one slot, so a stale id finds nothing. */
static struct slot slots[SLOTS];
static _Atomic uint32_t last_id;
static atomic_int id_count;

static struct slot *find(uint32_t id)
{
    struct slot *slot = &slots[id % SLOTS];
    return id && slot->id == id ? slot : NULL;
}

uint32_t st_range_id_create(const struct st_range *range)
{
    if (!st_request_start())
        return 0;
    if (id_count++ >= MAX_IDS) {
        id_count--;
        steptrace_mark(NULL);
        return 0;
    }
    for (;;) {
        uint32_t id = ++last_id, vacant = 0;
        struct slot *slot = &slots[id % SLOTS];
        if (id && atomic_compare_exchange_strong(&slot->id, &vacant, id)) {
            slot->range = *range;
            slot->range.shape = ST_SHAPE_SPAN;
            slot->range.stack = slot;
            return id;
        }
    }
}

void st_range_id_start(uint32_t id)
{
    struct slot *slot = find(id);
    if (!slot || slot->running)
        return;
    slot->started = st_range_start(&slot->range);
    slot->running = true;
}

void st_range_id_stop(uint32_t id)
{
    struct slot *slot = find(id);
    if (slot && atomic_exchange(&slot->running, false))
        st_range_stop(&slot->range, &slot->started);
}

void st_range_id_destroy(uint32_t id)
{
    st_range_id_stop(id);
    if (id && atomic_compare_exchange_strong(&slots[id % SLOTS].id, &id, 0))
        id_count--;
}
