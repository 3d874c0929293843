#include "view/by_name.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/order.h"
#include "view/enclosure.h"
#include "view/loop_view.h"

struct pool {
    struct st_by_name *pooled;
    size_t capacity;
    struct st_map index; /* by name and kind */
    struct st_enclosures enclosures;
};

static bool add_row(struct pool *pool, const struct st_loop *loop, const struct st_row *row)
{
    struct st_by_name *pooled = pool->pooled;
    enum st_kind kind = row->depth || loop->implicit ? row->kind : ST_KIND_LOOP;
    uint32_t at = st_map_get(&pool->index, (uintptr_t)row->name, kind);
    if (at == ST_NONE) {
        at = pooled->count;
        if (!ST_RESERVE(pooled->items, pool->capacity, at + 1) ||
            !st_map_put(&pool->index, (uintptr_t)row->name, kind, at))
            return false;
        pooled->items[pooled->count++] = (struct st_name_total){row->name, kind, .order = at};
    }
    pooled->items[at].calls += row->figures.call.count;
    pooled->items[at].open_calls += row->figures.open_calls;
    pooled->items[at].self.sum += row->figures.self_ns;
    pooled->items[at].inclusive.sum += st_unenclosed_ns(&pool->enclosures, loop, row);
    return true;
}

/* A row's time, less that of the loops within it. Those on workers take none of it. */
static st_wide ns_outside_inner_loops(const struct st_loop *loop, const struct st_row *parent)
{
    st_wide ns = parent->figures.call.sum;
    for (size_t i = parent - loop->rows + 1; i < parent->end;) {
        const struct st_row *row = &loop->rows[i];
        st_wide own_ns = row->figures.call.sum - row->figures.worker_ns;
        if (row->kind == ST_KIND_LOOP)
            ns -= ST_MIN(ns, own_ns);
        i = own_ns ? i + 1 : row->end;
    }
    return ns;
}

struct st_coverage st_coverage_of(const struct steptrace_profile *profile)
{
    st_wide sum = 0, longest = 0;
    for (size_t i = 0; i < profile->loop_count; i++) {
        sum += ns_outside_inner_loops(profile->loops[i], profile->loops[i]->rows);
        longest = ST_MAX(longest, profile->loops[i]->rows[0].figures.call.sum);
    }
    return (struct st_coverage){ST_MAX(sum, longest), longest - ST_MIN(sum, longest)};
}

static int most_self_time_first(const void *first, const void *second)
{
    const struct st_name_total *a = first, *b = second;
    if (a->self.sum != b->self.sum)
        return a->self.sum > b->self.sum ? -1 : 1;
    return ST_COMPARE(a->order, b->order);
}

static bool add_loops(struct pool *pool, const struct steptrace_profile *profile)
{
    for (size_t i = 0; i < profile->loop_count; i++) {
        const struct st_loop *loop = profile->loops[i];
        for (const struct st_row *row = loop->rows; row < loop->rows + loop->row_count; row++)
            if (row->kind != ST_KIND_LOOP && row->figures.call.count && !add_row(pool, loop, row))
                return false;
    }
    return true;
}

static struct st_flat_time flat_time(st_wide sum, double calls, double ranks, double whole_ns)
{
    return (struct st_flat_time){sum, sum / ranks, sum / whole_ns, sum / calls};
}

static void derive_figures(const struct steptrace_profile *profile, struct st_by_name *pooled)
{
    struct st_coverage covered = st_coverage_of(profile);
    double ranks = 1;
    for (size_t i = 0; i < profile->loop_count; i++)
        ranks = ST_MAX(ranks, st_rank_count(profile->loops[i]));
    pooled->whole = flat_time(covered.ns, 1, ranks, covered.ns);
    pooled->uncounted = flat_time(covered.uncounted_ns, 1, ranks, covered.ns);
    for (size_t i = 0; i < pooled->count; i++) {
        struct st_name_total *name = &pooled->items[i];
        name->calls_per_rank = name->calls / ranks;
        name->self = flat_time(name->self.sum, name->calls, ranks, covered.ns);
        name->inclusive = flat_time(name->inclusive.sum, name->calls, ranks, covered.ns);
    }
}

bool st_pool_by_name(const struct steptrace_profile *profile, struct st_by_name *pooled)
{
    *pooled = (struct st_by_name){0};
    struct pool pool = {.pooled = pooled};
    bool ok = st_enclosures_find(&pool.enclosures, profile) && add_loops(&pool, profile);
    st_map_free(&pool.index);
    st_enclosures_free(&pool.enclosures);
    derive_figures(profile, pooled);
    if (!ok)
        free(pooled->items);
    else if (pooled->count)
        qsort(pooled->items, pooled->count, sizeof *pooled->items, most_self_time_first);
    return ok;
}
