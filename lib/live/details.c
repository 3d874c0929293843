#include "live/details.h"

#include "base/array.h"
#include "profile/rebuild.h"

static bool open_piece(const struct st_details *details, enum st_piece_kind kind, uint32_t index,
                       struct st_wire *wire)
{
    const struct st_piece *piece =
        st_pieces_find(details->pieces, (struct st_piece_key){kind, details->index, index});
    if (piece)
        *wire = st_piece_wire(details->pieces, piece, details->profile);
    return piece != NULL;
}

/* Gives the totals the shape of a histogram of a few more or fewer calls. */
static bool fit_buckets(struct st_distribution *into, const struct st_distribution *shape)
{
    if (!into->count)
        return true;
    if (!shape->count)
        return st_rebuild_buckets(into, &(struct st_percentile){50, st_distribution_mean(into)}, 1);
    uint32_t first = st_bucket_of(into->min), last = st_bucket_of(into->max);
    if (!st_distribution_cover(into, first, last))
        return false;
    uint64_t seen = 0, given = 0;
    for (uint32_t i = 0; i < shape->bucket_count; i++) {
        if (!shape->buckets[i])
            continue;
        seen += shape->buckets[i];
        uint64_t due = ((st_wide)seen * into->count + shape->count / 2) / shape->count;
        uint32_t bucket = ST_MIN(ST_MAX(shape->first_bucket + i, first), last);
        into->buckets[bucket - into->first_bucket] += due - given;
        given = due;
    }
    return true;
}

/* The history can reach only as far as every series does. */
struct reach {
    uint64_t iterations;
    bool is_exact; /* all series are of the totals' moment */
    unsigned width_bits;
};

static void note_reach(struct reach *reach, const struct st_loop *loop,
                       const struct st_series *series, uint64_t count, uint64_t total_count)
{
    if (!series)
        return;
    uint64_t after_last = series->last_iteration + 1, first = loop->history.first_iteration;
    reach->width_bits = ST_MAX(reach->width_bits, series->width_bits);
    reach->is_exact &= count == total_count;
    if (count < total_count)
        reach->iterations = ST_MIN(reach->iterations, ST_MINUS_OR_0(after_last, first));
}

static bool add_row(const struct st_details *details, uint32_t index, struct reach *reach)
{
    struct st_row *row = &details->loop->rows[details->rows[index]];
    struct st_figures shapes = {0}, *figures = &row->figures;
    struct st_wire wire = {0};
    if (open_piece(details, ST_PIECE_ROW, index, &wire)) {
        st_wire_distribution(&wire, &shapes.call);
        st_wire_distribution(&wire, &shapes.iteration);
        st_wire_distribution(&wire, &shapes.gpu.call);
        st_wire_series(&wire, &row->history, true);
    }
    note_reach(reach, details->loop, row->history, shapes.iteration.count,
               figures->iteration.count);
    bool ok = !wire.failed && fit_buckets(&figures->call, &shapes.call) &&
              fit_buckets(&figures->iteration, &shapes.iteration) &&
              fit_buckets(&figures->gpu.call, &shapes.gpu.call);
    st_figures_free(&shapes);
    return ok;
}

static bool add_value(const struct st_details *details, uint32_t index, struct reach *reach)
{
    struct st_value *value = &details->loop->values[details->values[index]];
    struct st_wire wire;
    if (!open_piece(details, ST_PIECE_VALUE, index, &wire))
        return true;
    uint64_t samples = st_wire_integer(&wire, 0, ST_MAX_COUNT);
    st_wire_series(&wire, &value->history, false);
    note_reach(reach, details->loop, value->history, samples, value->samples.count);
    return !wire.failed;
}

static bool fit_series(struct st_series **series, const struct st_history *history)
{
    if (!*series)
        return true;
    unsigned shift = __builtin_ctzll(history->width) - (*series)->width_bits;
    struct st_series *copy =
        history->points ? st_series_copy(*series, ST_HISTORY_POINTS, shift) : NULL;
    free(*series);
    *series = copy;
    if (copy)
        st_series_close_filled_gaps(copy);
    for (uint32_t i = 0; copy && i < ST_HISTORY_POINTS; i++) {
        struct st_point *point = &copy->points[i];
        uint64_t start = history->first_iteration + i * history->width;

        if (i >= history->points)
            *point = (struct st_point){0};
        else if (point->after_max - 1 - start >= history->width)
            point->after_max = 0;
    }

    return copy || !history->points;
}

static bool add_history(const struct st_details *details)
{
    struct st_loop *loop = details->loop;
    struct reach reach = {loop->implicit ? 0 : loop->ended, true, 0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < details->row_count; i++)
        ok = details->rows[i] == ST_NONE || add_row(details, i, &reach);
    for (uint32_t i = 0; ok && i < details->value_count; i++)
        ok = details->values[i] == ST_NONE || add_value(details, i, &reach);
    if (!ok)
        return false;
    while (reach.iterations && (reach.iterations - 1) >> reach.width_bits >= ST_HISTORY_POINTS)
        reach.width_bits++;
    uint64_t width = loop->history.width = UINT64_C(1) << reach.width_bits;
    loop->history.points =
        loop->rows[0].history ? (reach.iterations + (reach.is_exact ? width - 1 : 0)) / width : 0;
    for (size_t i = 0; ok && i < loop->row_count; i++)
        ok = fit_series(&loop->rows[i].history, &loop->history);
    for (size_t i = 0; ok && i < loop->value_count; i++)
        ok = fit_series(&loop->values[i].history, &loop->history);
    return ok;
}

/* Whether the totals hold it. Threads that share a loop end its iterations in any order. */
static bool is_counted(const struct st_loop *loop, const struct st_iteration *iteration)
{
    return iteration->number - loop->history.first_iteration < loop->ended + loop->unfinished &&
           iteration->duration_ns <= loop->rows[0].figures.call.max &&
           st_iteration_row(iteration, 0);
}

/* A sample lists each row and tally once, and only those with history. */
static bool trim_sampled(struct st_iteration *iteration, const struct st_loop *loop,
                         uint32_t *listed_in, uint32_t mark)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < iteration->row_count; i++) {
        uint32_t row = iteration->rows[i].row;
        if (!loop->rows[row].history || listed_in[row] == mark)
            return false;
        listed_in[row] = mark;
    }
    for (uint32_t i = 0; i < iteration->tally_count; i++) {
        struct st_tally tally = iteration->tallies[i];
        uint32_t *listed =
            &listed_in[loop->row_count + tally.index + (tally.is_quantity ? loop->value_count : 0)];
        if (*listed != mark && (tally.is_quantity || loop->values[tally.index].history))
            iteration->tallies[kept++] = tally;
        *listed = mark;
    }
    iteration->tally_count = kept;
    return true;
}

static bool add_sampled(const struct st_details *details, const struct st_renumbering *to,
                        struct st_wire *wire, uint32_t *listed_in)
{
    struct st_loop *loop = details->loop;
    for (size_t left = st_wire_length(wire, 0, ST_SAMPLED_A_PIECE); left && !wire->failed; left--) {
        struct st_iteration *iteration = &loop->sampled[loop->sampled_count];
        st_wire_iteration(wire, iteration);
        if (!wire->failed)
            st_iteration_renumber(iteration, to);
        if (!wire->failed && is_counted(loop, iteration) &&
            trim_sampled(iteration, loop, listed_in + 1, ++*listed_in))
            loop->sampled_count++;
        else
            st_iteration_free(iteration);
    }
    return !wire->failed;
}

static bool add_sample(const struct st_details *details, const struct st_renumbering *to)
{
    struct st_loop *loop = details->loop;
    /* A count of iterations, and then the last in which each row and tally was listed. */
    uint32_t *listed_in =
        calloc(1 + loop->row_count + loop->value_count + ST_MOST_QUANTITIES, sizeof *listed_in);
    bool ok = listed_in && (loop->sampled = calloc(ST_SAMPLED, sizeof *loop->sampled));
    struct st_wire wire;
    for (uint32_t i = 0; ok && i < ST_SAMPLED / ST_SAMPLED_A_PIECE; i++)
        ok = !open_piece(details, ST_PIECE_SAMPLED, i, &wire) ||
             add_sampled(details, to, &wire, listed_in);
    free(listed_in);
    if (!ok)
        return false;
    st_iterations_sort(loop->sampled, loop->sampled_count);
    size_t kept = 0;
    for (size_t i = 0; i < loop->sampled_count; i++) {
        struct st_iteration iteration = loop->sampled[i];
        if (kept < st_loop_iterations(loop) &&
            (!kept || loop->sampled[kept - 1].number != iteration.number))
            loop->sampled[kept++] = iteration;
        else
            st_iteration_free(&iteration);
    }
    if (!(loop->sampled_count = kept))
        st_loop_forget_sample(loop);
    return true;
}

static bool is_kept(const struct st_outliers *outliers, uint64_t number)
{
    for (size_t i = 0; i < outliers->kept_count; i++)
        if (outliers->kept[i].whole.number == number)
            return true;
    return false;
}

static void add_outliers(const struct st_details *details, struct st_wire *wire,
                         const struct st_renumbering *to)
{
    struct st_outliers found = {0}, *into = &details->loop->outliers;
    st_wire_outliers(wire, &found);
    st_outliers_set_rank(&found, details->profile->run.rank);
    if (!wire->failed)
        st_outliers_renumber(&found, to);
    for (size_t i = 0; !wire->failed && i < found.kept_count; i++) {
        const struct st_outlier *outlier = &found.kept[i];
        if (is_counted(details->loop, &outlier->whole) && !is_kept(into, outlier->whole.number))
            wire->failed = !st_outliers_keep(into, outlier);
    }
    for (size_t i = 0; !wire->failed && i < found.stutter_count; i++)
        wire->failed = !st_outliers_count(into, &found.stutters[i]);
    for (size_t i = 0; !wire->failed && i < found.stretch_count; i++)
        st_outliers_keep_stretch(into, &found.stretches[i]);
    st_outliers_free(&found);
}

static bool add_slow_iterations(const struct st_details *details, const struct st_renumbering *to)
{
    struct st_loop *loop = details->loop;
    struct st_wire wire = {0};
    for (uint32_t i = 0; i < ST_OUTLIERS && !wire.failed; i++)
        if (open_piece(details, ST_PIECE_OUTLIER, i, &wire))
            add_outliers(details, &wire, to);
    if (!wire.failed && open_piece(details, ST_PIECE_STUTTERS, 0, &wire)) {
        add_outliers(details, &wire, to);
        add_outliers(details, &wire, to);
        st_wire_memory(&wire, &loop->memory);
    }
    if (loop->memory)
        loop->memory->rank = details->profile->run.rank;
    return !wire.failed;
}

bool st_details_add(const struct st_details *details)
{
    uint32_t quantities[ST_MOST_QUANTITIES];
    for (uint32_t i = 0; i < ST_MOST_QUANTITIES; i++)
        quantities[i] = i < details->profile->quantity_count ? i : ST_NONE;
    const struct st_renumbering to = {details->rows, details->values, quantities};
    return add_history(details) && (!details->loop->history.points || add_sample(details, &to)) &&
           (!details->loop->outliers.judged || add_slow_iterations(details, &to));
}
