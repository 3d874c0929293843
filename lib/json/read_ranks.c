/* A merge's `by_rank`, `by_rank_ns` and `hosts`. */
#include <stdlib.h>

#include "profile/hosts.h"
#include "json/read_parts.h"

enum { COLUMNS = 4 };

static const char *const keys[COLUMNS] = {"iterations", "work_ns", "wait_ns", "max_work_ns"};

static double *cell(struct st_load *load, int column)
{
    double *cells[COLUMNS] = {&load->iterations, &load->work_ns, &load->wait_ns, &load->most_ns};
    return cells[column];
}

static double load_sum(const struct st_node *node, const char *key)
{
    return st_read_number(node, key, 0, (double)ST_MAX_TOTAL, 0);
}

static void load_band(const struct st_node *node, struct st_band *band, uint32_t points)
{
    band->ranks = st_read_integer(node, "ranks", ST_MAX_RANK, 0);
    if (!band->ranks)
        return;
    band->slowest_rank = (int64_t)st_read_integer(node, "max_rank", ST_MAX_RANK, 0);
    struct st_node history = st_read_object(node, "history");
    for (int i = 0; i < COLUMNS; i++) {
        *cell(&band->whole, i) = load_sum(node, keys[i]);
        struct st_node column = st_read_array(&history, keys[i]);
        ST_FOR_EACH (point, &column)
            if (point.index < points)
                *cell(&band->points[point.index], i) = load_sum(&point, NULL);
    }
}

void st_read_bands(const struct st_node *node, struct st_bands *bands)
{
    struct st_node stated = st_read_object(node, "by_rank");
    struct st_node list = st_read_array(&stated, "bands");
    size_t count = st_read_length(&list);
    if (!count)
        return;
    bands->width = st_read_integer(&stated, "band_width", ST_MAX_RANK, 1);
    st_read_history(&stated, &bands->axis);
    if (__builtin_popcountll(bands->width) != 1)
        st_read_fail(&stated, "band_width", "must be a power of two");
    else if (count > ST_BANDS || bands->axis.points > ST_BAND_POINTS)
        st_read_fail(&stated, NULL, "has over %d bands or %d points", ST_BANDS, ST_BAND_POINTS);
    else if (!(bands->items = calloc(count, sizeof *bands->items)))
        st_read_no_memory(node);
    if (!bands->items)
        return;
    bands->count = count;
    ST_FOR_EACH (band, &list)
        load_band(&band, &bands->items[band.index], bands->axis.points);
}

void st_read_row_bands(const struct st_node *node, const struct st_loop *loop, struct st_row *row)
{
    struct st_node column = st_read_array(node, "by_rank_ns");
    if (!loop->bands.count || st_read_length(&column) != loop->bands.count)
        return;
    if (!(row->band_ns = calloc(ST_BANDS, sizeof *row->band_ns))) {
        st_read_no_memory(node);
        return;
    }
    ST_FOR_EACH (band, &column)
        row->band_ns[band.index] = load_sum(&band, NULL);
}

void st_read_hosts(const struct st_node *root, struct st_hosts *hosts)
{
    struct st_node list = st_read_array(root, "hosts");
    ST_FOR_EACH (host, &list) {
        const char *name = st_read_string(&host, "name");
        struct st_node ranks = st_read_array(&host, "ranks");
        ST_FOR_EACH (rank, &ranks)
            if (name &&
                !st_set_host(hosts, (int64_t)st_read_integer(&rank, NULL, ST_MAX_RANK, 0), name))
                st_read_no_memory(root);
    }
}
