#include "compare/paths.h"

#include <stdlib.h>

static bool add_loop(struct steptrace_profile *tree, const struct st_loop *from)
{
    if (!st_loop_iterations(from))
        return true;
    const char *name = st_profile_string(tree, from->name);
    struct st_loop *loop = name ? st_profile_loop(tree, name, from->implicit) : NULL;
    uint32_t *place = calloc(from->row_count, sizeof *place);
    bool ok = loop && place;
    for (size_t i = 1; ok && i < from->row_count; i++) {
        const struct st_row *row = &from->rows[i];
        ok = (name = st_profile_string(tree, row->name)) &&
             (place[i] = st_loop_row(loop, place[row->parent], row->kind, name)) != ST_NONE;
        /* Some runs may be from before the step was declared to wait. */
        if (ok)
            loop->rows[place[i]].is_wait |= row->is_wait;
    }
    free(place);
    return ok;
}

bool st_add_paths(struct steptrace_profile *tree, const struct steptrace_profile *profile)
{
    bool ok = true;
    for (size_t i = 0; ok && i < profile->loop_count; i++)
        ok = add_loop(tree, profile->loops[i]);
    return ok;
}

const struct st_loop *st_match_paths(const struct steptrace_profile *profile,
                                     const struct st_loop *paths, uint32_t *rows)
{
    const struct st_loop *loop = st_same_loop(profile, paths);
    if (!loop || !st_loop_iterations(loop))
        return NULL;
    if (rows)
        st_same_rows(profile, paths, rows);
    return loop;
}
