#include "json/read_node.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/keyword.h"
#include "profile/rebuild.h"
#include "json/writer.h"

enum { PLACE_SIZE = 200 };

/* As "loops[0].steps[2].calls", or without the numbers. */
static void spell_place(char place[PLACE_SIZE], const struct st_node *node, bool numbered)
{
    char inner[PLACE_SIZE];
    for (place[0] = '\0'; node->parent; node = node->parent) {
        memcpy(inner, place, sizeof inner);
        if (node->key)
            snprintf(place, PLACE_SIZE, "%s%.40s%.150s", node->parent->parent ? "." : "", node->key,
                     inner);
        else if (numbered)
            snprintf(place, PLACE_SIZE, "[%zu]%.150s", node->index, inner);
        else
            snprintf(place, PLACE_SIZE, "[]%.150s", inner);
    }
}

bool st_read_fail(const struct st_node *node, const char *key, const char *format, ...)
{
    if (!st_read_ok(node))
        return false;
    char place[PLACE_SIZE], fault[256];
    spell_place(place, key ? &(struct st_node){.parent = node, .key = key} : node, true);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    st_fail(node->reader->error, EINVAL, "damaged profile: %s %s", place, fault);
    node->reader->failed = true;
    return false;
}

bool st_read_no_memory(const struct st_node *node)
{
    if (st_read_ok(node))
        st_fail(node->reader->error, ENOMEM, "no memory to load the profile");
    node->reader->failed = true;
    return false;
}

void st_read_note_unknown(const struct st_node *node, const char *key, const char *word)
{
    if (!node->reader->unknowns)
        return;
    char place[PLACE_SIZE];
    spell_place(place, key ? &(struct st_node){.parent = node, .key = key} : node, false);
    st_unknowns_add(node->reader->unknowns, place, word);
}

/* The node itself, or the array that it is an element of. */
static const struct st_node *keyed(const struct st_node *node)
{
    return node->key || !node->parent ? node : node->parent;
}

static const char *key_of(const struct st_node *node)
{
    return node && keyed(node)->key ? keyed(node)->key : "";
}

void st_read_note_unknown_fields(const struct st_node *node)
{
    /* A row's quantities go by any name, and are then read like an array's elements. */
    if (!node->reader->unknowns || !node->json || !cJSON_IsObject(node->json) ||
        (node->key && strcmp(node->key, "quantities") == 0))
        return;
    for (const cJSON *member = node->json->child; member; member = member->next)
        if (st_is_unknown_field(key_of(keyed(node)->parent), key_of(node), member->string))
            st_read_note_unknown(node, member->string, NULL);
}

static const cJSON *find(const struct st_node *node, const char *key)
{
    const cJSON *json = node->json;
    if (json && key && !cJSON_IsObject(json)) {
        st_read_fail(node, NULL, "must be an object");
        return NULL;
    }
    if (key)
        json = cJSON_GetObjectItemCaseSensitive(json, key);
    return cJSON_IsNull(json) ? NULL : json;
}

static const cJSON *find_typed(const struct st_node *node, const char *key,
                               cJSON_bool (*is_type)(const cJSON *), const char *type)
{
    const cJSON *json = find(node, key);
    if (!json || is_type(json))
        return json;
    st_read_fail(node, key, "must be %s", type);
    return NULL;
}

bool st_read_has(const struct st_node *node, const char *key)
{
    return find(node, key) != NULL;
}

bool st_read_require(const struct st_node *node, const char *key)
{
    return st_read_has(node, key) || st_read_fail(node, key, "is missing");
}

struct st_node st_read_object(const struct st_node *node, const char *key)
{
    const cJSON *json = find_typed(node, key, cJSON_IsObject, "an object");
    struct st_node object = {json, node->reader, node, .key = key};
    st_read_note_unknown_fields(&object);
    return object;
}

struct st_node st_read_array(const struct st_node *node, const char *key)
{
    const cJSON *json = find_typed(node, key, cJSON_IsArray, "an array");
    return (struct st_node){json, node->reader, node, .key = key};
}

size_t st_read_length(const struct st_node *array)
{
    return st_read_is_long_array(array->json) ? array->json->valueint
                                              : cJSON_GetArraySize(array->json);
}

/* `parsed` is the element, unless its array is a long one. */
static void arrive(struct st_node *element, const cJSON *parsed)
{
    struct st_reader *reader = element->reader;
    cJSON *array = (cJSON *)element->parent->json;
    element->json = parsed;
    if (st_read_is_long_array(array)) {
        if (!reader->failed &&
            st_read_parse_element(reader->text, array, &element->rest, reader->error))
            reader->failed = true;
        element->json = reader->failed ? NULL : array->child;
    }
    st_read_note_unknown_fields(element);
}

struct st_node st_read_first(const struct st_node *array)
{
    struct st_node element = {.reader = array->reader, .parent = array};
    arrive(&element, array->json ? array->json->child : NULL);
    return element;
}

void st_read_next(struct st_node *element)
{
    if (element->json)
        arrive(element, element->json->next);
    element->index++;
}

bool st_read_bool(const struct st_node *node, const char *key, bool absent)
{
    const cJSON *json = find_typed(node, key, cJSON_IsBool, "true or false");
    return json ? cJSON_IsTrue(json) : absent;
}

double st_read_number(const struct st_node *node, const char *key, double min, double max,
                      double absent)
{
    const cJSON *json = find_typed(node, key, cJSON_IsNumber, "a number");
    if (!json)
        return absent;
    if (json->valuedouble >= min && json->valuedouble <= max)
        return json->valuedouble;
    st_read_fail(node, key, "is %.15g, out of the range from %.15g to %.15g", json->valuedouble,
                 min, max);
    return absent;
}

st_wide st_read_amount(const struct st_node *node, const char *key, st_wide max, st_wide absent)
{
    double number = st_read_number(node, key, 0, (double)max, NAN);
    if (isnan(number))
        return absent;
    st_wide amount = number < 0x1p63 ? (uint64_t)round(number) : st_wide_round(number);
    if (key && amount >= ST_JSON_MAX_EXACT) {
        /* The digits hold only while nobody has changed the number beside them. */
        char exact_key[64];
        snprintf(exact_key, sizeof exact_key, "%s_exact", key);
        st_wide exact = st_read_sum(node, exact_key, amount);
        amount = (double)exact == number ? exact : amount;
    }
    return ST_MIN(amount, max);
}

uint64_t st_read_integer(const struct st_node *node, const char *key, uint64_t max, uint64_t absent)
{
    const cJSON *json = find(node, key);
    if (cJSON_IsNumber(json) && json->valuedouble != floor(json->valuedouble))
        st_read_fail(node, key, "is %.15g, which is not a whole number", json->valuedouble);
    return json ? st_read_amount(node, key, max, absent) : absent;
}

const char *st_read_raw_string(const struct st_node *node, const char *key)
{
    return cJSON_GetStringValue(find_typed(node, key, cJSON_IsString, "a string"));
}

st_wide st_read_sum(const struct st_node *node, const char *key, st_wide absent)
{
    const char *digit = st_read_raw_string(node, key);
    if (!digit)
        return absent;
    st_wide sum = 0;
    do {
        if (*digit < '0' || *digit > '9' || sum > (~(st_wide)0 - (*digit - '0')) / 10) {
            st_read_fail(node, key, "must hold the digits of a number below 2^128");
            return absent;
        }
        sum = sum * 10 + (*digit - '0');
    } while (*++digit);
    return sum;
}

long double st_read_long_double(const struct st_node *node, const char *key, long double absent)
{
    const char *text = st_read_raw_string(node, key);
    if (!text)
        return absent;
    char *end;
    long double number = strtold(text, &end);
    if (end != text && !*end && isfinite(number))
        return number;
    st_read_fail(node, key, "must hold the digits of a finite number");
    return absent;
}

const char *st_read_string(const struct st_node *node, const char *key)
{
    const char *text = st_read_raw_string(node, key);
    const char *copy = text ? st_profile_string(node->reader->profile, text) : NULL;
    if (text && !copy)
        st_read_no_memory(node);
    return copy;
}

int st_read_word(const struct st_node *node, const char *key, const char *const *words,
                 size_t count, int absent, int unknown)
{
    const char *text = st_read_raw_string(node, key);
    int choice = text ? st_find_keyword(text, words, count) : absent;
    if (!text || choice >= 0)
        return choice;
    st_read_note_unknown(node, key, text);
    return unknown;
}
