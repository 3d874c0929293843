/* Bytes to cJSON trees, with a message that says what is wrong with any that are not one object.
 * A tree takes ten times the memory of its text, so a long array stays text, and is parsed one
 * element at a time. */
#ifndef ST_JSON_READ_TEXT_H
#define ST_JSON_READ_TEXT_H

#include <cJSON.h>
#include <stdbool.h>

#include "base/error.h"

enum { ST_JSON_LONG = 256 << 10 };

struct st_read_text {
    const char *start, *end;
};

/* Fails unless a profile may begin so. */
int st_read_check_start(struct st_read_text whole, struct st_error *error);

/* An object that says it is a steptrace profile, for the caller to delete, or NULL. */
cJSON *st_read_parse(struct st_read_text text, struct st_error *error);

/* Its `valueint` is the number of its elements. */
static inline bool st_read_is_long_array(const cJSON *json)
{
    return json && cJSON_IsArray(json) && json->valuedouble > 0;
}

/* Replaces a long array's only child with the next element, or with none after the last. `*at`
 * keeps the place in the text, and is NULL for the first. */
int st_read_parse_element(struct st_read_text text, cJSON *array, const char **at,
                          struct st_error *error);

#endif
