/* Where a process has its code. */
#ifndef ST_PERF_MAPPINGS_H
#define ST_PERF_MAPPINGS_H

#include "perf/symbols.h"

/* All zeros is empty. A later mapping hides an earlier one. */
struct st_mappings {
    struct st_mapping {
        uint64_t start, size, offset;
        uint32_t file; /* of the symbols */
    } * items;
    size_t count, capacity;
};

/* Both are false without memory. Without /proc, the second adds none. */
bool st_mappings_add(struct st_mappings *mappings, struct st_mapping mapping);
bool st_mappings_add_own(struct st_mappings *mappings, struct st_symbols *symbols);

/* Turns the address into an offset, and returns the file, or ST_NONE. */
uint32_t st_mappings_find(const struct st_mappings *mappings, uint64_t *address);

#endif
