/* Names are ranked by the share of the run that their iterations would cover. Many cover the whole
 * time loop, give or take its edges, so those tie. What runs once a time step shares one number of
 * calls: names are grouped by that number, and the group that takes the most time wins the tie.
 *
 * An MPI call's time is waiting, and tells nothing. It covers only the time in which it comes at
 * even intervals, which sets one call a time step apart from a burst of them. */
#include "connect/candidates.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/map.h"
#include "connect/names.h"

enum { MAX_OF_FIRST_GROUP = 3, MAX_UNEVEN = 2 };

/* Reading the clock costs as much as recording a call, so a frequent one is timed only in bouts. */
enum { ALL_TIMED = 4096, CYCLE = 127, BOUT = 10 };

/* Calls that come faster are polling. */
enum { SHORTEST_STEP_NS = 10000 };

/* Covering this much of the time loop counts as covering it. */
static const double MOST_OF_LOOP = 0.9;

struct tally {
    struct st_candidate candidate;
    double total_ns;
    double extent_ns; /* from its first begin to its last */
    double covered_ns;
    uint64_t last_begin_ns;
    bool stands_alone; /* somewhere it is more than a part of a range that runs just as often */
    bool is_call, covers_loop;
    uint64_t group; /* the fewest calls in it */
    double group_ns;
    size_t order;
};

struct census {
    struct tally *tallies;
    size_t count, capacity;
    struct st_map by_name;
};

/* Threads may lose each other's updates, which only blurs the advice. */
#define LOAD(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define STORE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

/* How many gaps the one that ends now stands for, or 0 if it is not to be timed. */
static uint64_t weigh_gap(struct st_name_use *use)
{
    uint64_t calls = LOAD(use->calls);
    STORE(use->calls, calls + 1);
    if (calls < ALL_TIMED)
        return 1;
    return calls % CYCLE < BOUT ? CYCLE / (BOUT - 2) : 0; /* a bout's first two are never even */
}

void st_candidate_begins(const char *name)
{
    struct st_name_use *use = st_connect_use(name);
    uint64_t weight = use->is_call ? weigh_gap(use) : 1;
    if (!weight)
        return;
    uint64_t last_ns = LOAD(use->last_begin_ns), now_ns = steptrace_now_ns();
    STORE(use->last_begin_ns, now_ns);
    if (!use->has_begun && !atomic_exchange(&use->has_begun, true)) {
        use->first_begin_ns = now_ns;
    } else if (use->is_call && last_ns && now_ns >= last_ns) {
        uint64_t gap_ns = now_ns - last_ns, before_ns = LOAD(use->last_gap_ns);
        if (gap_ns >= SHORTEST_STEP_NS && gap_ns <= 2 * before_ns && before_ns <= 2 * gap_ns)
            STORE(use->even_ns, LOAD(use->even_ns) + weight * gap_ns);
        STORE(use->last_gap_ns, gap_ns);
    }
}

void st_candidate_encloses(const char *name)
{
    struct st_name_use *use = st_connect_use(name);
    if (!use->encloses) /* threads share it, so it is written once */
        use->encloses = true;
}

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
        if (!name || !st_connect_use(name)->has_begun)
            continue;
        struct tally *tally = tally_of(census, name);
        if (!tally)
            return false;
        steptrace_entry parent =
            steptrace_profile_row(profile, loop, (size_t)figure(profile, row, "parent"));
        double calls = figure(profile, row, "calls");
        tally->candidate.calls += (uint64_t)calls;
        tally->total_ns += figure(profile, row, "total_ns");
        tally->stands_alone |= calls == 1 || calls != figure(profile, parent, "calls");
    }
    return true;
}

static void measure(struct tally *tally, double run_ns)
{
    const struct st_name_use *use = st_connect_use(tally->candidate.name);
    uint64_t first_ns = use->first_begin_ns;
    tally->last_begin_ns = use->last_begin_ns;
    tally->extent_ns = (double)(ST_MAX(tally->last_begin_ns, first_ns) - first_ns);
    tally->candidate.encloses = use->encloses;
    /* Threads and recursion can take a total past the run's length. */
    tally->covered_ns = ST_MIN(use->encloses ? tally->total_ns : tally->extent_ns, run_ns);
    tally->candidate.share = run_ns > 0 ? tally->covered_ns / run_ns : 0;
    tally->is_call = use->is_call;
    if (tally->is_call) {
        tally->candidate.is_uneven = 4 * (double)use->even_ns <= tally->extent_ns;
        tally->extent_ns = tally->covered_ns = ST_MIN((double)use->even_ns, tally->extent_ns);
        tally->stands_alone = false;
    }
}

static void keep_repeated(struct census *census, double run_ns)
{
    size_t kept = 0;
    for (size_t i = 0; i < census->count; i++) {
        if (census->tallies[i].candidate.calls < 2)
            continue;
        census->tallies[kept] = census->tallies[i];
        measure(&census->tallies[kept++], run_ns);
    }
    census->count = kept;
}

static int fewest_calls_first(const void *left, const void *right)
{
    const struct tally *a = left, *b = right;
    return ST_COMPARE(a->candidate.calls, b->candidate.calls);
}

/* A force kernel also runs once before the loop and perhaps once after, so a group spans up to two
 * calls more, where that is few of them. */
static void form_groups(struct census *census)
{
    struct tally *tallies = census->tallies;
    qsort(tallies, census->count, sizeof *tallies, fewest_calls_first);
    for (size_t first = 0, end = 0; first < census->count;) {
        uint64_t group = tallies[first].candidate.calls, most = group + ST_MIN(group / 5, 2);
        double group_ns = 0;
        for (; end < census->count && tallies[end].candidate.calls <= most; end++)
            group_ns += tallies[end].stands_alone ? tallies[end].total_ns : 0;
        for (; first < end; first++) {
            tallies[first].group = group;
            tallies[first].group_ns = group_ns;
        }
    }
}

/* The shortest extent in the busiest group, which leaves out its calls around the loop. Names that
 * repeat only in a short stretch of the run, as in setting up, are not the time loop. */
static double time_loop_ns(const struct census *census)
{
    const struct tally *end = ST_END(census->tallies, census->count), *loop = NULL;
    double widest_ns = 0;
    for (const struct tally *at = census->tallies; at < end; at++)
        widest_ns = ST_MAX(widest_ns, at->extent_ns);
    for (const struct tally *at = census->tallies; at < end; at++)
        if (2 * at->extent_ns >= widest_ns &&
            (!loop || at->group_ns > loop->group_ns ||
             (at->group == loop->group && at->extent_ns < loop->extent_ns)))
            loop = at;
    return loop ? loop->extent_ns : 0;
}

/* Within a group, a range around the work leads. The rest keep the order that they had in the last
 * time step, so that the iteration begins where the time step does. */
static int likeliest_first(const void *left, const void *right)
{
    const struct tally *a = left, *b = right;
    if (a->candidate.is_uneven != b->candidate.is_uneven)
        return a->candidate.is_uneven ? 1 : -1;
    if (a->covers_loop != b->covers_loop)
        return a->covers_loop ? -1 : 1;
    if (!a->covers_loop && a->covered_ns != b->covered_ns)
        return a->covered_ns > b->covered_ns ? -1 : 1;
    if (a->group_ns != b->group_ns)
        return ST_COMPARE(b->group_ns, a->group_ns);
    if (a->is_call != b->is_call)
        return a->is_call ? 1 : -1;
    if (a->group != b->group) /* a rarer MPI call is for output, every so many time steps */
        return (a->group < b->group) != a->is_call ? -1 : 1;
    if (a->stands_alone != b->stands_alone)
        return a->stands_alone ? -1 : 1;
    if (a->candidate.encloses != b->candidate.encloses)
        return a->candidate.encloses ? -1 : 1;
    if (a->candidate.encloses && a->covered_ns != b->covered_ns) /* one may be around the other */
        return a->covered_ns > b->covered_ns ? -1 : 1;
    if (a->last_begin_ns != b->last_begin_ns)
        return ST_COMPARE(a->last_begin_ns, b->last_begin_ns);
    return ST_COMPARE(a->order, b->order);
}

/* Names of one group make much the same iterations, so one of each is enough, but for the first.
 * A part of a range serves only where the range covers too little, and an uneven call
 * only where nothing else does. */
static int pick(const struct census *census, struct st_candidate *best)
{
    uint64_t groups[ST_MAX_CANDIDATES];
    int count = 0;
    for (size_t i = 0; i < census->count && count < ST_MAX_CANDIDATES; i++) {
        const struct tally *tally = &census->tallies[i];
        if (tally->candidate.is_uneven && count && (!best[0].is_uneven || count == MAX_UNEVEN))
            continue;
        int of_group = 0;
        for (int j = 0; j < count; j++)
            of_group += groups[j] == tally->group;
        bool may_have_more = count && tally->group == groups[0] && tally->stands_alone;
        if (of_group < (may_have_more ? MAX_OF_FIRST_GROUP : 1)) {
            groups[count] = tally->group;
            best[count++] = tally->candidate;
        }
    }
    return count;
}

static int rank(struct census *census, double run_ns, struct st_candidate *best)
{
    keep_repeated(census, run_ns);
    if (!census->count)
        return 0;
    form_groups(census);
    double enough_ns = MOST_OF_LOOP * time_loop_ns(census);
    for (size_t i = 0; i < census->count; i++)
        census->tallies[i].covers_loop = census->tallies[i].covered_ns >= enough_ns;
    qsort(census->tallies, census->count, sizeof *census->tallies, likeliest_first);
    return pick(census, best);
}

int st_find_candidates(const steptrace_profile *profile,
                       struct st_candidate best[ST_MAX_CANDIDATES])
{
    struct census census = {0};
    double run_ns = figure(profile, steptrace_profile_run(profile), "elapsed_ns");
    int count = count_rows(&census, profile) ? rank(&census, run_ns, best) : -1;
    free(census.tallies);
    st_map_free(&census.by_name);
    return count;
}
