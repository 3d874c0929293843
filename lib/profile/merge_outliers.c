/* Keeps the outliers, stutters and stretches of the ranks whose work leapt most. Those that may
 * only have waited compete apart: they matter where no work explains them. */
#include <stdlib.h>

#include "base/array.h"
#include "profile/contest.h"
#include "profile/merge_loop.h"
#include "profile/work.h"

static size_t contest(struct st_contender *contenders, size_t count, size_t room)
{
    return st_contest(contenders, count, room - room / ST_WAITED_PART, room / ST_WAITED_PART,
                      ST_OUTLIERS_A_ROW);
}

/* An inner loop may hold waiting steps, and may not be merged yet. */
static bool may_have_waited(const struct st_loop *loop, uint32_t row)
{
    return st_row_waits(loop, row) || (row != ST_NONE && loop->rows[row].kind == ST_KIND_LOOP);
}

static struct st_contender outlier_contender(const struct st_loop *loop,
                                             const struct st_outlier *outlier, size_t at)
{
    bool waited = outlier->blamed_count && may_have_waited(loop, outlier->blamed[0].row);
    double excess_ns = st_outlier_excess_ns(outlier);
    for (size_t i = 0; !waited && i < outlier->blamed_count; i++)
        excess_ns -= st_row_waits(loop, outlier->blamed[i].row) ? outlier->blamed[i].excess_ns : 0;
    return (struct st_contender){at,
                                 outlier->whole.number,
                                 excess_ns,
                                 outlier->rank,
                                 waited,
                                 outlier->other_ranks,
                                 st_first_blamed(outlier)};
}

/* These three move the winners of `from` to `into`. */

static bool merge_kept(struct st_loop *loop, struct st_outliers *from)
{
    struct st_outliers *into = &loop->outliers;
    struct st_contender contenders[2 * ST_OUTLIERS];
    struct st_outlier *winners = calloc(ST_OUTLIERS, sizeof *winners);
    if (!winners ||
        !ST_RESERVE(from->kept, from->kept_capacity, from->kept_count + into->kept_count)) {
        free(winners);
        return false;
    }
    while (into->kept_count)
        from->kept[from->kept_count++] = into->kept[--into->kept_count];
    for (size_t i = 0; i < from->kept_count; i++)
        contenders[i] = outlier_contender(loop, &from->kept[i], i);
    free(into->kept);
    into->kept = winners;
    into->kept_capacity = ST_OUTLIERS;
    into->kept_count = contest(contenders, from->kept_count, ST_OUTLIERS);
    for (size_t i = 0; i < into->kept_count; i++) {
        winners[i] = from->kept[contenders[i].at];
        winners[i].other_ranks = contenders[i].other_ranks;
        from->kept[contenders[i].at] = (struct st_outlier){0};
    }
    return true;
}

static bool merge_stutters(struct st_loop *loop, struct st_outliers *from)
{
    struct st_outliers *into = &loop->outliers;
    struct st_contender contenders[2 * ST_MERGED_STUTTERS];
    size_t count = from->stutter_count + into->stutter_count;
    if (!ST_RESERVE(from->stutters, from->stutter_capacity, count) ||
        !ST_RESERVE(into->stutters, into->stutter_capacity, count))
        return false;
    while (into->stutter_count)
        from->stutters[from->stutter_count++] = into->stutters[--into->stutter_count];
    for (size_t i = 0; i < count; i++) {
        const struct st_stutter *stutter = &from->stutters[i];
        contenders[i] = (struct st_contender){
            i,
            2 * stutter->cause + st_is_mild(stutter->duration_ns, stutter->typical_ns),
            st_stutter_excess_ns(stutter),
            stutter->rank,
            may_have_waited(loop, stutter->row),
            stutter->other_ranks,
            stutter->row};
    }
    into->stutter_count = contest(contenders, count, ST_MERGED_STUTTERS);
    for (size_t i = 0; i < into->stutter_count; i++) {
        into->stutters[i] = from->stutters[contenders[i].at];
        into->stutters[i].other_ranks = contenders[i].other_ranks;
        from->stutters[contenders[i].at].tallies = NULL;
    }
    return true;
}

static void merge_stretches(struct st_loop *loop, const struct st_outliers *from)
{
    struct st_outliers *into = &loop->outliers;
    struct st_stretch all[2 * ST_STRETCHES];
    struct st_contender contenders[2 * ST_STRETCHES];
    size_t count = into->stretch_count + from->stretch_count;
    for (size_t i = 0; i < count; i++) {
        all[i] =
            i < into->stretch_count ? into->stretches[i] : from->stretches[i - into->stretch_count];
        contenders[i] = (struct st_contender){i,
                                              all[i].first_iteration,
                                              st_stretch_excess_ns(&all[i]),
                                              all[i].rank,
                                              may_have_waited(loop, all[i].row),
                                              .group = 0};
    }
    into->stretch_count = contest(contenders, count, ST_STRETCHES);
    for (size_t i = 0; i < into->stretch_count; i++)
        into->stretches[i] = all[contenders[i].at];
}

static bool copy_outliers(struct st_outliers *copy, const struct st_outliers *from,
                          const struct st_merger *merger)
{
    if (!ST_RESERVE(copy->kept, copy->kept_capacity, from->kept_count))
        return false;
    for (size_t i = 0; i < from->kept_count; i++) {
        copy->kept[copy->kept_count++] = (struct st_outlier){0};
        if (!st_outlier_copy(&copy->kept[i], &from->kept[i]))
            return false;
        for (size_t k = 0; k < copy->kept[i].blamed_count; k++)
            if (!st_merge_string(merger, &copy->kept[i].blamed[k].object))
                return false;
        for (size_t k = 0; k < copy->kept[i].function_count; k++)
            if (!st_merge_string(merger, &copy->kept[i].functions[k].name))
                return false;
    }
    if (!ST_RESERVE(copy->stutters, copy->stutter_capacity, from->stutter_count))
        return false;
    for (size_t i = 0; i < from->stutter_count; i++) {
        struct st_stutter stutter = from->stutters[i];
        stutter.tallies = NULL;
        stutter.tally_capacity = stutter.tally_count;
        if (!ST_ASSIGN(stutter.tallies, 0, from->stutters[i].tallies, stutter.tally_count))
            return false;
        copy->stutters[copy->stutter_count++] = stutter;
    }
    for (size_t i = 0; i < from->stretch_count; i++)
        copy->stretches[copy->stretch_count++] = from->stretches[i];
    return true;
}

static void renumber_ranks(struct st_outliers *outliers, const struct st_merger *merger)
{
    for (size_t i = 0; i < outliers->kept_count; i++)
        outliers->kept[i].rank = st_merged_rank(merger, outliers->kept[i].rank);
    for (size_t i = 0; i < outliers->stutter_count; i++)
        outliers->stutters[i].rank = st_merged_rank(merger, outliers->stutters[i].rank);
    for (size_t i = 0; i < outliers->stretch_count; i++)
        outliers->stretches[i].rank = st_merged_rank(merger, outliers->stretches[i].rank);
}

bool st_merge_outliers(struct st_loop *into, const struct st_loop *from, const uint32_t *place,
                       const struct st_merger *merger)
{
    struct st_outliers offered = {0};
    struct st_renumbering to = st_merge_renumbering(from, place, merger);
    bool merged = copy_outliers(&offered, &from->outliers, merger);
    if (merged) {
        st_outliers_renumber(&offered, &to);
        renumber_ranks(&offered, merger);
        merge_stretches(into, &offered);
        merged = merge_kept(into, &offered) && merge_stutters(into, &offered);
    }
    into->outliers.judged += from->outliers.judged;
    st_outliers_free(&offered);
    return merged;
}
