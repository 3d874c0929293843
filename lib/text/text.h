/* Users' text, shown as text.
 *
 * Control characters, escape codes, direction overrides, other invisible characters and bytes that
 * are not UTF-8 are spelt out, as \n, \x1B or \u202E. Making text safe twice changes nothing more.
 * Nothing here allocates or depends on the locale. */
#ifndef ST_TEXT_TEXT_H
#define ST_TEXT_TEXT_H

#include "base/buffer.h"

void st_text_write(struct st_buffer *out, const char *text);

/* Writes only the first character, and returns its length in `text`. */
size_t st_text_write_character(struct st_buffer *out, const char *text);

/* Keeps the text from being Markdown or HTML, in a table's cell or within a line. */
void st_text_write_markdown(struct st_buffer *out, const char *text);

/* The columns that st_text_write takes on a terminal. */
size_t st_text_width(const char *text);

enum { ST_LABEL_MIN_WIDTH = 8, ST_LABEL_MAX_WIDTH = 120 };

/* A small value, like struct st_number. */
struct st_label {
    char text[4 * ST_LABEL_MAX_WIDTH + 32];
};

/* A name as safe text of at most `width` columns, which is kept within the bounds above. A longer
 * one loses its middle to "...". It is quoted if it is empty or has a space at either end.
 * Different names may give the same result: labels.h keeps them apart. */
struct st_label st_name_text(const char *name, size_t width);

/* The same, but the part that is kept takes in the byte at `offset`, where names differ. */
struct st_label st_name_text_showing(const char *name, size_t width, size_t offset);

#endif
