/* What a merge keeps of single ranks: their bands and their hosts. */
#include "json/write_ranks.h"

#include <stdlib.h>

#include "profile/hosts.h"
#include "json/write_detail.h"

enum { ITERATIONS, WORK, WAIT, MOST, COLUMNS };

static const char *const keys[COLUMNS] = {"iterations", "work_ns", "wait_ns", "max_work_ns"};

static double cell(const struct st_load *load, int column)
{
    return (double[COLUMNS]){load->iterations, load->work_ns, load->wait_ns, load->most_ns}[column];
}

static void add_band(struct st_json *json, const struct st_band *band, uint32_t points)
{
    st_json_line(json, 4);
    st_json_object(json, NULL);
    st_json_integer(json, "ranks", band->ranks);
    for (int column = 0; column < COLUMNS; column++)
        st_json_number(json, keys[column], cell(&band->whole, column));
    st_json_integer_or_null(json, "max_rank", band->ranks, band->slowest_rank);
    if (points && band->ranks) {
        st_json_object(json, "history");
        for (int column = 0; column < COLUMNS; column++) {
            st_json_array(json, keys[column]);
            for (uint32_t i = 0; i < points; i++)
                st_json_number(json, NULL, cell(&band->points[i], column));
            st_json_end(json);
        }
        st_json_end(json);
    }
    st_json_end(json);
}

void st_json_bands(struct st_json *json, const struct st_bands *bands)
{
    if (!bands->count)
        return;
    st_json_line(json, 3);
    st_json_object(json, "by_rank");
    st_json_integer(json, "band_width", bands->width);
    st_json_history_axis(json, &bands->axis);
    st_json_array(json, "bands");
    for (size_t i = 0; i < bands->count; i++)
        add_band(json, &bands->items[i], bands->axis.points);
    st_json_end(json);
    st_json_end(json);
}

void st_json_row_bands(struct st_json *json, const struct st_loop *loop, const struct st_row *row)
{
    if (!row->band_ns)
        return;
    st_json_array(json, "by_rank_ns");
    for (size_t i = 0; i < loop->bands.count; i++)
        st_json_number(json, NULL, row->band_ns[i]);
    st_json_end(json);
}

void st_json_hosts(struct st_json *json, const struct steptrace_profile *profile)
{
    if (!profile->hosts.count)
        return;
    size_t count;
    struct st_host *hosts = st_named_hosts(profile, &count);
    if (!hosts) {
        json->out->failed = true;
        return;
    }
    st_json_line(json, 1);
    st_json_array(json, "hosts");
    for (size_t i = 0; i < count;) {
        const char *name = hosts[i].name;
        st_json_object(json, NULL);
        st_json_string(json, "name", name);
        st_json_array(json, "ranks");
        for (; i < count && hosts[i].name == name; i++)
            st_json_integer(json, NULL, hosts[i].rank);
        st_json_end(json);
        st_json_end(json);
    }
    st_json_end(json);
    free(hosts);
}
