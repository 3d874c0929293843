#include "profile/work.h"

#include <string.h>

bool st_row_waits(const struct st_loop *loop, uint32_t row)
{
    while (row != ST_NONE && !loop->rows[row].is_wait)
        row = loop->rows[row].parent;
    return row != ST_NONE;
}

const struct st_loop *st_inner_loop(const struct steptrace_profile *profile,
                                    const struct st_row *row)
{
    return row->kind == ST_KIND_LOOP ? st_profile_find_loop(profile, row->name, false) : NULL;
}

bool st_loop_has_waits(const struct st_loop *loop)
{
    for (size_t i = 0; i < loop->row_count; i++)
        if (loop->rows[i].is_wait)
            return true;
    return false;
}

bool st_waits_elsewhere(const struct steptrace_profile *profile, const struct st_loop *loop)
{
    for (size_t i = 0; i < profile->loop_count; i++)
        if (profile->loops[i] != loop && st_loop_has_waits(profile->loops[i]))
            return true;
    return false;
}

bool st_row_may_wait(const struct steptrace_profile *profile, const struct st_loop *loop,
                     uint32_t row)
{
    const struct st_loop *inner = row == ST_NONE ? NULL : st_inner_loop(profile, &loop->rows[row]);
    if (st_row_waits(loop, row) || (inner && st_loop_has_waits(inner)))
        return true;
    for (size_t i = 0; inner && i < inner->row_count; i++)
        if (inner->rows[i].kind == ST_KIND_LOOP)
            return st_waits_elsewhere(profile, loop);
    return false;
}

/* A worker's waiting is part of the worker's row, and not of the step that it works for. */
static void lay_on_ancestors(const struct st_loop *loop, uint32_t row, double ns, double *waited_ns)
{
    if (!loop->rows[row].is_wait || st_row_waits(loop, loop->rows[row].parent))
        return;
    for (; row != 0 && loop->rows[row].figures.call.sum; row = loop->rows[row].parent) {
        const struct st_figures *figures = &loop->rows[row].figures;
        ns *= (double)st_ns_within_parent(figures) / (double)figures->call.sum;
        waited_ns[loop->rows[row].parent] += ns;
    }
}

void st_waited_in_iteration(const struct st_loop *loop, const struct st_iteration *iteration,
                            double *waited_ns)
{
    memset(waited_ns, 0, loop->row_count * sizeof *waited_ns);
    for (uint32_t i = 0; i < iteration->row_count; i++)
        lay_on_ancestors(loop, iteration->rows[i].row, iteration->rows[i].ns, waited_ns);
}

void st_waited_in_all(const struct st_loop *loop, double *waited_ns)
{
    memset(waited_ns, 0, loop->row_count * sizeof *waited_ns);
    for (uint32_t row = 0; row < loop->row_count; row++)
        lay_on_ancestors(loop, row, (double)loop->rows[row].figures.call.sum, waited_ns);
}
