/* Loads a profile from its JSON. What it accepts keeps every invariant of lib/profile. */
#ifndef ST_JSON_READ_H
#define ST_JSON_READ_H

#include "base/error.h"
#include "profile/profile.h"

enum { ST_UNKNOWNS_LISTED = 16 };

/* What a file holds that this release does not know, each once. */
struct st_unknowns {
    struct st_unknown {
        bool is_word;   /* a kind, an operation or the like, rather than a field */
        char text[160]; /* as `loops[].steps[].joules` or `loops[].problems[].kind "stall"` */
    } items[ST_UNKNOWNS_LISTED];
    size_t count;
    bool more;
};

struct st_read_options {
    bool figures_only;            /* without traces and history */
    struct st_unknowns *unknowns; /* to add to, or NULL */
};

/* A profile for the caller to free, or NULL and a message, to which the caller adds the file's
 * name. The text needs no terminator. */
struct steptrace_profile *st_read_profile(const char *text, size_t size, struct st_error *error);
struct steptrace_profile *st_read_profile_with(const char *text, size_t size,
                                               struct st_read_options options,
                                               struct st_error *error);

#endif
