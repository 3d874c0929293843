#include "json/write_value.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

cJSON *st_json_start(struct st_json *json)
{
    json->root = cJSON_CreateObject();
    json->failed = !json->root;
    return json->root;
}

static cJSON *add(struct st_json *json, cJSON *parent, const char *key, cJSON *item)
{
    if (key ? cJSON_AddItemToObjectCS(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    json->failed = true;
    return NULL;
}

cJSON *st_json_object(struct st_json *json, cJSON *parent, const char *key)
{
    return add(json, parent, key, cJSON_CreateObject());
}

cJSON *st_json_array(struct st_json *json, cJSON *parent, const char *key)
{
    return add(json, parent, key, cJSON_CreateArray());
}

void st_json_null(struct st_json *json, cJSON *parent, const char *key)
{
    add(json, parent, key, cJSON_CreateNull());
}

void st_json_bool(struct st_json *json, cJSON *parent, const char *key, bool truth)
{
    add(json, parent, key, cJSON_CreateBool(truth));
}

void st_json_number(struct st_json *json, cJSON *parent, const char *key, double number)
{
    char buffer[ST_JSON_DIGITS];
    if (isfinite(number))
        add(json, parent, key, cJSON_CreateRaw(st_json_number_digits(buffer, number)));
    else
        st_json_null(json, parent, key);
}

void st_json_integer(struct st_json *json, cJSON *parent, const char *key, st_wide integer)
{
    char buffer[ST_JSON_DIGITS], exact_key[64];
    const char *digits = st_json_integer_digits(buffer, integer);
    add(json, parent, key, cJSON_CreateRaw(digits));
    if (key && integer > ST_JSON_MAX_EXACT) {
        snprintf(exact_key, sizeof exact_key, "%s_exact", key);
        json->failed |= !cJSON_AddStringToObject(parent, exact_key, digits);
    }
}

void st_json_string(struct st_json *json, cJSON *parent, const char *key, const char *text)
{
    add(json, parent, key, text ? cJSON_CreateStringReference(text) : cJSON_CreateNull());
}

void st_json_string_copy(struct st_json *json, cJSON *parent, const char *key, const char *text)
{
    add(json, parent, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

char *st_json_finish(struct st_json *json, bool indented)
{
    char *text = NULL;
    if (!json->failed)
        text = indented ? cJSON_Print(json->root) : cJSON_PrintUnformatted(json->root);
    cJSON_Delete(json->root);
    json->root = NULL;
    return text;
}

bool st_json_print(struct st_json *json, struct st_buffer *out, bool indented)
{
    char *text = st_json_finish(json, indented);
    if (!text)
        return false;
    st_put(out, text);
    cJSON_free(text);
    return true;
}

const char *st_json_number_digits(char buffer[ST_JSON_DIGITS], double number)
{
    if (number == 0 && signbit(number))
        return "-0.0"; /* many readers take "-0" for the integer */
    if (number >= 0 && number <= ST_JSON_MAX_EXACT && number == floor(number))
        return st_json_integer_digits(buffer, (uint64_t)number);
    for (int precision = DBL_DIG;; precision++) {
        snprintf(buffer, ST_JSON_DIGITS, "%.*g", precision, number);
        if (precision == DBL_DECIMAL_DIG || strtod(buffer, NULL) == number)
            return buffer;
    }
}

const char *st_json_integer_digits(char buffer[ST_JSON_DIGITS], st_wide integer)
{
    char *digit = buffer + ST_JSON_DIGITS - 1;
    *digit = '\0';
    do
        *--digit = (char)('0' + integer % 10);
    while (integer /= 10);
    return digit;
}
