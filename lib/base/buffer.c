#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/descriptor.h"

enum { USUAL_PIECE = 128, FILE_PIECE = 8192 };

/* Not ST_RESERVE, which would touch all the spare memory in order to clear it. */
static bool has_room(struct st_buffer *out, size_t more)
{
    if (out->file && !out->failed && out->size >= FILE_PIECE) {
        out->failed = !st_write_all(*out->file, out->text, out->size);
        out->size = 0;
    }
    size_t needed = out->size + more + 1;
    if (!out->failed && needed > out->capacity) {
        size_t capacity = ST_MAX(needed, out->capacity + out->capacity / 2);
        char *text = realloc(out->text, capacity);
        if (text)
            *out = (struct st_buffer){text, out->size, capacity, .file = out->file};
        out->failed = !text;
    }
    return !out->failed;
}

void st_put_bytes(struct st_buffer *out, const char *bytes, size_t size)
{
    if (has_room(out, size)) {
        memcpy(out->text + out->size, bytes, size);
        out->size += size;
    }
}

void st_put(struct st_buffer *out, const char *text)
{
    st_put_bytes(out, text, strlen(text));
}

void st_put_char(struct st_buffer *out, char byte)
{
    st_put_bytes(out, &byte, 1);
}

void st_putf(struct st_buffer *out, const char *format, ...)
{
    for (size_t length = USUAL_PIECE; has_room(out, length);) {
        size_t room = out->capacity - out->size;
        va_list arguments;
        va_start(arguments, format);
        int printed = vsnprintf(out->text + out->size, room, format, arguments);
        va_end(arguments);
        out->failed = printed < 0;
        length = (size_t)printed;
        if (length < room) {
            out->size += length;
            return;
        }
    }
}

char *st_buffer_take(struct st_buffer *buffer, size_t *size)
{
    char *text = NULL;
    if (has_room(buffer, 0)) {
        text = buffer->text;
        text[buffer->size] = '\0';
    } else {
        free(buffer->text);
    }
    if (size)
        *size = text ? buffer->size : 0;
    *buffer = (struct st_buffer){0};
    return text;
}

void st_append_text(char *text, size_t size, const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}
