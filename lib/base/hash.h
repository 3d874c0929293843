/* Hashes for in-memory tables. */
#ifndef ST_BASE_HASH_H
#define ST_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t st_hash_word(uint64_t word)
{
    word *= UINT64_C(0x9e3779b97f4a7c15);
    return word ^ word >> 32;
}

static inline uint64_t st_hash_bytes(const char *bytes, size_t length)
{
    uint64_t hash = length, word;
    for (; length >= sizeof word; length -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = st_hash_word(hash ^ word);
    }
    for (word = 0; length; length--)
        word = word << 8 | (unsigned char)*bytes++;
    return st_hash_word(st_hash_word(hash ^ word));
}

/* Continues a hash with a text. */
static inline uint64_t st_hash_more(uint64_t hash, const char *text)
{
    return st_hash_word(hash ^ st_hash_bytes(text, strlen(text)));
}

#endif
