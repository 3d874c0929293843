/* Which steps are open around each inner loop. Its own rows cannot tell, so this is worked out from
 * the `loop` rows of the loops around it. */
#ifndef ST_VIEW_ENCLOSURE_H
#define ST_VIEW_ENCLOSURE_H

#include "profile/profile.h"

/* All zeros is empty. */
struct st_enclosures {
    struct st_enclosure *items;
    size_t count, capacity;
    struct st_map index; /* by a loop and a step's name */
};

/* False without memory. Free them in either case. */
bool st_enclosures_find(struct st_enclosures *enclosures, const struct steptrace_profile *profile);
void st_enclosures_free(struct st_enclosures *enclosures);

/* The part of a row's time that no step of its name encloses, in its loop or around that. Where
 * only some of the loop's iterations were enclosed, that is in proportion to their time. */
st_wide st_unenclosed_ns(const struct st_enclosures *enclosures, const struct st_loop *loop,
                         const struct st_row *row);

#endif
