#include "profile/waits.h"

#include <stdlib.h>

#include "base/array.h"
#include "profile/work.h"

static double inner_share(const struct st_waits *waits, const char *name)
{
    uint32_t inner = st_map_get(&waits->profile->loop_index, (uintptr_t)name, false);
    return inner == ST_NONE ? 0 : waits->shares[inner];
}

double st_waiting_share(const struct st_waits *waits, const struct st_loop *loop, uint32_t row)
{
    const struct st_row *rows = loop->rows;
    double share = rows[row].is_wait;
    if (!rows[row].is_wait && rows[row].kind == ST_KIND_LOOP)
        share = inner_share(waits, rows[row].name);
    if (!row || !share || st_row_waits(loop, rows[row].parent))
        return 0;
    /* What workers waited is no part of the loop's own time. */
    for (; row; row = rows[row].parent)
        share *= (double)st_ns_within_parent(&rows[row].figures) /
                 (double)ST_MAX(rows[row].figures.call.sum, 1);
    return share;
}

static double loop_share(const struct st_waits *waits, const struct st_loop *loop)
{
    double ns = 0;
    for (uint32_t row = 1; row < loop->row_count; row++)
        ns += st_waiting_share(waits, loop, row) * (double)loop->rows[row].figures.call.sum;
    return fmin(ns / (double)ST_MAX(loop->rows->figures.call.sum, 1), 1);
}

bool st_survey_waits(struct st_waits *waits, const struct steptrace_profile *profile)
{
    enum { DEEPEST_LOOP = 8 };
    *waits = (struct st_waits){profile, .shares = calloc(profile->loop_count + 1, sizeof(double))};
    if (!waits->shares)
        return false;
    for (size_t i = 0; i < profile->loop_count; i++) {
        const struct st_loop *loop = profile->loops[i];
        for (const struct st_row *row = loop->rows; row < loop->rows + loop->row_count; row++)
            if (row->is_wait && !st_map_put(&waits->names, (uintptr_t)row->name, 0, 0))
                return false;
    }
    /* Each pass carries the shares out through one more level of loops. */
    bool changed = waits->names.count > 0;
    for (int pass = 0; changed && pass < DEEPEST_LOOP; pass++) {
        changed = false;
        for (size_t i = 0; i < profile->loop_count; i++) {
            double share = loop_share(waits, profile->loops[i]);
            changed |= share != waits->shares[i];
            waits->shares[i] = share;
        }
    }
    return true;
}

void st_waits_free(struct st_waits *waits)
{
    st_map_free(&waits->names);
    free(waits->shares);
}

uint64_t st_waited_in_trace(const struct st_waits *waits, const struct st_trace *trace)
{
    uint64_t since = 0, open = 0;
    double ns = 0;
    for (size_t i = 0; waits->names.count && i < trace->record_count; i++) {
        const struct st_trace_record *record = &trace->records[i];
        bool is_wait = st_map_get(&waits->names, (uintptr_t)record->name, 0) != ST_NONE;
        if (record->thread || !(is_wait || record->is_loop))
            continue;
        if (record->op == ST_TRACE_BEGIN && !open++)
            since = record->t_ns;
        else if (record->op == ST_TRACE_END && open && !--open)
            ns += (double)(record->t_ns - since) * (is_wait ? 1 : inner_share(waits, record->name));
    }
    return ns < (double)trace->duration_ns ? (uint64_t)round(ns) : trace->duration_ns;
}
