/* Entering a batch's iterations in the tally and the journal. */
#include "process/batch.h"
#include "process/guard.h"

static const uint64_t *arguments_of(const struct st_batch *batch, size_t column)
{
    return &batch->arguments[column * batch->shape.argument_count];
}

static void enter_history(struct st_account *account, const struct st_batch *batch)
{
    size_t count = batch->columns.count;
    uint64_t first = batch->iterations[0], last = batch->iterations[count - 1];
    uint32_t point = st_journal_point(account, last);
    int width_bits = __builtin_ctzll(account->history.width);

    for (size_t i = 0; i < batch->shape.row_count; i++) {
        const struct st_column_row *row = &batch->columns.rows[i];
        struct st_series *series = account->rows[batch->shape.rows[i].row].history;
        if (!series)
            continue;
        if (first >> width_bits == point) {
            /* The slowest is looked for only if it can matter. */
            size_t slowest = 0;
            while (row->max >= series->points[point].max && row->ns.of[slowest] != row->max)
                slowest++;
            st_point_merge(&series->points[point],
                           &(struct st_point){count, row->sum, row->min, row->max,
                                              batch->iterations[slowest] + 1});
        } else {
            for (size_t column = 0; column < count; column++) {
                double ns = row->ns.of[column];
                st_point_merge(&series->points[batch->iterations[column] >> width_bits],
                               &(struct st_point){1, ns, ns, ns, batch->iterations[column] + 1});
            }
        }
        st_series_note_iteration(series, first);
        if (count > 1) {
            /* The numbers between are other threads', whose batches may still be to come. */
            st_series_note_gap(series, 1);
            series->last_iteration = ST_MAX(series->last_iteration, last);
        }
    }
}

/* The lane's sheet is free: its next iteration begins only after the batch has been settled. */
static bool enter_arguments(struct st_lane *lane, size_t column, struct st_guard *guard)
{
    const struct st_batch *batch = lane->batch;
    const uint64_t *arguments = arguments_of(batch, column);
    bool whole = true;
    for (size_t i = 0; i < batch->shape.argument_count; i++) {
        const struct st_shape_argument *argument = &batch->shape.arguments[i];
        if (argument->op == ST_OP_BYTES) {
            st_figures_add_sums(lane->tally.rows[argument->target],
                                &(struct st_sums){.bytes = arguments[i], .has_bytes = true});
            continue;
        }
        struct st_samples *samples = st_sheet_samples(&lane->sheet, argument->target);
        st_guard_admit(guard, lane->account->ledger, arguments[i]);
        if (samples)
            st_samples_take(samples, argument->op == ST_OP_SET, arguments[i]);
        whole &= samples != NULL;
    }
    st_journal_enter_values(lane->account, &lane->sheet, batch->iterations[column]);
    st_sheet_clear_values(&lane->sheet);
    return whole;
}

static void write_log(struct st_batch *batch, size_t column)
{
    const uint64_t *arguments = arguments_of(batch, column);
    for (size_t i = 0; i < batch->shape.entry_count; i++) {
        const struct st_shape_entry *from = &batch->shape.entries[i];
        struct st_log_entry entry = from->entry;
        entry.ns = batch->starts_ns[column] + batch->columns.offsets_ns[from->at].of[column];
        entry.argument = from->argument == ST_NONE ? 0 : arguments[from->argument];
        st_log_append(&batch->log, &entry);
    }
}

static void note_last_times(struct st_account *account, const struct st_batch *batch, size_t column)
{
    for (size_t i = 0; i < batch->shape.row_count; i++)
        st_journal_note_last_time(account, batch->shape.rows[i].row,
                                  batch->columns.rows[i].ns.of[column]);
}

/* Only the traces that will be kept are ever written out. */
static void enter_traces(struct st_account *account, struct st_batch *batch, bool more_follow)
{
    const struct st_column_row *root = batch->columns.rows;
    size_t count = batch->columns.count;
    if (more_follow && !st_journal_is_among_slowest(account, root->max))
        return;
    for (size_t column = 0; column < count; column++) {
        struct st_ended_iteration ended = {batch->iterations[column], batch->starts_ns[column],
                                           root->ns.of[column], true};
        /* Another thread may have ended a later iteration while this one waited. */
        bool is_last = !more_follow && column == count - 1 &&
                       (!account->last || account->last->iteration < ended.number);
        if (!is_last && !st_journal_is_among_slowest(account, ended.duration_ns))
            continue;
        write_log(batch, column);
        st_journal_keep_trace(account, &ended, &batch->log, is_last);
        if (is_last)
            note_last_times(account, batch, column);
    }
}

void st_batch_settle(struct st_lane *lane, bool more_follow)
{
    struct st_batch *batch = lane->batch;
    if (!batch || !batch->columns.count)
        return;
    struct st_account *account = lane->account;
    batch->kernels->measure(&batch->shape, &batch->columns);

    struct st_guard guard;
    bool whole = true;
    st_guard_enter(&guard, account->ledger);
    st_lock(&account->lock);
    account->ended += batch->columns.count;
    enter_history(account, batch);
    for (size_t column = 0; batch->shape.argument_count && column < batch->columns.count; column++)
        whole &= enter_arguments(lane, column, &guard);
    enter_traces(account, batch, more_follow);
    st_unlock(&account->lock);
    st_guard_leave(&guard);

    if (!whole)
        st_account_limit(account, ST_LIMIT_MEMORY, batch->iterations[0]);
    batch->columns.count = 0;
}
