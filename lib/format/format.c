#include "format/format.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/keyword.h"
#include "base/neutral.h"
#include "format/printers.h"

/* A longer extension stands before one that it ends in. */
const struct st_format st_formats[] = {
    {"table", ".txt", ST_FORMAT_WINDOW_THEN_WHOLE, st_print_table, .separator = "\n"},
    {"trace", NULL, ST_FORMAT_WINDOW, st_print_trace, .separator = "\n"},
    {"flat", NULL, ST_FORMAT_WINDOW, st_print_flat, .separator = "\n"},
    {"markdown", ".md", ST_FORMAT_WINDOW, st_print_markdown, .separator = "\n"},
    {"csv", ".csv", ST_FORMAT_WINDOW, st_print_csv, .head = st_csv_header},
    {"sofa", NULL, ST_FORMAT_WINDOW, .print_body = st_print_sofa},
    {"sofa-ljson", NULL, ST_FORMAT_WINDOW, st_print_sofa_ljson, "{\n", ",\n", "\n}\n"},
    {"perfetto", ".trace.json", ST_FORMAT_WHOLE, .print_body = st_print_perfetto},
    {"json", ".json", ST_FORMAT_WHOLE, .print_body = st_print_json},
    {"jsonl", ".jsonl", ST_FORMAT_WINDOW, .print_body = st_print_jsonl},
    {"explain", NULL, ST_FORMAT_WHOLE, .print_body = st_print_explain},
    {"html", ".html", ST_FORMAT_WHOLE, .print_body = st_print_html},
    {"folded", ".folded", ST_FORMAT_WHOLE, .print_body = st_print_folded},
    {"prometheus", ".prom", ST_FORMAT_WHOLE, .print_body = st_print_prometheus},
};
const size_t st_format_count = ST_COUNT(st_formats);

static void list_choices(char *list, size_t size, bool extensions)
{
    *list = '\0';
    for (size_t i = 0; i < st_format_count; i++) {
        const char *choice = extensions ? st_formats[i].extension : st_formats[i].name;
        if (choice)
            st_append_text(list, size, "%s%s", *list ? ", " : "", choice);
    }
}

const struct st_format *st_format_by_name(const char *name, struct st_error *error)
{
    for (size_t i = 0; i < st_format_count; i++)
        if (st_same_keyword(name, st_formats[i].name))
            return &st_formats[i];
    char list[256];
    list_choices(list, sizeof list, false);
    st_fail(error, EINVAL, "unknown format \"%.100s\"; the formats are %s", name, list);
    return NULL;
}

const struct st_format *st_format_by_extension(const char *path, struct st_error *error)
{
    size_t length = strlen(path);
    for (size_t i = 0; i < st_format_count; i++) {
        const char *extension = st_formats[i].extension;
        if (extension && length >= strlen(extension) &&
            st_same_keyword(path + length - strlen(extension), extension))
            return &st_formats[i];
    }
    char list[256];
    list_choices(list, sizeof list, true);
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
