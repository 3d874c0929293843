#include "text/labels.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"

/* Counts from 1. The key with no name holds the number last given out. */
static uint32_t number_among_alike(struct st_labels *labels, const char *text, const char *name)
{
    uint64_t hash = st_hash_bytes(text, strlen(text));
    uint32_t number = st_map_get(&labels->numbers, hash, (uintptr_t)name);
    if (number != ST_NONE)
        return number;
    uint32_t last = st_map_get(&labels->numbers, hash, 0);
    number = last == ST_NONE ? 1 : last + 1;
    if (!st_map_put(&labels->numbers, hash, 0, number) ||
        !st_map_put(&labels->numbers, hash, (uintptr_t)name, number))
        labels->failed = true;
    return number;
}

struct st_label st_label_showing(struct st_labels *labels, const char *name, size_t width,
                                 size_t offset)
{
    width = ST_MIN(ST_MAX(width, ST_LABEL_MIN_WIDTH), ST_LABEL_MAX_WIDTH);
    struct st_label label = st_name_text_showing(name, width, offset);
    /* A numbered label may itself look like another name, so it is checked in its turn. */
    for (uint32_t number = 1;;) {
        uint32_t earlier = number_among_alike(labels, label.text, name) - 1;
        if (!earlier || labels->failed)
            return label;
        number += earlier;
        char suffix[16];
        size_t length = sprintf(suffix, " #%u", number);
        label = st_name_text_showing(name, width - ST_MIN(length, width), offset);
        stpcpy(label.text + strlen(label.text), suffix);
    }
}

struct st_label st_label(struct st_labels *labels, const char *name, size_t width)
{
    return st_label_showing(labels, name, width, 0);
}

bool st_labels_free(struct st_labels *labels)
{
    st_map_free(&labels->numbers);
    return !labels->failed;
}
