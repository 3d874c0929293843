/* What runs once a time step shares one number of calls. So names are grouped by that number, and
 * the groups that take the most time come first. */
#include "connect/candidates.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/map.h"
#include "connect/names.h"

enum { MAX_OF_A_GROUP = 3 };

struct tally {
    struct st_candidate candidate;
    double total_ns, group_ns;
    bool stands_alone; /* somewhere it is more than a part of a range that runs just as often */
    bool has_children;
    size_t order;
};

struct census {
    struct tally *tallies;
    size_t count, capacity;
    struct st_map by_name, by_calls;
};

static double figure(const steptrace_profile *profile, steptrace_entry row, const char *field)
{
    double number;
    return steptrace_profile_get(profile, row, field, &number) == 0 ? number : 0;
}

/* NULL without memory. */
static struct tally *tally_of(struct census *census, const char *name)
{
    uint32_t index = st_map_get(&census->by_name, (uintptr_t)name, 0);
    if (index != ST_NONE)
        return &census->tallies[index];
    if (!ST_RESERVE(census->tallies, census->capacity, census->count + 1) ||
        !st_map_put(&census->by_name, (uintptr_t)name, 0, census->count))
        return NULL;
    census->tallies[census->count] = (struct tally){.candidate.name = name, .order = census->count};
    return &census->tallies[census->count++];
}

static bool count_rows(struct census *census, const steptrace_profile *profile)
{
    steptrace_entry loop = steptrace_profile_find_loop(profile, NULL), row;
    for (size_t i = 1; loop && (row = steptrace_profile_row(profile, loop, i)); i++) {
        /* A step that the program recorded through steptrace itself cannot begin an iteration. */
        const char *name = st_connect_find_name(steptrace_profile_text(profile, row, "name"));
        if (!name)
            continue;
        struct tally *tally = tally_of(census, name);
        if (!tally)
            return false;
        steptrace_entry next = steptrace_profile_row(profile, loop, i + 1);
        steptrace_entry parent =
            steptrace_profile_row(profile, loop, (size_t)figure(profile, row, "parent"));
        double calls = figure(profile, row, "calls");
        tally->candidate.calls += (uint64_t)calls;
        tally->candidate.encloses = st_connect_encloses(name);
        tally->has_children |= next && figure(profile, next, "parent") == (double)i;
        tally->total_ns += figure(profile, row, "total_ns");
        tally->stands_alone |= calls == 1 || calls != figure(profile, parent, "calls");
    }
    return true;
}

static void keep_repeated(struct census *census)
{
    size_t kept = 0;
    for (size_t i = 0; i < census->count; i++)
        if (census->tallies[i].candidate.calls > 1 && census->tallies[i].stands_alone)
            census->tallies[kept++] = census->tallies[i];
    census->count = kept;
}

/* A group's first name gathers the time, and the others then copy it. */
static bool weigh_groups(struct census *census)
{
    struct tally *tallies = census->tallies;
    for (size_t i = 0; i < census->count; i++) {
        uint64_t calls = tallies[i].candidate.calls;
        if (st_map_get(&census->by_calls, calls, 0) == ST_NONE &&
            !st_map_put(&census->by_calls, calls, 0, i))
            return false;
        tallies[st_map_get(&census->by_calls, calls, 0)].group_ns += tallies[i].total_ns;
    }
    for (size_t i = 0; i < census->count; i++)
        tallies[i].group_ns =
            tallies[st_map_get(&census->by_calls, tallies[i].candidate.calls, 0)].group_ns;
    return true;
}

/* Within a group, a range around most of the work leads. The rest keep the program's order, so
 * that the iteration begins where the time step does. What a start/end range encloses has rows
 * beside it, so the group has that time twice. */
static bool leads(const struct tally *tally)
{
    double twice_ns = tally->has_children ? 0 : tally->total_ns;
    return tally->candidate.encloses && 2 * tally->total_ns > tally->group_ns - twice_ns;
}

static int likeliest_first(const void *left, const void *right)
{
    const struct tally *a = left, *b = right;
    if (a->group_ns != b->group_ns)
        return a->group_ns > b->group_ns ? -1 : 1;
    if (a->candidate.calls != b->candidate.calls)
        return a->candidate.calls < b->candidate.calls ? -1 : 1;
    if (leads(a) != leads(b))
        return leads(a) ? -1 : 1;
    if (leads(a) && a->total_ns != b->total_ns) /* the longer may be around the other */
        return a->total_ns > b->total_ns ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static int pick(struct census *census, struct st_candidate *best)
{
    if (!census->count)
        return 0;
    qsort(census->tallies, census->count, sizeof *census->tallies, likeliest_first);
    int count = 0;
    for (size_t i = 0; i < census->count && count < ST_MAX_CANDIDATES; i++)
        if (count < MAX_OF_A_GROUP ||
            best[count - MAX_OF_A_GROUP].calls != census->tallies[i].candidate.calls)
            best[count++] = census->tallies[i].candidate;
    return count;
}

int st_find_candidates(const steptrace_profile *profile,
                       struct st_candidate best[ST_MAX_CANDIDATES])
{
    struct census census = {0};
    int count = -1;
    if (count_rows(&census, profile)) {
        keep_repeated(&census);
        if (weigh_groups(&census))
            count = pick(&census, best);
    }
    free(census.tallies);
    st_map_free(&census.by_name);
    st_map_free(&census.by_calls);
    return count;
}
