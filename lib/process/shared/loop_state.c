#include "process/shared/loop_state.h"

#include <stdlib.h>

#include "process/shared/gpu.h"
#include "process/shared/loop_history.h"
#include "process/shared/run_state.h"

struct st_account *st_account_new(struct st_ledger *ledger, uint32_t name)
{
    struct st_account *account = calloc(1, sizeof *account);
    if (!account)
        return NULL;
    account->ledger = ledger;
    account->name = name;
    enum st_limit limit;
    if (st_account_row(account, ST_MAX_ROWS, ST_KIND_ITERATION, name, &limit) == ST_NONE) {
        st_account_free(account);
        return NULL;
    }
    return account;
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

void st_account_free(struct st_account *account)
{
    for (size_t i = 0; i < account->row_index.count; i++) {
        st_figures_free(&account->rows[i].window);
        st_figures_free(&account->rows[i].closed);
        st_gpu_track_free(account->rows[i].gpu);
        free(account->rows[i].history);
        free_open(account->rows[i].open);
    }
    for (size_t i = 0; i < account->value_index.count; i++)
        free(account->values[i].history);
    for (size_t i = 0; i < ST_COUNT(account->traces); i++)
        st_log_free(&account->traces[i].log);
    st_index_free(&account->row_index);
    st_index_free(&account->value_index);
    st_map_free(&account->problem_index);
    free(account->rows);
    free(account->values);
    free(account->problems);
    free(account);
}

/* Numbers a new row or value, for which the caller has tried to make room. */
static uint32_t admit(struct st_account *account, struct st_index *index, uint64_t key,
                      bool has_room, enum st_limit *limit)
{
    bool full = index->count >= ST_MAX_ROWS || account->ledger->entries >= ST_MAX_ENTRIES;
    *limit = full ? ST_LIMIT_ROWS : ST_LIMIT_MEMORY;
    if (full)
        return ST_NONE;
    uint32_t number = has_room ? st_index_add(index, key) : ST_NONE;
    account->ledger->entries += number != ST_NONE;
    return number;
}

static size_t next_size(const struct st_index *index)
{
    return ST_MIN(index->count + 1, ST_MAX_ROWS);
}

uint32_t st_account_row(struct st_account *account, uint32_t parent, enum st_kind kind,
                        uint32_t name, enum st_limit *limit)
{
    struct st_index *index = &account->row_index;
    uint64_t key = st_row_key(parent, kind, name);
    st_lock(&account->lock);
    uint32_t row = st_index_find(index, key);
    if (row == ST_NONE) {
        row = admit(account, index, key,
                    ST_RESERVE(account->rows, account->row_capacity, next_size(index)), limit);
        if (row != ST_NONE)
            account->rows[row] =
                (struct st_account_row){.parent = row ? parent : ST_NONE,
                                        .name = name,
                                        .kind = kind,
                                        .depth = row ? account->rows[parent].depth + 1 : 0};
    }
    st_unlock(&account->lock);
    return row;
}

uint32_t st_account_value(struct st_account *account, uint32_t name, enum st_limit *limit)
{
    struct st_index *index = &account->value_index;
    st_lock(&account->lock);
    uint32_t value = st_index_find(index, name);
    if (value == ST_NONE) {
        value =
            admit(account, index, name,
                  ST_RESERVE(account->values, account->value_capacity, next_size(index)), limit);
        if (value != ST_NONE)
            account->values[value].name = name;
    }
    st_unlock(&account->lock);
    return value;
}

void st_account_row_appears(struct st_account *account, uint32_t row, uint64_t ns)
{
    st_lock(&account->lock);
    if (!account->rows[row].order || ns < account->rows[row].first_ns)
        account->rows[row].first_ns = ns;
    if (!account->rows[row].order) {
        account->rows[row].order = ++account->appearances;
        st_history_follow_row(account, row);
    }
    st_unlock(&account->lock);
}

static void value_appears(struct st_account *account, uint32_t value)
{
    if (!account->values[value].order) {
        account->values[value].order = ++account->appearances;
        st_history_follow_value(account, value);
    }
}

static struct st_account_problem *find_problem(struct st_account *account, uint32_t name,
                                               const struct st_problem *like)
{
    uint32_t key = st_problem_key(like->kind, like->cause);
    uint32_t at = st_map_get(&account->problem_index, key, name);
    if (at == ST_NONE) {
        if (!ST_RESERVE(account->problems, account->problem_capacity, account->problem_count + 1) ||
            !st_map_put(&account->problem_index, key, name, account->problem_count))
            return NULL;
        at = account->problem_count++;
        account->problems[at] = (struct st_account_problem){.kind = like->kind, .name = name};
        account->ledger->entries++;
    }
    return &account->problems[at];
}

void st_account_report_locked(struct st_account *account, uint32_t name, struct st_problem problem)
{
    bool full = account->problem_count >= ST_MAX_ROWS || account->ledger->entries >= ST_MAX_ENTRIES;
    if (full && name &&
        st_map_get(&account->problem_index, st_problem_key(problem.kind, problem.cause), name) ==
            ST_NONE) {
        name = 0;
        problem.kind = ST_PROBLEM_LIMIT;
        problem.cause = ST_CAUSE_NONE;
        problem.limits = 1U << ST_LIMIT_ROWS;
    }
    struct st_account_problem *known = find_problem(account, name, &problem);
    if (known && problem.cause)
        known->cause = problem.cause;
    for (int scope = 0; known && scope < ST_SCOPES; scope++) {
        if (!known->in[scope].count || problem.first_iteration < known->in[scope].first_iteration)
            known->in[scope].first_iteration = problem.first_iteration;
        known->in[scope].count += problem.count;
        known->in[scope].limits |= problem.limits;
    }
    st_ledger_check(account->ledger, known != NULL);
}

void st_account_report(struct st_account *account, uint32_t name, const struct st_problem *problem)
{
    st_lock(&account->lock);
    st_account_report_locked(account, name, *problem);
    st_unlock(&account->lock);
}

void st_account_problem(struct st_account *account, enum st_problem_kind kind, uint32_t name,
                        uint64_t iteration)
{
    st_account_report(account, name,
                      &(struct st_problem){.kind = kind, .count = 1, .first_iteration = iteration});
}

void st_account_limit(struct st_account *account, enum st_limit limit, uint64_t iteration)
{
    st_account_report(account, 0,
                      &(struct st_problem){.kind = ST_PROBLEM_LIMIT,
                                           .count = 1,
                                           .first_iteration = iteration,
                                           .limits = 1U << limit});
}

static void add_samples(struct st_value_figures *figures, const struct st_samples *finished,
                        uint64_t iteration)
{
    st_moments_merge(&figures->samples, &finished->finite);
    if (finished->non_finite &&
        (!figures->non_finite || iteration < figures->first_non_finite_iteration))
        figures->first_non_finite_iteration = iteration;
    figures->non_finite += finished->non_finite;
}

void st_account_count_values(struct st_account *account, struct st_sheet *sheet, uint64_t iteration,
                             bool in_history)
{
    /* Sums of any number of values up to this size stay finite. */
    const long double largest = 1e280L;
    for (size_t i = 0; i < sheet->values.count; i++) {
        uint32_t value = sheet->values.items[i];
        struct st_samples *samples = &sheet->samples[value];
        st_samples_finish(samples);
        value_appears(account, value);
        for (int scope = 0; scope < ST_SCOPES; scope++)
            add_samples(&account->values[value].in[scope], samples, iteration);
        if (in_history && samples->finite.count)
            st_history_note(account, &account->values[value].history, iteration,
                            (double)ST_MAX(-largest, ST_MIN(samples->finite.total, largest)));
    }
}

struct st_meeting *st_account_meeting(const struct st_account *account, uint64_t iteration)
{
    struct st_meeting *meeting = account->meetings;
    while (meeting && meeting->iteration != iteration)
        meeting = meeting->next;
    return meeting;
}

static bool has_figures(const struct st_figures *figures)
{
    return figures->call.count || figures->iteration.count || st_gpu_applies(&figures->gpu);
}

bool st_account_row_has_figures(const struct st_account_row *row, enum st_scope scope)
{
    return has_figures(&row->window) ||
           (row->open &&
            (has_figures(&row->open->so_far[scope]) || has_figures(&row->open->last_parts))) ||
           (scope == ST_SCOPE_RUN &&
            (has_figures(&row->closed) || (row->gpu && row->gpu->pending)));
}

void st_account_close_window(struct st_account *account)
{
    for (size_t i = 0; i < account->row_index.count; i++) {
        struct st_account_row *row = &account->rows[i];
        st_ledger_check(account->ledger, st_figures_merge(&row->closed, &row->window));
        st_figures_free(&row->window);
        if (row->open)
            st_figures_free(&row->open->last_parts);
    }
    for (size_t i = 0; i < account->value_index.count; i++)
        account->values[i].in[ST_SCOPE_WINDOW] = (struct st_value_figures){0};
    for (size_t i = 0; i < account->problem_count; i++)
        memset(&account->problems[i].in[ST_SCOPE_WINDOW], 0, sizeof *account->problems[i].in);
    memset(&account->in[ST_SCOPE_WINDOW], 0, sizeof *account->in);
    account->report_due = false;
}

static bool is_timed_call_of(const struct st_account_row *row, uint32_t name)
{
    return row->name == name && (row->kind == ST_KIND_STEP || row->kind == ST_KIND_LOOP);
}

int64_t st_account_last_ns(const struct st_account *account, uint32_t name)
{
    const struct st_account_row *rows = account->rows;
    if (!rows[0].after_last)
        return -1;
    if (!name)
        return (int64_t)ST_MIN(rows[0].last_ns, INT64_MAX);

    bool ran = false;
    st_wide total = 0;
    for (uint32_t row = 1, count = account->row_index.count; row < count; row++) {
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
