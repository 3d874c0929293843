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

bool st_array_assign(void *items_address, size_t held, const void *from, size_t count, size_t size)
{
    char *items;
    memcpy(&items, items_address, sizeof items);
    if (count > held && !(items = reallocarray(items, count, size)))
        return false;
    if (count)
        memcpy(items, from, count * size);
    memcpy(items_address, &items, sizeof items);
    return true;
}

size_t st_array_insert(void *items, size_t count, size_t capacity, size_t at, const void *item,
                       size_t size)
{
    if (at == capacity)
        return count;
    count = ST_MIN(count + 1, capacity);
    char *place = (char *)items + at * size;
    memmove(place + size, place, (count - 1 - at) * size);
    memcpy(place, item, size);
    return count;
}
