#include "profile/keep.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

struct st_trace *st_keep_slow_trace(struct st_loop *loop, uint64_t duration_ns)
{
    size_t at = loop->slowest_count;
    while (at > 0 && loop->slowest[at - 1].duration_ns < duration_ns)
        at--;
    if (at == ST_SLOWEST)
        return NULL;
    if (loop->slowest_count == ST_SLOWEST)
        st_trace_free(&loop->slowest[--loop->slowest_count]);
    struct st_trace *trace = &loop->slowest[at];
    memmove(trace + 1, trace, (loop->slowest_count++ - at) * sizeof *trace);
    *trace = (struct st_trace){.duration_ns = duration_ns, .rank = -1};
    return trace;
}

enum { TRACES_A_LOOP = ST_SLOWEST + 1, RECORD_BYTES = 64 };

/* A loop's unused places hold empty traces. */
static struct st_trace *nth_trace(const struct steptrace_profile *profile, size_t n)
{
    struct st_loop *loop = profile->loops[n / TRACES_A_LOOP];
    return n % TRACES_A_LOOP == ST_SLOWEST ? &loop->last : &loop->slowest[n % TRACES_A_LOOP];
}

/* How many records fit in `room`. `*bytes` is their size, with that of the first that does not. */
static size_t fitting_records(const struct st_trace *trace, size_t room, size_t *bytes)
{
    size_t count = 0;
    for (*bytes = 0; count < trace->record_count; count++) {
        const struct st_trace_record *record = &trace->records[count];
        *bytes +=
            RECORD_BYTES + strlen(record->name) + (record->object ? strlen(record->object) : 0);
        if (*bytes > room)
            break;
    }
    return count;
}

static int by_size(const void *left, const void *right)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return ST_COMPARE(a, b);
}

/* An equal share of what the traces smaller than it leave over. */
static size_t largest_allowed(size_t *sizes, size_t count)
{
    qsort(sizes, count, sizeof *sizes, by_size);
    size_t left = ST_TRACE_BUDGET;
    for (size_t i = 0; i < count; left -= sizes[i++])
        if (sizes[i] > left / (count - i))
            return left / (count - i);
    return SIZE_MAX;
}

static void cut(struct steptrace_profile *profile, struct st_trace *trace, size_t room)
{
    size_t bytes, count = fitting_records(trace, room, &bytes);
    if (count == trace->record_count)
        return;
    profile->cut_records += trace->record_count - count;
    trace->dropped += trace->record_count - count;
    trace->record_count = count;
    trace->sample_count = 0;
    struct st_trace_record *records = realloc(trace->records, ST_MAX(count, 1) * sizeof *records);
    trace->records = records ? records : trace->records;
}

bool st_keep_trace_budget(struct steptrace_profile *profile)
{
    size_t count = profile->loop_count * TRACES_A_LOOP;
    size_t *sizes = calloc(count + 1, sizeof *sizes);
    if (!sizes)
        return false;
    for (size_t i = 0; i < count; i++)
        fitting_records(nth_trace(profile, i), ST_TRACE_BUDGET, &sizes[i]);
    size_t room = largest_allowed(sizes, count);
    free(sizes);
    for (size_t i = 0; room != SIZE_MAX && i < count; i++)
        cut(profile, nth_trace(profile, i), room);
    return true;
}

static struct st_series **series_of(struct st_row *row, bool gpu)
{
    return gpu ? &row->gpu_history : &row->history;
}

static void keep_rows(struct st_loop *loop, bool gpu, uint32_t room)
{
    /* First how many rows of each depth have history, then how many may. */
    uint32_t at_depth[ST_MAX_DEPTH + 1] = {0};
    struct st_row *end = loop->rows + loop->row_count;
    for (struct st_row *row = loop->rows; row < end; row++)
        at_depth[row->depth] += *series_of(row, gpu) != NULL;
    for (size_t depth = 0; depth <= ST_MAX_DEPTH; depth++) {
        at_depth[depth] = ST_MIN(at_depth[depth], room);
        room -= at_depth[depth];
    }
    for (struct st_row *row = loop->rows; row < end; row++) {
        struct st_series **series = series_of(row, gpu);
        if (at_depth[row->depth]) {
            at_depth[row->depth] -= *series != NULL;
        } else {
            free(*series);
            *series = NULL;
        }
    }
}

static void keep_values(struct st_loop *loop, uint32_t room)
{
    for (size_t i = 0; i < loop->value_count; i++) {
        struct st_value *value = &loop->values[i];
        if (room) {
            room -= value->history != NULL;
        } else {
            free(value->history);
            value->history = NULL;
        }
    }
}

/* The self time of a row that leaves goes to its nearest ancestor that stays. */
static void hand_up_self_times(const struct st_loop *loop, struct st_iteration *iteration)
{
    for (uint32_t i = 0; i < iteration->row_count; i++) {
        uint32_t up = iteration->rows[i].row;
        while (up && !loop->rows[up].history)
            up = loop->rows[up].parent;
        const struct st_row_time *heir =
            up == iteration->rows[i].row ? NULL : st_iteration_row(iteration, up);
        if (heir)
            iteration->joined_rows[heir - iteration->rows].self_ns +=
                iteration->joined_rows[i].self_ns;
    }
}

static bool keep_joined_with_history(struct st_loop *loop)
{
    uint32_t *places = calloc(loop->row_count + loop->value_count, sizeof *places);
    if (!places)
        return false;
    for (uint32_t i = 1; i < loop->row_count; i++)
        places[i] = loop->rows[i].history ? i : ST_NONE;
    for (uint32_t i = 0; i < loop->value_count; i++)
        places[loop->row_count + i] = loop->values[i].history ? i : ST_NONE;
    for (size_t i = 0; i < loop->sampled_count; i++) {
        hand_up_self_times(loop, &loop->sampled[i]);
        st_iteration_renumber(&loop->sampled[i],
                              &(struct st_renumbering){places, places + loop->row_count, NULL});
        st_iteration_average(&loop->sampled[i], st_loop_merged_ranks(loop));
    }
    free(places);
    return true;
}

bool st_keep_outer_history(struct st_loop *loop)
{
    keep_rows(loop, false, ST_HISTORY_ROWS + 1); /* the root comes on top of the limit */
    keep_rows(loop, true, ST_HISTORY_ROWS);
    keep_values(loop, ST_HISTORY_VALUES);
    bool all_stay =
        loop->row_count <= ST_HISTORY_ROWS + 1 && loop->value_count <= ST_HISTORY_VALUES;
    return all_stay || !loop->sampled_count || keep_joined_with_history(loop);
}

void st_keep_whole_bands(struct st_loop *loop)
{
    uint64_t ranks = 0;
    for (size_t i = 0; i < loop->bands.count; i++)
        ranks += loop->bands.items[i].ranks;
    if (!ranks || ranks != st_loop_merged_ranks(loop))
        st_loop_forget_bands(loop);
}

void st_keep_no_history(struct st_loop *loop)
{
    keep_rows(loop, false, 0);
    keep_rows(loop, true, 0);
    keep_values(loop, 0);
    loop->history = (struct st_history){0};
    loop->bands.axis = loop->history;
    for (size_t i = 0; i < loop->bands.count; i++)
        memset(loop->bands.items[i].points, 0, sizeof loop->bands.items[i].points);
    st_loop_forget_sample(loop);
}
