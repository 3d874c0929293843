/* The `flat` format: self and inclusive time by name. */
#include <stdlib.h>

#include "base/array.h"
#include "format/printers.h"
#include "text/grid.h"
#include "text/labels.h"
#include "text/number.h"
#include "text/wording.h"
#include "view/by_name.h"
#include "view/loop_view.h"

enum { NAME_WIDTH = 40 };

struct flat {
    struct st_grid grid;
    struct st_labels labels;
    enum st_unit unit;
};

static void add_time(struct flat *flat, const struct st_flat_time *time, bool has_calls)
{
    st_grid_cell(&flat->grid, st_duration_text(time->ns, flat->unit).text);
    st_grid_cell(&flat->grid, st_percent_text(time->share).text);
    if (has_calls)
        st_grid_cell(&flat->grid, st_duration_text(time->ns_per_call, flat->unit).text);
}

static void add_name(struct flat *flat, const struct st_name_total *total)
{
    st_grid_row(&flat->grid, ST_STYLE_PLAIN, 0);
    st_grid_cell(&flat->grid, st_label(&flat->labels, total->name, NAME_WIDTH).text);
    st_grid_cellf(&flat->grid, "%s%s",
                  total->kind == ST_KIND_ITERATION ? "run" : st_kind_names[total->kind],
                  total->open_calls ? ", open" : "");
    st_grid_cell(&flat->grid, st_count_text(total->calls_per_rank).text);
    if (total->kind == ST_KIND_MARK)
        return;
    add_time(flat, &total->self, true);
    add_time(flat, &total->inclusive, true);
}

static void add_uncounted(struct flat *flat, const struct st_flat_time *time)
{
    st_grid_row(&flat->grid, ST_STYLE_DIM, 0);
    st_grid_cell(&flat->grid, "(" ST_UNCOUNTED_NAME ")");
    st_grid_skip(&flat->grid, 2);
    add_time(flat, time, false);
}

static void mention_what_is_left_out(struct st_buffer *out, const struct st_run *run,
                                     const struct st_loop *loop, struct st_labels *labels)
{
    struct st_label name = st_label(labels, loop->name, NAME_WIDTH);
    if (!st_loop_iterations(loop) && !loop->implicit) {
        st_putf(out, "Left out: %s, with ", name.text);
        st_write_iterations(out, run, loop);
        st_put(out, ".\n");
    } else if (loop->unfinished) {
        st_putf(out, "%s: ", name.text);
        st_write_unfinished(out, loop);
        st_put_char(out, '\n');
    }
    if (st_write_open_calls(out, st_view_loop(loop).open_calls))
        st_put_char(out, '\n');
}

bool st_print_flat(struct st_buffer *out, const struct steptrace_profile *profile,
                   const struct st_print_options *options)
{
    static const struct st_column columns[] = {
        {"name", .left = true},
        {"kind", .left = true},
        {.title = "calls"},
        {"time", .group = "self"},
        {"%", .group = "self"},
        {"per call", .group = "self"},
        {"time", .group = "inclusive"},
        {"%", .group = "inclusive"},
        {"per call", .group = "inclusive"},
    };
    if (!profile->loop_count)
        return true;
    struct st_by_name pooled;
    if (!st_pool_by_name(profile, &pooled))
        return false;
    struct flat flat = {
        .grid = {.columns = columns, .column_count = ST_COUNT(columns)},
        .unit = profile->run.unit,
    };
    for (size_t i = 0; i < pooled.count; i++)
        add_name(&flat, &pooled.items[i]);
    free(pooled.items);
    if (pooled.uncounted.sum)
        add_uncounted(&flat, &pooled.uncounted);

    st_put(out, "Flat profile, ");
    st_write_scope(out, &profile->run);
    st_putf(out, ": %s\n",
            pooled.count ? st_duration_text(pooled.whole.ns, flat.unit).text : "no statistics");
    bool ok = st_grid_print(&flat.grid, out, options->colour);
    for (size_t i = 0; i < profile->loop_count; i++)
        mention_what_is_left_out(out, &profile->run, profile->loops[i], &flat.labels);
    return st_labels_free(&flat.labels) && ok;
}
