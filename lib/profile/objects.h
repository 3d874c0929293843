/* The objects of steptrace_begin_on on which a row spent the most time. */
#ifndef ST_PROFILE_OBJECTS_H
#define ST_PROFILE_OBJECTS_H

#include <stddef.h>
#include <stdint.h>

enum { ST_OBJECTS = 16 };

/* All zeros is empty. A newcomer to a full list replaces the entry with the least time, and
 * inherits that time as its doubt. An object with over 1/ST_OBJECTS of the time is never lost. */
struct st_objects {
    struct st_object {
        const char *name; /* equal names are equal pointers */
        uint64_t calls, ns;
        uint64_t doubt_ns; /* at most so much more went uncounted; 0 if the figures are exact */
    } items[ST_OBJECTS];   /* in no order */
    size_t count;
};

/* Returns its entry. */
const struct st_object *st_objects_add(struct st_objects *objects, const struct st_object *object);

void st_objects_merge(struct st_objects *into, const struct st_objects *from);

#endif
