#include "live/layout.h"

#include "base/hash.h"

uint64_t st_piece_checksum(const char *head, size_t size)
{
    size_t skipped = offsetof(struct st_piece_head, sequence);
    return st_hash_bytes(head + skipped, sizeof(struct st_piece_head) - skipped + size);
}
