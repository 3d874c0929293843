#include "profile/outliers.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/map.h"

const char *const st_slowdown_names[ST_SLOWDOWNS] = {
    "unknown", "work", "preempted", "blocked", "page_faults", "waiting", "steptrace"};

bool st_outlier_copy(struct st_outlier *into, const struct st_outlier *from)
{
    if (!ST_ASSIGN(into->typical_tallies, into->whole.tally_count, from->typical_tallies,
                   from->whole.tally_count) ||
        !st_iteration_copy(&into->whole, &from->whole) || !st_hits_copy(&into->hits, &from->hits)) {
        st_outlier_free(into);
        return false;
    }
    struct st_outlier copy = *from;
    copy.whole = into->whole;
    copy.hits = into->hits;
    copy.typical_tallies = into->typical_tallies;
    *into = copy;
    return true;
}

/* The place of the one that another must beat, or kept_count if there is room for it. */
static size_t weakest_rival(const struct st_outliers *outliers, uint32_t row)
{
    const struct st_outlier *kept = outliers->kept;
    size_t of_all = 0, of_row = 0, in_row = 0;
    for (size_t i = 0; i < outliers->kept_count; i++) {
        double excess_ns = st_outlier_excess_ns(&kept[i]);
        if (excess_ns < st_outlier_excess_ns(&kept[of_all]))
            of_all = i;
        if (st_first_blamed(&kept[i]) == row &&
            (!in_row++ || excess_ns < st_outlier_excess_ns(&kept[of_row])))
            of_row = i;
    }
    if (in_row >= ST_OUTLIERS_A_ROW)
        return of_row;
    return outliers->kept_count < ST_OUTLIERS ? outliers->kept_count : of_all;
}

bool st_outliers_keep(struct st_outliers *outliers, const struct st_outlier *outlier)
{
    size_t at = weakest_rival(outliers, st_first_blamed(outlier));
    if (at == outliers->kept_count) {
        if (!ST_RESERVE(outliers->kept, outliers->kept_capacity, at + 1))
            return false;
        outliers->kept[outliers->kept_count++] = (struct st_outlier){0};
    } else if (st_outlier_excess_ns(outlier) <= st_outlier_excess_ns(&outliers->kept[at])) {
        return true;
    }
    if (st_outlier_copy(&outliers->kept[at], outlier))
        return true;
    outliers->kept[at] = outliers->kept[--outliers->kept_count];
    return false;
}

struct st_stretch st_outliers_keep_stretch(struct st_outliers *outliers,
                                           const struct st_stretch *stretch)
{
    if (outliers->stretch_count < ST_STRETCHES) {
        outliers->stretches[outliers->stretch_count++] = *stretch;
        return (struct st_stretch){0};
    }
    struct st_stretch *least = outliers->stretches;
    for (struct st_stretch *other = least; other < outliers->stretches + ST_STRETCHES; other++)
        if (st_stretch_excess_ns(other) < st_stretch_excess_ns(least))
            least = other;
    struct st_stretch left_out = *least;
    if (st_stretch_excess_ns(stretch) <= st_stretch_excess_ns(least))
        return *stretch;
    *least = *stretch;
    return left_out;
}

/* Tallies mostly come in one order, so the search starts at `hint`. */
static bool add_tally(struct st_stutter *into, const struct st_stutter_tally *from, size_t hint)
{
    for (size_t i = 0; i < into->tally_count; i++) {
        struct st_stutter_tally *tally = &into->tallies[(hint + i) % into->tally_count];
        if (tally->index == from->index && tally->is_quantity == from->is_quantity) {
            tally->count += from->count;
            tally->sum += from->sum;
            tally->typical_sum += from->typical_sum;
            return true;
        }
    }
    if (!ST_RESERVE(into->tallies, into->tally_capacity, into->tally_count + 1))
        return false;
    into->tallies[into->tally_count++] = *from;
    return true;
}

static bool add_stutter(struct st_stutter *into, const struct st_stutter *from)
{
    into->first_iteration =
        into->count ? ST_MIN(into->first_iteration, from->first_iteration) : from->first_iteration;
    into->last_iteration = ST_MAX(into->last_iteration, from->last_iteration);
    into->count += from->count;
    into->duration_ns += from->count ? from->duration_ns : 0;
    into->typical_ns += from->count ? from->typical_ns : 0;
    for (size_t i = 0; i < from->tally_count; i++)
        if (!add_tally(into, &from->tallies[i], i))
            return false;
    return true;
}

/* Finds or appends. */
static struct st_stutter *stutter_of(struct st_outliers *outliers, const struct st_stutter *like)
{
    bool is_mild = st_is_mild(like->duration_ns, like->typical_ns);
    for (size_t i = 0; i < outliers->stutter_count; i++) {
        struct st_stutter *stutter = &outliers->stutters[i];
        if (stutter->row == like->row && stutter->cause == like->cause &&
            stutter->rank == like->rank &&
            st_is_mild(stutter->duration_ns, stutter->typical_ns) == is_mild)
            return stutter;
    }
    if (!ST_RESERVE(outliers->stutters, outliers->stutter_capacity, outliers->stutter_count + 1))
        return NULL;
    struct st_stutter *stutter = &outliers->stutters[outliers->stutter_count++];
    *stutter = (struct st_stutter){.row = like->row, .cause = like->cause, .rank = like->rank};
    return stutter;
}

/* The least of too many loses its row and its rank. */
static bool make_room(struct st_outliers *outliers)
{
    struct st_stutter *least = NULL;
    size_t named = 0;
    for (size_t i = 0; i < outliers->stutter_count; i++) {
        struct st_stutter *stutter = &outliers->stutters[i];
        if (stutter->row == ST_NONE && stutter->rank < 0)
            continue;
        named++;
        if (!least || st_stutter_excess_ns(stutter) < st_stutter_excess_ns(least))
            least = stutter;
    }
    if (named <= ST_STUTTERS)
        return true;
    struct st_stutter leaving = *least;
    *least = outliers->stutters[--outliers->stutter_count];
    leaving.row = ST_NONE;
    leaving.rank = -1;
    struct st_stutter *rest = stutter_of(outliers, &leaving);
    bool whole = rest && add_stutter(rest, &leaving);
    free(leaving.tallies);
    return whole;
}

bool st_outliers_count(struct st_outliers *outliers, const struct st_stutter *stutter)
{
    struct st_stutter *into = stutter_of(outliers, stutter);
    return into && add_stutter(into, stutter) && make_room(outliers);
}

static void renumber_outlier(struct st_outlier *outlier, const struct st_renumbering *to)
{
    const struct st_tally *tallies = outlier->whole.tallies;
    for (uint32_t i = 0, kept = 0; i < outlier->whole.tally_count; i++)
        if (st_renumbered_tally(to, tallies[i].index, tallies[i].is_quantity) != ST_NONE)
            outlier->typical_tallies[kept++] = outlier->typical_tallies[i];
    st_iteration_renumber(&outlier->whole, to);
    for (size_t i = 0; i < outlier->blamed_count; i++)
        if ((outlier->blamed[i].row = st_renumbered(to->rows, outlier->blamed[i].row)) == ST_NONE)
            outlier->blamed_count = i;
}

static void renumber_stutter(struct st_stutter *stutter, const struct st_renumbering *to)
{
    size_t kept = 0;
    for (size_t i = 0; i < stutter->tally_count; i++) {
        struct st_stutter_tally tally = stutter->tallies[i];
        if ((tally.index = st_renumbered_tally(to, tally.index, tally.is_quantity)) != ST_NONE)
            stutter->tallies[kept++] = tally;
    }
    stutter->tally_count = kept;
    stutter->row = st_renumbered(to->rows, stutter->row);
}

void st_outliers_renumber(struct st_outliers *outliers, const struct st_renumbering *to)
{
    for (size_t i = 0; i < outliers->kept_count; i++)
        renumber_outlier(&outliers->kept[i], to);
    for (size_t i = 0; i < outliers->stutter_count; i++)
        renumber_stutter(&outliers->stutters[i], to);
    for (size_t i = 0; i < outliers->stretch_count; i++)
        outliers->stretches[i].row = st_renumbered(to->rows, outliers->stretches[i].row);
}

void st_outliers_set_rank(struct st_outliers *outliers, int64_t rank)
{
    for (size_t i = 0; i < outliers->kept_count; i++)
        outliers->kept[i].rank = rank;
    for (size_t i = 0; i < outliers->stutter_count; i++)
        outliers->stutters[i].rank = rank;
    for (size_t i = 0; i < outliers->stretch_count; i++)
        outliers->stretches[i].rank = rank;
}

void st_outlier_free(struct st_outlier *outlier)
{
    st_iteration_free(&outlier->whole);
    free(outlier->typical_tallies);
    st_hits_free(&outlier->hits);
    *outlier = (struct st_outlier){0};
}

void st_outliers_free(struct st_outliers *outliers)
{
    for (size_t i = 0; i < outliers->kept_count; i++)
        st_outlier_free(&outliers->kept[i]);
    for (size_t i = 0; i < outliers->stutter_count; i++)
        free(outliers->stutters[i].tallies);
    free(outliers->kept);
    free(outliers->stutters);
    *outliers = (struct st_outliers){0};
}
