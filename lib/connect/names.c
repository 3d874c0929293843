#include "connect/names.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/hash.h"
#include "connect/demangle.h"

enum { MAX_NAMES = 65536, MAX_LENGTH = 65536, MAX_BYTES = 64 << 20, SLOTS = 2 * MAX_NAMES };

struct entry {
    _Atomic(const char *) as_kernel; /* NULL until it has been a kernel's label */
    struct st_name_use use;
    uint64_t hash;
    char text[];
};

/* A slot is filled once and the table never moves, so no thread takes a lock, and a fork cannot
 * catch one held. */
static _Atomic(struct entry *) slots[SLOTS];
static atomic_size_t name_count, byte_count;

static struct entry *new_entry(const char *text, size_t length, uint64_t hash)
{
    if (length > MAX_LENGTH || name_count >= MAX_NAMES || byte_count + length > MAX_BYTES)
        return NULL;
    int host_errno = errno;
    struct entry *entry = calloc(1, sizeof *entry + length + 1);
    errno = host_errno;
    if (entry) {
        entry->hash = hash;
        memcpy(entry->text, text, length + 1);
    }
    return entry;
}

static struct entry *look_up(const char *text, bool add)
{
    if (!text)
        return NULL;
    size_t length = strlen(text);
    uint64_t hash = st_hash_bytes(text, length);
    for (size_t at = hash % SLOTS;; at = (at + 1) % SLOTS) {
        struct entry *entry = slots[at];
        if (!entry) {
            struct entry *added = add ? new_entry(text, length, hash) : NULL;
            if (!added)
                return NULL;
            if (atomic_compare_exchange_strong(&slots[at], &entry, added)) {
                name_count++;
                byte_count += length;
                return added;
            }
            free(added); /* another thread took the slot, perhaps for this very name */
        }
        if (entry->hash == hash && strcmp(entry->text, text) == 0)
            return entry;
    }
}

const char *st_connect_name(const char *text)
{
    const struct entry *entry = look_up(text, true);
    return entry ? entry->text : NULL;
}

const char *st_connect_find_name(const char *text)
{
    const struct entry *entry = look_up(text, false);
    return entry ? entry->text : NULL;
}

struct st_name_use *st_connect_use(const char *name)
{
    return &((struct entry *)(name - offsetof(struct entry, text)))->use;
}

const char *st_connect_kernel_name(const char *label)
{
    struct entry *entry = look_up(label, true);
    if (!entry)
        return NULL;
    if (!entry->as_kernel) {
        int host_errno = errno;
        char *demangled = st_demangle_label(label);
        const char *name = st_connect_name(demangled);
        entry->as_kernel = name ? name : entry->text;
        free(demangled);
        errno = host_errno;
    }
    return entry->as_kernel;
}

/* Not wcrtomb, which follows the host's locale. Returns the end of what it wrote. */
static char *put_utf8(char *out, uint32_t code)
{
    static const unsigned char first_bits[] = {0x00, 0xc0, 0xe0, 0xf0};
    if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        code = 0xfffd;
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(first_bits[following] | code >> 6 * following);
    while (following--)
        *out++ = (char)(0x80 | (code >> 6 * following & 0x3f));
    return out;
}

const char *st_connect_wide_name(const wchar_t *text)
{
    if (!text)
        return NULL;
    int host_errno = errno;
    const char *name = NULL;
    char *utf8 = calloc(wcslen(text) + 1, 4);
    if (utf8) {
        char *end = utf8;
        while (*text)
            end = put_utf8(end, (uint32_t)*text++);
        name = st_connect_name(utf8);
        free(utf8);
    }
    errno = host_errno;
    return name;
}
