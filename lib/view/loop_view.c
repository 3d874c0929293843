#include "view/loop_view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "text/number.h"
#include "text/wording.h"

uint64_t st_iteration_divisor(const struct st_loop *loop)
{
    return ST_MAX(st_loop_iterations(loop), 1);
}

bool st_has_last_iteration(const struct st_run *run, const struct st_loop *loop)
{
    return loop->has_last && (!run->window || st_loop_iterations(loop) || loop->warmup_iterations);
}

static double ratio(double amount, double whole)
{
    return whole > 0 ? amount / whole : NAN;
}

static struct st_mean mean(st_wide total, uint64_t count)
{
    return (struct st_mean){total, count, ratio(total, count)};
}

static const char *per_iteration_heading(const struct st_loop *loop)
{
    if (loop->implicit)
        return st_loop_iterations(loop) > 1 ? "per process" : "in all";
    return st_loop_iterations(loop) ? "per iteration" : "in all";
}

struct st_loop_view st_view_loop(const struct st_loop *loop)
{
    uint64_t ranks = st_rank_count(loop);
    struct st_loop_view view = {
        .per_iteration = per_iteration_heading(loop),
        .ranks = ranks,
        .iterations = ratio(st_loop_iterations(loop), ranks),
        .total_ns = ratio(loop->rows[0].figures.call.sum, ranks),
        .warmup_iterations = ratio(loop->warmup_iterations, ranks),
        .warmup_ns = ratio(loop->warmup_ns, ranks),
    };
    for (size_t i = 0; i < loop->row_count; i++)
        view.open_calls += loop->rows[i].figures.open_calls;
    return view;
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

/* Its children's views are ready. */
static void view_gpu(const struct st_loop *loop, struct st_row_view *views, uint32_t index)
{
    struct st_row_view *view = &views[index];
    const struct st_figures *figures = &view->row->figures;
    bool has_own = figures->gpu.call.count, measured = has_own;
    st_wide ns = has_own ? estimate_gpu_ns(figures) : 0;
    view->gpu_pending = figures->gpu.pending;
    view->gpu_unmeasured = st_gpu_unmeasured(&figures->gpu);
    for (uint32_t i = index + 1; !has_own && i < view->row->end; i = loop->rows[i].end) {
        ns += views[i].gpu.total;
        measured |= views[i].gpu.count > 0;
        view->gpu_pending += views[i].gpu_pending;
        view->gpu_unmeasured += views[i].gpu_unmeasured;
    }
    view->gpu = mean(ns, measured ? st_iteration_divisor(loop) : 0);
    view->gpu_share = measured ? ratio(ns, loop->rows[0].figures.call.sum) : NAN;
    view->gpu_calls_per_rank = ratio(figures->gpu.call.count, st_rank_count(loop));
}

static void view_division(const struct st_loop *loop, struct st_row_view *view)
{
    const struct st_row *parent = view->row;
    st_wide added_ns = 0;
    for (uint32_t i = parent - loop->rows + 1; i < parent->end; i = loop->rows[i].end) {
        const struct st_figures *child = &loop->rows[i].figures;
        view->is_divided |= child->call.sum > child->worker_ns;
        added_ns += child->added_ns;
    }
    double left_ns = (double)((long double)parent->figures.self_ns - added_ns);
    double accounted_ns = (double)parent->figures.call.sum - left_ns;
    view->is_overfull = left_ns < 0;
    view->accounted_ns = ratio(accounted_ns, st_iteration_divisor(loop));
    view->accounted_share = ratio(accounted_ns, parent->figures.call.sum);
    view->unaccounted_ns = ratio(fmax(left_ns, 0), st_iteration_divisor(loop));
    view->unaccounted_share = ratio(fmax(left_ns, 0), loop->rows[0].figures.call.sum);
}

struct st_row_view *st_view_rows(const struct st_loop *loop)
{
    uint64_t iterations = st_iteration_divisor(loop), ranks = st_rank_count(loop);
    struct st_row_view *views = calloc(loop->row_count, sizeof *views);
    for (uint32_t i = loop->row_count; views && i-- > 0;) {
        const struct st_figures *figures = &loop->rows[i].figures;
        const struct st_moments *by_rank = &st_compared_ranks(loop, &loop->rows[i])->total_ns;
        views[i] = (struct st_row_view){
            .row = &loop->rows[i],
            .calls = mean(figures->call.count, iterations),
            .time = mean(figures->call.sum, iterations),
            .self = mean(figures->self_ns, iterations),
            .open_calls = mean(figures->open_calls, figures->open_calls ? iterations : 0),
            .share = ratio(figures->call.sum, loop->rows[0].figures.call.sum),
            .calls_per_rank = ratio(figures->call.count, ranks),
            .iterations_per_rank = ratio(figures->iteration.count, ranks),
            .ns_per_rank = ratio(figures->call.sum, ranks),
            .self_ns_per_rank = ratio(figures->self_ns, ranks),
            .rank_imbalance = by_rank->count ? ratio(by_rank->max, st_moments_mean(by_rank)) : NAN,
        };
        view_gpu(loop, views, i);
        view_division(loop, &views[i]);
    }
    return views;
}

/* The bytes that a program declares are moved by the GPU, if the step ran on one. */
static double transfer_rate(const struct st_row_view *view, struct st_mean per_call)
{
    const struct st_figures *figures = &view->row->figures;
    if (!per_call.count)
        return NAN;
    /* The bytes are those of all calls, but the GPU time is that of the measured ones. */
    if (figures->gpu.call.count)
        return ratio(per_call.value, st_distribution_mean(&figures->gpu.call));
    /* The host's time for a launch says nothing about the transfer. */
    if (view->gpu_pending || view->gpu_unmeasured)
        return NAN;
    return ratio(per_call.total, view->gpu.count ? view->gpu.total : figures->call.sum);
}

struct st_quantity_view st_view_quantity(const struct steptrace_profile *profile,
                                         const struct st_loop *loop, const struct st_row_view *row,
                                         uint32_t quantity)
{
    const struct st_figures *figures = &row->row->figures;
    if (!st_amounts_have(&figures->amounts, quantity) ||
        st_quantity_is_os(&profile->quantities[quantity]))
        return (struct st_quantity_view){false, mean(0, 0), mean(0, 0), mean(0, 0), NAN};
    st_wide total = figures->amounts.of[quantity];
    struct st_quantity_view view = {
        true, mean(total, st_iteration_divisor(loop)), mean(total, figures->call.count),
        mean(total, st_rank_count(loop)), ratio(total, figures->call.sum)};
    if (quantity == ST_QUANTITY_BYTES)
        view.rate = transfer_rate(row, view.per_call);
    else if (profile->quantities[quantity].unit == ST_IN_COUNT)
        view.rate *= 1e9;
    return view;
}

const char *st_rate_heading(const struct steptrace_profile *profile, uint32_t quantity)
{
    static const char *const by_unit[ST_QUANTITY_UNITS] = {
        [ST_IN_NS] = "over wall", [ST_IN_BYTES] = "GB/s", [ST_IN_COUNT] = "per second"};
    return quantity == ST_QUANTITY_CPU ? "CPU/wall" : by_unit[profile->quantities[quantity].unit];
}

struct st_value_view st_view_value(const struct st_loop *loop, const struct st_value *value)
{
    return (struct st_value_view){ratio(value->samples.count, st_rank_count(loop)),
                                  (double)(value->samples.total / st_iteration_divisor(loop))};
}

static int costliest_first(const void *first, const void *second)
{
    const struct st_object *a = ((const struct st_object_view *)first)->object;
    const struct st_object *b = ((const struct st_object_view *)second)->object;
    return a->ns == b->ns ? strcmp(a->name, b->name) : a->ns > b->ns ? -1 : 1;
}

size_t st_view_objects(const struct st_loop *loop, const struct st_row *row,
                       struct st_object_view views[ST_OBJECTS])
{
    size_t listed = row->objects ? row->objects->count : 0, count = 0;
    uint64_t most_unlisted_ns = 0;
    for (size_t i = 0; i < listed; i++)
        most_unlisted_ns = ST_MAX(most_unlisted_ns, row->objects->items[i].doubt_ns);
    for (size_t i = 0; i < listed; i++) {
        const struct st_object *object = &row->objects->items[i];
        if (object->ns > most_unlisted_ns)
            views[count++] = (struct st_object_view){
                object, ratio(object->calls, st_rank_count(loop)), ratio(object->ns, object->calls),
                ratio(object->ns, st_iteration_divisor(loop)),
                ratio(object->ns, row->figures.call.sum)};
    }
    qsort(views, count, sizeof *views, costliest_first);
    return count;
}

void st_write_iterations(struct st_buffer *out, const struct st_run *run,
                         const struct st_loop *loop)
{
    struct st_loop_view view = st_view_loop(loop);
    double counted = view.iterations, warmup = view.warmup_iterations;
    struct st_number time = st_duration_text(view.total_ns, run->unit);

    if (loop->implicit)
        st_putf(out, "everything outside loops, over %s", time.text);
    else if (counted)
        st_putf(out, "%s iteration%s in %s", st_count_text(counted).text, st_plural(counted),
                time.text);
    else if (!warmup)
        st_put(out, "no finished iteration");
    if (warmup)
        st_putf(out, "%s%s warm-up iteration%s in %s", counted ? ", after " : "only ",
                st_count_text(warmup).text, st_plural(warmup),
                st_duration_text(view.warmup_ns, run->unit).text);
    if (view.ranks < run->ranks)
        st_putf(out, ", on %s of the ranks", st_integer_text(view.ranks).text);
}
