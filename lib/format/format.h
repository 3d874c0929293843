/* The output formats. */
#ifndef ST_FORMAT_FORMAT_H
#define ST_FORMAT_FORMAT_H

#include <stdio.h>

#include "base/error.h"
#include "format/printers.h"

/* A file is the head, a body for each window with the separator between them, and the tail. */
struct st_format {
    const char *name;
    st_printer *print_body;
    const char *extension; /* with its dot, or NULL */
    enum { ST_FORMAT_WINDOW, ST_FORMAT_WINDOW_THEN_WHOLE, ST_FORMAT_WHOLE } kind;
    const char *head, *separator, *tail; /* or NULL */
};

extern const struct st_format st_formats[ST_FORMAT_COUNT];

/* Adds lines of help that name them all to the string in an array of `size` bytes. */
void st_format_help(char *help, size_t size);

/* These ignore letter case. NULL, with a message that lists the choices, if there is none. */
const struct st_format *st_format_by_name(const char *name, struct st_error *error);
const struct st_format *st_format_by_extension(const char *path, struct st_error *error);

/* Adds one body, whatever the locale. */
void st_format_body(const struct st_format *format, struct st_buffer *out,
                    const struct steptrace_profile *profile,
                    const struct st_print_options *options);

/* Adds a whole file. */
void st_format_file(const struct st_format *format, struct st_buffer *out,
                    const struct steptrace_profile *profile,
                    const struct st_print_options *options);

/* One body, for the caller to free. NULL without memory. */
char *st_format_render(const struct st_format *format, const struct steptrace_profile *profile,
                       const struct st_print_options *options, size_t *size);

/* A whole file, flushed. */
int st_format_write(const struct st_format *format, FILE *out,
                    const struct steptrace_profile *profile, const struct st_print_options *options,
                    struct st_error *error);

#endif
