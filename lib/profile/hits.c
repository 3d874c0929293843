#include "profile/hits.h"

#include <stdlib.h>

#include "base/array.h"
#include "profile/iterations.h"

static int by_place(const void *left, const void *right)
{
    const struct st_hit *a = left, *b = right;
    if (a->row != b->row)
        return ST_COMPARE(a->row, b->row);
    return ST_COMPARE(a->address, b->address);
}

/* Returns whether any joined. */
static bool thin(struct st_hits *hits)
{
    uint64_t total_ns = 0;
    for (size_t i = 0; i < hits->count; i++)
        total_ns += hits->items[i].address >= ST_HIT_FIRST_CODE ? hits->items[i].ns : 0;
    size_t count = hits->count;
    struct st_hit *light = NULL;
    hits->count = 0;
    for (size_t i = 0; i < count; i++) {
        struct st_hit hit = hits->items[i];
        bool is_light =
            hit.address >= ST_HIT_FIRST_CODE && hit.ns && hit.ns <= 2 * total_ns / count;
        if (is_light && light && light->row == hit.row) {
            light->ns += hit.ns;
            if (st_sample_key(total_ns + count + i) % light->ns < hit.ns)
                light->address = hit.address;
            light = NULL;
        } else {
            light = is_light ? &hits->items[hits->count] : light;
            hits->items[hits->count++] = hit;
        }
    }
    return hits->count < count;
}

void st_hits_compact(struct st_hits *hits, size_t most)
{
    size_t count = hits->count;
    if (count)
        qsort(hits->items, count, sizeof *hits->items, by_place);
    hits->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (hits->count && by_place(&hits->items[hits->count - 1], &hits->items[i]) == 0)
            hits->items[hits->count - 1].ns += hits->items[i].ns;
        else
            hits->items[hits->count++] = hits->items[i];
    }
    while (hits->count > most && thin(hits)) {
    }
}

bool st_hits_add(struct st_hits *hits, struct st_hit hit)
{
    if (hits->count == hits->capacity) {
        st_hits_compact(hits, ST_MOST_HITS);
        if (!ST_RESERVE(hits->items, hits->capacity, hits->count + hits->count / 2 + 16))
            return false;
    }
    hits->items[hits->count++] = hit;
    return true;
}

bool st_hits_copy(struct st_hits *into, const struct st_hits *from)
{
    if (!ST_RESERVE(into->items, into->capacity, from->count))
        return false;
    for (into->count = 0; into->count < from->count; into->count++)
        into->items[into->count] = from->items[into->count];
    return true;
}

void st_hits_free(struct st_hits *hits)
{
    free(hits->items);
    *hits = (struct st_hits){0};
}
