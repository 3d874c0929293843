#include "settings/output_list.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/keyword.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_" ST_SPACES

static char *take_plus(char *text, bool *append)
{
    *append |= *text == '+';
    return st_trim(text + (*text == '+'));
}

/* Sets the format, and returns the path: NULL for none. What is not a word is a file's name. */
static char *split_item(char *item, struct st_output *output, struct st_error *why)
{
    char *after_word = item + strspn(item, NAME_LETTERS);
    if (strcmp(item, "-") == 0) {
        output->format = st_format_by_name("table", why);
        return item;
    }
    if (*after_word && *after_word != ':') {
        output->format = st_format_by_extension(item, why);
        return item;
    }
    char *path = *after_word ? take_plus(st_trim(after_word + 1), &output->append) : NULL;
    *after_word = '\0';
    output->format = st_format_by_name(item, why);
    return path;
}

static bool can_share_a_file(const struct st_format *format)
{
    return format->kind != ST_FORMAT_WHOLE && !format->tail;
}

static int check_file(const struct st_output_list *list, const struct st_output *output,
                      const char *path, struct st_error *why)
{
    if (!*path)
        return st_fail(why, EINVAL, "no file follows \"%s:\"", output->format->name);
    if (output->append && !can_share_a_file(output->format))
        return st_fail(why, EINVAL,
                       "%s is one document, so it cannot be appended to %.200s; try jsonl or csv",
                       output->format->name, path);
    for (size_t i = 0; i < list->count; i++) {
        const struct st_output *other = &list->items[i];
        if (other->pattern && strcmp(other->pattern, path) == 0 && !st_starts_with(path, "/dev/") &&
            !(can_share_a_file(other->format) && can_share_a_file(output->format)))
            return st_fail(why, EINVAL, "%s and %s cannot both go to %.200s", other->format->name,
                           output->format->name, path);
    }
    return 0;
}

static bool is_repeat(const struct st_output_list *list, const struct st_output *output,
                      const char *path)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct st_output *other = &list->items[i];
        if (other->format == output->format && other->target == output->target &&
            (!other->pattern || strcmp(other->pattern, path) == 0))
            return true;
    }
    return false;
}

static int add_item(struct st_output_list *list, char *item, struct st_error *why)
{
    struct st_output output = {0};
    const char *path = split_item(take_plus(item, &output.append), &output, why);
    if (!output.format)
        return -1;
    int fd = !path                    ? STDERR_FILENO
             : strcmp(path, "-") == 0 ? STDOUT_FILENO
                                      : st_file_descriptor(path);
    output.target = fd == STDERR_FILENO   ? ST_TO_STDERR
                    : fd == STDOUT_FILENO ? ST_TO_STDOUT
                                          : ST_TO_FILE;
    if (is_repeat(list, &output, path ? path : ""))
        return 0;
    if (output.target == ST_TO_FILE && check_file(list, &output, path, why) != 0)
        return -1;
    if (!ST_RESERVE(list->items, list->capacity, list->count + 1) ||
        (output.target == ST_TO_FILE && !(output.pattern = strdup(path))))
        return st_fail(why, ENOMEM, "there is no memory for it");
    list->items[list->count++] = output;
    return 0;
}

static bool parse_list(char *text, void *field, struct st_error *why)
{
    struct st_output_list *list = field;
    if (st_means_none(text))
        return true;
    for (char *item; (item = st_next_item(&text));)
        if (add_item(list, item, why) != 0)
            return false;
    return list->count > 0;
}

static void release_list(void *field)
{
    struct st_output_list *list = field;
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].pattern);
        free(list->items[i].directory);
        free(list->items[i].written_path);
    }
    free(list->items);
}

const struct st_setting_kind st_output_setting = {.parse = parse_list, .release = release_list};

bool st_output_list_anchor(struct st_output_list *list, const char *directory)
{
    for (struct st_output *output = list->items; output < ST_END(list->items, list->count);
         output++) {
        if (!output->pattern || output->pattern[0] == '/')
            continue;
        /* A shell leaves a tilde alone after a comma and in quotes. */
        const char *home = st_starts_with(output->pattern, "~/") ? getenv("HOME") : NULL;
        if (home)
            memmove(output->pattern, output->pattern + 2, strlen(output->pattern + 1));
        output->directory = home ? strdup(home) : directory ? strdup(directory) : getcwd(NULL, 0);
        if (!output->directory && errno == ENOMEM)
            return false;
    }
    return true;
}

static bool has_field(const char *pattern, char field)
{
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == field)
            return true;
    return false;
}

bool st_output_names_process(const struct st_output *output)
{
    return output->pattern && has_field(output->pattern, 'p');
}

static const char *extension_of(const struct st_output *output)
{
    const char *pattern = output->pattern, *end = pattern + strlen(pattern),
               *own = output->format->extension;
    if (own && strlen(own) <= strlen(pattern) && st_same_keyword(end - strlen(own), own))
        return end - strlen(own);
    const char *dot = strrchr(pattern, '.');
    return dot && !strchr(dot, '/') ? dot : end;
}

char *st_output_path(const struct st_output *output, const struct st_file_owner *owner)
{
    struct st_buffer path = {0};
    if (output->directory)
        st_putf(&path, "%s/", output->directory);

    /* Process ids repeat between hosts, so only the rank keeps ranks' files apart. */
    int rank = ST_MAX(owner->rank, 0);
    const char *extension = extension_of(output);
    bool adds_process =
        output->moves || (owner->is_spawned && !output->append &&
                          !st_output_names_process(output) && !st_file_is_stream(output->pattern));
    bool adds_rank = owner->one_of_many && !has_field(output->pattern, 'r');
    for (const char *at = output->pattern;; at++) {
        if (at == extension && adds_process)
            st_putf(&path, ".pid%ld", owner->pid);
        if (at == extension && output->moves > 1)
            st_putf(&path, "-%u", output->moves);
        if (at == extension && adds_rank)
            st_putf(&path, ".rank%d", rank);
        if (!*at)
            break;
        if (*at != '%' || !at[1] || !strchr("prh%", at[1]))
            st_put_char(&path, *at);
        else if (*++at == '%')
            st_put_char(&path, '%');
        else if (*at == 'h')
            st_put(&path, owner->host);
        else
            st_putf(&path, "%ld", *at == 'p' ? owner->pid : rank);
    }
    return st_buffer_take(&path, NULL);
}
