/* Bytes to a cJSON tree, with a message that says what is wrong with any that are not one object.
 */
#ifndef ST_FORMAT_JSON_PARSE_H
#define ST_FORMAT_JSON_PARSE_H

#include <cJSON.h>
#include <stdio.h>

#include "base/error.h"

enum { ST_JSON_MAX_SIZE = 256 << 20 };

/* The rest of the stream, for the caller to free, or NULL. */
char *st_json_slurp(FILE *in, size_t *size, struct st_error *error);

/* An object that says it is a steptrace profile, for the caller to delete, or NULL. */
cJSON *st_json_parse(const char *text, size_t size, struct st_error *error);

#endif
