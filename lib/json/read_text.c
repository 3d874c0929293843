#include "json/read_text.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/keyword.h"

/* cJSON recurses, and the caller's stack may be small. A profile nests 8 deep. */
enum { MAX_NESTING = 128 };

static int no_memory(struct st_error *error)
{
    return st_fail(error, ENOMEM, "no memory to load the profile");
}

static int foreign(struct st_error *error)
{
    return st_fail(error, EINVAL, "not a steptrace profile: it lacks \"format\": \"steptrace\"");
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

static int fail_in_syntax(struct st_error *error, struct st_read_text text, const char *at)
{
    int shown = 0;
    while (shown < 16 && at + shown < text.end && at[shown] >= ' ' && at[shown] <= '~')
        shown++;
    char fault[64];
    snprintf(fault, sizeof fault, "syntax error at or before '%.*s'", shown, at);
    return fail_at(error, text.start, at, shown ? fault : "syntax error");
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

static const char *skip_byte_order_mark(struct st_read_text text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return text.start + (starts_with(text.start, text.end, mark) ? strlen(mark) : 0);
}

int st_read_check_start(struct st_read_text whole, struct st_error *error)
{
    const char *text = skip_byte_order_mark(whole), *end = whole.end;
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

/* Past the bracket that closes the one at `at`, or NULL if there is none before `end`. */
static const char *skip_brackets(const char *at, const char *end, int *commas)
{
    *commas = 0;
    for (int depth = 0; at < end; at++) {
        if (*at == '"') {
            for (at++; end - at > 1 && *at != '"'; at++)
                at += *at == '\\';
            if (at == end)
                break;
        } else if (*at == ',') {
            *commas += depth == 1 && *commas < INT_MAX - 1;
        } else if (*at == '{' || *at == '[') {
            depth++;
        } else if ((*at == '}' || *at == ']') && --depth == 0) {
            return at + 1;
        }
    }
    return NULL;
}

struct parser {
    struct st_read_text text;
    const char *at;
    struct st_error *error;
};

static bool is_at(struct parser *parser, char wanted)
{
    parser->at = skip_spaces(parser->at, parser->text.end);
    return parser->at < parser->text.end && *parser->at == wanted;
}

static bool accept(struct parser *parser, char wanted)
{
    bool found = is_at(parser, wanted);
    parser->at += found;
    return found;
}

static bool expect(struct parser *parser, bool found)
{
    if (!found)
        fail_in_syntax(parser->error, parser->text, parser->at);
    return found;
}

static cJSON *parse_whole(struct parser *parser)
{
    errno = 0;
    cJSON *json =
        cJSON_ParseWithLengthOpts(parser->at, parser->text.end - parser->at, &parser->at, false);
    if (!json && errno == ENOMEM)
        no_memory(parser->error);
    else
        expect(parser, json != NULL);
    return json;
}

static cJSON *parse_value(struct parser *parser);

static bool parse_member(struct parser *parser, cJSON *object)
{
    cJSON *key = expect(parser, is_at(parser, '"')) ? parse_whole(parser) : NULL;
    cJSON *value = key && expect(parser, accept(parser, ':')) ? parse_value(parser) : NULL;
    bool added = value && cJSON_AddItemToObject(object, key->valuestring, value);
    if (value && !added) {
        no_memory(parser->error);
        cJSON_Delete(value);
    }
    cJSON_Delete(key);
    return added;
}

static bool parse_members(struct parser *parser, cJSON *object)
{
    parser->at++;
    if (accept(parser, '}'))
        return true;
    do {
        if (!parse_member(parser, object))
            return false;
    } while (accept(parser, ','));
    return expect(parser, accept(parser, '}'));
}

/* The array's node keeps where it is in the text, and its length, in fields that arrays lack. */
static bool postpone_elements(struct parser *parser, cJSON *array)
{
    const char *after = skip_brackets(parser->at, parser->text.end, &array->valueint);
    if (!expect(parser, after != NULL))
        return false;
    array->valuedouble = (double)(++parser->at - parser->text.start);
    array->valueint += !is_at(parser, ']');
    parser->at = after;
    return true;
}

static cJSON *parse_value(struct parser *parser)
{
    int commas;
    bool is_object = is_at(parser, '{');
    if (!(is_object || is_at(parser, '[')) || parser->text.end - parser->at <= ST_JSON_LONG ||
        skip_brackets(parser->at, parser->at + ST_JSON_LONG, &commas))
        return parse_whole(parser);
    cJSON *json = is_object ? cJSON_CreateObject() : cJSON_CreateArray();
    if (!json)
        no_memory(parser->error);
    else if (is_object ? parse_members(parser, json) : postpone_elements(parser, json))
        return json;
    cJSON_Delete(json);
    return NULL;
}

int st_read_parse_element(struct st_read_text text, cJSON *array, const char **at,
                          struct st_error *error)
{
    text.start = skip_byte_order_mark(text);
    struct parser parser = {text, *at ? *at : text.start + (size_t)array->valuedouble, error};
    cJSON_Delete(array->child);
    array->child = NULL;
    if (is_at(&parser, ']'))
        return 0;
    if (!*at || expect(&parser, accept(&parser, ',')))
        array->child = parse_value(&parser);
    *at = parser.at;
    return array->child ? 0 : -1;
}

static int check_text(struct st_read_text text, struct st_error *error)
{
    if (st_read_check_start(text, error) || check_outline(text.start, text.end, error))
        return -1;
    return memmem(text.start, text.end - text.start, "steptrace", strlen("steptrace"))
               ? 0
               : foreign(error);
}

cJSON *st_read_parse(struct st_read_text text, struct st_error *error)
{
    text.start = skip_byte_order_mark(text);
    if (check_text(text, error))
        return NULL;
    cJSON *json = parse_value(&(struct parser){text, text.start, error});
    const char *format = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, "format"));
    if (format && strcmp(format, "steptrace") == 0)
        return json;
    if (json)
        foreign(error);
    cJSON_Delete(json);
    return NULL;
}
