#include "profile/figures.h"

#include <math.h>

#include "base/array.h"

const char *const st_gpu_reason_names[ST_GPU_REASONS] = {
    "no_driver", "no_context", "capturing", "pool_full", "context_lost", "unpaired", "driver_error",
};

static void add_sums(struct st_figures *into, const struct st_figures *from)
{
    into->open_calls += from->open_calls;
    into->self_ns += from->self_ns;
    into->start_sum_ns += from->start_sum_ns;
    into->added_ns += from->added_ns;
    into->worker_ns += from->worker_ns;
    st_amounts_merge(&into->amounts, &from->amounts);
    into->threads.count = ST_MAX(into->threads.count, from->threads.count);
    into->threads.iterations += from->threads.iterations;
    into->threads.imbalance_sum += from->threads.imbalance_sum;
    into->threads.lost_ns += from->threads.lost_ns;
    into->gpu.pending += from->gpu.pending;
    for (int reason = 0; reason < ST_GPU_REASONS; reason++)
        into->gpu.unmeasured[reason] += from->gpu.unmeasured[reason];
}

void st_figures_add_totals(struct st_figures *into, const struct st_figures *from)
{
    st_distribution_add_totals(&into->call, &from->call);
    st_distribution_add_totals(&into->iteration, &from->iteration);
    st_distribution_add_totals(&into->gpu.call, &from->gpu.call);
    add_sums(into, from);
}

bool st_figures_merge(struct st_figures *into, const struct st_figures *from)
{
    if (!st_distribution_make_room(&into->call, &from->call) ||
        !st_distribution_make_room(&into->iteration, &from->iteration) ||
        !st_distribution_make_room(&into->gpu.call, &from->gpu.call))
        return false;
    st_distribution_merge(&into->call, &from->call);
    st_distribution_merge(&into->iteration, &from->iteration);
    st_distribution_merge(&into->gpu.call, &from->gpu.call);
    add_sums(into, from);
    return true;
}

void st_figures_free(struct st_figures *figures)
{
    st_distribution_free(&figures->call);
    st_distribution_free(&figures->iteration);
    st_distribution_free(&figures->gpu.call);
    *figures = (struct st_figures){0};
}

uint64_t st_gpu_unmeasured(const struct st_gpu_figures *gpu)
{
    uint64_t count = 0;
    for (int reason = 0; reason < ST_GPU_REASONS; reason++)
        count += gpu->unmeasured[reason];
    return count;
}

bool st_gpu_applies(const struct st_gpu_figures *gpu)
{
    return gpu->call.count || gpu->pending || st_gpu_unmeasured(gpu);
}

double st_thread_imbalance(const struct st_thread_figures *threads)
{
    if (!threads->iterations)
        return NAN;
    return (double)((long double)threads->imbalance_sum / threads->iterations / ST_IMBALANCE_ONE);
}

bool st_figures_exist(const struct st_figures *figures)
{
    return figures->call.count || figures->iteration.count || st_gpu_applies(&figures->gpu);
}
