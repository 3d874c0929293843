/* Builds cJSON documents with exact numbers, which cJSON's own printer would round, and with one
 * check for memory at the end. Use it in the C locale. */
#ifndef ST_JSON_WRITE_VALUE_H
#define ST_JSON_WRITE_VALUE_H

#include <cJSON.h>

#include "base/buffer.h"
#include "profile/distribution.h"

enum { ST_JSON_VERSION = 1, ST_JSON_DIGITS = 48 };

/* Every whole number up to this one is a double, and so survives any JSON tool. */
#define ST_JSON_MAX_EXACT (UINT64_C(1) << 53)

struct st_json {
    cJSON *root;
    bool failed;
};

/* Returns the root, an object. End every start with st_json_finish or st_json_print. */
cJSON *st_json_start(struct st_json *json);

/* Each adds to an object, or with a NULL key to an array. Keys are not copied. After a failure
 * these return NULL, which is still safe to pass as a parent. */
cJSON *st_json_object(struct st_json *json, cJSON *parent, const char *key);
cJSON *st_json_array(struct st_json *json, cJSON *parent, const char *key);
void st_json_null(struct st_json *json, cJSON *parent, const char *key);
void st_json_bool(struct st_json *json, cJSON *parent, const char *key, bool truth);

/* null unless it is finite. */
void st_json_number(struct st_json *json, cJSON *parent, const char *key, double number);

/* Past 2^53, an object also gets the digits as a string, under KEY_exact. */
void st_json_integer(struct st_json *json, cJSON *parent, const char *key, st_wide integer);

/* UTF-8, or NULL for null. The first does not copy: the text must outlive the document. */
void st_json_string(struct st_json *json, cJSON *parent, const char *key, const char *text);
void st_json_string_copy(struct st_json *json, cJSON *parent, const char *key, const char *text);

/* Frees the document. Its text, for cJSON_free, or NULL if memory ran out at any point. */
char *st_json_finish(struct st_json *json, bool indented);

/* The same to a stream, with no newline after it. */
bool st_json_print(struct st_json *json, struct st_buffer *out, bool indented);

/* Digits that read back as the same number, somewhere in `buffer`. The double must be finite. */
const char *st_json_number_digits(char buffer[ST_JSON_DIGITS], double number);
const char *st_json_integer_digits(char buffer[ST_JSON_DIGITS], st_wide integer);

#endif
