#include "runtime/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "runtime/messages.h"
#include "runtime/state.h"

static char *path_of(const struct st_output *output, bool one_of_many)
{
    return st_output_path(output, &st_runtime.identity,
                          one_of_many && !st_file_is_stream(output->pattern));
}

int st_outputs_check(struct st_output_list *list, struct st_error *error)
{
    int status = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct st_output *output = &list->items[i];
        char *path = output->pattern ? path_of(output, st_runtime.identity.has_peers) : NULL;
        if (path && st_file_check(path, output->append, error) != 0) {
            st_say("%s", error->message);
            /* It stays in the list, since the program may yet make the directory. */
            output->failing = st_runtime.identity.rank <= 0;
            status = -1;
        }
        free(path);
    }
    return status;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

void st_outputs_inherit(struct st_output_list *list, struct st_output_list *old)
{
    for (size_t i = 0; i < list->count; i++) {
        for (size_t k = 0; k < old->count; k++) {
            struct st_output *output = &list->items[i], *earlier = &old->items[k];
            if (!earlier->is_parents && output->format == earlier->format &&
                output->target == earlier->target && same_text(output->pattern, earlier->pattern) &&
                same_text(output->directory, earlier->directory)) {
                struct st_output fresh = *output;
                *output = *earlier;
                *earlier = fresh;
            }
        }
    }
}

void st_outputs_leave_to_parent(struct st_output_list *list)
{
    list->standard.is_parents |= list->is_default;
    list->is_default = false;
    for (size_t i = 0; i < list->count; i++)
        list->items[i].is_parents = !st_output_names_process(&list->items[i]);
}

enum st_reporter st_outputs_reporter(const struct st_output_list *list)
{
    bool has_own = list->is_default;
    for (size_t i = 0; i < list->count; i++)
        has_own |= !list->items[i].is_parents;
    if (has_own)
        return ST_SELF_REPORTS;
    return list->count || list->standard.is_parents ? ST_PARENT_REPORTS : ST_NOBODY_REPORTS;
}

bool st_outputs_want_run_midway(const struct st_output_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].format->kind == ST_FORMAT_WHOLE)
            return true;
    return false;
}

/* What one report adds to one output. */
struct piece {
    const struct steptrace_profile *profiles[2];
    bool with_head, with_tail, follows_body;
    bool has_body; /* set by render */
    char *text;
    size_t size;
};

static void choose_profiles(const struct st_output *output, const struct st_report *report,
                            struct piece *piece)
{
    bool whole = output->format->kind == ST_FORMAT_WHOLE;
    piece->profiles[0] = whole ? report->run : report->window;
    if (output->format->kind == ST_FORMAT_WINDOW_THEN_WHOLE && report->occasion == ST_AT_END &&
        report->run != report->window)
        piece->profiles[1] = report->run;
}

static int render(const struct st_format *format, struct piece *piece, struct st_error *error)
{
    struct st_buffer out = {0};
    bool ok = true;
    if (piece->with_head && format->head)
        st_put(&out, format->head);
    for (size_t i = 0; ok && i < ST_COUNT(piece->profiles); i++) {
        size_t size = 0;
        char *body = piece->profiles[i] ? st_format_render(format, piece->profiles[i],
                                                           &(struct st_print_options){0}, &size)
                                        : NULL;
        ok = body || !piece->profiles[i];
        if (size && body) {
            if (format->separator && (piece->follows_body || piece->has_body))
                st_put(&out, format->separator);
            st_put_bytes(&out, body, size);
            piece->has_body = true;
        }
        free(body);
    }
    if (ok && piece->with_tail && format->tail)
        st_put(&out, format->tail);
    piece->text = st_buffer_take(&out, &piece->size);
    return ok && piece->text
               ? 0
               : st_fail(error, ENOMEM, "no memory to print the %s report", format->name);
}

/* A stream cannot take anything back: it gets a whole format only when asked, and the tail last. */
static int write_stream(struct st_output *output, const char *path, const struct st_report *report,
                        struct st_error *error)
{
    if ((output->format->kind == ST_FORMAT_WHOLE && report->occasion == ST_AT_INTERVAL) ||
        (!report->is_merge && st_runtime.identity.rank > 0))
        return 0;
    struct piece piece = {.with_head = !output->has_head,
                          .with_tail = report->occasion == ST_AT_END,
                          .follows_body = output->has_body};
    choose_profiles(output, report, &piece);
    int status = render(output->format, &piece, error);
    if (!status && path && piece.size)
        status = st_file_extend(path, piece.text, piece.size, 0, error);
    else if (!status && piece.size &&
             !st_write_standard(output->target == ST_TO_STDOUT ? stdout : stderr, piece.text,
                                piece.size))
        status = st_fail(error, errno, "cannot write the %s report to standard %s: %s",
                         output->format->name, output->target == ST_TO_STDOUT ? "output" : "error",
                         strerror(errno));
    if (!status) {
        bool closed = piece.with_tail && output->format->tail;
        output->has_head = !closed;
        output->has_body = !closed && (output->has_body || piece.has_body);
    }
    free(piece.text);
    return status;
}

static bool is_begun(const struct st_output_list *list, const char *path)
{
    for (size_t i = 0; i < list->count; i++)
        if (same_text(list->items[i].written_path, path))
            return true;
    return false;
}

/* An editor may have saved the file without its last line break. */
static int end_last_line(const char *path, off_t size, struct st_error *error)
{
    char last = '\n';
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool open_ended = fd >= 0 && pread(fd, &last, 1, size - 1) == 1 && last != '\n';
    if (fd >= 0)
        close(fd);
    return open_ended ? st_file_extend(path, "\n", 1, 0, error) : 0;
}

/* After every report the file is complete, tail and all. */
static int write_file(struct st_output_list *list, struct st_output *output, const char *path,
                      const struct st_report *report, struct st_error *error)
{
    const struct st_format *format = output->format;
    struct stat file;
    bool continues = format->kind != ST_FORMAT_WHOLE && (output->append || is_begun(list, path)) &&
                     stat(path, &file) == 0 && file.st_size > 0;
    struct piece piece = {.with_head = !continues,
                          .with_tail = true,
                          .follows_body = continues && (output->has_body || !format->tail)};
    choose_profiles(output, report, &piece);

    int status = render(format, &piece, error);
    if (!status && continues && piece.has_body)
        status = end_last_line(path, file.st_size, error) ||
                 st_file_extend(path, piece.text, piece.size,
                                format->tail ? strlen(format->tail) : 0, error);
    else if (!status && !continues)
        status = output->append ? st_file_extend(path, piece.text, piece.size, 0, error)
                                : st_file_replace(path, piece.text, piece.size, error);
    if (!status)
        output->has_body = (continues && output->has_body) || piece.has_body;
    free(piece.text);
    return status ? -1 : 0;
}

static int write_output(struct st_output_list *list, struct st_output *output,
                        const struct st_report *report, struct st_error *error)
{
    if (!output->pattern)
        return write_stream(output, NULL, report, error);
    char *path = path_of(output, report->one_of_many);
    if (!path)
        return st_fail(error, ENOMEM, "no memory to write the %s report", output->format->name);
    int status = st_file_is_stream(path) ? write_stream(output, path, report, error)
                                         : write_file(list, output, path, report, error);
    char *unused = status ? path : output->written_path;
    if (!status)
        output->written_path = path;
    free(unused);
    return status;
}

static int write_and_tell(struct st_output_list *list, struct st_output *output,
                          const struct st_report *report, struct st_error *error)
{
    int status = write_output(list, output, report, error);
    if (status && !output->failing)
        st_say_on_any_rank(error->message);
    output->failing = status != 0;
    return status;
}

int st_outputs_write(struct st_output_list *list, const struct st_report *report,
                     struct st_error *error)
{
    int status = 0;
    bool any_written = false;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].is_parents)
            continue;
        bool written = write_and_tell(list, &list->items[i], report, error) == 0;
        any_written |= written;
        status = written ? status : -1;
    }
    /* A week's figures are not lost to a mistyped path. */
    bool rescue = status && !any_written && report->occasion == ST_AT_END && !report->is_merge &&
                  !st_runtime.identity.forked;
    if (!list->is_default && !rescue)
        return status;

    struct st_report last_resort = *report;
    if (rescue)
        last_resort.window = NULL;
    list->standard.format = st_format_by_name("table", error);
    return write_and_tell(list, &list->standard, &last_resort, error) || status ? -1 : 0;
}
