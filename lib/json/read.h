/* Loads a profile from its JSON. What it accepts keeps every invariant of lib/profile. */
#ifndef ST_JSON_READ_H
#define ST_JSON_READ_H

#include "base/error.h"
#include "profile/profile.h"
#include "json/unknowns.h"

struct st_read_options {
    bool figures_only;            /* without traces, history and whole iterations */
    struct st_unknowns *unknowns; /* to add to, or NULL */
};

/* A profile for the caller to free, or NULL and a message, to which the caller adds the file's
 * name. The text needs no terminator. */
struct steptrace_profile *st_read_profile(const char *text, size_t size, struct st_error *error);
struct steptrace_profile *st_read_profile_with(const char *text, size_t size,
                                               struct st_read_options options,
                                               struct st_error *error);

#endif
