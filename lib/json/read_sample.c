/* The `sampled` columns of a loop, its rows and its values. */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "json/read_parts.h"

/* Arrays grow an element at a time, so each has room up to the next power of two. */
static bool make_room(void *items_address, uint32_t count, size_t size)
{
    size_t capacity = count;
    return (count & (count - 1)) || st_array_grow(items_address, &capacity, count + 1, size);
}

/* With a column too short, or a row missing from it, ranks would seem idle. So all of it goes. */
static struct st_node load_column(const struct st_node *node, const char *key, struct st_loop *loop)
{
    struct st_node column = st_read_array(node, key);
    if (column.json && st_read_length(&column) != loop->sampled_count)
        st_loop_forget_sample(loop);
    return column;
}

static void load_tallies(const struct st_node *node, const char *key, struct st_loop *loop,
                         struct st_tally tally)
{
    struct st_node column = load_column(node, key, loop);
    ST_FOR_EACH (cell, &column) {
        tally.sum = st_read_number(&cell, NULL, -ST_MAX_SUM, ST_MAX_SUM, NAN);
        if (isnan(tally.sum) || cell.index >= loop->sampled_count)
            continue;
        struct st_iteration *iteration = &loop->sampled[cell.index];
        if (make_room(&iteration->tallies, iteration->tally_count, sizeof tally))
            iteration->tallies[iteration->tally_count++] = tally;
        else
            st_read_no_memory(node);
    }
}

static void load_quantities(const struct st_node *sample, struct st_loop *loop)
{
    const struct steptrace_profile *profile = sample->reader->profile;
    struct st_node all = st_read_object(sample, "quantities");
    for (uint32_t i = 0; i < profile->quantity_count; i++)
        load_tallies(&all, profile->quantities[i].name, loop,
                     (struct st_tally){i, .is_quantity = true});
}

static void load_lost_cpu(const struct st_node *sample, struct st_loop *loop)
{
    struct st_node times = load_column(sample, "max_preempted_ns", loop);
    struct st_node ranks = load_column(sample, "max_preempted_rank", loop);
    struct st_node rank = st_read_first(&ranks);
    ST_FOR_EACH (time, &times) {
        if (time.index < loop->sampled_count && st_read_has(&rank, NULL))
            loop->sampled[time.index].lost =
                (struct st_lost_cpu){st_read_number(&time, NULL, 0, ST_MAX_SUM, 0),
                                     st_read_integer(&rank, NULL, ST_MAX_RANK, 0)};
        st_read_next(&rank);
    }
}

void st_read_sample(const struct st_node *node, struct st_loop *loop)
{
    struct st_node sample = st_read_object(node, "sampled");
    struct st_node numbers = st_read_array(&sample, "iteration");
    size_t count = st_read_length(&numbers);
    if (!count || count > ST_SAMPLED)
        return;
    if (!(loop->sampled = calloc(count, sizeof *loop->sampled))) {
        st_read_no_memory(node);
        return;
    }
    loop->sampled_count = count;
    struct st_node durations = st_read_array(&sample, "duration_ns");
    struct st_node duration = st_read_first(&durations);
    bool fits = true;
    ST_FOR_EACH (number, &numbers) {
        struct st_iteration *iteration = &loop->sampled[number.index];
        iteration->number = st_read_integer(&number, NULL, ST_MAX_COUNT, 0);
        iteration->duration_ns = st_read_amount(&duration, NULL, UINT64_MAX, 0);
        fits &= st_read_has(&duration, NULL) &&
                (!number.index || iteration->number > iteration[-1].number);
        st_read_next(&duration);
    }
    if (!fits)
        st_loop_forget_sample(loop);
    load_quantities(&sample, loop);
    load_lost_cpu(&sample, loop);
}

enum { TOTAL, SELF, WORK, LEAST, MOST, SLOWEST, COLUMNS };

static double load_time(const struct st_node *cell, double absent)
{
    return st_read_number(cell, NULL, 0, (double)ST_MAX_RANK * (double)UINT64_MAX, absent);
}

static bool add_row(struct st_iteration *iteration, uint32_t row, const struct st_node *cells,
                    bool is_joined)
{
    uint32_t at = iteration->row_count;
    if (!make_room(&iteration->rows, at, sizeof *iteration->rows) ||
        (is_joined && !make_room(&iteration->joined_rows, at, sizeof *iteration->joined_rows)))
        return false;
    double ns = load_time(&cells[TOTAL], 0), self_ns = load_time(&cells[SELF], ns);
    iteration->rows[iteration->row_count++] = (struct st_row_time){row, (float)ns, (float)self_ns};
    if (is_joined)
        iteration->joined_rows[at] =
            (struct st_joined_row){ns,
                                   self_ns,
                                   load_time(&cells[WORK], ns),
                                   load_time(&cells[LEAST], 0),
                                   load_time(&cells[MOST], 0),
                                   st_read_integer(&cells[SLOWEST], NULL, ST_MAX_RANK, 0)};
    return true;
}

void st_read_sampled_row(const struct st_node *node, struct st_loop *loop, uint32_t row)
{
    static const char *const keys[COLUMNS] = {"total_ns", "self_ns", "work_ns",
                                              "min_ns",   "max_ns",  "max_rank"};
    if (!loop->sampled_count || !loop->rows[row].history)
        return;
    struct st_node sampled = st_read_object(node, "sampled"), columns[COLUMNS], cells[COLUMNS];
    bool is_joined = st_loop_merged_ranks(loop) > 0;
    for (int i = 0; i < COLUMNS; i++) {
        columns[i] = load_column(&sampled, keys[i], loop);
        cells[i] = st_read_first(&columns[i]);
        if (i >= LEAST && sampled.json && is_joined != (columns[i].json != NULL))
            st_loop_forget_sample(loop);
    }
    for (size_t at = 0; at < loop->sampled_count && st_read_ok(node); at++) {
        if (st_read_has(&cells[TOTAL], NULL) && !add_row(&loop->sampled[at], row, cells, is_joined))
            st_read_no_memory(node);
        for (int i = 0; i < COLUMNS; i++)
            st_read_next(&cells[i]);
    }
}

void st_read_sampled_value(const struct st_node *node, struct st_loop *loop, uint32_t value)
{
    if (loop->sampled_count && loop->values[value].history)
        load_tallies(node, "sampled", loop, (struct st_tally){.index = value});
}

static bool average(struct st_iteration *iteration, uint64_t ranks)
{
    if (!(iteration->joined_tallies = calloc(iteration->tally_count + 1, sizeof(double))))
        return false;
    for (uint32_t i = 0; i < iteration->tally_count; i++)
        iteration->joined_tallies[i] = iteration->tallies[i].sum;
    st_iteration_average(iteration, ranks);
    return true;
}

void st_read_end_of_sample(const struct st_node *node, struct st_loop *loop)
{
    struct st_node sample = st_read_object(node, "sampled");
    uint64_t ranks = st_loop_merged_ranks(loop);
    if (st_read_integer(&sample, "ranks", ST_MAX_RANK, 0) != ranks ||
        loop->sampled_count > st_loop_iterations(loop))
        st_loop_forget_sample(loop);
    for (size_t i = 0; i < loop->sampled_count; i++) {
        if (!st_iteration_row(&loop->sampled[i], 0))
            st_loop_forget_sample(loop);
        else if (ranks && !average(&loop->sampled[i], ranks))
            st_read_no_memory(node);
    }
}
