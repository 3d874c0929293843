#include "base/array.h"

#include <stdlib.h>
#include <string.h>

bool st_array_grow(void *items_address, size_t *capacity, size_t needed, size_t size)
{
    size_t grown = *capacity ? *capacity : 1;
    while (grown < needed)
        grown *= 2;

    char *items;
    memcpy(&items, items_address, sizeof items);
    items = reallocarray(items, grown, size);
    if (!items)
        return false;
    memset(items + *capacity * size, 0, (grown - *capacity) * size);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

void *st_array_on_lines(size_t count, size_t size)
{
    size_t bytes = (count * size + ST_CACHE_LINE - 1) / ST_CACHE_LINE * ST_CACHE_LINE;
    void *lines = aligned_alloc(ST_CACHE_LINE, bytes);
    return lines ? memset(lines, 0, bytes) : NULL;
}
