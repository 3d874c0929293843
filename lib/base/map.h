/* A hash map from two words to an index, for one thread. All zeros is an empty map. */
#ifndef ST_BASE_MAP_H
#define ST_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ST_NONE UINT32_MAX

struct st_map {
    struct st_map_slot *slots;
    size_t count, capacity;
};

/* ST_NONE if the key is absent. */
uint32_t st_map_get(const struct st_map *map, uint64_t a, uint64_t b);

/* Adds or replaces. False without memory, which replacing never needs. */
bool st_map_put(struct st_map *map, uint64_t a, uint64_t b, uint32_t index);

void st_map_free(struct st_map *map);

#endif
