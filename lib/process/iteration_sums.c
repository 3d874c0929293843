#include "process/iteration_sums.h"

#include <stdlib.h>

#include "base/order.h"

struct st_row_sums *st_sums_add_row(struct st_iteration_sums *sums, uint32_t row)
{
    if (!ST_RESERVE(sums->rows, sums->row_capacity, row + 1))
        return NULL;
    return sums->rows[row] = st_row_sums_new(row, sums->roomy_histograms);
}

struct st_value_samples *st_sums_samples(struct st_iteration_sums *sums, uint32_t value)
{
    if (!ST_RESERVE(sums->samples, sums->samples_capacity, (size_t)value + 1))
        return NULL;
    if (!st_value_samples_exist(&sums->samples[value])) {
        if (!ST_RESERVE(sums->values.items, sums->values.capacity, sums->values.count + 1))
            return NULL;
        sums->values.items[sums->values.count++] = value;
    }
    return &sums->samples[value];
}

bool st_sums_add_values(struct st_iteration_sums *into, const struct st_iteration_sums *from)
{
    for (size_t i = 0; i < from->values.count; i++) {
        uint32_t value = from->values.items[i];
        struct st_value_samples *samples = st_sums_samples(into, value);
        if (!samples)
            return false;
        st_value_samples_continue(samples, &from->samples[value]);
    }
    return true;
}

/* The row of `into` that takes the time of `from`, with the earlier of their starts. */
static struct st_row_sums *join(struct st_iteration_sums *into, const struct st_row_sums *from,
                                uint64_t start_ns)
{
    struct st_row_sums *row_sums = st_sums_row(into, from->begin.row);
    if (row_sums) {
        st_sums_list(into, row_sums, start_ns);
        row_sums->start_ns = ST_MIN(row_sums->start_ns, start_ns);
        row_sums->shares.has_span |= from->shares.has_span;
    }
    return row_sums;
}

bool st_sums_share(struct st_iteration_sums *inbox, struct st_iteration_sums *worker,
                   bool with_calls)
{
    bool whole = st_sums_add_values(inbox, worker);
    ST_FOR_EACH_LISTED (from, worker) {
        if (!st_row_sums_open_calls(from) && from->ns == from->shares.given_ns)
            continue;
        struct st_row_sums *row_sums = join(inbox, from, from->start_ns);
        if (!row_sums) {
            st_row_sums_forget_calls(from);
            whole = false;
            continue;
        }
        row_sums->ns += from->ns - from->shares.given_ns;
        row_sums->shares.threads += !from->shares.counted;
        row_sums->shares.busiest_ns = ST_MAX(row_sums->shares.busiest_ns, from->ns);
        from->shares.counted = true;
        from->shares.given_ns = from->ns;
        whole &= !with_calls || st_row_sums_hand_over(from, row_sums);
    }
    st_raw_move(&inbox->raw, &worker->raw);
    st_sums_clear_values(worker);
    return whole;
}

bool st_sums_absorb(struct st_iteration_sums *own, struct st_iteration_sums *inbox,
                    uint64_t iteration_start_ns)
{
    bool whole = st_sums_add_values(own, inbox);
    ST_FOR_EACH_LISTED (from, inbox) {
        struct st_row_sums *row_sums =
            join(own, from, ST_MINUS_OR_0(from->start_ns, iteration_start_ns));
        if (!row_sums) {
            st_row_sums_forget_calls(from);
            whole = false;
            continue;
        }
        /* The loop's thread is one more worker if it ran the same path as a plain step. */
        row_sums->shares.threads = from->shares.threads + (st_row_sums_open_calls(row_sums) > 0);
        row_sums->shares.busiest_ns = ST_MAX(row_sums->ns, from->shares.busiest_ns);
        row_sums->ns += from->ns;
        whole &= st_row_sums_hand_over(from, row_sums);
    }
    st_raw_move(&own->raw, &inbox->raw);
    st_sums_clear(inbox);
    return whole;
}

void st_sums_clear_values(struct st_iteration_sums *sums)
{
    for (size_t i = 0; i < sums->values.count; i++)
        sums->samples[sums->values.items[i]] = (struct st_value_samples){0};
    sums->values.count = 0;
}

void st_sums_clear(struct st_iteration_sums *sums)
{
    ST_FOR_EACH_LISTED (row_sums, sums) {
        row_sums->listed = false;
        row_sums->shares = (struct st_shares){0};
    }
    sums->listed = NULL;
    st_sums_clear_values(sums);
    st_raw_clear(&sums->raw);
}

void st_sums_free(struct st_iteration_sums *sums)
{
    for (size_t row = 0; row < sums->row_capacity; row++)
        st_row_sums_free(sums->rows[row]);
    free(sums->rows);
    free(sums->samples);
    free(sums->values.items);
    st_raw_free(&sums->raw);
}
