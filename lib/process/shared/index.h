/* Numbers keys in order of arrival. Any thread may look one up while another adds. */
#ifndef ST_PROCESS_SHARED_INDEX_H
#define ST_PROCESS_SHARED_INDEX_H

#include <stdatomic.h>

#include "base/hash.h"
#include "base/map.h"

struct st_index_table {
    struct st_index_table *smaller; /* kept, since a reader may still be in it */
    size_t mask;
    _Atomic uint64_t slots[]; /* the key, then 16 bits of number; 0 if free */
};

/* All zeros is empty. Keys are from 1 to 2^48 - 1. */
struct st_index {
    _Atomic(struct st_index_table *) table;
    _Atomic uint32_t count;
};

/* ST_NONE if the key is absent. */
static inline uint32_t st_index_find(const struct st_index *index, uint64_t key)
{
    const struct st_index_table *table = atomic_load_explicit(&index->table, memory_order_acquire);
    for (size_t at = st_hash_word(key); table; at++) {
        uint64_t slot = atomic_load_explicit(&table->slots[at & table->mask], memory_order_acquire);
        if (slot >> 16 == key)
            return slot & 0xffff;
        if (!slot)
            break;
    }
    return ST_NONE;
}

/* Gives an absent key the next number; ST_NONE without memory. One thread at a time. */
uint32_t st_index_add(struct st_index *index, uint64_t key);

void st_index_free(struct st_index *index);

#endif
