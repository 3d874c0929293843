#include "live/layout.h"

#include "base/hash.h"

uint64_t st_piece_checksum(const char *head, size_t size)
{
    size_t skipped = offsetof(struct st_piece_head, sequence);
    return st_hash_bytes(head + skipped, sizeof(struct st_piece_head) - skipped + size);
}

uint32_t st_piece_map_get(const struct st_map *map, struct st_piece_key key)
{
    return st_map_get(map, (uint64_t)key.kind << 32 | key.loop, key.index);
}

bool st_piece_map_put(struct st_map *map, struct st_piece_key key, uint32_t index)
{
    return st_map_put(map, (uint64_t)key.kind << 32 | key.loop, key.index, index);
}
