#include "base/memory_stream.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static ssize_t append(void *cookie, const char *bytes, size_t size)
{
    struct st_memory_stream *memory = cookie;
    if (ST_RESERVE(memory->text, memory->capacity, memory->size + size + 1)) {
        memcpy(memory->text + memory->size, bytes, size);
        memory->size += size;
    } else {
        memory->failed = true;
    }
    return (ssize_t)size;
}

FILE *st_memory_stream_open(struct st_memory_stream *memory)
{
    *memory = (struct st_memory_stream){0};
    return memory->file = fopencookie(memory, "w", (cookie_io_functions_t){.write = append});
}

char *st_memory_stream_close(struct st_memory_stream *memory, size_t *size)
{
    memory->failed |= fclose(memory->file) != 0;
    append(memory, "", 0);
    if (memory->failed) {
        free(memory->text);
        return NULL;
    }
    if (size)
        *size = memory->size;
    return memory->text;
}
