#include "profile/merge_loop.h"

#include <stdlib.h>

#include "base/array.h"
#include "profile/common_iterations.h"
#include "profile/keep.h"
#include "profile/rebuild.h"

bool st_merge_string(const struct st_merger *merger, const char **text)
{
    if (!*text)
        return true;
    *text = st_profile_string(merger->into, *text);
    return *text != NULL;
}

/* The merged loop keeps to the limit on rows, values and problems, unless one input passed it. */
static bool is_full(size_t count, size_t offered)
{
    return count >= ST_MAX(offered, ST_MAX_ROWS);
}

static bool note_dropped(struct st_problems *problems, uint64_t count)
{
    struct st_problem dropped = {ST_PROBLEM_LIMIT, .count = count, .limits = 1U << ST_LIMIT_ROWS};
    return st_problems_add(problems, &dropped);
}

bool st_merge_problems(const struct st_merger *merger, struct st_problems *into,
                       const struct st_problems *from)
{
    for (size_t i = 0; i < from->count; i++) {
        struct st_problem problem = from->items[i];
        if (!st_merge_string(merger, &problem.name))
            return false;
        bool fits = !is_full(into->count, from->count) ||
                    st_map_get(&into->index, (uintptr_t)problem.name,
                               st_problem_key(problem.kind, problem.cause)) != ST_NONE;
        if (!(fits ? st_problems_add(into, &problem) : note_dropped(into, problem.count)))
            return false;
    }
    return true;
}

bool st_merge_note_mismatch(struct st_loop *into, enum st_cause cause, bool *differ)
{
    uint32_t at = st_map_get(&into->problems.index, 0, st_problem_key(ST_PROBLEM_LIMIT, cause));
    if (at == ST_NONE)
        return !*differ ||
               st_problems_add(&into->problems,
                               &(struct st_problem){ST_PROBLEM_LIMIT, .count = 1, .cause = cause});
    into->problems.items[at].count = 1; /* whatever the grouping of merges */
    return *differ = true;
}

struct st_rank_figures st_single_rank(const struct st_row *row, int64_t rank)
{
    st_wide total = row->figures.call.sum;
    if (!row->figures.call.count)
        return (struct st_rank_figures){0};
    struct st_rank_figures single = {
        {1, (double)total, (double)total, 0, 0, 0}, rank, rank, total * total};
    st_rebuild_moments(&single.total_ns, total, (double)total, 0);
    return single;
}

static struct st_rank_figures offered_ranks(const struct st_merger *merger,
                                            const struct st_row *row, struct st_rank_figures ranks)
{
    if (merger->rank >= 0)
        return st_single_rank(row, merger->rank);
    ranks.min_rank += merger->rank_offset;
    ranks.max_rank += merger->rank_offset;
    return ranks;
}

/* A tie goes to the lower rank and the sums are integers, so any order gives the same figures. */
static void merge_ranks(struct st_rank_figures *into, struct st_rank_figures from, st_wide sum)
{
    struct st_moments *totals = &into->total_ns;
    if (!from.total_ns.count)
        return;
    if (!totals->count || from.total_ns.min < totals->min ||
        (from.total_ns.min == totals->min && from.min_rank < into->min_rank)) {
        totals->min = from.total_ns.min;
        into->min_rank = from.min_rank;
    }
    if (!totals->count || from.total_ns.max > totals->max ||
        (from.total_ns.max == totals->max && from.max_rank < into->max_rank)) {
        totals->max = from.total_ns.max;
        into->max_rank = from.max_rank;
    }
    totals->count += from.total_ns.count;
    into->sum_squares += from.sum_squares;
    struct st_distribution sums = {
        .count = totals->count, .sum = sum, .sum_squares = into->sum_squares};
    st_rebuild_moments(totals, sums.sum, st_distribution_mean(&sums),
                       st_distribution_stddev(&sums));
}

static void merge_spreads(const struct st_loop *into, struct st_row *pooled,
                          const struct st_loop *from, const struct st_row *row,
                          const struct st_merger *merger)
{
    merge_ranks(&pooled->ranks, offered_ranks(merger, row, row->ranks), pooled->figures.call.sum);
    if (!into->common_iterations)
        return;
    struct st_rank_figures common = st_common_figures(
        from, row, offered_ranks(merger, row, from->common_iterations ? row->common : row->ranks),
        into->common_iterations);
    merge_ranks(&pooled->common, common,
                st_wide_round(pooled->common.total_ns.total + common.total_ns.total));
}

/* Before anything of `from` is added. */
static void narrow_to_common(struct st_loop *into, const struct st_loop *from,
                             const struct st_merger *merger)
{
    const struct st_loop *known = st_same_loop(merger->first_pass, from);
    uint64_t iterations = known ? known->common_iterations : st_common_iterations(into, from);
    for (struct st_row *row = into->rows; iterations && row < into->rows + into->row_count; row++)
        row->common = st_common_figures(
            into, row, into->common_iterations ? row->common : row->ranks, iterations);
    into->common_iterations = iterations;
}

/* As when recording, the time of a row that there is no room for stays with its parent. */
static bool drop_row(struct st_loop *into, uint32_t parent, const struct st_figures *figures)
{
    if (parent != ST_NONE)
        into->rows[parent].figures.self_ns += st_ns_within_parent(figures);
    return note_dropped(&into->problems, figures->call.count);
}

/* Finds or adds the row's counterpart, unless the loop is full. */
static bool place_row(struct st_loop *into, const struct st_loop *from, size_t index,
                      uint32_t *place, const struct st_merger *merger)
{
    const struct st_row *row = &from->rows[index];
    const char *name = row->name;
    uint32_t parent = place[row->parent];
    place[index] = ST_NONE;
    if (parent == ST_NONE)
        return true;
    if (!st_merge_string(merger, &name))
        return false;
    if (is_full(into->row_count, from->row_count)) {
        place[index] = st_loop_find_row(into, parent, row->kind, name);
        return true;
    }
    place[index] = st_loop_row(into, parent, row->kind, name);
    return place[index] != ST_NONE;
}

static bool pool_figures(struct st_figures *into, const struct st_figures *from,
                         const struct st_merger *merger)
{
    struct st_figures placed = *from;
    placed.amounts = (struct st_amounts){0};
    ST_FOR_EACH_BIT (quantity, from->amounts.present)
        if (merger->quantity_places[quantity] != ST_NONE)
            st_amounts_add(&placed.amounts, merger->quantity_places[quantity],
                           from->amounts.of[quantity]);
    return st_figures_merge(into, &placed);
}

static bool pool_objects(struct st_row *into, const struct st_row *from,
                         const struct st_merger *merger)
{
    if (!from->objects)
        return true;
    struct st_objects named = *from->objects;
    for (size_t i = 0; i < named.count; i++)
        if (!st_merge_string(merger, &named.items[i].name))
            return false;
    if (!into->objects && !(into->objects = calloc(1, sizeof *into->objects)))
        return false;
    st_objects_merge(into->objects, &named);
    return true;
}

static bool pool_functions(struct st_row *into, const struct st_functions *from,
                           const struct st_merger *merger)
{
    if (!from || !st_row_functions(into))
        return !from;
    into->functions->off_cpu_ns += from->off_cpu_ns;
    into->functions->preempted_ns += from->preempted_ns;
    for (size_t i = 0; i < from->count; i++) {
        struct st_function function = from->items[i];
        if (!st_merge_string(merger, &function.name))
            return false;
        st_functions_add(into->functions, function);
    }
    return true;
}

static bool pool_row(struct st_row *into, const struct st_row *from, const struct st_merger *merger)
{
    into->is_wait |= from->is_wait;
    into->misses.count += from->misses.count;
    into->misses.over_ns += from->misses.over_ns;
    return pool_figures(&into->figures, &from->figures, merger) &&
           pool_objects(into, from, merger) && pool_functions(into, from->functions, merger);
}

static bool merge_rows(struct st_loop *into, const struct st_loop *from, uint32_t *place,
                       const struct st_merger *merger)
{
    for (size_t i = 0; i < from->row_count; i++) {
        const struct st_row *row = &from->rows[i];
        if (i > 0 && !place_row(into, from, i, place, merger))
            return false;
        if (place[i] == ST_NONE) {
            if (!drop_row(into, place[row->parent], &row->figures))
                return false;
            continue;
        }
        if (!pool_row(&into->rows[place[i]], row, merger))
            return false;
        if (merger->mode == ST_MERGE_RANKS)
            merge_spreads(into, &into->rows[place[i]], from, row, merger);
    }
    return true;
}

static void pool_value(struct st_value *into, const struct st_value *from)
{
    st_moments_merge(&into->samples, &from->samples);
    if (from->non_finite &&
        (!into->non_finite || from->first_non_finite_iteration < into->first_non_finite_iteration))
        into->first_non_finite_iteration = from->first_non_finite_iteration;
    into->non_finite += from->non_finite;
}

static bool merge_values(struct st_loop *into, const struct st_loop *from, uint32_t *place,
                         const struct st_merger *merger)
{
    for (size_t i = 0; i < from->value_count; i++) {
        const struct st_value *value = &from->values[i];
        const char *name = value->name;
        if (!st_merge_string(merger, &name))
            return false;
        place[i] = st_loop_find_value(into, name);
        if (place[i] == ST_NONE && is_full(into->value_count, from->value_count)) {
            if (!note_dropped(&into->problems, value->samples.count + value->non_finite))
                return false;
            continue;
        }
        struct st_value *pooled = st_loop_value(into, name);
        if (!pooled)
            return false;
        place[i] = pooled - into->values;
        pool_value(pooled, value);
    }
    return true;
}

static bool merge_memory(struct st_loop *into, const struct st_memory *from,
                         const struct st_merger *merger)
{
    if (!from)
        return true;
    int64_t rank = st_merged_rank(merger, from->rank);
    if (!into->memory)
        return st_loop_set_memory(into, from, rank);
    double more = st_memory_growth(from) - st_memory_growth(into->memory);
    return more < 0 || (more == 0 && rank >= into->memory->rank) ||
           st_loop_set_memory(into, from, rank);
}

/* History goes by position and the sample by number. Where the ranks' first numbers differ, either
 * may join iterations that did not run together. */
static bool merge_iterations(struct st_loop *into, const struct st_loop *from,
                             const uint32_t *place, const struct st_merger *merger)
{
    bool differ = into->history.points && from->history.points &&
                  into->history.first_iteration != from->history.first_iteration;
    if (!st_merge_note_mismatch(into, ST_CAUSE_NUMBERS_DIFFER, &differ) ||
        !st_merge_history(into, from, place) || !st_merge_sample(into, from, place, merger) ||
        !st_merge_bands(into, from, place, merger) ||
        !st_merge_outliers(into, from, place, merger) || !merge_memory(into, from->memory, merger))
        return false;
    if (differ)
        st_keep_no_history(into);
    return true;
}

bool st_merge_loop(const struct st_merger *merger, const struct st_loop *from)
{
    const char *name = st_profile_string(merger->into, from->name);
    struct st_loop *into = name ? st_profile_loop(merger->into, name, from->implicit) : NULL;
    uint32_t *place = into ? calloc(from->row_count + from->value_count, sizeof *place) : NULL;
    if (!place)
        return false;
    if (merger->mode == ST_MERGE_RANKS)
        narrow_to_common(into, from, merger);
    into->warmup_iterations += from->warmup_iterations;
    into->warmup_ns += from->warmup_ns;
    into->ended += from->ended;
    into->unfinished += from->unfinished;

    size_t known_rows = into->row_count;
    bool merged = st_merge_problems(merger, &into->problems, &from->problems) &&
                  merge_rows(into, from, place, merger) &&
                  merge_values(into, from, place + from->row_count, merger) &&
                  st_merge_pace(into, from, merger) &&
                  (merger->mode == ST_MERGE_RUNS || merge_iterations(into, from, place, merger)) &&
                  st_merge_traces(into, from, place, merger) &&
                  (into->row_count == known_rows || st_loop_order(into));
    free(place);
    return merged && st_keep_outer_history(into);
}
