/* Arrays: those that grow, and short lists in order. */
#ifndef ST_BASE_ARRAY_H
#define ST_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#include "base/order.h"

#define ST_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Just past the last element. An empty array may be NULL, to which C may not add even 0. */
#define ST_END(items, count) ((count) ? (items) + (count) : (items))

/* Makes room for `needed` elements; new ones are zero. False, and unchanged, without memory. */
#define ST_RESERVE(items, capacity, needed) \
    ((needed) <= (capacity) || st_array_grow(&(items), &(capacity), (needed), sizeof *(items)))

bool st_array_grow(void *items_address, size_t *capacity, size_t needed, size_t size);

/* Copies `count` elements over the `held` that are there, with no room to spare if it must grow.
 * False, and unchanged, without memory. */
#define ST_ASSIGN(items, held, from, count) \
    st_array_assign(&(items), (held), (from), (count), sizeof *(items))

bool st_array_assign(void *items_address, size_t held, const void *from, size_t count, size_t size);

/* Puts `*item` at `at` in an array that has `count` elements in use. If it is full, the last one
 * falls off, which may be the new one. */
#define ST_INSERT(array, count, at, item) \
    ((count) = st_array_insert((array), (count), ST_COUNT(array), (at), (item), sizeof *(array)))

size_t st_array_insert(void *items, size_t count, size_t capacity, size_t at, const void *item,
                       size_t size);

enum { ST_CACHE_LINE = 64 };

#endif
