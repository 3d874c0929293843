/* Growing arrays. */
#ifndef ST_BASE_ARRAY_H
#define ST_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define ST_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define ST_MIN(a, b) ((a) < (b) ? (a) : (b))
#define ST_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Makes room for `needed` elements; new ones are zero. False, and unchanged, without memory. */
#define ST_RESERVE(items, capacity, needed) \
    ((needed) <= (capacity) || st_array_grow(&(items), &(capacity), (needed), sizeof *(items)))

bool st_array_grow(void *items_address, size_t *capacity, size_t needed, size_t size);

enum { ST_CACHE_LINE = 64 };

/* Like calloc, but it starts on a cache line, so that no vector is split over two. */
void *st_array_on_lines(size_t count, size_t size);

#endif
