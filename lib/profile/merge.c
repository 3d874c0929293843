#include "profile/merge.h"

#include <errno.h>
#include <string.h>

#include "base/array.h"
#include "profile/common_iterations.h"
#include "profile/hosts.h"
#include "profile/keep.h"
#include "profile/merge_loop.h"

/* Fresh from st_profile_new. A run that recorded nothing still has a name, and is a source. */
static bool is_blank(const struct steptrace_profile *profile)
{
    const struct st_run *run = &profile->run;
    return !profile->string_count && !profile->problems.count && run->sources == 1 &&
           run->rank < 0 && !run->ranks;
}

static uint64_t rank_count(const struct st_run *run)
{
    return ST_MAX(run->ranks, 1);
}

static bool is_numbered_by_position(const struct st_run *run)
{
    return run->ranks ? run->ranks_by_position : run->rank < 0;
}

static void label(struct st_loop *loop, int64_t rank)
{
    loop->last.rank = rank;
    for (size_t i = 0; i < loop->slowest_count; i++)
        loop->slowest[i].rank = rank;
    st_pace_set_rank(&loop->pace, rank);
    if (loop->memory)
        loop->memory->rank = rank;
    st_outliers_set_rank(&loop->outliers, rank);
}

/* In a merge of runs an iteration's number stands for several, so only traces, which have their
 * source, speak of one. */
static void forget_numbered(struct st_loop *loop)
{
    st_keep_no_history(loop);
    st_loop_forget_iterations(loop);
    st_loop_forget_bands(loop);
    loop->pace.miss_count = loop->pace.gap_count = 0;
}

static bool join_alone(struct steptrace_profile *profile, int64_t rank)
{
    struct st_waits waits;
    bool ok = st_survey_waits(&waits, profile);
    for (size_t i = 0; ok && i < profile->loop_count; i++) {
        struct st_loop *loop = profile->loops[i];
        loop->last.wait_ns = st_waited_in_trace(&waits, &loop->last);
        for (size_t k = 0; k < loop->slowest_count; k++)
            loop->slowest[k].wait_ns = st_waited_in_trace(&waits, &loop->slowest[k]);
        ok = st_become_joined(profile, loop, rank) &&
             st_add_to_bands(loop, loop, NULL, rank, &waits);
    }
    st_waits_free(&waits);
    return ok && (!profile->run.host || st_set_host(&profile->hosts, rank, profile->run.host));
}

/* Gives `into` the form of a merge that has it as its only input. False without memory. */
static bool become_merge(struct steptrace_profile *into, enum st_merge mode)
{
    struct st_run *run = &into->run;
    bool as_ranks = mode == ST_MERGE_RANKS;
    if (as_ranks && run->ranks)
        return true;
    int64_t rank = as_ranks ? ST_MAX(run->rank, 0) : run->rank;
    for (size_t i = 0; i < into->loop_count; i++) {
        struct st_loop *loop = into->loops[i];
        for (struct st_row *row = loop->rows; row < loop->rows + loop->row_count; row++)
            row->ranks = as_ranks ? st_single_rank(row, rank) : (struct st_rank_figures){0};
        loop->common_iterations = 0;
        if (rank >= 0)
            label(loop, rank);
        if (!as_ranks)
            forget_numbered(loop);
    }
    run->ranks_by_position = as_ranks && run->rank < 0;
    run->ranks = as_ranks;
    run->peak_rank = rank;
    st_profile_forget_hosts(into);
    return !as_ranks || join_alone(into, rank);
}

/* Makes a blank run the one that adds nothing to `from`. */
static void become_empty(struct st_run *run, const struct st_run *from, enum st_merge mode)
{
    *run = (struct st_run){.complete = true,
                           .unit = from->unit,
                           .window = from->window,
                           .rank = from->rank,
                           .world_size = from->world_size,
                           .ranks_by_position = mode == ST_MERGE_RANKS};
}

static bool keep_first(const struct st_merger *merger, const char **into, const char *from)
{
    if (*into)
        return true;
    *into = from;
    return st_merge_string(merger, into);
}

static bool merge_meta(const struct st_merger *merger, const struct st_run *from)
{
    size_t known = merger->into->run.meta_count;
    for (size_t i = 0; i < from->meta_count; i++) {
        struct st_meta meta = from->meta[i];
        if (!st_merge_string(merger, &meta.key))
            return false;
        if (st_map_get(&merger->into->meta_index, (uintptr_t)meta.key, 0) == ST_NONE &&
            !(st_merge_string(merger, &meta.value) &&
              st_profile_set_meta(merger->into, meta.key, meta.value)))
            return false;
    }
    return merger->into->run.meta_count == known || st_profile_order_meta(merger->into);
}

static bool merge_details(const struct st_merger *merger, const struct st_run *from)
{
    struct st_run *into = &merger->into->run;
    if (into->started && from->started && strcmp(from->started, into->started) < 0)
        into->started = NULL;
    return keep_first(merger, &into->program, from->program) &&
           keep_first(merger, &into->host, from->host) &&
           keep_first(merger, &into->clock, from->clock) &&
           keep_first(merger, &into->started, from->started) &&
           keep_first(merger, &into->id, from->id) &&
           keep_first(merger, &into->first_loop, from->first_loop);
}

static bool add_host(const struct st_merger *merger, int64_t rank, const char *name)
{
    return !name || (st_merge_string(merger, &name) &&
                     st_set_host(&merger->into->hosts, st_merged_rank(merger, rank), name));
}

static bool merge_hosts(const struct st_merger *merger, const struct steptrace_profile *from)
{
    if (merger->mode == ST_MERGE_RUNS)
        return true;
    if (merger->rank >= 0)
        return add_host(merger, merger->rank, from->run.host);
    for (size_t i = 0; i < from->hosts.count; i++)
        if (!add_host(merger, from->hosts.items[i].rank, from->hosts.items[i].name))
            return false;
    return true;
}

static bool merge_loops(struct st_merger *merger, const struct steptrace_profile *from)
{
    bool ok =
        merger->mode == ST_MERGE_RUNS || merger->rank < 0 || st_survey_waits(&merger->waits, from);
    for (size_t i = 0; ok && i < from->loop_count; i++)
        ok = st_merge_loop(merger, from->loops[i]);
    st_waits_free(&merger->waits);
    return ok;
}

bool st_merge_quantity(struct steptrace_profile *into, const struct st_quantity *quantity,
                       uint32_t *place)
{
    *place = st_profile_quantity(into, quantity);
    if (*place != ST_NONE && into->quantities[*place].unit == quantity->unit)
        return true;
    if (*place == ST_NONE && into->quantity_count < ST_MOST_QUANTITIES)
        return false;
    *place = ST_NONE;
    struct st_problem left_out = {ST_PROBLEM_LIMIT, st_profile_string(into, quantity->name),
                                  .count = 1, .cause = ST_CAUSE_QUANTITY_LEFT_OUT};
    return left_out.name && st_problems_add(&into->problems, &left_out);
}

static void merge_run_figures(struct st_run *into, const struct st_run *from,
                              const struct st_merger *merger)
{
    enum st_merge mode = merger->mode;
    int64_t peak_rank = st_merged_rank(merger, from->peak_rank);
    if (from->peak_bytes > into->peak_bytes ||
        (from->peak_bytes == into->peak_bytes && peak_rank < into->peak_rank)) {
        into->peak_bytes = from->peak_bytes;
        into->peak_rank = peak_rank;
    }
    into->complete &= from->complete;
    into->sources += from->sources;
    into->records += from->records;
    into->overhead_ns += from->overhead_ns;
    into->sampling.taken += from->sampling.taken;
    into->sampling.lost += from->sampling.lost;
    into->sampling.unsampled_threads += from->sampling.unsampled_threads;
    into->worst_pause_ns = ST_MAX(into->worst_pause_ns, from->worst_pause_ns);
    if (into->window != from->window)
        into->window = 0;
    if (into->world_size != from->world_size)
        into->world_size = 0;
    if (mode == ST_MERGE_RANKS || into->rank != from->rank)
        into->rank = -1;
    if (mode == ST_MERGE_RANKS) {
        into->ranks += rank_count(from);
        into->ranks_by_position &= is_numbered_by_position(from);
        into->elapsed_ns = ST_MAX(into->elapsed_ns, from->elapsed_ns);
    } else {
        into->elapsed_ns += from->elapsed_ns;
    }
}

static bool merge_other(struct steptrace_profile *into, const struct steptrace_profile *from,
                        enum st_merge mode, const struct steptrace_profile *first_pass)
{
    if (is_blank(into))
        become_empty(&into->run, &from->run, mode);
    else if (!become_merge(into, mode))
        return false;

    struct st_merger merger = {into, mode, from->run.rank, .source_offset = into->run.sources,
                               .first_pass = first_pass};
    if (mode == ST_MERGE_RANKS && is_numbered_by_position(&from->run))
        merger.rank_offset = (int64_t)into->run.ranks;
    if (from->run.ranks)
        merger.rank = -1;
    else if (mode == ST_MERGE_RANKS && merger.rank < 0)
        merger.rank = merger.rank_offset;

    merge_run_figures(&into->run, &from->run, &merger);
    for (size_t i = 0; i < from->quantity_count; i++)
        if (!st_merge_quantity(into, &from->quantities[i], &merger.quantity_places[i]))
            return false;
    if (!merge_loops(&merger, from) || !merge_hosts(&merger, from))
        return false;
    st_choose_comparisons(into);
    into->cut_records += from->cut_records;
    return st_keep_trace_budget(into) && merge_meta(&merger, &from->run) &&
           merge_details(&merger, &from->run) &&
           st_merge_problems(&merger, &into->problems, &from->problems);
}

static bool merge_self(struct steptrace_profile *profile, enum st_merge mode)
{
    struct steptrace_profile *copy = st_profile_new();
    bool merged =
        copy && merge_other(copy, profile, mode, NULL) && merge_other(profile, copy, mode, NULL);
    st_profile_free(copy);
    return merged;
}

static uint64_t most_calls(const struct steptrace_profile *profile)
{
    uint64_t most = 0;
    for (size_t i = 0; i < profile->loop_count; i++)
        for (size_t row = 0; row < profile->loops[i]->row_count; row++)
            most = ST_MAX(most, profile->loops[i]->rows[row].figures.call.count);
    return most;
}

static int merge(struct steptrace_profile *into, const struct steptrace_profile *from,
                 enum st_merge mode, const struct steptrace_profile *first_pass,
                 struct st_error *error)
{
    if (most_calls(into) + most_calls(from) > ST_MAX_COUNT)
        return st_fail(error, EOVERFLOW, "cannot merge the profiles: too many calls to count");
    if (into == from ? merge_self(into, mode) : merge_other(into, from, mode, first_pass))
        return 0;
    return st_fail(error, ENOMEM, "no memory to merge the profiles");
}

int st_profile_merge(struct steptrace_profile *into, const struct steptrace_profile *from,
                     enum st_merge mode, struct st_error *error)
{
    return merge(into, from, mode, NULL, error);
}

int st_profile_merge_again(struct steptrace_profile *into, const struct steptrace_profile *from,
                           const struct steptrace_profile *first_pass, struct st_error *error)
{
    return merge(into, from, ST_MERGE_RANKS, first_pass, error);
}
