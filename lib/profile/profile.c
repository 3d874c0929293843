#include "profile/profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/utf8.h"

const char *const st_kind_names[ST_KINDS] = {"iteration", "step", "mark", "loop"};
const char *const st_problem_names[ST_PROBLEM_KINDS] = {"unclosed", "unmatched_end",
                                                        "clock_backwards", "limit"};
const char *const st_limit_names[ST_LIMITS] = {"null_name", "name_length", "names",
                                               "memory",    "rows",        "depth"};
const char *const st_cause_names[ST_CAUSES] = {
    "unknown",        "other_thread",           "overlap",
    "reentered",      "warmup_parent",          "span_never_ended",
    "history_full",   "figures_only",           "quantity_left_out",
    "budgets_differ", "first_iterations_differ"};
const char *const st_unit_names[ST_UNITS] = {"auto", "ns",  "us",        "ms",
                                             "s",    "hms", "h-min-sec", "min-sec"};

struct steptrace_profile *st_profile_new(void)
{
    struct steptrace_profile *profile = calloc(1, sizeof *profile);
    if (!profile)
        return NULL;
    profile->run = (struct st_run){.sources = 1, .rank = -1, .overhead_ns = NAN};
    memcpy(profile->quantities, st_fixed_quantities, sizeof st_fixed_quantities);
    profile->quantity_count = ST_FIXED_QUANTITIES;
    return profile;
}

uint32_t st_profile_find_quantity(const struct steptrace_profile *profile, const char *name)
{
    for (uint32_t at = 0; at < profile->quantity_count; at++)
        if (strcmp(profile->quantities[at].name, name) == 0)
            return at;
    return ST_NONE;
}

uint32_t st_profile_find_os_quantity(const struct steptrace_profile *profile,
                                     enum st_os_quantity quantity)
{
    return st_profile_find_quantity(profile, st_os_quantities[quantity].name);
}

uint32_t st_profile_quantity(struct steptrace_profile *profile, const struct st_quantity *quantity)
{
    uint32_t known = st_profile_find_quantity(profile, quantity->name);
    if (known != ST_NONE) {
        profile->quantities[known].is_estimate |= quantity->is_estimate;
        return known;
    }
    struct st_quantity copy = {st_profile_string(profile, quantity->name),
                               st_profile_string(profile, quantity->title), quantity->unit,
                               quantity->is_estimate};
    if (!copy.name || !copy.title || profile->quantity_count == ST_MOST_QUANTITIES)
        return ST_NONE;
    profile->quantities[profile->quantity_count] = copy;
    return profile->quantity_count++;
}

double st_row_amount(const struct steptrace_profile *profile, const struct st_row *row,
                     const char *name)
{
    const struct st_amounts *amounts = &row->figures.amounts;
    uint32_t at = st_profile_find_quantity(profile, name);
    return at != ST_NONE && st_amounts_have(amounts, at) ? (double)amounts->of[at] : NAN;
}

void st_profile_forget_hosts(struct steptrace_profile *profile)
{
    free(profile->hosts.items);
    st_map_free(&profile->hosts.index);
    profile->hosts = (struct st_hosts){0};
}

void st_profile_free(struct steptrace_profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < profile->loop_count; i++)
        st_loop_free(profile->loops[i]);
    for (size_t i = 0; i < profile->string_count; i++)
        free(profile->strings[i]);
    free(profile->loops);
    free(profile->strings);
    free(profile->run.meta);
    free(profile->members);
    st_profile_forget_hosts(profile);
    st_problems_free(&profile->problems);
    st_map_free(&profile->loop_index);
    st_map_free(&profile->meta_index);
    st_map_free(&profile->string_index);
    free(profile);
}

/* Strings are keyed by their hash and by how many others had that hash before them. */
static const char *find_string(const struct steptrace_profile *profile, const char *text,
                               uint64_t key[2])
{
    key[0] = st_hash_bytes(text, strlen(text));
    for (key[1] = 0;; key[1]++) {
        uint32_t at = st_map_get(&profile->string_index, key[0], key[1]);
        if (at == ST_NONE)
            return NULL;
        if (strcmp(profile->strings[at], text) == 0)
            return profile->strings[at];
    }
}

const char *st_profile_find_string(const struct steptrace_profile *profile, const char *text)
{
    uint64_t key[2];
    return find_string(profile, text, key);
}

const char *st_profile_string(struct steptrace_profile *profile, const char *text)
{
    uint64_t key[2];
    const char *known = find_string(profile, text, key);
    char *copy = known ? NULL : st_utf8_copy(text);
    if (!copy)
        return known;
    known = find_string(profile, copy, key);
    if (known ||
        !ST_RESERVE(profile->strings, profile->string_capacity, profile->string_count + 1) ||
        !st_map_put(&profile->string_index, key[0], key[1], profile->string_count)) {
        free(copy);
        return known;
    }
    return profile->strings[profile->string_count++] = copy;
}

bool st_profile_set_meta(struct steptrace_profile *profile, const char *key, const char *value)
{
    struct st_run *run = &profile->run;
    uint32_t at = st_map_get(&profile->meta_index, (uintptr_t)key, 0);
    if (at == ST_NONE) {
        if (!ST_RESERVE(run->meta, run->meta_capacity, run->meta_count + 1) ||
            !st_map_put(&profile->meta_index, (uintptr_t)key, 0, run->meta_count))
            return false;
        at = run->meta_count++;
    }
    run->meta[at] = (struct st_meta){key, value};
    return true;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct st_meta *)a)->key, ((const struct st_meta *)b)->key);
}

bool st_profile_order_meta(struct steptrace_profile *profile)
{
    struct st_run *run = &profile->run;
    if (run->meta_count)
        qsort(run->meta, run->meta_count, sizeof *run->meta, compare_keys);
    for (size_t i = 0; i < run->meta_count; i++)
        if (!st_map_put(&profile->meta_index, (uintptr_t)run->meta[i].key, 0, i))
            return false;
    return true;
}

bool st_run_has_callers_clock(const struct st_run *run)
{
    return run->clock && strcmp(run->clock, "caller") == 0;
}

struct st_member st_run_member(const struct st_run *run)
{
    const char *host = run->host ? run->host : "";
    uint64_t hash =
        run->id ? st_hash_bytes(run->id, strlen(run->id)) + 3 * st_hash_bytes(host, strlen(host))
                : 0;
    return (struct st_member){hash, run->rank};
}

struct st_loop *st_profile_find_loop(const struct steptrace_profile *profile, const char *name,
                                     bool implicit)
{
    uint32_t at = st_map_get(&profile->loop_index, (uintptr_t)name, implicit);
    return at == ST_NONE ? NULL : profile->loops[at];
}

struct st_loop *st_same_loop(const struct steptrace_profile *in, const struct st_loop *loop)
{
    return in ? st_profile_find_loop(in, st_profile_find_string(in, loop->name), loop->implicit)
              : NULL;
}

void st_same_rows(const struct steptrace_profile *in, const struct st_loop *loop, uint32_t *rows)
{
    const struct st_loop *same = st_same_loop(in, loop);
    rows[0] = same ? 0 : ST_NONE;
    for (size_t i = 1; i < loop->row_count; i++) {
        const struct st_row *row = &loop->rows[i];
        rows[i] = rows[row->parent] == ST_NONE
                      ? ST_NONE
                      : st_loop_find_row(same, rows[row->parent], row->kind,
                                         st_profile_find_string(in, row->name));
    }
}

struct st_loop *st_profile_loop(struct steptrace_profile *profile, const char *name, bool implicit)
{
    struct st_loop *loop = st_profile_find_loop(profile, name, implicit);
    if (loop || !(loop = calloc(1, sizeof *loop)))
        return loop;
    loop->name = name;
    loop->implicit = implicit;
    if (st_loop_row(loop, ST_NONE, ST_KIND_ITERATION, name) == ST_NONE ||
        !ST_RESERVE(profile->loops, profile->loop_capacity, profile->loop_count + 1) ||
        !st_map_put(&profile->loop_index, (uintptr_t)name, implicit, profile->loop_count)) {
        st_loop_free(loop);
        return NULL;
    }
    return profile->loops[profile->loop_count++] = loop;
}

bool st_profile_note_figures_only(struct steptrace_profile *profile)
{
    struct st_problem left_out = {ST_PROBLEM_LIMIT, .count = 1, .limits = 1U << ST_LIMIT_MEMORY,
                                  .cause = ST_CAUSE_FIGURES_ONLY};
    return st_problems_add(&profile->problems, &left_out);
}
