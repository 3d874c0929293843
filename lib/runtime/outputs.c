#include "runtime/outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/file.h"
#include "runtime/figures_only.h"
#include "runtime/messages.h"
#include "runtime/recorder.h"
#include "runtime/streams.h"

static char *path_of(const struct st_output *output, bool one_of_many)
{
    const struct st_identity *self = &st_runtime.identity;
    struct st_file_owner owner = {self->host, self->pid, self->rank,
                                  self->is_spawned || st_runtime.children.is_worker,
                                  one_of_many && !st_file_is_stream(output->pattern)};
    return st_output_path(output, &owner);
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

void st_outputs_take_back(struct st_output_list *list)
{
    list->is_default |= list->standard.is_parents;
    list->standard.is_parents = false;
    for (size_t i = 0; i < list->count; i++)
        list->items[i].is_parents = false;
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
    bool with_head, with_tail, follows_body, has_sequel;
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

static int no_memory(const struct st_format *format, struct st_error *error)
{
    return st_fail(error, ENOMEM, "no memory to print the %s report", format->name);
}

static int render(const struct st_format *format, struct piece *piece, struct st_error *error)
{
    struct st_buffer out = {0};
    if (piece->with_head && format->head)
        st_put(&out, format->head);
    for (size_t i = 0; i < ST_COUNT(piece->profiles); i++) {
        if (!piece->profiles[i])
            continue;
        size_t before_separator = out.size;
        if (format->separator && (piece->follows_body || piece->has_body))
            st_put(&out, format->separator);
        size_t before_body = out.size;
        st_format_body(format, &out, piece->profiles[i], &(struct st_print_options){0});
        if (out.size == before_body)
            out.size = before_separator;
        else
            piece->has_body = true;
    }
    if (piece->with_tail && format->tail)
        st_put(&out, format->tail);
    piece->text = st_buffer_take(&out, &piece->size);
    return piece->text ? 0 : no_memory(format, error);
}

static enum st_delivery send_piece(const struct st_output *output, const char *path,
                                   const struct piece *piece, struct st_error *error)
{
    FILE *host = path ? NULL : output->target == ST_TO_STDOUT ? stdout : stderr;
    struct st_stream *stream = path             ? st_streams_at(path)
                               : host == stdout ? &st_runtime.streams.out
                                                : &st_runtime.streams.err;
    if (!stream) {
        no_memory(output->format, error);
        return ST_NOT_SENT;
    }
    if (path)
        stream->stays_open |= piece->has_sequel;
    enum st_delivery delivery = st_stream_write(
        stream, host,
        (struct st_stream_text){piece->text, piece->size, ST_TEXT_REPORT, piece->with_tail});
    int code = errno;
    const char *why = code == EAGAIN ? "its reader is slow or absent. The program goes on; reports "
                                       "are kept for the reader, up to 4 MiB, and then dropped"
                                     : strerror(code);
    if (delivery != ST_SENT && path)
        st_fail(error, code, "cannot write %.300s: %s", path, why);
    else if (delivery != ST_SENT)
        st_fail(error, code, "cannot write the %s report to standard %s: %s", output->format->name,
                host == stdout ? "output" : "error", why);
    return delivery;
}

/* A stream that all ranks share is rank 0's alone. One with the rank in its path is not shared. */
static bool is_left_to_rank_0(const struct st_output *output, const struct st_report *report)
{
    return !report->is_merge && st_runtime.identity.rank > 0 &&
           (!output->pattern || st_file_is_stream(output->pattern));
}

/* A stream cannot take anything back: it gets a whole format only when asked, and the tail last. */
static int write_stream(struct st_output *output, const char *path, const struct st_report *report,
                        struct st_error *error)
{
    if ((output->format->kind == ST_FORMAT_WHOLE && report->occasion == ST_AT_INTERVAL) ||
        is_left_to_rank_0(output, report))
        return 0;
    struct piece piece = {.with_head = !output->has_head,
                          .with_tail = report->occasion == ST_AT_END,
                          .follows_body = output->has_body,
                          .has_sequel = report->occasion == ST_AT_INTERVAL};
    choose_profiles(output, report, &piece);
    if (render(output->format, &piece, error) != 0)
        return -1;
    enum st_delivery delivery = piece.size ? send_piece(output, path, &piece, error) : ST_SENT;
    if (delivery != ST_NOT_SENT) {
        bool closed = piece.with_tail && output->format->tail;
        output->has_head = !closed;
        output->has_body = !closed && (output->has_body || piece.has_body);
    }
    free(piece.text);
    return delivery == ST_SENT ? 0 : -1;
}

static bool is_begun(const struct st_output_list *list, const char *path)
{
    for (size_t i = 0; i < list->count; i++)
        if (same_text(list->items[i].written_path, path))
            return true;
    return false;
}

struct document {
    const struct st_format *format;
    const struct steptrace_profile *profile;
};

static void print_document(struct st_buffer *out, const void *argument)
{
    const struct document *document = argument;
    st_format_file(document->format, out, document->profile, &(struct st_print_options){0});
}

/* After every report the file is complete, tail and all. */
static int write_file(struct st_output_list *list, struct st_output *output, const char *path,
                      const struct st_report *report, struct st_error *error)
{
    const struct st_format *format = output->format;
    if (output->is_starved && format->kind == ST_FORMAT_WHOLE && report->run)
        return st_file_write(
            &st_runtime.claims, path, ST_FILE_REPLACE,
            (struct st_file_text){.print = print_document,
                                  .argument = &(struct document){format, report->run}},
            error);
    struct stat file;
    bool continues = format->kind != ST_FORMAT_WHOLE && (output->append || is_begun(list, path)) &&
                     stat(path, &file) == 0 && file.st_size > 0;
    struct piece piece = {.with_head = !continues,
                          .with_tail = true,
                          .follows_body = continues && (output->has_body || !format->tail)};
    choose_profiles(output, report, &piece);
    if (render(format, &piece, error) != 0)
        return -1;

    /* Another job may get there first, so only the file's lock can say who writes the head. */
    struct st_file_text text = {.bytes = piece.text,
                                .size = piece.size,
                                .head_size =
                                    piece.with_head && format->head ? strlen(format->head) : 0,
                                .overlap = continues && format->tail ? strlen(format->tail) : 0};
    enum st_file_mode mode = output->append ? ST_FILE_SHARE
                             : continues    ? ST_FILE_EXTEND
                                            : ST_FILE_REPLACE;
    int status = continues && !piece.has_body
                     ? 0
                     : st_file_write(&st_runtime.claims, path, mode, text, error);
    if (!status)
        output->has_body = (continues && output->has_body) || piece.has_body;
    free(piece.text);
    return status;
}

static int write_path(struct st_output_list *list, struct st_output *output,
                      const struct st_report *report, struct st_error *error)
{
    char *path = path_of(output, report->one_of_many);
    if (!path)
        return no_memory(output->format, error);
    int status = st_file_is_stream(path) ? write_stream(output, path, report, error)
                                         : write_file(list, output, path, report, error);
    char *unused = status ? path : output->written_path;
    if (!status)
        output->written_path = path;
    free(unused);
    return status;
}

static int write_output(struct st_output_list *list, struct st_output *output,
                        const struct st_report *report, struct st_error *error)
{
    enum { MOST_MOVES = 100 };
    if (!output->pattern)
        return write_stream(output, NULL, report, error);
    unsigned moves = output->moves;
    int status;
    while ((status = write_path(list, output, report, error)) != 0 && error->code == EEXIST &&
           output->moves < MOST_MOVES)
        output->moves++;
    if (status) {
        output->moves = moves;
    } else if (output->moves != moves) {
        struct st_error note;
        st_fail(&note, 0,
                "another process or copy of steptrace has written %.100s during this run, so this "
                "one writes %.280s",
                output->pattern, output->written_path);
        st_say_on_any_rank(note.message);
    }
    return status;
}

static void tell(struct st_output *output, const struct st_report *report, int status,
                 const struct st_error *error)
{
    /* A slow reader comes and goes, and at the end what it has missed is counted. */
    bool stalls = status && error->code == EAGAIN;
    if (stalls ? !output->has_stalled && report->occasion != ST_AT_END : status && !output->failing)
        st_say_on_any_rank(error->message);
    output->has_stalled |= stalls;
    output->failing = status && !stalls;
}

static void make_room(const struct st_report *report)
{
    st_figures_only(report->run);
    st_figures_only(report->window);
    /* The report has all that the run will ever have. */
    if (st_runtime.finished) {
        st_recorders_stop();
        st_recorders_forget();
        st_recorders_resume();
    }
}

/* Those that lack memory go last, so that the others still get the traces and the history. */
static size_t write_each(struct st_output_list *list, struct st_output *outputs, size_t count,
                         const struct st_report *report, struct st_error *error)
{
    size_t failures = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (struct st_output *output = outputs; output < ST_END(outputs, count); output++) {
            if (output->is_parents || (pass && !output->is_starved))
                continue;
            if (pass)
                make_room(report);
            struct st_error failure;
            int status = write_output(list, output, report, &failure);
            output->is_starved = !pass && status && failure.code == ENOMEM;
            if (output->is_starved)
                continue;
            tell(output, report, status, &failure);
            if (status)
                *error = failure;
            failures += status != 0;
        }
    }
    return failures;
}

/* A launcher may have started jobs that know nothing of each other, and each expects its table. */
static void mention_other_ranks(const struct st_output_list *list, const struct st_report *report)
{
    bool any_file = false;
    for (size_t i = 0; i < list->count; i++)
        any_file |= list->items[i].pattern && !st_file_is_stream(list->items[i].pattern);
    if (report->occasion == ST_AT_END && !report->is_merge && report->one_of_many && !any_file &&
        report->run && report->run->run.records)
        st_say("that is rank 0 alone; the other ranks print nothing. For theirs, name a file in "
               "STEPTRACE_OUTPUT or call steptrace_mpi_report; if they are separate jobs, set "
               "STEPTRACE_RANK=none");
}

int st_outputs_write(struct st_output_list *list, const struct st_report *report,
                     struct st_error *error)
{
    size_t failures = list->count ? write_each(list, list->items, list->count, report, error) : 0;
    /* A week's figures are not lost to a mistyped path. */
    bool rescue = failures && failures == list->count && report->occasion == ST_AT_END &&
                  !report->is_merge && !st_runtime.identity.forked;
    if (list->is_default || rescue) {
        struct st_report last_resort = *report;
        if (rescue)
            last_resort.window = NULL;
        list->standard.format = st_format_by_name("table", error);
        failures += write_each(list, &list->standard, 1, &last_resort, error);
    }
    if (!list->has_lacked_memory &&
        (st_is_figures_only(report->run) || st_is_figures_only(report->window))) {
        list->has_lacked_memory = true;
        st_say_on_any_rank("memory is short, so the report leaves out traces and history");
    }
    mention_other_ranks(list, report);
    return failures ? -1 : 0;
}
