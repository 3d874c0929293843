#include "record/names.h"

#include <errno.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/hash.h"

struct st_name {
    uint64_t hash;
    size_t length;
    char text[];
};

struct key {
    const char *text;
    size_t length;
    uint64_t hash;
};

static struct key key_of(const char *text)
{
    size_t length = strnlen(text, ST_MAX_NAME_LENGTH + 1);
    return (struct key){text, length, st_hash_bytes(text, length)};
}

/* The name's number, or 0 and the free slot where it belongs. */
static inline uint32_t probe(const struct st_names *names, const struct key *key, size_t *slot)
{
    for (size_t at = key->hash;; at++) {
        *slot = at % ST_COUNT(names->slots);
        uint32_t number = atomic_load_explicit(&names->slots[*slot], memory_order_acquire);
        if (!number)
            return 0;
        const struct st_name *name =
            atomic_load_explicit(&names->entries[number], memory_order_relaxed);
        if (name->hash == key->hash && name->length == key->length &&
            memcmp(name->text, key->text, key->length) == 0)
            return number;
    }
}

static uint32_t add(struct st_names *names, const struct key *key)
{
    int host_errno = errno;
    struct st_name *name = malloc(sizeof *name + key->length + 1);
    if (!name) {
        errno = host_errno;
        return ST_NAME_NO_MEMORY;
    }
    name->hash = key->hash;
    name->length = key->length;
    memcpy(name->text, key->text, key->length + 1);

    size_t slot;
    st_lock(&names->lock);
    uint32_t number = probe(names, key, &slot);
    if (!number && names->count < ST_MAX_NAMES) {
        /* In this order the table is sound at every point, for readers and for a forked child. */
        number = ST_NAME_FIRST + names->count++;
        names->entries[number] = name;
        if (names->listener)
            names->listener(names->context, number, name->text);
        names->slots[slot] = number;
        name = NULL;
    }
    st_unlock(&names->lock);
    free(name);
    errno = host_errno;
    return number ? number : ST_NAME_TABLE_FULL;
}

uint32_t st_names_number(struct st_names *names, const char *text)
{
    if (!text)
        return ST_NAME_NULL;
    struct key key = key_of(text);
    if (key.length > ST_MAX_NAME_LENGTH)
        return ST_NAME_TOO_LONG;
    size_t slot;
    uint32_t number = probe(names, &key, &slot);
    if (number)
        return number;
    return names->count < ST_MAX_NAMES ? add(names, &key) : ST_NAME_TABLE_FULL;
}

void st_names_listen(struct st_names *names, st_names_listener *listener, void *context)
{
    st_lock(&names->lock);
    names->listener = listener;
    names->context = context;
    for (uint32_t name = ST_NAME_FIRST; listener && name < ST_NAME_FIRST + names->count; name++)
        if (names->entries[name])
            listener(context, name, st_names_text(names, name));
    st_unlock(&names->lock);
}

uint32_t st_names_find(struct st_names *names, const char *text)
{
    _Atomic uint32_t *guess =
        &names->by_address[st_hash_word((uintptr_t)text) % ST_COUNT(names->by_address)];
    uint32_t number = atomic_load_explicit(guess, memory_order_acquire);
    if (number && strcmp(st_names_text(names, number), text) == 0)
        return number;
    struct key key = key_of(text);
    size_t slot;
    number = probe(names, &key, &slot);
    atomic_store_explicit(guess, number, memory_order_release);
    return number;
}

const char *st_names_text(const struct st_names *names, uint32_t number)
{
    const struct st_name *name = names->entries[number];
    return name ? name->text : NULL;
}
