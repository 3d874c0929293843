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

static void free_problems(struct st_problems *problems)
{
    free(problems->items);
    st_map_free(&problems->index);
}

double st_row_amount(const struct steptrace_profile *profile, const struct st_row *row,
                     const char *name)
{
    const struct st_amounts *amounts = &row->figures.amounts;
    uint32_t at = st_profile_find_quantity(profile, name);
    return at != ST_NONE && st_amounts_have(amounts, at) ? (double)amounts->of[at] : NAN;
}

struct st_functions *st_row_functions(struct st_row *row)
{
    return row->functions ? row->functions : (row->functions = calloc(1, sizeof *row->functions));
}

bool st_loop_add_functions(struct st_loop *loop, const struct st_hits *hits)
{
    for (size_t i = 0; i < hits->count && hits->items[i].row != ST_NONE; i++) {
        const struct st_hit *hit = &hits->items[i];
        struct st_functions *functions = st_row_functions(&loop->rows[hit->row]);
        if (!functions)
            return false;
        if (hit->address >= ST_HIT_FIRST_CODE)
            st_functions_add(functions, (struct st_function){st_hit_name(hit), hit->ns});
        else
            functions->off_cpu_ns += hit->ns;
        functions->preempted_ns += hit->address == ST_HIT_PREEMPTED ? hit->ns : 0;
    }
    return true;
}

void st_row_free(struct st_row *row)
{
    st_figures_free(&row->figures);
    free(row->history);
    free(row->gpu_history);
    free(row->band_ns);
    free(row->objects);
    free(row->functions);
}

bool st_loop_set_memory(struct st_loop *loop, const struct st_memory *memory, int64_t rank)
{
    if (!loop->memory && !(loop->memory = malloc(sizeof *memory)))
        return false;
    *loop->memory = *memory;
    loop->memory->rank = rank;
    return true;
}

void st_profile_forget_hosts(struct steptrace_profile *profile)
{
    free(profile->hosts.items);
    st_map_free(&profile->hosts.index);
    profile->hosts = (struct st_hosts){0};
}

void st_loop_forget_bands(struct st_loop *loop)
{
    for (size_t i = 0; i < loop->row_count; i++) {
        free(loop->rows[i].band_ns);
        loop->rows[i].band_ns = NULL;
    }
    free(loop->bands.items);
    loop->bands = (struct st_bands){0};
}

void st_loop_forget_sample(struct st_loop *loop)
{
    while (loop->sampled_count)
        st_iteration_free(&loop->sampled[--loop->sampled_count]);
    free(loop->sampled);
    loop->sampled = NULL;
}

void st_loop_forget_iterations(struct st_loop *loop)
{
    st_loop_forget_sample(loop);
    st_outliers_free(&loop->outliers);
    free(loop->memory);
    loop->memory = NULL;
}

static void free_loop(struct st_loop *loop)
{
    st_loop_forget_iterations(loop);
    free(loop->bands.items);
    st_distribution_free(&loop->pace.period);
    for (size_t i = 0; i < loop->row_count; i++)
        st_row_free(&loop->rows[i]);
    for (size_t i = 0; i < loop->value_count; i++)
        free(loop->values[i].history);
    for (size_t i = 0; i < loop->slowest_count; i++)
        st_trace_free(&loop->slowest[i]);
    st_trace_free(&loop->last);
    free(loop->rows);
    free(loop->values);
    free_problems(&loop->problems);
    st_map_free(&loop->row_index);
    st_map_free(&loop->value_index);
    free(loop);
}

void st_profile_free(struct steptrace_profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < profile->loop_count; i++)
        free_loop(profile->loops[i]);
    for (size_t i = 0; i < profile->string_count; i++)
        free(profile->strings[i]);
    free(profile->loops);
    free(profile->strings);
    free(profile->run.meta);
    free(profile->members);
    st_profile_forget_hosts(profile);
    free_problems(&profile->problems);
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

uint32_t st_row_path(const struct st_loop *loop, uint32_t row, const char *names[ST_MAX_DEPTH])
{
    for (uint32_t up = row; up != 0; up = loop->rows[up].parent)
        names[loop->rows[up].depth - 1] = loop->rows[up].name;
    return loop->rows[row].depth;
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
        free_loop(loop);
        return NULL;
    }
    return profile->loops[profile->loop_count++] = loop;
}

static uint64_t row_key(uint32_t parent, enum st_kind kind)
{
    return (uint64_t)parent << 8 | kind;
}

uint32_t st_loop_find_row(const struct st_loop *loop, uint32_t parent, enum st_kind kind,
                          const char *name)
{
    return st_map_get(&loop->row_index, (uintptr_t)name, row_key(parent, kind));
}

uint32_t st_loop_row(struct st_loop *loop, uint32_t parent, enum st_kind kind, const char *name)
{
    uint32_t at = st_loop_find_row(loop, parent, kind, name);
    if (at != ST_NONE)
        return at;
    at = loop->row_count;
    if (!ST_RESERVE(loop->rows, loop->row_capacity, loop->row_count + 1) ||
        !st_map_put(&loop->row_index, (uintptr_t)name, row_key(parent, kind), at))
        return ST_NONE;
    uint32_t depth = parent == ST_NONE ? 0 : loop->rows[parent].depth + 1;
    loop->rows[loop->row_count++] = (struct st_row){
        .name = name, .kind = kind, .parent = parent, .depth = depth, .end = at + 1};
    return at;
}

uint32_t st_loop_find_value(const struct st_loop *loop, const char *name)
{
    return st_map_get(&loop->value_index, (uintptr_t)name, 0);
}

struct st_value *st_loop_value(struct st_loop *loop, const char *name)
{
    uint32_t at = st_loop_find_value(loop, name);
    if (at == ST_NONE) {
        if (!ST_RESERVE(loop->values, loop->value_capacity, loop->value_count + 1) ||
            !st_map_put(&loop->value_index, (uintptr_t)name, 0, loop->value_count))
            return NULL;
        at = loop->value_count++;
        loop->values[at] = (struct st_value){.name = name};
    }
    return &loop->values[at];
}

bool st_problems_add(struct st_problems *problems, const struct st_problem *problem)
{
    uint32_t key = st_problem_key(problem->kind, problem->cause);
    uint32_t at = st_map_get(&problems->index, (uintptr_t)problem->name, key);
    if (at == ST_NONE) {
        if (!ST_RESERVE(problems->items, problems->capacity, problems->count + 1) ||
            !st_map_put(&problems->index, (uintptr_t)problem->name, key, problems->count))
            return false;
        problems->items[problems->count++] = *problem;
        return true;
    }
    struct st_problem *known = &problems->items[at];
    known->count += problem->count;
    known->first_iteration = ST_MIN(known->first_iteration, problem->first_iteration);
    known->limits |= problem->limits;
    known->cause = known->cause ? known->cause : problem->cause;
    return true;
}

bool st_profile_note_figures_only(struct steptrace_profile *profile)
{
    struct st_problem left_out = {ST_PROBLEM_LIMIT, .count = 1, .limits = 1U << ST_LIMIT_MEMORY,
                                  .cause = ST_CAUSE_FIGURES_ONLY};
    return st_problems_add(&profile->problems, &left_out);
}

static void renumber_trace(struct st_trace *trace, const uint32_t *place)
{
    for (size_t i = 0; i < trace->record_count; i++)
        if (trace->records[i].row != ST_NONE)
            trace->records[i].row = place[trace->records[i].row];
}

void st_loop_renumber_iterations(struct st_loop *loop, const uint32_t *places)
{
    struct st_renumbering to = {.rows = places};
    for (size_t i = 0; i < loop->sampled_count; i++)
        st_iteration_renumber(&loop->sampled[i], &to);
    st_outliers_renumber(&loop->outliers, &to);
}

bool st_loop_order(struct st_loop *loop)
{
    size_t count = loop->row_count;
    struct st_row *rows = calloc(count, sizeof *rows);
    uint32_t *place = calloc(2 * count, sizeof *place);
    struct st_map index = {0};
    bool ok = rows && place;

    /* A parent always comes before its children, so two sweeps do without recursion. */
    uint32_t *descendants = ok ? place + count : NULL;
    for (size_t i = count - 1; ok && i > 0; i--)
        descendants[loop->rows[i].parent] += descendants[i] + 1;
    for (size_t i = 0; ok && i < count; i++) {
        struct st_row row = loop->rows[i];
        if (i > 0) {
            row.parent = place[row.parent];
            place[i] = rows[row.parent].end;
            rows[row.parent].end += descendants[i] + 1;
        }
        row.end = place[i] + 1;
        rows[place[i]] = row;
        ok = st_map_put(&index, (uintptr_t)row.name, row_key(row.parent, row.kind), place[i]);
    }
    if (ok) {
        renumber_trace(&loop->last, place);
        for (size_t i = 0; i < loop->slowest_count; i++)
            renumber_trace(&loop->slowest[i], place);
        st_loop_renumber_iterations(loop, place);
        memcpy(loop->rows, rows, count * sizeof *rows);
        st_map_free(&loop->row_index);
        loop->row_index = index;
    } else {
        st_map_free(&index);
    }
    free(rows);
    free(place);
    return ok;
}
