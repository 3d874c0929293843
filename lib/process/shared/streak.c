#include "process/shared/streak.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/map.h"

static bool count_in_stutter(const struct st_outlier *outlier, struct st_outliers *into)
{
    enum { AT_ONCE = 16 };
    const struct st_iteration *whole = &outlier->whole;
    struct st_stutter_tally tallies[AT_ONCE];
    const struct st_stutter rest = {st_first_blamed(outlier),
                                    outlier->cause,
                                    -1,
                                    .first_iteration = whole->number,
                                    .duration_ns = (double)whole->duration_ns,
                                    .typical_ns = outlier->typical_ns,
                                    .tallies = tallies};
    struct st_stutter part = rest;
    part.count = 1;
    part.last_iteration = whole->number;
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

/* Of the first few of a stretch, the one whose excess is nearest to this. */
static const struct st_outlier *nearest(const struct st_streak *streak, double excess_ns)
{
    const struct st_outlier *best = streak->waiting;
    for (size_t i = 1; i < ST_COUNT(streak->waiting); i++)
        if (fabs(st_outlier_excess_ns(&streak->waiting[i]) - excess_ns) <
            fabs(st_outlier_excess_ns(best) - excess_ns))
            best = &streak->waiting[i];
    return best;
}

/* Makes another iteration of the stretch the typical one. */
static void measure_against(struct st_outlier *spike, const struct st_outlier *peer)
{
    spike->typical_ns += st_outlier_excess_ns(peer);
    size_t count = 0;
    for (size_t i = 0; i < spike->blamed_count; i++) {
        struct st_blame blame = spike->blamed[i];
        for (size_t k = 0; k < peer->blamed_count; k++)
            blame.excess_ns -= peer->blamed[k].row == blame.row ? peer->blamed[k].excess_ns : 0;
        if (blame.excess_ns >= 0.1 * st_outlier_excess_ns(spike))
            spike->blamed[count++] = blame;
    }
    spike->blamed_count = count;
    for (size_t i = 0; i < spike->whole.tally_count; i++) {
        const struct st_tally *tally = &spike->whole.tallies[i];
        spike->typical_tallies[i] =
            st_iteration_tally(&peer->whole, tally->index, tally->is_quantity);
    }
}

/* An iteration of a stretch is a spike as well if it takes twice as long as the others do. What it
 * has beyond them leaves the stretch's sums, which already hold it. */
static bool set_spike_apart(const struct st_streak *streak, const struct st_outlier *outlier,
                            struct st_stretch *sums, struct st_streak_row *rows,
                            struct st_outliers *into)
{
    double others_ns =
        (st_stretch_excess_ns(sums) - st_outlier_excess_ns(outlier)) / (double)(sums->count - 1);
    if (st_is_mild((double)outlier->whole.duration_ns, outlier->typical_ns + others_ns))
        return true;
    struct st_outlier spike = {0};
    if (!st_outlier_copy(&spike, outlier))
        return false;
    measure_against(&spike, nearest(streak, others_ns));
    sums->duration_ns -= st_outlier_excess_ns(&spike);
    for (struct st_streak_row *row = rows; spike.blamed_count && row < rows + ST_BLAMED; row++)
        if (row->count && row->row == st_first_blamed(outlier) && row->row == spike.blamed->row &&
            row->cause == spike.cause)
            row->excess_ns -= spike.blamed->excess_ns;
    bool whole = st_outliers_keep(into, &spike);
    st_outlier_free(&spike);
    return whole;
}

bool st_streak_enter(const struct st_streak *streak, struct st_outliers *into)
{
    struct st_stretch stretch = streak->sums;
    bool whole = true;
    if (stretch.count >= ST_SHORTEST_STRETCH) {
        struct st_streak_row rows[ST_BLAMED];
        memcpy(rows, streak->rows, sizeof rows);
        for (size_t i = 0; i < ST_COUNT(streak->waiting); i++)
            whole &= set_spike_apart(streak, &streak->waiting[i], &stretch, rows, into);
        for (const struct st_streak_row *row = rows; row < rows + ST_BLAMED; row++) {
            if (2 * row->count > stretch.count) {
                stretch.row = row->row;
                stretch.cause = row->cause;
                stretch.row_excess_ns = row->excess_ns;
            }
        }
        /* One that there is no room for is still counted, unless it was a change of pace. */
        stretch = st_outliers_keep_stretch(into, &stretch);
        const struct st_stutter stutter = st_stretch_as_stutter(&stretch);
        return (!stretch.count || stretch.count == ST_LONGEST_STRETCH ||
                st_outliers_count(into, &stutter)) &&
               whole;
    }
    for (const struct st_outlier *outlier = streak->waiting;
         outlier < streak->waiting + stretch.count; outlier++) {

        whole &= st_outliers_keep(into, outlier) &&
                 (st_blames_first_call(outlier) || count_in_stutter(outlier, into));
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
        if (!row->count || (row->row == st_first_blamed(outlier) && row->cause == outlier->cause)) {
            *row = (struct st_streak_row){
                st_first_blamed(outlier), outlier->cause, row->count + 1,
                row->excess_ns + (outlier->blamed_count ? outlier->blamed->excess_ns : 0)};
            break;
        }
    }
    if (sums->count >= ST_SHORTEST_STRETCH)
        whole &= set_spike_apart(streak, outlier, sums, streak->rows, into);
    return whole;
}
