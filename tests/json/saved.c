#include "json/saved.h"

#include <stdarg.h>
#include <stdlib.h>

#include "base/array.h"
#include "format/format.h"
#include "json/read_text.h"

static struct result {
    steptrace_profile *profile;
    char *text;
} * results;
static size_t result_count, result_capacity;

static void free_results(void)
{
    for (size_t i = 0; i < result_count; i++) {
        st_profile_free(results[i].profile);
        free(results[i].text);
    }
    free(results);
}

static struct result keep(struct result result)
{
    ck_assert_msg(result.profile || result.text, "no result: %s", steptrace_error());
    if (!result_count)
        atexit(free_results);
    ck_assert(ST_RESERVE(results, result_capacity, result_count + 1));
    return results[result_count++] = result;
}

steptrace_profile *kept(steptrace_profile *profile)
{
    return keep((struct result){.profile = profile}).profile;
}

steptrace_profile *snapshot(void)
{
    return kept(steptrace_profile_snapshot());
}

steptrace_profile *parsed(const char *text)
{
    struct st_error error;
    steptrace_profile *profile = st_read_profile(text, strlen(text), &error);
    ck_assert_msg(profile != NULL, "%s", error.message);
    return kept(profile);
}

steptrace_profile *reloaded(const steptrace_profile *profile)
{
    return parsed(printed(profile, "json"));
}

const char *printed(const steptrace_profile *profile, const char *format)
{
    struct st_error error;
    char *text = st_format_render(st_format_by_name(format, &error), profile,
                                  &(struct st_print_options){0}, NULL);
    ck_assert_msg(text != NULL, "cannot print %s", format);
    return keep((struct result){.text = text}).text;
}

const cJSON *as_json(const steptrace_profile *profile)
{
    return json_parse(printed(profile, "json"));
}

const char *formatted(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    ck_assert_int_ge(vasprintf(&text, format, arguments), 0);
    va_end(arguments);
    return keep((struct result){.text = text}).text;
}

const char *fixture(const char *name)
{
    const char *tree = getenv("top_srcdir");
    ck_assert_msg(tree != NULL, "set top_srcdir, as make check does");
    FILE *file = fopen(formatted("%s/tests/fixtures/%s.json", tree, name), "r");
    ck_assert_msg(file != NULL, "cannot open the fixture %s", name);
    char *text = NULL;
    ck_assert_int_gt(getdelim(&text, &(size_t){0}, '\0', file), 0);
    fclose(file);
    return keep((struct result){.text = text}).text;
}

steptrace_profile *merged(enum st_merge mode, steptrace_profile *const *inputs, size_t count)
{
    struct st_error error;
    steptrace_profile *all = kept(st_profile_new());
    for (size_t i = 0; i < count; i++)
        ck_assert_msg(st_profile_merge(all, inputs[i], mode, &error) == 0, "%s", error.message);
    return all;
}

const char *quoted(const char *text)
{
    char *copy = keep((struct result){.text = strdup(text)}).text;
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

const char *lengthened(const char *text, const char *opening)
{
    struct st_buffer out = {0};
    for (const char *at; (at = strstr(text, opening)); text = at + strlen(opening))
        st_putf(&out, "%.*s%s%*s", (int)(at - text), text, opening, ST_JSON_LONG, "");
    st_put(&out, text);
    return keep((struct result){.text = st_buffer_take(&out, NULL)}).text;
}

const char *refusal(const char *text, size_t size)
{
    struct st_error error;
    ck_assert_msg(!st_read_profile(text, size, &error), "accepted: %.*s", (int)ST_MIN(size, 900),
                  text);
    return formatted("%s", error.message);
}

void assert_same_text(const char *got, const char *wanted)
{
    size_t at = 0;
    while (got[at] && got[at] == wanted[at])
        at++;
    size_t shown = at - ST_MIN(at, 150);
    ck_assert_msg(got[at] == wanted[at], "at byte %zu, got\n%.300s\nand wanted\n%.300s", at,
                  got + shown, wanted + shown);
}

void assert_same_in_every_format(const steptrace_profile *got, const steptrace_profile *wanted)
{
    for (size_t i = 0; i < ST_FORMAT_COUNT; i++)
        assert_same_text(printed(got, st_formats[i].name), printed(wanted, st_formats[i].name));
}
