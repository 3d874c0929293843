#include "format/by_name.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"

/* Sums of time, each found by two words. */
struct tally {
    struct st_map index;
    st_wide *ns;
    size_t capacity;
};

struct pool {
    struct st_by_name *pooled;
    size_t capacity;
    struct st_map index; /* by name and kind */
    struct tally nested; /* by an inner loop's name and a step's: the loop's time in that step */
};

static bool tally_add(struct tally *tally, const char *loop, const char *step, st_wide ns)
{
    uint32_t at = st_map_get(&tally->index, (uintptr_t)loop, (uintptr_t)step);
    if (at == ST_NONE) {
        at = tally->index.count;
        if (!ST_RESERVE(tally->ns, tally->capacity, at + 1) ||
            !st_map_put(&tally->index, (uintptr_t)loop, (uintptr_t)step, at))
            return false;
    }
    tally->ns[at] += ns;
    return true;
}

static st_wide tally_get(const struct tally *tally, const char *loop, const char *step)
{
    uint32_t at = st_map_get(&tally->index, (uintptr_t)loop, (uintptr_t)step);
    return at == ST_NONE || !tally->ns ? 0 : tally->ns[at];
}

static bool is_outermost_of_its_name(const struct st_loop *loop, const struct st_row *row)
{
    for (uint32_t up = row->parent; up != ST_NONE; up = loop->rows[up].parent)
        if (loop->rows[up].name == row->name && loop->rows[up].kind == row->kind)
            return false;
    return true;
}

/* An inner loop's rows do not know the steps around them, so the outer loop's rows must tell. The
 * tally with no step holds the inner loop's time in all outer loops. */
static bool note_inner_loops(struct tally *nested, const struct st_loop *loop)
{
    bool *outermost = calloc(loop->row_count, sizeof *outermost);
    bool ok = outermost;
    for (size_t i = 1; ok && i < loop->row_count; i++) {
        const struct st_row *row = &loop->rows[i];
        outermost[i] = is_outermost_of_its_name(loop, row);
        if (row->kind != ST_KIND_LOOP)
            continue;
        ok = tally_add(nested, row->name, NULL, row->figures.call.sum);
        for (uint32_t up = row->parent; ok && up != 0; up = loop->rows[up].parent)
            ok = !outermost[up] ||
                 tally_add(nested, row->name, loop->rows[up].name, row->figures.call.sum);
    }
    free(outermost);
    return ok;
}

/* The part of a row's time that no step of its name encloses, in this loop or around it. Where only
 * some of the loop's iterations were enclosed, that is in proportion to their time. */
static st_wide unenclosed_ns(const struct pool *pool, const struct st_loop *loop,
                             const struct st_row *row)
{
    if (!is_outermost_of_its_name(loop, row))
        return 0;
    st_wide enclosed = tally_get(&pool->nested, loop->name, row->name);
    if (!enclosed || loop->implicit || row->kind != ST_KIND_STEP)
        return row->figures.call.sum;
    st_wide all = tally_get(&pool->nested, loop->name, NULL);
    all = ST_MAX(all, loop->rows[0].figures.call.sum);
    return (st_wide)roundl((long double)(all - enclosed) / all * row->figures.call.sum);
}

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
    pooled->items[at].self_ns += row->figures.self_ns;
    pooled->items[at].inclusive_ns += unenclosed_ns(pool, loop, row);
    return true;
}

/* Inner loops on workers ran beside the loop, and so are no part of its time. */
static st_wide time_outside_inner_loops(const struct st_loop *loop)
{
    st_wide ns = loop->rows[0].figures.call.sum;
    for (size_t i = 1; i < loop->row_count;) {
        const struct st_row *row = &loop->rows[i];
        st_wide own_ns = row->figures.call.sum - row->figures.worker_ns;
        if (row->kind == ST_KIND_LOOP)
            ns -= ST_MIN(ns, own_ns);
        i = own_ns ? i + 1 : row->end;
    }
    return ns;
}

static int most_self_time_first(const void *first, const void *second)
{
    const struct st_name_total *a = first, *b = second;
    if (a->self_ns != b->self_ns)
        return a->self_ns > b->self_ns ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static bool add_loops(struct pool *pool, const struct steptrace_profile *profile)
{
    st_wide sum = 0, longest = 0;
    for (size_t i = 0; i < profile->loop_count; i++)
        if (!note_inner_loops(&pool->nested, profile->loops[i]))
            return false;
    for (size_t i = 0; i < profile->loop_count; i++) {
        const struct st_loop *loop = profile->loops[i];
        for (const struct st_row *row = loop->rows; row < loop->rows + loop->row_count; row++)
            if (row->kind != ST_KIND_LOOP && row->figures.call.count && !add_row(pool, loop, row))
                return false;
        sum += time_outside_inner_loops(loop);
        longest = ST_MAX(longest, loop->rows[0].figures.call.sum);
    }
    /* The sum lacks inner loops' warm-up, which the loop around them does count. */
    pool->pooled->covered_ns = ST_MAX(sum, longest);
    return true;
}

bool st_pool_by_name(const struct steptrace_profile *profile, struct st_by_name *pooled)
{
    *pooled = (struct st_by_name){0};
    struct pool pool = {.pooled = pooled};
    bool ok = add_loops(&pool, profile);
    st_map_free(&pool.index);
    st_map_free(&pool.nested.index);
    free(pool.nested.ns);
    if (!ok)
        free(pooled->items);
    else if (pooled->count)
        qsort(pooled->items, pooled->count, sizeof *pooled->items, most_self_time_first);
    return ok;
}
