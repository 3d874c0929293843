/* A loop's `outliers`. What names a row or a value that the file no longer has is left out. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "json/read_parts.h"

struct loader {
    struct st_loop *loop;
    const struct st_map *ids;
};

static uint32_t load_row(const struct loader *loader, const struct st_node *node, const char *key)
{
    return st_map_get(loader->ids, st_read_integer(node, key, UINT64_MAX, UINT64_MAX), 0);
}

static double load_time(const struct st_node *node, const char *key)
{
    return st_read_number(node, key, 0, (double)ST_MAX_TOTAL, 0);
}

static enum st_slowdown load_cause(const struct st_node *node)
{
    return st_read_word(node, "cause", st_slowdown_names, ST_SLOWDOWNS, ST_SLOW_UNKNOWN,
                        ST_SLOW_UNKNOWN);
}

static uint32_t load_tally_index(const struct loader *loader, const struct st_node *name,
                                 bool is_quantity)
{
    const struct steptrace_profile *profile = name->reader->profile;
    const char *text = st_read_raw_string(name, NULL);
    if (!text)
        return ST_NONE;
    if (is_quantity)
        return st_profile_find_quantity(profile, text);
    return st_loop_find_value(loader->loop, st_profile_find_string(profile, text));
}

/* An outlier's tallies have the same form, and are read as those of a stutter of one. */
static void load_tallies(const struct loader *loader, const struct st_node *owner, bool is_quantity,
                         struct st_stutter *into)
{
    struct st_node node = st_read_object(owner, is_quantity ? "quantities" : "values");
    struct st_node names = st_read_array(&node, "name"), counts = st_read_array(&node, "count");
    struct st_node sums = st_read_array(&node, "sum"), typicals = st_read_array(&node, "typical");
    if (st_read_length(&names) != st_read_length(&sums) ||
        st_read_length(&names) != st_read_length(&typicals))
        return;
    struct st_node count = st_read_first(&counts), sum = st_read_first(&sums);
    struct st_node typical = st_read_first(&typicals);
    ST_FOR_EACH (name, &names) {
        struct st_stutter_tally tally = {load_tally_index(loader, &name, is_quantity), is_quantity,
                                         st_read_integer(&count, NULL, ST_MAX_COUNT, 1),
                                         st_read_number(&sum, NULL, -DBL_MAX, DBL_MAX, NAN),
                                         st_read_number(&typical, NULL, -DBL_MAX, DBL_MAX, NAN)};
        if (!ST_RESERVE(into->tallies, into->tally_capacity, into->tally_count + 1))
            st_read_no_memory(owner);
        else if (tally.index != ST_NONE && !isnan(tally.sum))
            into->tallies[into->tally_count++] = tally;
        st_read_next(&count);
        st_read_next(&sum);
        st_read_next(&typical);
    }
}

static void load_outlier_tallies(const struct loader *loader, const struct st_node *node,
                                 struct st_outlier *outlier)
{
    struct st_stutter one = {0};
    load_tallies(loader, node, false, &one);
    load_tallies(loader, node, true, &one);
    outlier->whole.tallies = calloc(one.tally_count + 1, sizeof *outlier->whole.tallies);
    outlier->typical_tallies = calloc(one.tally_count + 1, sizeof *outlier->typical_tallies);
    bool has_room = outlier->whole.tallies && outlier->typical_tallies;
    outlier->whole.tally_count = has_room ? one.tally_count : 0;
    if (!has_room)
        st_read_no_memory(node);
    for (uint32_t i = 0; has_room && i < one.tally_count; i++) {
        const struct st_stutter_tally *tally = &one.tallies[i];
        outlier->whole.tallies[i] = (struct st_tally){tally->index, tally->is_quantity, tally->sum};
        outlier->typical_tallies[i] = tally->typical_sum;
    }
    free(one.tallies);
}

static void load_rows(const struct loader *loader, const struct st_node *owner,
                      struct st_iteration *whole)
{
    struct st_node node = st_read_object(owner, "steps"), ids = st_read_array(&node, "row");
    struct st_node totals = st_read_array(&node, "total_ns"),
                   selves = st_read_array(&node, "self_ns");
    size_t count = st_read_length(&ids);
    if (!count || count != st_read_length(&totals) || count != st_read_length(&selves))
        return;
    if (!(whole->rows = calloc(count, sizeof *whole->rows))) {
        st_read_no_memory(owner);
        return;
    }
    struct st_node total = st_read_first(&totals), self = st_read_first(&selves);
    ST_FOR_EACH (id, &ids) {
        struct st_row_time row = {load_row(loader, &id, NULL), (float)load_time(&total, NULL),
                                  (float)load_time(&self, NULL)};
        if (row.row != ST_NONE)
            whole->rows[whole->row_count++] = row;
        st_read_next(&total);
        st_read_next(&self);
    }
}

static void load_blame(const struct loader *loader, const struct st_node *owner,
                       struct st_outlier *outlier)
{
    struct st_node list = st_read_array(owner, "blamed");
    ST_FOR_EACH (node, &list) {
        uint32_t row = load_row(loader, &node, "row");
        if (row == ST_NONE || outlier->blamed_count == ST_BLAMED)
            break;
        outlier->blamed[outlier->blamed_count++] =
            (struct st_blame){row,
                              load_time(&node, "excess_ns"),
                              st_read_integer(&node, "calls", ST_MAX_COUNT, 0),
                              st_read_bool(&node, "first_call", false),
                              st_read_string(&node, "object"),
                              st_read_integer(&node, "first_inner", UINT64_MAX, 0),
                              st_read_integer(&node, "last_inner", UINT64_MAX, 0)};
    }
}

static void load_outlier(const struct loader *loader, const struct st_node *node)
{
    struct st_outlier outlier = {
        .whole = {.number = st_read_integer(node, "iteration", ST_MAX_COUNT, 0),
                  .duration_ns = st_read_amount(node, "duration_ns", UINT64_MAX, 0)},
        .typical_ns = load_time(node, "typical_ns"),
        .spread_ns = load_time(node, "spread_ns"),
        .cause = load_cause(node),
        .rank = st_read_rank(node),
        .other_ranks = st_read_integer(node, "other_ranks", ST_MAX_RANK, 0)};
    load_blame(loader, node, &outlier);
    st_read_outlier_functions(node, &outlier);
    load_rows(loader, node, &outlier.whole);
    load_outlier_tallies(loader, node, &outlier);
    if (st_read_ok(node) && st_iteration_row(&outlier.whole, 0) &&
        !st_outliers_keep(&loader->loop->outliers, &outlier))
        st_read_no_memory(node);
    st_outlier_free(&outlier);
}

static void load_stutter(const struct loader *loader, const struct st_node *node)
{
    struct st_outliers *outliers = &loader->loop->outliers;
    uint64_t count = st_read_integer(node, "count", ST_MAX_COUNT, 0);
    if (!count || outliers->stutter_count == ST_MERGED_STUTTERS)
        return;
    if (!ST_RESERVE(outliers->stutters, outliers->stutter_capacity, outliers->stutter_count + 1)) {
        st_read_no_memory(node);
        return;
    }
    struct st_stutter *stutter = &outliers->stutters[outliers->stutter_count++];
    *stutter = (struct st_stutter){
        .row = load_row(loader, node, "row"),
        .cause = load_cause(node),
        .rank = st_read_rank(node),
        .count = count,
        .first_iteration = st_read_integer(node, "first_iteration", ST_MAX_COUNT, 0),
        .last_iteration = st_read_integer(node, "last_iteration", ST_MAX_COUNT, 0),
        .duration_ns = load_time(node, "duration_ns"),
        .typical_ns = load_time(node, "typical_ns"),
        .other_ranks = st_read_integer(node, "other_ranks", ST_MAX_RANK, 0)};
    load_tallies(loader, node, false, stutter);
    load_tallies(loader, node, true, stutter);
}

static void load_stretch(const struct loader *loader, const struct st_node *node)
{
    struct st_stretch stretch = {st_read_integer(node, "first_iteration", ST_MAX_COUNT, 0),
                                 st_read_integer(node, "count", ST_MAX_COUNT, 0),
                                 load_time(node, "duration_ns"),
                                 load_time(node, "typical_ns"),
                                 load_row(loader, node, "row"),
                                 load_time(node, "excess_ns"),
                                 load_cause(node),
                                 st_read_rank(node)};
    if (stretch.count)
        st_outliers_keep_stretch(&loader->loop->outliers, &stretch);
}

void st_read_outliers(const struct st_node *node, struct st_loop *loop, const struct st_map *ids)
{
    const struct loader loader = {loop, ids};
    struct st_node outliers = st_read_object(node, "outliers");
    loop->outliers.judged = st_read_integer(&outliers, "judged", ST_MAX_COUNT, 0);
    if (!loop->outliers.judged)
        return;
    struct st_node list = st_read_array(&outliers, "iterations");
    ST_FOR_EACH (element, &list)
        load_outlier(&loader, &element);
    list = st_read_array(&outliers, "stutters");
    ST_FOR_EACH (element, &list)
        load_stutter(&loader, &element);
    list = st_read_array(&outliers, "stretches");
    ST_FOR_EACH (element, &list)
        load_stretch(&loader, &element);
}
