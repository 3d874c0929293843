#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/file.h"
#include "commands.h"
#include "job_input.h"
#include "view/selection.h"
#include "json/read.h"
#include "json/read_input.h"

static bool is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *st_input_name(const char *path)
{
    return is_standard(path) ? "standard input" : path;
}

bool st_check_inputs(char *const *paths, size_t count)
{
    size_t standard = 0;
    for (size_t i = 0; i < count; i++)
        standard += is_standard(paths[i]);
    if (standard > 1)
        st_complain("standard input (-) can only be read once");
    return standard <= 1;
}

bool st_can_read_again(const char *path)
{
    return !is_standard(path) && !st_file_is_stream(path) && !st_is_live_path(path);
}

static void tell_unknowns(const char *name, const struct st_unknowns *unknowns,
                          enum st_purpose purpose)
{
    const char *verb = purpose == ST_TO_SAVE ? "dropping" : "passing over";
    for (const struct st_unknown *item = unknowns->items; item < unknowns->items + unknowns->count;
         item++)
        if (item->is_word || purpose == ST_TO_SAVE)
            st_complain("%s: %s %s%s, which this release does not know", name, verb,
                        item->is_word ? "" : "the field ", item->text);
    if (unknowns->more && purpose == ST_TO_SAVE)
        st_complain("%s: dropping more that this release does not know", name);
}

static struct steptrace_profile *parse(const char *name, const char *text, size_t size,
                                       enum st_purpose purpose, struct st_error *error)
{
    struct st_unknowns unknowns = {0};
    struct st_read_options options = {.unknowns = &unknowns};
    struct steptrace_profile *profile = st_read_profile_with(text, size, options, error);
    if (!profile && error->code == ENOMEM && purpose == ST_TO_SHOW) {
        options.figures_only = true;
        if ((profile = st_read_profile_with(text, size, options, error)))
            st_complain("%s: no memory for its traces and history; using its figures alone", name);
    }
    if (profile && purpose != ST_TO_SAVE_AGAIN)
        tell_unknowns(name, &unknowns, purpose);
    return profile;
}

struct steptrace_profile *st_load(const char *path, enum st_purpose purpose)
{
    if (!is_standard(path) && st_is_live_path(path))
        return st_load_job(path);
    int fd = is_standard(path) ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        st_complain("cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    struct st_error error;
    size_t size;
    char *text = st_read_input((struct st_input){.fd = fd}, &size, &error);
    if (!is_standard(path))
        close(fd);
    const char *name = st_input_name(path);
    struct steptrace_profile *profile = text ? parse(name, text, size, purpose, &error) : NULL;
    if (!profile)
        st_complain("%s: %s", name, error.message);
    free(text);
    return profile;
}

struct steptrace_profile *st_load_loops(const char *path, char *const *names, size_t count)
{
    struct steptrace_profile *profile = st_load(path, ST_TO_SHOW);
    struct st_error error;
    if (!profile || st_select_loops(profile, names, count, &error) == 0)
        return profile;
    st_complain("%s: %s", st_input_name(path), error.message);
    st_profile_free(profile);
    return NULL;
}

struct st_print_options st_options_for(const char *path)
{
    const char *refused = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return (struct st_print_options){.colour = is_standard(path) && isatty(STDOUT_FILENO) &&
                                               !(refused && *refused) &&
                                               !(terminal && strcmp(terminal, "dumb") == 0)};
}

int st_deliver(struct st_buffer *report, const char *path)
{
    size_t size;
    char *text = st_buffer_take(report, &size);
    struct st_error error;
    int status = ST_EXIT_OK;
    if (!text)
        status = st_complain("no memory to print the report");
    else if (is_standard(path) && !st_write_all(STDOUT_FILENO, text, size))
        status = st_complain("cannot write to standard output: %s", strerror(errno));
    else if (!is_standard(path) && st_file_replace(path, text, size, &error) != 0)
        status = st_complain("%s", error.message);
    free(text);
    return status;
}

int st_save(const struct st_format *format, const struct steptrace_profile *profile,
            const struct st_print_options *options, const char *path)
{
    struct st_buffer report = {0};
    st_format_file(format, &report, profile, options);
    return st_deliver(&report, path);
}
