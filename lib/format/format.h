/* The output formats. */
#ifndef ST_FORMAT_FORMAT_H
#define ST_FORMAT_FORMAT_H

#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"
#include "profile/profile.h"

struct st_print_options {
    bool colour;
    const char *top_finding; /* found before rows were hidden, and empty for none; or NULL */
};

/* False without memory. The caller has set the C locale and masked floating-point traps, and it
 * checks whether the buffer failed. */
typedef bool st_printer(struct st_buffer *out, const struct steptrace_profile *profile,
                        const struct st_print_options *options);

/* A file is the head, a body for each window with the separator between them, and the tail. */
struct st_format {
    const char *name;
    const char *extension; /* with its dot, or NULL */
    enum { ST_FORMAT_WINDOW, ST_FORMAT_WINDOW_THEN_WHOLE, ST_FORMAT_WHOLE } kind;
    st_printer *print_body;
    const char *head, *separator, *tail; /* or NULL */
};

extern const struct st_format st_formats[];
extern const size_t st_format_count;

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
