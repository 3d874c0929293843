#include "format/table_sections.h"

#include <inttypes.h>

#include "base/array.h"
#include "text/number.h"
#include "text/path.h"
#include "text/wording.h"

/* So many quantities fit side by side. */
enum { QUANTITIES_IN_SECTION = 2, QUANTITY_CELLS = 3, THREAD_CELLS = 2, TITLE_WIDTH = 32 };

enum { OBJECTS_SHOWN = 3 };
static const double least_share_for_objects = 0.01;

struct section {
    const struct st_column *columns;
    size_t column_count;
    bool (*applies)(const struct st_table *table, const struct section *section,
                    const struct st_row *row);
    void (*add_cells)(struct st_table *table, const struct section *section, struct st_grid *grid,
                      const struct st_row_view *view);
    uint32_t quantities; /* a bit for each that it shows */
};

/* Lists the rows that apply under their ancestors. Returns whether those, which are empty, are
 * at least half of all. */
static bool add_tree(struct st_table *table, const struct section *section, struct st_grid *grid)
{
    const struct st_loop *loop = table->loop;
    size_t filled = 0, empty = 0;
    /* A row is listed if it or a descendant applies: if the next that does lies before its end. */
    for (size_t i = 0, next = 0; i < loop->row_count; i++) {
        while (next < loop->row_count &&
               (next < i || !section->applies(table, section, &loop->rows[next])))
            next++;
        if (next < loop->rows[i].end) {
            st_table_start_row(table, grid, &loop->rows[i]);
            section->add_cells(table, section, grid, &table->rows[i]);
            filled += next == i;
            empty += next != i;
        }
    }
    return empty >= filled;
}

/* Lists them by their paths. Returns whether all paths fit: cut ones may read alike. */
static bool add_paths(struct st_table *table, const struct section *section, struct st_grid *grid)
{
    for (uint32_t i = 0; i < table->loop->row_count; i++) {
        if (!section->applies(table, section, &table->loop->rows[i]))
            continue;
        if (!st_table_start_path(table, grid, i))
            return false;
        section->add_cells(table, section, grid, &table->rows[i]);
    }
    return true;
}

static bool print_section(struct st_table *table, const struct section *section)
{
    struct st_grid tree = {section->columns, section->column_count, .tight = table->tight};
    struct st_grid list = tree;
    bool is_list = add_tree(table, section, &tree) && add_paths(table, section, &list);
    bool ok = st_grid_free(is_list ? &tree : &list);
    return st_table_grid(table, is_list ? &list : &tree) && ok;
}

static bool has_gpu_time(const struct st_table *table, const struct section *section,
                         const struct st_row *row)
{
    (void)section;
    return st_gpu_applies(&row->figures.gpu) || table->rows[row - table->loop->rows].gpu.count;
}

static void add_gpu_cells(struct st_table *table, const struct section *section,
                          struct st_grid *grid, const struct st_row_view *view)
{
    (void)section;
    if (st_gpu_applies(&view->row->figures.gpu)) {
        st_grid_cell(grid, st_count_text(view->gpu_calls_per_rank).text);
        st_table_distribution(table, grid, &view->row->figures.gpu.call);
    } else {
        st_grid_skip(grid, 1 + ST_TABLE_DISTRIBUTION_CELLS);
    }
    st_table_duration(table, grid, view->gpu.value);
    st_grid_cell(grid, st_percent_text(view->gpu_share).text);
}

static void explain_missing_gpu_times(struct st_table *table, const struct st_row *row)
{
    const struct st_gpu_figures *gpu = &row->figures.gpu;
    if (!gpu->pending && !st_gpu_unmeasured(gpu))
        return;
    struct st_buffer *out = &table->prose;
    st_put(out, "No GPU time for ");
    st_path_write(out, table->loop, row - table->loop->rows, &table->labels);
    const char *separator = ": ";
    if (gpu->pending) {
        st_putf(out, ": %" PRIu64 " call%s pending", gpu->pending, st_plural(gpu->pending));
        separator = ", ";
    }
    for (int reason = 0; reason < ST_GPU_REASONS; reason++) {
        uint64_t calls = gpu->unmeasured[reason];
        if (calls) {
            st_putf(out, "%s%" PRIu64 " call%s unmeasured (%s)", separator, calls, st_plural(calls),
                    st_gpu_reason_phrases[reason]);
            separator = ", ";
        }
    }
    st_put_char(out, '.');
    st_table_paragraph(table, ST_STYLE_PLAIN);
}

static bool print_gpu(struct st_table *table)
{
    const struct st_column columns[] = {
        {"GPU time", .left = true},
        {.title = "measured"},
        ST_TABLE_DISTRIBUTION_COLUMNS("per call"),
        {"time", .group = table->per_iteration},
        {"%", .group = table->per_iteration},
    };
    if (!print_section(
            table, &(struct section){columns, ST_COUNT(columns), has_gpu_time, add_gpu_cells, 0}))
        return false;
    for (size_t i = 0; i < table->loop->row_count; i++)
        explain_missing_gpu_times(table, &table->loop->rows[i]);
    return true;
}

/* The threads stand before the first quantities. */
static bool shows_threads(const struct section *section, const struct st_row *row)
{
    return section->quantities & 1 && row->figures.threads.count;
}

static bool has_resources(const struct st_table *table, const struct section *section,
                          const struct st_row *row)
{
    (void)table;
    return shows_threads(section, row) || row->figures.amounts.present & section->quantities;
}

static void add_quantity_cells(const struct st_table *table, struct st_grid *grid,
                               const struct st_row_view *row, uint32_t quantity)
{
    struct st_quantity_view view = st_view_quantity(table->profile, table->loop, row, quantity);
    enum st_quantity_unit in = table->profile->quantities[quantity].unit;
    enum st_unit unit = table->profile->run.unit;
    if (!view.present) {
        st_grid_skip(grid, QUANTITY_CELLS);
        return;
    }
    st_grid_cell(grid, st_amount_text(view.per_iteration.value, in, unit).text);
    st_grid_cell(grid, in == ST_IN_NS ? "" : st_amount_text(view.per_call.value, in, unit).text);
    st_grid_cell(grid,
                 (in == ST_IN_NS ? st_decimal_text(view.rate, 2) : st_count_text(view.rate)).text);
}

static void add_resource_cells(struct st_table *table, const struct section *section,
                               struct st_grid *grid, const struct st_row_view *view)
{
    const struct st_thread_figures *threads = &view->row->figures.threads;
    if (shows_threads(section, view->row)) {
        st_grid_cell(grid, st_integer_text(threads->count).text);
        st_grid_cell(grid, st_decimal_text(st_thread_imbalance(threads), 2).text);
    } else {
        st_grid_skip(grid, THREAD_CELLS);
    }
    ST_FOR_EACH_BIT (quantity, section->quantities)
        add_quantity_cells(table, grid, view, quantity);
}

/* Prints the first few of the quantities, and takes them out. */
static bool print_resources(struct st_table *table, uint32_t *quantities)
{
    const struct steptrace_profile *profile = table->profile;
    struct st_column columns[1 + THREAD_CELLS + QUANTITIES_IN_SECTION * QUANTITY_CELLS] = {
        {"step", .left = true}, {"threads", .optional = true}, {"imbalance", .optional = true}};
    struct section section = {columns, 1 + THREAD_CELLS, has_resources, add_resource_cells, 0};
    struct st_label titles[QUANTITIES_IN_SECTION];
    for (uint32_t i = 0; i < QUANTITIES_IN_SECTION && *quantities; i++) {
        uint32_t at = __builtin_ctz(*quantities);
        *quantities &= *quantities - 1;
        const char *title = at == ST_QUANTITY_BYTES ? "bytes" : profile->quantities[at].title;
        const char *cells[] = {table->per_iteration, "per call", st_rate_heading(profile, at)};
        titles[i] = at < ST_FIXED_QUANTITIES ? st_name_text(title, TITLE_WIDTH)
                                             : st_label(&table->labels, title, TITLE_WIDTH);
        for (int cell = 0; cell < QUANTITY_CELLS; cell++)
            columns[section.column_count++] =
                (struct st_column){cells[cell], titles[i].text, .optional = true};
        section.quantities |= 1U << at;
    }
    return print_section(table, &section);
}

static bool has_ranks(const struct st_table *table, const struct section *section,
                      const struct st_row *row)
{
    (void)table;
    (void)section;
    return row->ranks.total_ns.count && row->kind != ST_KIND_MARK;
}

static void add_rank_cells(struct st_table *table, const struct section *section,
                           struct st_grid *grid, const struct st_row_view *view)
{
    (void)section;
    const struct st_rank_figures *ranks = st_compared_ranks(table->loop, view->row);
    const struct st_moments *totals = &ranks->total_ns;
    if (!totals->count)
        return;
    st_grid_cell(grid, st_integer_text(totals->count).text);
    st_table_duration(table, grid, totals->min);
    st_table_duration(table, grid, st_moments_mean(totals));
    st_table_duration(table, grid, totals->max);
    st_table_duration(table, grid, st_moments_stddev(totals));
    st_grid_cellf(grid, "rank %" PRId64, ranks->min_rank);
    st_grid_cellf(grid, "rank %" PRId64, ranks->max_rank);
}

static bool print_ranks(struct st_table *table)
{
    const struct st_loop *loop = table->loop;
    const char *heading =
        loop->compares_common ? "time in common iterations" : "total time on a rank";
    const struct st_column columns[] = {
        {"across ranks", .left = true}, {.title = "ranks"},        {"min", .group = heading},
        {"mean", .group = heading},     {"max", .group = heading}, {"stddev", .group = heading},
        {.title = "fastest"},           {.title = "slowest"},
    };
    if (!print_section(table,
                       &(struct section){columns, ST_COUNT(columns), has_ranks, add_rank_cells, 0}))
        return false;
    if (loop->compares_common) {
        st_putf(&table->prose,
                "The ranks ran unequal numbers of iterations, so they are compared over the first "
                "%" PRIu64 ".",
                loop->common_iterations);
        st_table_paragraph(table, ST_STYLE_PLAIN);
    }
    return true;
}

static void add_object(struct st_table *table, struct st_grid *grid,
                       const struct st_object_view *view)
{
    const char *bound = view->object->doubt_ns ? ">=" : "";
    st_grid_cell(grid, st_label(&table->labels, view->object->name, TITLE_WIDTH).text);
    st_grid_cellf(grid, "%s%s", bound, st_count_text(view->calls_per_rank).text);
    st_table_duration(table, grid, view->per_call_ns);
    st_grid_cellf(grid, "%s%s", bound,
                  st_duration_text(view->per_iteration_ns, table->profile->run.unit).text);
    st_grid_cellf(grid, "%s%s", bound, st_percent_text(view->share).text);
}

static bool has_objects(const struct st_table *table, const struct section *section,
                        const struct st_row *row)
{
    (void)section;
    struct st_object_view views[ST_OBJECTS];
    return table->rows[row - table->loop->rows].share >= least_share_for_objects &&
           st_view_objects(table->loop, row, views);
}

static void add_object_cells(struct st_table *table, const struct section *section,
                             struct st_grid *grid, const struct st_row_view *view)
{
    struct st_object_view views[ST_OBJECTS];
    size_t count =
        has_objects(table, section, view->row) ? st_view_objects(table->loop, view->row, views) : 0;
    for (size_t i = 0; i < ST_MIN(count, OBJECTS_SHOWN); i++) {
        if (i) {
            st_grid_row(grid, ST_STYLE_PLAIN, 0);
            st_grid_skip(grid, 1);
        }
        add_object(table, grid, &views[i]);
    }
}

static bool print_objects(struct st_table *table)
{
    const struct st_column columns[] = {
        {"step", .left = true}, {"costliest objects", .left = true}, {.title = "calls"},
        {.title = "per call"},  {.title = table->per_iteration},     {.title = "of step"},
    };
    return print_section(
        table, &(struct section){columns, ST_COUNT(columns), has_objects, add_object_cells, 0});
}

bool st_table_sections(struct st_table *table)
{
    bool ok = print_gpu(table);
    uint32_t quantities = 0;
    for (uint32_t at = 0; at < table->profile->quantity_count; at++)
        quantities |= (uint32_t)!st_quantity_is_os(&table->profile->quantities[at]) << at;
    while (ok && quantities)
        ok = print_resources(table, &quantities);
    return ok && print_ranks(table) && print_objects(table);
}
