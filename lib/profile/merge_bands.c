/* Adds a rank to its band, or the bands of one merge to those of another. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "profile/keep.h"
#include "profile/merge_loop.h"

static void add_load(struct st_load *into, const struct st_load *from)
{
    into->iterations += from->iterations;
    into->work_ns += from->work_ns;
    into->wait_ns += from->wait_ns;
    into->most_ns = fmax(into->most_ns, from->most_ns);
}

/* 2^shift points of `from` make one of `into`. */
static void add_band(struct st_band *into, const struct st_band *from, int shift)
{
    if (!from->ranks)
        return;
    if (!into->ranks || from->whole.most_ns > into->whole.most_ns ||
        (from->whole.most_ns == into->whole.most_ns && from->slowest_rank < into->slowest_rank))
        into->slowest_rank = from->slowest_rank;
    into->ranks += from->ranks;
    add_load(&into->whole, &from->whole);
    for (uint64_t i = 0; i < ST_BAND_POINTS; i++)
        add_load(&into->points[i >> shift], &from->points[i]);
}

static void move_band(struct st_bands *bands, size_t from, size_t to, int shift)
{
    struct st_band moved = bands->items[from];
    bands->items[from] = (struct st_band){0};
    add_band(&bands->items[to], &moved, shift);
}

static void widen_bands(struct st_loop *loop)
{
    struct st_bands *bands = &loop->bands;
    for (size_t i = 1; i < bands->count; i++)
        move_band(bands, i, i / 2, 0);
    for (struct st_row *row = loop->rows; row < loop->rows + loop->row_count; row++) {
        for (size_t i = 1; row->band_ns && i < bands->count; i++) {
            row->band_ns[i / 2] += row->band_ns[i];
            row->band_ns[i] = 0;
        }
    }
    bands->count = (bands->count + 1) / 2;
    bands->width *= 2;
}

/* Returns by how many doublings the points are then wider than those offered. */
static int fit_axis(struct st_bands *bands, const struct st_history *offered)
{
    struct st_history *axis = &bands->axis;
    if (!offered->points)
        return 0;
    if (!axis->points)
        *axis = *offered;
    for (; axis->width < offered->width; axis->width *= 2) {
        for (size_t i = 0; i < bands->count; i++)
            move_band(bands, i, i, 1);
        axis->points = (axis->points + 1) / 2;
    }
    int shift = __builtin_ctzll(axis->width / offered->width);
    axis->points = ST_MAX(axis->points, (((uint64_t)offered->points - 1) >> shift) + 1);
    return shift;
}

static bool make_room(struct st_loop *loop, uint64_t width, uint64_t last_rank)
{
    struct st_bands *bands = &loop->bands;
    bands->width = ST_MAX(bands->width, 1);
    while (bands->width < width || last_rank / bands->width >= ST_BANDS)
        widen_bands(loop);
    size_t count = last_rank / bands->width + 1;
    if (count <= bands->count)
        return true;
    struct st_band *items = reallocarray(bands->items, count, sizeof *items);
    if (!items)
        return false;
    memset(items + bands->count, 0, (count - bands->count) * sizeof *items);
    bands->items = items;
    bands->count = count;
    return true;
}

static bool add_time(struct st_row *row, size_t band, double ns)
{
    if (!row->band_ns && !(row->band_ns = calloc(ST_BANDS, sizeof *row->band_ns)))
        return false;
    row->band_ns[band] += ns;
    return true;
}

static void take_waiting_out(struct st_load *load)
{
    load->wait_ns = fmin(round(load->wait_ns), round(load->work_ns));
    load->most_ns = load->work_ns = round(load->work_ns) - load->wait_ns;
}

/* Returns the axis of its points. */
static struct st_history measure_rank(struct st_band *band, const struct st_loop *loop,
                                      const struct st_waits *waits)
{
    struct st_history axis = loop->history;
    uint32_t points = loop->rows->history ? axis.points : 0, shift = 0;
    for (axis.points = points; axis.points > ST_BAND_POINTS; shift++)
        axis.points = (axis.points + 1) / 2;
    axis.width <<= shift;

    band->whole.iterations = (double)st_loop_iterations(loop);
    band->whole.work_ns = (double)loop->rows->figures.call.sum;
    for (uint32_t i = 0; i < points; i++) {
        band->points[i >> shift].iterations += (double)loop->rows->history->points[i].count;
        band->points[i >> shift].work_ns += loop->rows->history->points[i].sum;
    }
    for (uint32_t row = 1; row < loop->row_count; row++) {
        const struct st_series *series = loop->rows[row].history;
        double share = st_waiting_share(waits, loop, row);
        band->whole.wait_ns += share * (double)loop->rows[row].figures.call.sum;
        for (uint32_t i = 0; share > 0 && series && i < points; i++)
            band->points[i >> shift].wait_ns += share * series->points[i].sum;
    }
    take_waiting_out(&band->whole);
    for (struct st_load *point = band->points; point < band->points + axis.points; point++) {
        take_waiting_out(point);
        point->most_ns = round(point->most_ns / fmax(point->iterations, 1));
    }
    return axis;
}

bool st_add_to_bands(struct st_loop *into, const struct st_loop *from, const uint32_t *place,
                     int64_t rank, const struct st_waits *waits)
{
    if (!st_loop_iterations(from))
        return true;
    if (!make_room(into, 1, rank))
        return false;
    struct st_band band = {.ranks = 1, .slowest_rank = rank};
    struct st_history axis = measure_rank(&band, from, waits);
    size_t at = rank / into->bands.width;
    int shift = fit_axis(&into->bands, &axis);
    add_band(&into->bands.items[at], &band, shift);
    for (uint32_t i = 0; i < from->row_count; i++) {
        uint32_t row = st_renumbered(place, i);
        if (row != ST_NONE && from->rows[i].kind != ST_KIND_MARK &&
            !add_time(&into->rows[row], at, (double)from->rows[i].figures.call.sum))
            return false;
    }
    return true;
}

/* A band cannot be split. Where ranks are numbered by position, it goes where its first one does.
 */
static bool add_bands(struct st_loop *into, const struct st_loop *from, const uint32_t *place,
                      int64_t offset)
{
    const struct st_bands *offered = &from->bands;
    if (!offered->count)
        return true;
    if (!make_room(into, offered->width, offset + (offered->count - 1) * offered->width))
        return false;
    int shift = fit_axis(&into->bands, &offered->axis);
    for (size_t i = 0; i < offered->count; i++) {
        size_t at = (offset + i * offered->width) / into->bands.width;
        struct st_band band = offered->items[i];
        band.slowest_rank += offset;
        add_band(&into->bands.items[at], &band, shift);
        for (size_t row = 0; row < from->row_count; row++)
            if (place[row] != ST_NONE && from->rows[row].band_ns &&
                !add_time(&into->rows[place[row]], at, from->rows[row].band_ns[i]))
                return false;
    }
    return true;
}

bool st_merge_bands(struct st_loop *into, const struct st_loop *from, const uint32_t *place,
                    const struct st_merger *merger)
{
    bool merged = merger->rank >= 0
                      ? st_add_to_bands(into, from, place, merger->rank, &merger->waits)
                      : add_bands(into, from, place, merger->rank_offset);
    st_keep_whole_bands(into);
    return merged;
}
