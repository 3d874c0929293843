#include "base/utf8.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t st_utf8_decode(const char *text, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;

    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return 0;
    *code_point = code;
    return length;
}

/* Returns the size needed, and fills `out` if it is given. */
static size_t respell(const char *text, char *out)
{
    size_t size = 0;
    while (*text) {
        uint32_t code;
        size_t length = st_utf8_decode(text, &code);
        if (out && length)
            memcpy(out + size, text, length);
        else if (out)
            sprintf(out + size, "\\x%02X", (unsigned char)*text);
        size += length ? length : 4;
        text += length ? length : 1;
    }
    if (out)
        out[size] = '\0';
    return size + 1;
}

char *st_utf8_copy(const char *text)
{
    char *copy = malloc(respell(text, NULL));
    if (copy)
        respell(text, copy);
    return copy;
}
