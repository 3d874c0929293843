#include "runtime/live_details.h"

#include "base/hash.h"
#include "process/shared/streak.h"
#include "process/thread/thread_loop.h"
#include "runtime/live_figures.h"
#include "runtime/state.h"

/* The put_ functions return the wire with the piece, or NULL if the file has it as it is now. */
struct piece {
    struct st_live_file *file;
    struct st_piece_key key;
    struct st_loop_state *loop_state;
    uint64_t signature;
};

static struct st_wire *begin_if_news(struct piece *piece, uint64_t signature)
{
    piece->signature = signature;
    return st_live_file_has(piece->file, piece->key, signature) ? NULL : st_live_begin_piece();
}

static struct st_wire *put_outlier(struct piece *piece)
{
    struct st_outlier *outlier = &piece->loop_state->watch->outliers.kept[piece->key.index];
    struct st_wire *wire = begin_if_news(piece, outlier->whole.number);
    if (wire)
        st_wire_outliers(wire, &(struct st_outliers){.kept = outlier, .kept_count = 1});
    return wire;
}

/* The latest outliers wait in the streak, and have yet to be counted in the stutters. */
static struct st_wire *put_stutters(struct piece *piece)
{
    struct st_loop_state *loop_state = piece->loop_state;
    struct st_wire *wire = begin_if_news(piece, loop_state->begun);
    if (!wire)
        return NULL;
    struct st_outliers counted = loop_state->watch->outliers, latest = {0};
    counted.kept_count = 0;
    wire->failed |= !st_streak_enter(&loop_state->watch->streak, &latest);
    st_wire_outliers(wire, &counted);
    st_wire_outliers(wire, &latest);
    st_wire_memory(wire, &loop_state->memory);
    st_outliers_free(&latest);
    return wire;
}

static struct st_wire *put_row_details(struct piece *piece)
{
    struct st_loop_state_row *row = &piece->loop_state->rows[piece->key.index];
    for (size_t i = st_live_find_runners(piece->loop_state, &st_runtime.live.wire); i-- > 0;)
        st_thread_loop_publish_row(st_runtime.live.runners[i], piece->key.index);
    uint64_t calls = row->window.call.count + row->window.gpu.call.count +
                     (row->closed ? row->closed->call.count + row->closed->gpu.call.count : 0);
    struct st_wire *wire = calls ? begin_if_news(piece, calls) : NULL;
    if (!wire)
        return NULL;
    struct st_figures pooled = {0}, *figures = row->closed ? &pooled : &row->window;
    if (row->closed)
        wire->failed |=
            !st_figures_merge(&pooled, row->closed) || !st_figures_merge(&pooled, &row->window);
    st_wire_distribution(wire, &figures->call);
    st_wire_distribution(wire, &figures->iteration);
    st_wire_distribution(wire, &figures->gpu.call);
    st_wire_series(wire, &row->history, true);
    st_figures_free(&pooled);
    return wire;
}

static struct st_wire *put_value_details(struct piece *piece)
{
    struct st_loop_state_value *value = &piece->loop_state->values[piece->key.index];
    uint64_t samples = value->in[ST_SCOPE_RUN].samples.count;
    struct st_wire *wire = value->history ? begin_if_news(piece, samples) : NULL;
    if (wire) {
        st_wire_integer(wire, samples, ST_MAX_COUNT);
        st_wire_series(wire, &value->history, false);
    }
    return wire;
}

static struct st_wire *put_sampled(struct piece *piece)
{
    const struct st_watch *watch = piece->loop_state->watch;
    size_t first = (size_t)piece->key.index * ST_SAMPLED_A_PIECE;
    size_t count = ST_MIN(watch->sampled_count - first, ST_SAMPLED_A_PIECE);
    uint64_t signature = count;
    for (size_t i = 0; i < count; i++)
        signature = st_hash_word(signature ^ watch->sampled[first + i].number);
    struct st_wire *wire = begin_if_news(piece, signature);
    if (wire)
        st_wire_length(wire, count, ST_SAMPLED_A_PIECE);
    for (size_t i = 0; wire && i < count; i++)
        st_wire_iteration(wire, &watch->sampled[first + i]);
    return wire;
}

static size_t count_pieces(const struct st_loop_state *loop_state, enum st_piece_kind kind)
{
    const struct st_watch *watch = loop_state->watch;
    switch (kind) {
    case ST_PIECE_OUTLIER:
        return watch ? watch->outliers.kept_count : 0;
    case ST_PIECE_STUTTERS:
        return watch != NULL;
    case ST_PIECE_ROW:
        return loop_state->row_index.count;
    case ST_PIECE_VALUE:
        return loop_state->value_index.count;
    default:
        return watch ? (watch->sampled_count + ST_SAMPLED_A_PIECE - 1) / ST_SAMPLED_A_PIECE : 0;
    }
}

/* Takes each loop's pieces of these kinds, from the cursor on. False if the time ran out. */
static bool sweep(struct st_live_file *file, struct st_piece_key *cursor, uint32_t first_kind,
                  uint32_t last_kind, uint64_t until_ns)
{
    static struct st_wire *(*const put[ST_PIECE_KINDS])(struct piece *) = {
        [ST_PIECE_OUTLIER] = put_outlier,
        [ST_PIECE_STUTTERS] = put_stutters,
        [ST_PIECE_ROW] = put_row_details,
        [ST_PIECE_VALUE] = put_value_details,
        [ST_PIECE_SAMPLED] = put_sampled};
    const struct st_run_state *run_state = &st_runtime.run_state;
    for (; cursor->loop < run_state->loop_count; cursor->loop++, cursor->kind = first_kind) {
        struct st_loop_state *loop_state = run_state->loops[cursor->loop];
        for (cursor->kind = ST_MAX(cursor->kind, first_kind); cursor->kind <= last_kind;
             cursor->kind++, cursor->index = 0) {
            while (cursor->index < count_pieces(loop_state, cursor->kind)) {
                struct piece piece = {file, *cursor, loop_state, 0};
                const struct st_wire *wire = put[cursor->kind](&piece);
                if (wire)
                    st_live_file_store(file, piece.key, piece.signature, wire);
                if ((++cursor->index % 32 == 0 || wire) && st_system_ns(CLOCK_MONOTONIC) > until_ns)
                    return false;
            }
        }
    }
    return true;
}

bool st_live_details_store(struct st_live_file *file, uint64_t until_ns)
{
    struct st_live *live = &st_runtime.live;
    static const uint32_t kinds[ST_LIVE_ROUNDS + 1] = {ST_PIECE_OUTLIER, ST_PIECE_ROW,
                                                       ST_PIECE_SAMPLED, ST_PIECE_KINDS};
    /* This would lengthen the totals' pause by half. */
    if (live->run_is_used)
        st_live_describe_run();
    /* They take turns to go first, so that a long one holds up no other. */
    for (size_t i = 0; i < ST_LIVE_ROUNDS; i++) {
        size_t round = live->turns++ % ST_LIVE_ROUNDS;
        if (!sweep(file, &live->rounds[round], kinds[round], kinds[round + 1] - 1, until_ns))
            return true;
    }
    live->turns = 0;
    return false;
}
