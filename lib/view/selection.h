/* Cuts a profile down to what its reader asked for. No figure of a row that stays is changed. */
#ifndef ST_VIEW_SELECTION_H
#define ST_VIEW_SELECTION_H

#include "base/error.h"
#include "profile/profile.h"

enum st_sort {
    ST_SORT_ORDER, /* as they first ran */
    ST_SORT_TOTAL,
    ST_SORT_SELF,
    ST_SORT_CALLS,
    ST_SORT_MAX,
    ST_SORT_NAME,
    ST_SORTS
};

extern const char *const st_sort_names[ST_SORTS];

struct st_selection {
    uint32_t depth;    /* the deepest that stays; the root's is 0 */
    double min_share;  /* of the loop's time, for a row or one of its descendants */
    enum st_sort sort; /* of siblings */
    /* For flame graphs, which are drawn from self times alone: a row's then takes in that of its
     * hidden descendants. */
    bool absorb_hidden;
};

/* Keeps the loops with these names; all, if there are none. An unknown name is an error. */
int st_select_loops(struct steptrace_profile *profile, char *const *names, size_t count,
                    struct st_error *error);

/* Hidden rows leave the traces and the whole iterations too. After a failure the profile is only
 * good for freeing. */
int st_select_rows(struct steptrace_profile *profile, const struct st_selection *selection,
                   struct st_error *error);

#endif
