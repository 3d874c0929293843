#include "view/function_view.h"

#include "base/array.h"
#include "view/loop_view.h"

static const double least_samples = 5, least_of_row = 0.02, least_of_loop = 0.002;

static void add_part(struct st_function_view *view, const struct st_loop *loop,
                     const struct st_row *row, const char *name, uint64_t ns)
{
    if (!ns)
        return;
    size_t at = view->count++;
    for (; at > 0 && view->parts[at - 1].ns < ns; at--)
        view->parts[at] = view->parts[at - 1];
    double share = (double)ns / (double)row->figures.self_ns;
    view->parts[at] = (struct st_function_part){
        name, ns, (double)ns / (double)st_iteration_divisor(loop), share,
        share >= least_of_row &&
            (double)ns >= least_of_loop * (double)loop->rows->figures.call.sum &&
            (!name || (double)ns >= least_samples * ST_SAMPLE_PERIOD_NS)};
    view->rest_ns -= ns;
}

struct st_function_view st_view_functions(const struct st_loop *loop, const struct st_row *row)
{
    const struct st_functions *functions = row->functions;
    struct st_function_view view = {.rest_ns = row->figures.self_ns};
    if (!functions || row->kind == ST_KIND_LOOP)
        return view;
    add_part(&view, loop, row, NULL, ST_MIN(functions->off_cpu_ns, view.rest_ns));
    /* By chance, a row may have had more samples than its time has room for. */
    st_wide sampled_ns = 0, room_ns = view.rest_ns;
    for (size_t i = 0; i < functions->count; i++)
        sampled_ns += functions->items[i].ns;
    for (size_t i = 0; i < functions->count; i++) {
        uint64_t ns = functions->items[i].ns;
        if (sampled_ns > room_ns)
            ns = (uint64_t)ST_MIN(view.rest_ns, (st_wide)((long double)ns * room_ns / sampled_ns));
        add_part(&view, loop, row, functions->items[i].name, ns);
    }
    return view;
}
