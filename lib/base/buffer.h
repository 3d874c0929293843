/* Text that grows in memory. It is no stdio stream, because the C library keeps a list of those,
 * and a child that is forked during a report would flush ours when it exits. */
#ifndef ST_BASE_BUFFER_H
#define ST_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* All zeros is empty. Once memory has run out, `failed` is set and nothing more is added. */
struct st_buffer {
    char *text;
    size_t size, capacity;
    bool failed;
    const int *file; /* if set, a descriptor that takes the text so far in place of more memory */
};

void st_put_bytes(struct st_buffer *out, const char *bytes, size_t size);
void st_put(struct st_buffer *out, const char *text);
void st_put_char(struct st_buffer *out, char byte);
void st_putf(struct st_buffer *out, const char *format, ...) ST_PRINTF(2);

/* Empties the buffer. The terminated text is for the caller to free, or NULL if any of it was lost.
 * `size` may be NULL. */
char *st_buffer_take(struct st_buffer *buffer, size_t *size);

/* Adds to the string in an array of `size` bytes, as much as fits. It needs no memory. */
void st_append_text(char *text, size_t size, const char *format, ...) ST_PRINTF(3);

#endif
