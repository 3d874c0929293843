/* Users' names are bytes; outputs are UTF-8. */
#ifndef ST_BASE_UTF8_H
#define ST_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* The length of the character at `text`, whose code point it stores, or 0 if it is not UTF-8. */
size_t st_utf8_decode(const char *text, uint32_t *code_point);

/* A copy in which each byte that is not UTF-8 is spelt \xNN. The caller frees it. */
char *st_utf8_copy(const char *text);

#endif
