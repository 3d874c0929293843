#include "json/writer.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"

static void put_code_point(struct st_buffer *out, uint32_t code)
{
    if (code <= 0xffff)
        st_putf(out, "\\u%04x", code);
    else
        st_putf(out, "\\u%04x\\u%04x", 0xd800 + ((code - 0x10000) >> 10), 0xdc00 + (code & 0x3ff));
}

static void put_escaped(const struct st_json *json, const char *text)
{
    static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *plain = text;
    for (size_t length; *text; text += length) {
        uint32_t code;
        length = st_utf8_decode(text, &code);
        length = ST_MAX(length, 1);
        bool is_asked = json->escapes && json->escapes(code);
        if (!is_asked && code >= ' ' && code != '"' && code != '\\')
            continue;
        st_put_bytes(json->out, plain, text - plain);
        plain = text + length;
        const char *known = is_asked ? NULL : strchr(special, *text);
        if (known)
            st_putf(json->out, "\\%c", letters[known - special]);
        else
            put_code_point(json->out, code);
    }
    st_put_bytes(json->out, plain, text - plain);
}

/* Returns whether it began a line. */
static bool put_line(struct st_json *json, unsigned tabs)
{
    bool is_tabbed = json->layout == ST_JSON_INDENTED && json->depth && !(json->arrays & 1);
    if (!is_tabbed && !json->needs_line)
        return false;
    json->needs_line = false;
    st_putf(json->out, "\n%*s", json->indent, "");
    while (is_tabbed && tabs--)
        st_put_char(json->out, '\t');
    return true;
}

/* All that stands before a value. */
static void put_key(struct st_json *json, const char *key, const char *suffix)
{
    static const char *const colons[] = {"\":", "\":", "\": ", "\":\t"};
    if (json->needs_comma)
        st_put_char(json->out, ',');
    if (!put_line(json, json->depth) && json->needs_comma && json->layout >= ST_JSON_SPACED)
        st_put_char(json->out, ' ');
    json->needs_comma = true;
    if (key) {
        st_put_char(json->out, '"');
        put_escaped(json, key);
        st_put(json->out, suffix);
        st_put(json->out, colons[json->layout]);
    }
}

static void put_string(struct st_json *json, const char *key, const char *suffix, const char *text)
{
    put_key(json, key, suffix);
    st_put_char(json->out, '"');
    put_escaped(json, text);
    st_put_char(json->out, '"');
}

/* Returns whether this is a search, which writes nothing. */
static bool offer(struct st_json *json, const char *key, int type, double number, const char *text)
{
    struct st_json_search *search = json->search;
    if (search && key && search->name[json->depth] && !strcmp(search->name[json->depth], key)) {
        search->found = type;
        search->number = number;
        search->text = text;
    }
    return search;
}

static const char *name_within(const char *name, const char *key)
{
    if (!name || !key)
        return NULL;
    size_t length = strlen(key);
    return strncmp(name, key, length) == 0 && name[length] == '.' ? name + length + 1 : NULL;
}

static void begin(struct st_json *json, const char *key, bool is_array)
{
    if (json->search) {
        json->search->name[json->depth + 1] = name_within(json->search->name[json->depth], key);
    } else {
        put_key(json, key, "");
        st_put_char(json->out, is_array ? '[' : '{');
    }
    json->depth++;
    json->arrays = json->arrays << 1 | is_array;
    json->needs_comma = false;
}

void st_json_object(struct st_json *json, const char *key)
{
    begin(json, key, false);
}

void st_json_array(struct st_json *json, const char *key)
{
    begin(json, key, true);
}

void st_json_end(struct st_json *json)
{
    if (!json->search) {
        put_line(json, json->depth - 1);
        st_put_char(json->out, json->arrays & 1 ? ']' : '}');
    }
    json->depth--;
    json->arrays >>= 1;
    json->needs_comma = true;
}

void st_json_line(struct st_json *json, int indent)
{
    json->needs_line = json->layout != ST_JSON_ONE_LINE;
    json->indent = indent;
}

void st_json_digits(struct st_json *json, const char *key, const char *digits)
{
    if (json->search) {
        offer(json, key, ST_JSON_NUMBER, strtod(digits, NULL), NULL);
    } else {
        put_key(json, key, "");
        st_put(json->out, digits);
    }
}

void st_json_null(struct st_json *json, const char *key)
{
    if (!offer(json, key, ST_JSON_NULL, NAN, NULL))
        st_json_digits(json, key, "null");
}

void st_json_bool(struct st_json *json, const char *key, bool truth)
{
    if (!offer(json, key, ST_JSON_NUMBER, truth, NULL))
        st_json_digits(json, key, truth ? "true" : "false");
}

void st_json_number(struct st_json *json, const char *key, double number)
{
    if (!isfinite(number))
        st_json_null(json, key);
    else if (!offer(json, key, ST_JSON_NUMBER, number, NULL))
        st_json_digits(json, key, st_json_number_text(number).text);
}

void st_json_integer(struct st_json *json, const char *key, st_wide integer)
{
    if (offer(json, key, ST_JSON_NUMBER, (double)integer, NULL))
        return;
    struct st_number digits = st_integer_text(integer);
    st_json_digits(json, key, digits.text);
    if (key && integer > ST_JSON_MAX_EXACT)
        put_string(json, key, "_exact", digits.text);
}

void st_json_integer_or_null(struct st_json *json, const char *key, bool known, st_wide integer)
{
    if (known)
        st_json_integer(json, key, integer);
    else
        st_json_null(json, key);
}

void st_json_nonzero(struct st_json *json, const char *key, st_wide integer)
{
    if (integer)
        st_json_integer(json, key, integer);
}

void st_json_rank(struct st_json *json, int64_t rank)
{
    if (rank >= 0)
        st_json_integer(json, "rank", rank);
}

void st_json_string(struct st_json *json, const char *key, const char *text)
{
    if (!text)
        st_json_null(json, key);
    else if (!offer(json, key, ST_JSON_TEXT, NAN, text))
        put_string(json, key, "", text);
}

void st_json_path(struct st_json *json, const struct st_loop *loop, uint32_t row)
{
    const char *names[ST_MAX_DEPTH];
    st_json_array(json, "path");
    for (uint32_t i = 0, count = st_row_path(loop, row, names); i < count; i++)
        st_json_string(json, NULL, names[i]);
    st_json_end(json);
}

struct st_number st_json_number_text(double number)
{
    if (number == 0 && signbit(number))
        return (struct st_number){"-0.0"}; /* many readers take "-0" for the integer */
    if (number >= 0 && number <= ST_JSON_MAX_EXACT && number == floor(number))
        return st_integer_text((uint64_t)number);
    struct st_number digits;
    for (int precision = DBL_DIG;; precision++) {
        snprintf(digits.text, sizeof digits.text, "%.*g", precision, number);
        if (precision == DBL_DECIMAL_DIG || strtod(digits.text, NULL) == number)
            return digits;
    }
}
