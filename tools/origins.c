#include "origins.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "commands.h"
#include "files.h"

/* Starts are in whole seconds, and hosts' clocks differ a little. */
enum { SLACK_S = 2 };

struct st_origin st_origin_of(const char *path, const struct st_run *run)
{
    struct tm start = {0};
    bool has_start = run->started && strptime(run->started, "%Y-%m-%dT%H:%M:%S", &start);
    return (struct st_origin){st_input_name(path),
                              st_run_member(run),
                              run->ranks,
                              run->world_size,
                              run->window,
                              run->complete,
                              has_start ? timegm(&start) : 0,
                              (double)run->elapsed_ns / 1e9};
}

static int by_rank(const void *left, const void *right)
{
    const struct st_origin *a = left, *b = right;
    if (a->member.rank != b->member.rank)
        return ST_COMPARE(a->member.rank, b->member.rank);
    if (a->member.hash != b->member.hash)
        return ST_COMPARE(a->member.hash, b->member.hash);
    return ST_COMPARE(a->window, b->window);
}

static bool is_same_run(const struct st_origin *a, const struct st_origin *b)
{
    return a->member.hash && by_rank(a, b) == 0;
}

static void warn_of_same_run(const struct st_origin *a, const struct st_origin *b)
{
    st_complain("%s and %s hold the same run, which counts twice", a->name, b->name);
}

static bool ended_before(const struct st_origin *a, const struct st_origin *b)
{
    return a->started && difftime(b->started, a->started) > a->elapsed_s + SLACK_S;
}

void st_check_runs(struct st_origin *origins, size_t count)
{
    qsort(origins, count, sizeof *origins, by_rank);
    bool told_of_ranks = false;
    for (const struct st_origin *b = origins + 1; b < origins + count; b++) {
        const struct st_origin *a = b - 1;
        if (is_same_run(a, b))
            warn_of_same_run(a, b);
        if (!told_of_ranks && a->member.rank >= 0 && a->member.rank != b->member.rank) {
            st_complain("%s is rank %" PRId64 " and %s is rank %" PRId64
                        ", and they count as repeated runs; "
                        "steptrace merge --ranks pools a job's ranks",
                        a->name, a->member.rank, b->name, b->member.rank);
            told_of_ranks = true;
        }
    }
}

/* A merge has the id of its first input. Those without a rank are sorted first. */
static const struct st_origin *merge_that_holds(const struct st_origin *origins,
                                                const struct st_origin *single)
{
    for (const struct st_origin *other = origins;
         single->member.rank >= 0 && other->member.rank < 0; other++)
        if (other->member.hash && other->member.hash == single->member.hash &&
            (uint64_t)single->member.rank < other->ranks)
            return other;
    return NULL;
}

static bool check_repeats(const struct st_origin *origins, size_t count)
{
    for (const struct st_origin *b = origins + 1; b < origins + count; b++) {
        const struct st_origin *a = b - 1;
        int64_t rank = b->member.rank;
        const struct st_origin *twin =
            rank >= 0 && is_same_run(a, b) ? a : merge_that_holds(origins, b);
        if (twin) {
            st_complain("%s and %s both hold rank %" PRId64 " of one run; leave one out",
                        twin->name, b->name, rank);
            return false;
        }
        if (is_same_run(a, b))
            warn_of_same_run(a, b);
        else if (rank >= 0 && a->member.rank == rank)
            st_complain("%s and %s are both rank %" PRId64 ": is one from another job?", a->name,
                        b->name, rank);
    }
    return true;
}

static void check_against(const struct st_origin *origin, const struct st_origin *newest)
{
    if (origin->world_size && newest->world_size && origin->world_size != newest->world_size)
        st_complain("%s is from a job of %" PRIu64 " ranks, and %s from one of %" PRIu64
                    ": is one stale?",
                    origin->name, origin->world_size, newest->name, newest->world_size);
    else if (ended_before(origin, newest))
        st_complain("%s had ended %.0f s before %s started: is it stale, from an earlier job?",
                    origin->name, difftime(newest->started, origin->started) - origin->elapsed_s,
                    newest->name);
}

static void warn_of_gap(uint64_t first, uint64_t end, const char *side,
                        const struct st_origin *neighbour)
{
    if (first + 1 == end)
        st_complain("rank %" PRIu64 " is missing, %s %s", first, side, neighbour->name);
    else if (first < end)
        st_complain("ranks %" PRIu64 " to %" PRIu64 " are missing, %s %s", first, end - 1, side,
                    neighbour->name);
}

static void check_missing(const struct st_origin *origins, size_t count,
                          const struct st_origin *newest)
{
    uint64_t total = 0, next = 0;
    for (size_t i = 0; i < count; i++)
        total += ST_MAX(origins[i].ranks, 1);
    /* A merge does not say which ranks it holds. */
    if (origins->member.rank < 0) {
        if (newest->world_size && total != newest->world_size)
            st_complain("the files hold %" PRIu64 " ranks, and %s is from a job of %" PRIu64, total,
                        newest->name, newest->world_size);
        return;
    }
    for (const struct st_origin *origin = origins; origin < origins + count; origin++) {
        warn_of_gap(next, origin->member.rank, "before", origin);
        next = origin->member.rank + 1;
    }
    warn_of_gap(next, newest->world_size, "after", &origins[count - 1]);
}

bool st_check_ranks(struct st_origin *origins, size_t count)
{
    qsort(origins, count, sizeof *origins, by_rank);
    if (!check_repeats(origins, count))
        return false;
    const struct st_origin *end = origins + count, *newest = origins;
    bool any_complete = false;
    for (const struct st_origin *origin = origins; origin < end; origin++) {
        newest = origin->started > newest->started ? origin : newest;
        any_complete |= origin->complete;
    }
    for (const struct st_origin *origin = origins; origin < end; origin++) {
        check_against(origin, newest);
        if (any_complete && !origin->complete)
            st_complain("%s was not written at exit, unlike others: did its rank die early?",
                        origin->name);
        if (origin->member.rank < 0 && !origin->ranks && end[-1].member.rank >= 0)
            st_complain("%s has no rank, unlike %s: is it from another run?", origin->name,
                        end[-1].name);
    }
    check_missing(origins, count, newest);
    return true;
}

void st_check_iterations(const struct st_loop *loop, char *const *paths, const uint64_t *iterations,
                         size_t count)
{
    enum { MOST_NAMED = 8 };
    size_t longest = 0, short_count = 0;
    for (size_t i = 0; i < count; i++)
        longest = iterations[i] > iterations[longest] ? i : longest;
    for (size_t i = 0; i < count; i++)
        if (iterations[i] && iterations[i] < iterations[longest] && short_count++ < MOST_NAMED)
            st_complain("%s has %" PRIu64 " iteration%s of %s, and %s has %" PRIu64
                        "; ranks are compared over the first %" PRIu64,
                        st_input_name(paths[i]), iterations[i], iterations[i] == 1 ? "" : "s",
                        loop->name, st_input_name(paths[longest]), iterations[longest],
                        loop->common_iterations);
    if (short_count > MOST_NAMED)
        st_complain("%zu more files have fewer iterations of %s", short_count - MOST_NAMED,
                    loop->name);
}
