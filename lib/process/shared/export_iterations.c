#include "process/shared/export_iterations.h"

#include <stdlib.h>

#include "base/array.h"
#include "process/shared/streak.h"

static bool copy_sampled(const struct st_watch *watch, const struct st_renumbering *to,
                         struct st_loop *loop)
{
    if (!(loop->sampled = calloc(watch->sampled_count + 1, sizeof *loop->sampled)))
        return false;
    for (; loop->sampled_count < watch->sampled_count; loop->sampled_count++) {
        struct st_iteration *copy = &loop->sampled[loop->sampled_count];
        if (!st_iteration_copy(copy, &watch->sampled[loop->sampled_count]))
            return false;
        st_iteration_renumber(copy, to);
    }
    st_iterations_sort(loop->sampled, loop->sampled_count);
    return true;
}

static bool copy_outliers(struct steptrace_profile *profile, const struct st_watch *watch,
                          struct st_outliers *into)
{
    const struct st_outliers *from = &watch->outliers;
    bool ok = true;
    for (size_t i = 0; ok && i < from->kept_count; i++)
        ok = st_outliers_keep(into, &from->kept[i]);
    for (size_t i = 0; ok && i < from->stutter_count; i++)
        ok = st_outliers_count(into, &from->stutters[i]);
    for (size_t i = 0; i < from->stretch_count; i++)
        st_outliers_keep_stretch(into, &from->stretches[i]);
    ok = ok && st_streak_enter(&watch->streak, into);

    st_outliers_set_rank(into, profile->run.rank);
    for (struct st_outlier *outlier = into->kept; outlier < ST_END(into->kept, into->kept_count);
         outlier++) {

        for (struct st_blame *blame = outlier->blamed;
             blame < outlier->blamed + outlier->blamed_count; blame++)
            ok &= !blame->object || (blame->object = st_profile_string(profile, blame->object));
    }

    return ok;
}

bool st_export_iterations(struct st_export *export, const struct st_loop_state *loop_state,
                          struct st_loop *loop)
{
    const struct st_watch *watch = loop_state->watch;
    if (!watch || loop->sampled)
        return true;
    uint32_t row_count = loop_state->row_index.count, value_count = loop_state->value_index.count;
    uint32_t *rows = calloc(row_count + value_count, sizeof *rows);
    if (!rows)
        return false;
    /* Only a row whose figures were lost for lack of memory has no place of its own. */
    for (uint32_t row = 1; row < row_count; row++)
        rows[row] = export->places[row] != ST_NONE ? export->places[row]
                                                   : rows[loop_state->rows[row].parent];
    uint32_t *values = rows + row_count;
    for (uint32_t value = 0; value < value_count; value++)
        values[value] =
            st_loop_find_value(loop, st_export_name(export, loop_state->values[value].name));

    struct st_renumbering to = {rows, values, NULL};
    bool ok =
        copy_sampled(watch, &to, loop) && copy_outliers(export->profile, watch, &loop->outliers);
    st_outliers_renumber(&loop->outliers, &to);
    loop->outliers.judged = watch->has_judged ? st_loop_iterations(loop) - watch->unjudged : 0;
    free(rows);
    return ok;
}
