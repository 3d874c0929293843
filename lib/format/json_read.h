/* Loads a profile from its JSON. What it accepts keeps every invariant of lib/profile. */
#ifndef ST_FORMAT_JSON_READ_H
#define ST_FORMAT_JSON_READ_H

#include <stdio.h>

#include "base/error.h"
#include "format/json_parse.h"
#include "profile/profile.h"

/* A profile for the caller to free, or NULL and a message, to which the caller adds the file's
 * name. The stream is read to its end and stays open; the text needs no terminator. */
struct steptrace_profile *st_profile_read(FILE *in, struct st_error *error);
struct steptrace_profile *st_profile_parse(const char *text, size_t size, struct st_error *error);

#endif
