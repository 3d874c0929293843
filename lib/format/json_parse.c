#include "format/json_parse.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/keyword.h"

/* cJSON recurses, and the caller's stack may be small. A profile nests 8 deep. */
enum { MAX_NESTING = 128 };

static int too_large(struct st_error *error)
{
    return st_fail(error, EFBIG, "too large: a profile may have at most %d MiB",
                   ST_JSON_MAX_SIZE >> 20);
}

static int no_memory(struct st_error *error)
{
    return st_fail(error, ENOMEM, "no memory to load the profile");
}

static int foreign(struct st_error *error)
{
    return st_fail(error, EINVAL, "not a steptrace profile: it lacks \"format\": \"steptrace\"");
}

static int read_rest(FILE *in, char **text, size_t *size, struct st_error *error)
{
    size_t capacity = 0;
    for (clearerr(in); !feof(in);) {
        errno = 0;
        if (*size == ST_JSON_MAX_SIZE) {
            if (fgetc(in) != EOF)
                return too_large(error);
        } else if (ST_RESERVE(*text, capacity, ST_MAX(*size + 1, BUFSIZ))) {
            *size += fread(*text + *size, 1, capacity - *size, in);
        } else {
            return no_memory(error);
        }
        int code = errno ? errno : EIO;
        if (ferror(in) && code != EINTR)
            return st_fail(error, code, "cannot read: %s", strerror(code));
        if (ferror(in))
            clearerr(in);
    }
    return 0;
}

char *st_json_slurp(FILE *in, size_t *size, struct st_error *error)
{
    struct stat file;
    if (fileno(in) >= 0 && fstat(fileno(in), &file) == 0 && S_ISREG(file.st_mode) &&
        file.st_size - ftello(in) > ST_JSON_MAX_SIZE) {
        too_large(error);
        return NULL;
    }
    char *text = NULL;
    *size = 0;
    if (read_rest(in, &text, size, error) == 0)
        return text;
    free(text);
    return NULL;
}

static int fail_at(struct st_error *error, const char *text, const char *at, const char *fault)
{
    size_t line = 1, column = 1;
    for (; text < at; text++) {
        line += *text == '\n';
        column = *text == '\n' ? 1 : column + 1;
    }
    return st_fail(error, EINVAL, "not valid JSON at line %zu, column %zu: %s", line, column,
                   fault);
}

static void fail_in_syntax(struct st_error *error, const char *text, const char *at,
                           const char *end)
{
    int shown = 0;
    while (shown < 16 && at + shown < end && at[shown] >= ' ' && at[shown] <= '~')
        shown++;
    char fault[64];
    snprintf(fault, sizeof fault, "syntax error at or before '%.*s'", shown, at);
    fail_at(error, text, at, shown ? fault : "syntax error");
}

static bool starts_with(const char *text, const char *end, const char *prefix)
{
    return (size_t)(end - text) >= strlen(prefix) && memcmp(text, prefix, strlen(prefix)) == 0;
}

static const char *skip_spaces(const char *text, const char *end)
{
    while (text < end && *text && strchr(ST_SPACES, *text))
        text++;
    return text;
}

static int check_start(const char *text, const char *end, struct st_error *error)
{
    if (starts_with(text, end, "\xff\xfe") || starts_with(text, end, "\xfe\xff"))
        return st_fail(error, EINVAL, "the text is UTF-16: save it as UTF-8");
    if (starts_with(text, end, "\x1f\x8b"))
        return st_fail(error, EINVAL, "compressed with gzip: unpack it first");
    text = skip_spaces(text, end);
    if (text == end)
        return st_fail(error, EINVAL, "empty: there is no profile in it");
    if (*text != '{')
        return st_fail(
            error, EINVAL,
            "not a steptrace profile: it does not begin with '{'; only the json format loads");
    return 0;
}

static int check_end(const char *text, const char *after, const char *end, struct st_error *error)
{
    after = skip_spaces(after, end);
    if (after == end)
        return 0;
    return fail_at(error, text, after,
                   *after == '{' ? "a second document begins, as in jsonl; load one at a time"
                                 : "there is more text after the document's end");
}

/* Pairs the brackets, which finds most damage long before a tree of a large file is built. */
static int check_outline(const char *text, const char *end, struct st_error *error)
{
    int depth = 0;
    bool in_string = false, escaped = false;
    for (const char *at = text; at < end; at++) {
        if (in_string && *at == '\n' && skip_spaces(at, end) < end)
            return fail_at(error, text, at, "a string has no closing quote");
        if (in_string && *at == '\n')
            break;
        if (in_string) {
            in_string = escaped || *at != '"';
            escaped = !escaped && *at == '\\';
        } else if (*at == '"') {
            in_string = true;
        } else if (*at == '{' || *at == '[') {
            if (++depth > MAX_NESTING)
                return fail_at(error, text, at, "nested too deeply");
        } else if ((*at == '}' || *at == ']') && --depth == 0) {
            return check_end(text, at + 1, end, error);
        }
    }
    return st_fail(error, EINVAL, "truncated: the JSON ends after %zu bytes with brackets open",
                   (size_t)(end - text));
}

static int check_text(const char *text, size_t size, struct st_error *error)
{
    if (check_start(text, text + size, error) || check_outline(text, text + size, error))
        return -1;
    return memmem(text, size, "steptrace", strlen("steptrace")) ? 0 : foreign(error);
}

cJSON *st_json_parse(const char *text, size_t size, struct st_error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (size > ST_JSON_MAX_SIZE) {
        too_large(error);
        return NULL;
    }
    if (starts_with(text, text + size, byte_order_mark)) {
        text += strlen(byte_order_mark);
        size -= strlen(byte_order_mark);
    }
    if (check_text(text, size, error))
        return NULL;

    const char *stop = text;
    errno = 0;
    cJSON *json = cJSON_ParseWithLengthOpts(text, size, &stop, false);
    const char *format = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, "format"));
    if (format && strcmp(format, "steptrace") == 0)
        return json;
    if (json)
        foreign(error);
    else if (errno == ENOMEM)
        no_memory(error);
    else
        fail_in_syntax(error, text, stop, text + size);
    cJSON_Delete(json);
    return NULL;
}
