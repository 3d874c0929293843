#include "format/format.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/keyword.h"
#include "base/neutral.h"

#define ROW(...) {__VA_ARGS__},
const struct st_format st_formats[ST_FORMAT_COUNT] = {ST_FORMATS(ROW)};

void st_format_help(char *help, size_t size)
{
    enum { IN_A_LINE = 8 };
    for (size_t i = 0; i < ST_FORMAT_COUNT; i++) {
        const char *before = i % IN_A_LINE ? "" : i ? "\n        " : "Formats:";
        st_append_text(help, size, "%s %s", before, st_formats[i].name);
    }
    st_append_text(help, size, "\n");
}

const struct st_format *st_format_by_name(const char *name, struct st_error *error)
{
    char list[256] = "";
    for (size_t i = 0; i < ST_FORMAT_COUNT; i++) {
        if (st_same_keyword(name, st_formats[i].name))
            return &st_formats[i];
        st_list_choice(list, sizeof list, st_formats[i].name);
    }
    st_fail(error, EINVAL, "unknown format \"%.100s\"; the formats are %s", name, list);
    return NULL;
}

const struct st_format *st_format_by_extension(const char *path, struct st_error *error)
{
    char list[256] = "";
    for (size_t i = 0, length = strlen(path); i < ST_FORMAT_COUNT; i++) {
        const char *extension = st_formats[i].extension;
        if (!extension)
            continue;
        if (length >= strlen(extension) &&
            st_same_keyword(path + length - strlen(extension), extension))
            return &st_formats[i];
        st_list_choice(list, sizeof list, extension);
    }
    st_fail(error, EINVAL, "the extension of \"%.200s\" names no format; use one of %s", path,
            list);
    return NULL;
}

void st_format_body(const struct st_format *format, struct st_buffer *out,
                    const struct steptrace_profile *profile, const struct st_print_options *options)
{
    struct st_neutral neutral;
    st_neutral_enter(&neutral);
    if (!format->print_body(out, profile, options))
        out->failed = true;
    st_neutral_leave(&neutral);
}

void st_format_file(const struct st_format *format, struct st_buffer *out,
                    const struct steptrace_profile *profile, const struct st_print_options *options)
{
    st_put(out, format->head ? format->head : "");
    st_format_body(format, out, profile, options);
    st_put(out, format->tail ? format->tail : "");
}

char *st_format_render(const struct st_format *format, const struct steptrace_profile *profile,
                       const struct st_print_options *options, size_t *size)
{
    struct st_buffer body = {0};
    st_format_body(format, &body, profile, options);
    return st_buffer_take(&body, size);
}

int st_format_write(const struct st_format *format, FILE *out,
                    const struct steptrace_profile *profile, const struct st_print_options *options,
                    struct st_error *error)
{
    struct st_buffer file = {0};
    st_format_file(format, &file, profile, options);
    size_t size;
    char *text = st_buffer_take(&file, &size);
    if (!text)
        return st_fail(error, ENOMEM, "no memory to print the %s report", format->name);
    errno = EIO;
    bool written = fwrite(text, 1, size, out) == size && fflush(out) == 0;
    int code = errno;
    free(text);
    return written ? 0
                   : st_fail(error, code, "cannot write the %s report: %s", format->name,
                             strerror(code));
}
