#include "view/averages.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"

uint64_t st_iteration_divisor(const struct st_loop *loop)
{
    return ST_MAX(st_loop_iterations(loop), 1);
}

uint64_t st_rank_count(const struct st_loop *loop)
{
    return ST_MAX(loop->rows[0].ranks.total_ns.count, 1);
}

bool st_has_last_iteration(const struct st_run *run, const struct st_loop *loop)
{
    return loop->has_last && (!run->window || st_loop_iterations(loop) || loop->warmup_iterations);
}

/* A call with no result counts as a mean one, not as 0. A captured call did not run at all. */
static st_wide estimate_gpu_ns(const struct st_figures *figures)
{
    const struct st_gpu_figures *gpu = &figures->gpu;
    uint64_t captured = gpu->unmeasured[ST_GPU_CAPTURING], measured = gpu->call.count;
    /* In a window, some of the pending calls may be an earlier window's. */
    uint64_t launched =
        ST_MIN(measured + gpu->pending + st_gpu_unmeasured(gpu), figures->call.count);
    uint64_t missing = launched - ST_MIN(launched, measured + captured);
    return gpu->call.sum + gpu->call.sum * missing / measured;
}

struct st_gpu_total *st_gpu_totals(const struct st_loop *loop)
{
    struct st_gpu_total *totals = calloc(loop->row_count, sizeof *totals);
    /* Backwards, a row has heard from all of its children by its turn. */
    for (size_t i = loop->row_count; totals && i-- > 0;) {
        const struct st_gpu_figures *own = &loop->rows[i].figures.gpu;
        struct st_gpu_total *total = &totals[i];
        if (own->call.count)
            *total = (struct st_gpu_total){.ns = estimate_gpu_ns(&loop->rows[i].figures),
                                           .measured = true};
        total->pending += own->pending;
        total->unmeasured += st_gpu_unmeasured(own);
        if (i > 0) {
            struct st_gpu_total *parent = &totals[loop->rows[i].parent];
            parent->ns += total->ns;
            parent->measured |= total->measured;
            parent->pending += total->pending;
            parent->unmeasured += total->unmeasured;
        }
    }
    return totals;
}

static double ratio(double amount, double ns)
{
    return ns > 0 ? amount / ns : NAN;
}

double st_gigabytes_per_second(const struct st_row *row, const struct st_gpu_total *gpu)
{
    const struct st_figures *figures = &row->figures;
    if (!st_amounts_have(&figures->amounts, ST_QUANTITY_BYTES) || !figures->call.count)
        return NAN;
    /* The bytes are those of all calls, but the GPU time is that of the measured ones. */
    if (figures->gpu.call.count)
        return ratio((double)figures->amounts.of[ST_QUANTITY_BYTES] / figures->call.count,
                     st_distribution_mean(&figures->gpu.call));
    /* The host's time for a launch says nothing about the transfer. */
    if (gpu->pending || gpu->unmeasured)
        return NAN;
    return ratio(figures->amounts.of[ST_QUANTITY_BYTES],
                 gpu->measured ? gpu->ns : figures->call.sum);
}

double st_cpu_over_wall(const struct st_row *row)
{
    return st_amounts_have(&row->figures.amounts, ST_QUANTITY_CPU)
               ? ratio(row->figures.amounts.of[ST_QUANTITY_CPU], row->figures.call.sum)
               : NAN;
}
