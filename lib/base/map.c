#include "base/map.h"

#include <stdlib.h>

#include "base/hash.h"

struct st_map_slot {
    uint64_t a, b;
    uint32_t index;
    bool used;
};

static struct st_map_slot *probe(const struct st_map *map, uint64_t a, uint64_t b)
{
    for (size_t at = st_hash_word(st_hash_word(a) ^ b);; at++) {
        struct st_map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->used || (slot->a == a && slot->b == b))
            return slot;
    }
}

static bool grow(struct st_map *map)
{
    struct st_map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 4};
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].used)
            *probe(&grown, map->slots[i].a, map->slots[i].b) = map->slots[i];
    free(map->slots);
    *map = grown;
    return true;
}

uint32_t st_map_get(const struct st_map *map, uint64_t a, uint64_t b)
{
    const struct st_map_slot *slot = map->capacity ? probe(map, a, b) : NULL;
    return slot && slot->used ? slot->index : ST_NONE;
}

static bool probe_finds(const struct st_map *map, uint64_t a, uint64_t b)
{
    return map->capacity && probe(map, a, b)->used;
}

bool st_map_put(struct st_map *map, uint64_t a, uint64_t b, uint32_t index)
{
    if (2 * map->count >= map->capacity && !probe_finds(map, a, b) && !grow(map))
        return false;
    struct st_map_slot *slot = probe(map, a, b);
    map->count += !slot->used;
    *slot = (struct st_map_slot){a, b, index, true};
    return true;
}

void st_map_free(struct st_map *map)
{
    free(map->slots);
    *map = (struct st_map){0};
}
