/* A stream into memory. Unlike open_memstream, it never loses a write without saying so. */
#ifndef ST_BASE_MEMORY_STREAM_H
#define ST_BASE_MEMORY_STREAM_H

#include <stdbool.h>
#include <stdio.h>

struct st_memory_stream {
    FILE *file;
    char *text;
    size_t size, capacity;
    bool failed;
};

/* NULL without memory. The structure must not move until it is closed. */
FILE *st_memory_stream_open(struct st_memory_stream *memory);

/* The text, for the caller to free, or NULL if any of it was lost. `size` may be NULL. */
char *st_memory_stream_close(struct st_memory_stream *memory, size_t *size);

#endif
