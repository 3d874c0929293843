#include "process/shared/index.h"

#include <stdlib.h>

static void place(struct st_index_table *table, uint64_t slot)
{
    size_t at = st_hash_word(slot >> 16);
    while (table->slots[at & table->mask])
        at++;
    table->slots[at & table->mask] = slot;
}

static struct st_index_table *grown(struct st_index_table *old)
{
    size_t size = old ? 4 * (old->mask + 1) : 16;
    struct st_index_table *table = calloc(1, sizeof *table + size * sizeof *table->slots);
    if (!table)
        return NULL;
    table->smaller = old;
    table->mask = size - 1;
    for (size_t i = 0; old && i <= old->mask; i++)
        if (old->slots[i])
            place(table, old->slots[i]);
    return table;
}

uint32_t st_index_add(struct st_index *index, uint64_t key)
{
    struct st_index_table *table = index->table;
    /* Sparse, because a second probe is a mispredicted branch for every record. */
    if (!table || 4 * index->count > table->mask) {
        table = grown(table);
        if (!table)
            return ST_NONE;
        index->table = table;
    }
    uint32_t number = index->count++;
    place(table, key << 16 | number);
    return number;
}

void st_index_free(struct st_index *index)
{
    for (struct st_index_table *table = index->table, *smaller; table; table = smaller) {
        smaller = table->smaller;
        free(table);
    }
}
