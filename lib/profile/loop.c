/* The part of profile.h that works on one loop: its rows, values and problems. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "profile/profile.h"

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

uint32_t st_row_path(const struct st_loop *loop, uint32_t row, const char *names[ST_MAX_DEPTH])
{
    for (uint32_t up = row; up != 0; up = loop->rows[up].parent)
        names[loop->rows[up].depth - 1] = loop->rows[up].name;
    return loop->rows[row].depth;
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

bool st_loop_set_memory(struct st_loop *loop, const struct st_memory *memory, int64_t rank)
{
    if (!loop->memory && !(loop->memory = malloc(sizeof *memory)))
        return false;
    *loop->memory = *memory;
    loop->memory->rank = rank;
    return true;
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

void st_problems_free(struct st_problems *problems)
{
    free(problems->items);
    st_map_free(&problems->index);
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

void st_loop_free(struct st_loop *loop)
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
    st_problems_free(&loop->problems);
    st_map_free(&loop->row_index);
    st_map_free(&loop->value_index);
    free(loop);
}
