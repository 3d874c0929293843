#include "view/last_iteration.h"

#include <stdlib.h>

#include "base/array.h"
#include "profile/pairs.h"

struct rebuild {
    const struct st_trace *trace;
    struct st_pair *pairs;
    uint32_t *rows; /* for each record */
    struct st_loop *loop;
};

static bool add_gpu_call(struct st_gpu_figures *figures, const struct st_trace_gpu *gpu)
{
    figures->pending += gpu->state == ST_GPU_PENDING;
    if (gpu->state == ST_GPU_UNMEASURED)
        figures->unmeasured[gpu->reason]++;
    return gpu->state != ST_GPU_MEASURED || st_distribution_add(&figures->call, gpu->duration_ns);
}

/* Counts the call that starts with record `at`. */
static bool add_call(const struct rebuild *rebuild, uint32_t at, uint64_t ns)
{
    const struct st_trace_record *records = rebuild->trace->records;
    struct st_figures *figures = &rebuild->loop->rows[rebuild->rows[at]].figures;
    uint32_t outer = rebuild->pairs[at].outer;
    if (records[at].op == ST_TRACE_TIME)
        figures->added_ns += ns;
    else if (records[at].thread != (outer == ST_NONE ? 0 : records[outer].thread))
        figures->worker_ns += ns;
    return st_distribution_add(&figures->call, ns) && add_gpu_call(&figures->gpu, &records[at].gpu);
}

static bool add_record(const struct rebuild *rebuild, uint32_t at)
{
    const struct st_trace_record *record = &rebuild->trace->records[at];
    const struct st_pair *place = &rebuild->pairs[at];
    if (record->op == ST_TRACE_SET || record->op == ST_TRACE_ADD || place->depth == ST_MAX_DEPTH)
        return true;
    if (record->op == ST_TRACE_END)
        return place->partner == ST_NONE ||
               add_call(rebuild, place->partner,
                        record->t_ns - rebuild->trace->records[place->partner].t_ns);

    uint32_t parent = place->outer == ST_NONE ? 0 : rebuild->rows[place->outer];
    rebuild->rows[at] = st_loop_row(rebuild->loop, parent, st_record_kind(record), record->name);
    if (rebuild->rows[at] == ST_NONE)
        return false;
    return record->op == ST_TRACE_BEGIN ||
           add_call(rebuild, at, record->op == ST_TRACE_TIME ? record->duration_ns : 0);
}

static void settle_self_times(struct st_loop *loop)
{
    for (size_t i = 0; i < loop->row_count; i++) {
        struct st_figures *figures = &loop->rows[i].figures;
        figures->self_ns = figures->call.sum;
        if (i > 0) {
            /* A parent has no time at all if its end was dropped from the trace. */
            st_wide *parent = &loop->rows[loop->rows[i].parent].figures.self_ns;
            *parent -= ST_MIN(*parent, st_ns_within_parent(figures));
        }
    }
}

struct steptrace_profile *st_last_iteration_profile(const struct st_loop *loop)
{
    struct steptrace_profile *profile = st_profile_new();
    struct rebuild rebuild = {
        .trace = &loop->last,
        .pairs = st_trace_pairs(&loop->last),
        .rows = calloc(loop->last.record_count + 1, sizeof *rebuild.rows),
        .loop = profile ? st_profile_loop(profile, loop->name, false) : NULL,
    };
    bool ok = rebuild.pairs && rebuild.rows && rebuild.loop &&
              st_distribution_add(&rebuild.loop->rows[0].figures.call, loop->last.duration_ns);
    for (uint32_t at = 0; ok && at < loop->last.record_count; at++)
        ok = add_record(&rebuild, at);
    free(rebuild.pairs);
    free(rebuild.rows);
    if (!ok || !st_loop_order(rebuild.loop)) {
        st_profile_free(profile);
        return NULL;
    }
    settle_self_times(rebuild.loop);
    return profile;
}
