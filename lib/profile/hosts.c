#include "profile/hosts.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

bool st_set_host(struct st_hosts *hosts, int64_t rank, const char *name)
{
    uint32_t at = st_map_get(&hosts->index, rank, 0);
    if (at != ST_NONE) {
        if (strcmp(name, hosts->items[at].name) < 0) /* whatever the order of merging */
            hosts->items[at].name = name;
        return true;
    }
    if (!ST_RESERVE(hosts->items, hosts->capacity, hosts->count + 1) ||
        !st_map_put(&hosts->index, rank, 0, hosts->count))
        return false;
    hosts->items[hosts->count++] = (struct st_host){rank, name};
    return true;
}

const char *st_host_of(const struct st_hosts *hosts, int64_t rank)
{
    uint32_t at = st_map_get(&hosts->index, rank, 0);
    return at == ST_NONE ? NULL : hosts->items[at].name;
}

struct chooser {
    const struct st_hosts *all;
    struct st_host *chosen; /* beside them; the others have no name */
};

static void choose(struct chooser chooser, int64_t rank)
{
    uint32_t at = st_map_get(&chooser.all->index, rank, 0);
    if (at != ST_NONE)
        chooser.chosen[at] = chooser.all->items[at];
}

static void choose_by_figures(struct chooser chooser, const struct st_loop *loop)
{
    for (size_t i = 0; i < loop->bands.count; i++)
        if (loop->bands.items[i].ranks)
            choose(chooser, loop->bands.items[i].slowest_rank);
    for (const struct st_row *row = loop->rows; row < loop->rows + loop->row_count; row++) {
        if (row->kind == ST_KIND_MARK)
            continue;
        choose(chooser, row->ranks.max_rank);
        if (loop->common_iterations && row->common.total_ns.count)
            choose(chooser, row->common.max_rank);
        if (row->work.total_ns != row->figures.call.sum)
            choose(chooser, row->work.slowest_rank);
    }
}

static void choose_by_iterations(struct chooser chooser, const struct st_loop *loop)
{
    for (size_t i = 0; i < loop->sampled_count; i++) {
        const struct st_iteration *iteration = &loop->sampled[i];
        for (uint32_t k = 0; iteration->joined_rows && k < iteration->row_count; k++)
            choose(chooser, iteration->joined_rows[k].slowest_rank);
        if (iteration->lost.ns > 0)
            choose(chooser, iteration->lost.rank);
    }
    for (size_t i = 0; i < loop->outliers.kept_count; i++)
        choose(chooser, loop->outliers.kept[i].rank);
    for (size_t i = 0; i < loop->outliers.stutter_count; i++)
        choose(chooser, loop->outliers.stutters[i].rank);
    for (size_t i = 0; i < loop->outliers.stretch_count; i++)
        choose(chooser, loop->outliers.stretches[i].rank);
    for (size_t i = 0; i < loop->pace.gap_count; i++)
        choose(chooser, loop->pace.gaps[i].rank);
    for (size_t i = 0; i < loop->slowest_count; i++)
        choose(chooser, loop->slowest[i].rank);
    if (loop->memory)
        choose(chooser, loop->memory->rank);
}

static int by_rank(const void *left, const void *right)
{
    const struct st_host *a = left, *b = right;
    return ST_COMPARE(a->rank, b->rank);
}

struct st_host *st_named_hosts(const struct steptrace_profile *profile, size_t *count)
{
    const struct st_hosts *all = &profile->hosts;
    struct chooser chooser = {all, calloc(all->count + 1, sizeof *chooser.chosen)};
    *count = 0;
    if (!chooser.chosen)
        return NULL;
    for (size_t i = 0; i < profile->loop_count; i++) {
        choose_by_figures(chooser, profile->loops[i]);
        choose_by_iterations(chooser, profile->loops[i]);
    }
    for (size_t i = 0; i < all->count; i++)
        if (chooser.chosen[i].name)
            chooser.chosen[(*count)++] = chooser.chosen[i];
    qsort(chooser.chosen, *count, sizeof *chooser.chosen, by_rank);
    return chooser.chosen;
}
