#include "process/shared/streak.h"

#include <math.h>

#include "base/array.h"
#include "base/map.h"

static uint32_t first_blamed(const struct st_outlier *outlier)
{
    return outlier->blamed_count ? outlier->blamed->row : ST_NONE;
}

static bool count_in_stutter(const struct st_outlier *outlier, struct st_outliers *into)
{
    enum { AT_ONCE = 16 };
    const struct st_iteration *whole = &outlier->whole;
    struct st_stutter_tally tallies[AT_ONCE];
    const struct st_stutter rest = {first_blamed(outlier), outlier->cause, -1,
                                    .first_iteration = whole->number, .tallies = tallies};
    struct st_stutter part = rest;
    part.count = 1;
    part.last_iteration = whole->number;
    part.duration_ns = (double)whole->duration_ns;
    part.typical_ns = outlier->typical_ns;
    for (size_t i = 0; i < whole->tally_count; i++) {
        if (part.tally_count == AT_ONCE) {
            if (!st_outliers_count(into, &part))
                return false;
            part = rest;
        }
        const struct st_tally *tally = &whole->tallies[i];
        if (!isnan(outlier->typical_tallies[i]))
            tallies[part.tally_count++] = (struct st_stutter_tally){
                tally->index, tally->is_quantity, 1, tally->sum, outlier->typical_tallies[i]};
    }
    return st_outliers_count(into, &part);
}

bool st_streak_enter(const struct st_streak *streak, struct st_outliers *into)
{
    struct st_stretch stretch = streak->sums;
    if (stretch.count >= ST_SHORTEST_STRETCH) {
        for (const struct st_streak_row *row = streak->rows; row < streak->rows + ST_BLAMED;
             row++) {
            if (2 * row->count > stretch.count) {
                stretch.row = row->row;
                stretch.cause = row->cause;
                stretch.row_excess_ns = row->excess_ns;
            }
        }
        /* One that there is no room for is still counted, unless it was a change of pace. */
        stretch = st_outliers_keep_stretch(into, &stretch);
        const struct st_stutter stutter = st_stretch_as_stutter(&stretch);
        return !stretch.count || stretch.count == ST_LONGEST_STRETCH ||
               st_outliers_count(into, &stutter);
    }
    bool whole = true;
    for (const struct st_outlier *outlier = streak->waiting;
         outlier < streak->waiting + stretch.count; outlier++) {
        bool is_first_call = outlier->blamed_count && outlier->blamed->is_first_call;
        whole &=
            st_outliers_keep(into, outlier) && (is_first_call || count_in_stutter(outlier, into));
    }
    return whole;
}

bool st_streak_add(struct st_streak *streak, const struct st_outlier *outlier,
                   struct st_outliers *into)
{
    struct st_stretch *sums = &streak->sums;
    bool whole = true;
    if (!st_streak_reaches(streak, outlier->whole.number)) {
        whole = st_streak_enter(streak, into);
        *sums = (struct st_stretch){outlier->whole.number, .row = ST_NONE, .rank = -1};
        for (size_t i = 0; i < ST_BLAMED; i++)
            streak->rows[i] = (struct st_streak_row){0};
    }
    if (sums->count < ST_COUNT(streak->waiting) &&
        !st_outlier_copy(&streak->waiting[sums->count], outlier))
        return false;
    sums->count++;
    sums->duration_ns += (double)outlier->whole.duration_ns;
    sums->typical_ns += outlier->typical_ns;
    for (struct st_streak_row *row = streak->rows; row < streak->rows + ST_BLAMED; row++) {
        if (!row->count || (row->row == first_blamed(outlier) && row->cause == outlier->cause)) {
            *row = (struct st_streak_row){
                first_blamed(outlier), outlier->cause, row->count + 1,
                row->excess_ns + (outlier->blamed_count ? outlier->blamed->excess_ns : 0)};
            break;
        }
    }
    return whole;
}
