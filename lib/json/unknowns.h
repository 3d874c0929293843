/* Lists what the reader passes over, so that a command that rewrites the file can say so. */
#ifndef ST_JSON_UNKNOWNS_H
#define ST_JSON_UNKNOWNS_H

#include <stdbool.h>
#include <stddef.h>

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

/* With a `word`, only that is unknown at the place. */
void st_unknowns_add(struct st_unknowns *list, const char *place, const char *word);

/* Whether this release never writes the field in an object under `key`, within one under `owner`.
 * The outermost object's key is "", and an array's elements go by the array's key. */
bool st_is_unknown_field(const char *owner, const char *key, const char *field);

#endif
