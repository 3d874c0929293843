#include "process/shared/loop_state.h"

#include <stdlib.h>

#include "process/shared/gpu.h"
#include "process/shared/loop_history.h"
#include "process/shared/watch.h"

struct st_loop_state *st_loop_state_new(struct st_run_state *run_state, uint32_t name)
{
    struct st_loop_state *loop_state = calloc(1, sizeof *loop_state);
    if (!loop_state)
        return NULL;
    loop_state->run_state = run_state;
    loop_state->name = name;
    enum st_limit limit;
    if (st_loop_state_row(loop_state, ST_MAX_ROWS, ST_KIND_ITERATION, name, &limit) == ST_NONE) {
        st_loop_state_free(loop_state);
        return NULL;
    }
    return loop_state;
}

static void free_open(struct st_open_figures *open)
{
    if (!open)
        return;
    for (int scope = 0; scope < ST_SCOPES; scope++)
        st_figures_free(&open->so_far[scope]);
    st_figures_free(&open->last_parts);
    free(open);
}

void st_loop_state_free(struct st_loop_state *loop_state)
{
    for (size_t i = 0; i < loop_state->row_index.count; i++) {
        st_figures_free(&loop_state->rows[i].window);
        if (loop_state->rows[i].closed)
            st_figures_free(loop_state->rows[i].closed);
        free(loop_state->rows[i].closed);
        st_gpu_track_free(loop_state->rows[i].gpu);
        free(loop_state->rows[i].history);
        free_open(loop_state->rows[i].open);
        free(loop_state->rows[i].baseline);
        free(loop_state->rows[i].objects);
    }
    for (size_t i = 0; i < loop_state->value_index.count; i++) {
        free(loop_state->values[i].history);
        free(loop_state->values[i].recent);
    }
    for (int scope = 0; scope < ST_SCOPES; scope++)
        st_distribution_free(&loop_state->in[scope].period);
    st_watch_free(loop_state->watch);
    free(loop_state->memory);
    st_hits_free(&loop_state->hits);
    for (size_t i = 0; i < ST_COUNT(loop_state->traces); i++)
        st_raw_free(&loop_state->traces[i].raw);
    st_index_free(&loop_state->row_index);
    st_index_free(&loop_state->value_index);
    st_map_free(&loop_state->problem_index);
    free(loop_state->rows);
    free(loop_state->values);
    free(loop_state->problems);
    free(loop_state);
}

/* Numbers a new row or value, for which the caller has tried to make room. */
static uint32_t admit(struct st_loop_state *loop_state, struct st_index *index, uint64_t key,
                      bool has_room, enum st_limit *limit)
{
    bool full = index->count >= ST_MAX_ROWS || loop_state->run_state->entries >= ST_MAX_ENTRIES;
    *limit = full ? ST_LIMIT_ROWS : ST_LIMIT_MEMORY;
    if (full)
        return ST_NONE;
    uint32_t number = has_room ? st_index_add(index, key) : ST_NONE;
    loop_state->run_state->entries += number != ST_NONE;
    return number;
}

static size_t next_size(const struct st_index *index)
{
    return ST_MIN(index->count + 1, ST_MAX_ROWS);
}

/* Rows are large, so the room for later ones is left untouched. */
static bool reserve_row(struct st_loop_state *loop_state)
{
    if (next_size(&loop_state->row_index) <= loop_state->row_capacity)
        return true;
    size_t capacity = ST_MAX(2 * loop_state->row_capacity, 1);
    struct st_loop_state_row *rows = reallocarray(loop_state->rows, capacity, sizeof *rows);
    if (rows) {
        loop_state->rows = rows;
        loop_state->row_capacity = capacity;
    }
    return rows != NULL;
}

uint32_t st_loop_state_row(struct st_loop_state *loop_state, uint32_t parent, enum st_kind kind,
                           uint32_t name, enum st_limit *limit)
{
    struct st_index *index = &loop_state->row_index;
    uint64_t key = st_row_key(parent, kind, name);
    st_lock(&loop_state->lock);
    uint32_t row = st_index_find(index, key);
    if (row == ST_NONE) {
        row = admit(loop_state, index, key, reserve_row(loop_state), limit);
        if (row != ST_NONE)
            loop_state->rows[row] =
                (struct st_loop_state_row){.parent = row ? parent : ST_NONE,
                                           .name = name,
                                           .kind = kind,
                                           .depth = row ? loop_state->rows[parent].depth + 1 : 0};
    }
    st_unlock(&loop_state->lock);
    return row;
}

uint32_t st_loop_state_value(struct st_loop_state *loop_state, uint32_t name, enum st_limit *limit)
{
    struct st_index *index = &loop_state->value_index;
    st_lock(&loop_state->lock);
    uint32_t value = st_index_find(index, name);
    if (value == ST_NONE) {
        value = admit(loop_state, index, name,
                      ST_RESERVE(loop_state->values, loop_state->value_capacity, next_size(index)),
                      limit);
        if (value != ST_NONE)
            loop_state->values[value].name = name;
    }
    st_unlock(&loop_state->lock);
    return value;
}

void st_loop_state_row_appears(struct st_loop_state *loop_state, uint32_t row, uint64_t ns)
{
    st_lock(&loop_state->lock);
    if (!loop_state->rows[row].order || ns < loop_state->rows[row].first_ns)
        loop_state->rows[row].first_ns = ns;
    if (!loop_state->rows[row].order) {
        loop_state->rows[row].order = ++loop_state->appearances;
        st_history_follow_row(loop_state, row);
    }
    st_unlock(&loop_state->lock);
}

static void value_appears(struct st_loop_state *loop_state, uint32_t value)
{
    if (!loop_state->values[value].order) {
        loop_state->values[value].order = ++loop_state->appearances;
        st_history_follow_value(loop_state, value);
    }
}

static void add_samples(struct st_value_figures *figures, const struct st_value_samples *finished,
                        uint64_t iteration)
{
    st_moments_merge(&figures->samples, &finished->finite);
    if (finished->non_finite &&
        (!figures->non_finite || iteration < figures->first_non_finite_iteration))
        figures->first_non_finite_iteration = iteration;
    figures->non_finite += finished->non_finite;
}

void st_loop_state_count_values(struct st_loop_state *loop_state, struct st_iteration_sums *sums,
                                uint64_t iteration, bool in_history)
{
    for (size_t i = 0; i < sums->values.count; i++) {
        uint32_t value = sums->values.items[i];
        struct st_value_samples *samples = &sums->samples[value];
        st_value_samples_finish(samples);
        value_appears(loop_state, value);
        for (int scope = 0; scope < ST_SCOPES; scope++)
            add_samples(&loop_state->values[value].in[scope], samples, iteration);
        if (in_history && samples->finite.count)
            st_history_note(loop_state, &loop_state->values[value].history, iteration,
                            st_value_samples_sum(samples));
    }
}

bool st_loop_state_row_has_figures(const struct st_loop_state_row *row, enum st_scope scope)
{
    return st_figures_exist(&row->window) ||
           (row->open && (st_figures_exist(&row->open->so_far[scope]) ||
                          st_figures_exist(&row->open->last_parts))) ||
           (scope == ST_SCOPE_RUN &&
            ((row->closed && st_figures_exist(row->closed)) || (row->gpu && row->gpu->pending)));
}

struct st_figures *st_loop_state_closed(struct st_loop_state_row *row)
{
    return row->closed ? row->closed : (row->closed = calloc(1, sizeof *row->closed));
}

void st_loop_state_close_window(struct st_loop_state *loop_state)
{
    for (size_t i = 0; i < loop_state->row_index.count; i++) {
        struct st_loop_state_row *row = &loop_state->rows[i];
        st_run_state_check(loop_state->run_state, st_loop_state_closed(row) &&
                                                      st_figures_merge(row->closed, &row->window));
        st_figures_free(&row->window);
        if (row->open)
            st_figures_free(&row->open->last_parts);
    }
    for (size_t i = 0; i < loop_state->value_index.count; i++)
        loop_state->values[i].in[ST_SCOPE_WINDOW] = (struct st_value_figures){0};
    for (size_t i = 0; i < loop_state->problem_count; i++)
        memset(&loop_state->problems[i].in[ST_SCOPE_WINDOW], 0, sizeof *loop_state->problems[i].in);
    struct st_distribution *period = &loop_state->in[ST_SCOPE_WINDOW].period;
    st_run_state_check(loop_state->run_state,
                       st_distribution_merge(&loop_state->in[ST_SCOPE_RUN].period, period));
    st_distribution_free(period);
    memset(&loop_state->in[ST_SCOPE_WINDOW], 0, sizeof *loop_state->in);
    loop_state->report_due = false;
}

static bool is_timed_call_of(const struct st_loop_state_row *row, uint32_t name)
{
    return row->name == name && (row->kind == ST_KIND_STEP || row->kind == ST_KIND_LOOP);
}

int64_t st_loop_state_last_ns(const struct st_loop_state *loop_state, uint32_t name)
{
    const struct st_loop_state_row *rows = loop_state->rows;
    if (!rows[0].after_last)
        return -1;
    if (!name)
        return (int64_t)ST_MIN(rows[0].last_ns, INT64_MAX);

    bool ran = false;
    st_wide total = 0;
    for (uint32_t row = 1, count = loop_state->row_index.count; row < count; row++) {
        if (!is_timed_call_of(&rows[row], name) || rows[row].after_last != rows[0].after_last)
            continue;
        uint32_t above = rows[row].parent;
        while (above && !is_timed_call_of(&rows[above], name))
            above = rows[above].parent;
        total += above ? 0 : rows[row].last_ns;
        ran = true;
    }
    return ran ? (int64_t)ST_MIN(total, INT64_MAX) : -1;
}
