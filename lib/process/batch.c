/* Which iterations join a batch. */
#include "process/batch.h"

#include <stdlib.h>

/* Learning costs a few iterations' processing, so a shape must first show that it lasts. */
enum { FREE_ATTEMPTS = 2, STREAK_TO_LEARN = 4 };

static void free_columns(struct st_batch *batch)
{
    free(batch->columns.stamps);
    free(batch->columns.offsets_ns);
    free(batch->columns.rows);
    free(batch->columns.buckets);
    free(batch->columns.histograms);
    free(batch->arguments);
}

static bool make_columns(struct st_batch *batch)
{
    const struct st_shape *shape = &batch->shape;
    struct st_columns *columns = &batch->columns;
    size_t slots = shape->call_count + shape->row_count;
    free_columns(batch);
    columns->stride = (shape->length + ST_VECTOR_WIDTH - 1) / ST_VECTOR_WIDTH * ST_VECTOR_WIDTH;
    columns->stamps = st_array_on_lines(ST_COLUMNS * columns->stride, sizeof *columns->stamps);
    columns->offsets_ns = st_array_on_lines(columns->stride, sizeof *columns->offsets_ns);
    columns->rows = st_array_on_lines(shape->row_count, sizeof *columns->rows);
    columns->buckets = st_array_on_lines(slots, sizeof *columns->buckets);
    columns->histograms = st_array_on_lines(slots, sizeof *columns->histograms);
    batch->arguments =
        st_array_on_lines(ST_COLUMNS * shape->argument_count + 1, sizeof *batch->arguments);
    return columns->stamps && columns->offsets_ns && columns->rows && columns->buckets &&
           columns->histograms && batch->arguments &&
           ST_RESERVE(batch->log.entries, batch->log.capacity, shape->entry_count);
}

static uint64_t fingerprint(const st_record *records, size_t length)
{
    uint64_t sum = 0, weighted = length;
    for (size_t i = 0; i < length; i++)
        weighted += sum += records[i].code;
    return weighted;
}

static bool learn_if_lasting(struct st_lane *lane, const st_record *records, size_t length)
{
    struct st_batch *batch = lane->batch;
    uint64_t print = fingerprint(records, length);
    uint64_t streak = batch->other_streak =
        print == batch->other_fingerprint ? batch->other_streak + 1 : 1;
    batch->other_fingerprint = print;

    /* While shapes cannot be learnt, they are tried ever more rarely. */
    bool is_free = !batch->shape.length && batch->attempts < FREE_ATTEMPTS;
    if (!is_free && streak != (uint64_t)STREAK_TO_LEARN << batch->failures)
        return false;
    batch->attempts += is_free;
    st_batch_settle(lane, false);
    if (!st_shape_learn(&batch->shape, lane, records, length) || !make_columns(batch))
        batch->shape.length = 0;
    batch->failures = batch->shape.length || is_free ? 0 : batch->failures + 1;
    return batch->shape.length > 0;
}

static void adopt_rate(struct st_batch *batch, uint64_t rate)
{
    batch->rate = rate;
    batch->columns.shift = rate >> 32 ? 32 - __builtin_clzll(rate) : 0;
    batch->columns.scale = (uint32_t)(rate >> batch->columns.shift);
}

/* A batch ends on a multiple of its size, and so lies within one point of the history. */
static bool is_complete(const struct st_batch *batch)
{
    size_t count = batch->columns.count;
    uint64_t next = count ? batch->iterations[count - 1] + 1 : 1;
    return count == ST_COLUMNS || (next % ST_COLUMNS == 0 && next - batch->iterations[0] == count);
}

/* Arguments step aside for the time before them, so that the kernel sees nothing but times. */
static bool capture(struct st_batch *batch, st_record *records, size_t column)
{
    const struct st_shape *shape = &batch->shape;
    uint64_t *arguments = &batch->arguments[column * shape->argument_count];
    for (size_t i = 0; i < shape->argument_count; i++) {
        st_record *record = &records[shape->arguments[i].at];
        arguments[i] = record->stamp;
        record->stamp = record[-1].stamp;
    }
    if (batch->kernels->capture(shape, records,
                                &batch->columns.stamps[column * batch->columns.stride]))
        return true;
    for (size_t i = 0; i < shape->argument_count; i++)
        records[shape->arguments[i].at].stamp = arguments[i];
    return false;
}

static bool add(struct st_lane *lane, st_record *records, size_t length, uint64_t rate)
{
    struct st_batch *batch = lane->batch;
    if (length != batch->shape.length || records->code != batch->shape.first_code)
        return false;
    /* This iteration follows, whether or not it joins. */
    if (is_complete(batch) || rate != batch->rate) {
        st_batch_settle(lane, true);
        adopt_rate(batch, rate);
    }
    return capture(batch, records, batch->columns.count);
}

bool st_batch_offer(struct st_lane *lane, st_record *records, size_t length, uint64_t rate)
{
    uint64_t ticks = records[length - 1].stamp - records->stamp;
    if (ticks >= ST_COLUMNS_MOST_TICKS || st_ticks_to_ns(ticks, rate) >= ST_COLUMNS_LONGEST)
        return false;
    if (!lane->batch) {
        if (!(lane->batch = calloc(1, sizeof *lane->batch)))
            return false;
        lane->batch->kernels = lane->account->ledger->rules.kernels;
    }
    return add(lane, records, length, rate) ||
           (learn_if_lasting(lane, records, length) && add(lane, records, length, rate));
}

void st_batch_commit(struct st_batch *batch, uint64_t iteration, uint64_t start_ns)
{
    batch->iterations[batch->columns.count] = iteration;
    batch->starts_ns[batch->columns.count++] = start_ns;
    batch->other_streak = 0;
}

void st_batch_free(struct st_batch *batch)
{
    if (!batch)
        return;
    st_shape_free(&batch->shape);
    st_log_free(&batch->log);
    free_columns(batch);
    free(batch);
}
