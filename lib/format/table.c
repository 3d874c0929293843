/* The `table` format: each loop's heading, tree, sections, values and problems, then a footer. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "format/findings.h"
#include "format/table_inside.h"
#include "format/table_problems.h"
#include "format/table_sections.h"
#include "format/table_tree.h"
#include "text/number.h"
#include "text/wording.h"
#include "view/efficiency.h"
#include "view/last_iteration.h"
#include "view/machine_view.h"
#include "view/pace_view.h"

enum { VALUE_NAME_WIDTH = 32 };

static void add_value(struct st_table *table, struct st_grid *grid, const struct st_loop *loop,
                      const struct st_value *value)
{
    const struct st_moments *samples = &value->samples;
    struct st_value_view view = st_view_value(loop, value);
    st_grid_row(grid, ST_STYLE_PLAIN, 0);
    st_grid_cell(grid, st_label(&table->labels, value->name, VALUE_NAME_WIDTH).text);
    st_grid_cell(grid, st_count_text(view.samples_per_rank).text);
    st_grid_cell(grid, st_scalar_text(samples->count ? samples->min : NAN).text);
    st_grid_cell(grid, st_scalar_text(st_moments_mean(samples)).text);
    st_grid_cell(grid, st_scalar_text(samples->count ? samples->max : NAN).text);
    st_grid_cell(grid, st_scalar_text(st_moments_stddev(samples)).text);
    st_grid_cell(grid, st_scalar_text(view.per_iteration).text);
}

static void warn_of_non_finite(struct st_table *table, const struct st_loop *loop,
                               const struct st_value *value)
{
    struct st_buffer *out = &table->prose;
    st_putf(out, "Left out of %s: %" PRIu64 " NaN or infinite sample%s",
            st_label(&table->labels, value->name, VALUE_NAME_WIDTH).text, value->non_finite,
            st_plural(value->non_finite));
    if (!loop->implicit)
        st_putf(out, ", first in iteration %" PRIu64, value->first_non_finite_iteration);
    st_put_char(out, '.');
    st_table_paragraph(table, ST_STYLE_PLAIN);
}

static bool print_values(struct st_table *table, const struct st_loop *loop)
{
    if (!loop->value_count)
        return true;
    static const char heading[] = "per sample";
    const struct st_column columns[] = {
        {"value", .left = true},         {.title = "samples"},      {"min", .group = heading},
        {"mean", .group = heading},      {"max", .group = heading}, {"stddev", .group = heading},
        {.title = table->per_iteration},
    };
    struct st_grid grid = {.columns = columns, .column_count = ST_COUNT(columns)};
    for (size_t i = 0; i < loop->value_count; i++)
        add_value(table, &grid, loop, &loop->values[i]);
    if (!st_table_grid(table, &grid))
        return false;
    for (size_t i = 0; i < loop->value_count; i++)
        if (loop->values[i].non_finite)
            warn_of_non_finite(table, loop, &loop->values[i]);
    return true;
}

static void print_pace(struct st_table *table, const struct st_loop *loop)
{
    bool is_first = true;
    for (int part = 0; part < ST_PACE_PARTS; part++) {
        if (!st_pace_writers[part](&table->prose, &table->profile->run, loop, &table->labels))
            continue;
        st_put(table->out, is_first ? "\n" : "");
        st_table_paragraph(table, part == ST_PACE_BUDGET && loop->pace.budget.misses
                                      ? ST_STYLE_BAD
                                      : ST_STYLE_PLAIN);
        is_first = false;
    }
}

static bool print_rows(struct st_table *table, const struct st_loop *loop)
{
    struct st_row_view *rows = st_view_rows(loop);
    table->loop = loop;
    table->rows = rows;
    table->per_iteration = st_view_loop(loop).per_iteration;
    bool ok = rows && st_table_tree(table);
    print_pace(table, loop);
    ok = ok && st_table_sections(table) && st_table_ratios(table) && st_table_functions(table);
    free(rows);
    return ok;
}

static bool print_last_iteration(struct st_table *table, const struct st_loop *loop)
{
    st_putf(table->out, "These are the times of iteration %" PRIu64 " alone", loop->last.iteration);
    if (loop->last.dropped)
        st_putf(table->out, ", without its last %" PRIu64 " record%s", loop->last.dropped,
                st_plural(loop->last.dropped));
    st_put(table->out, ".\n");

    struct steptrace_profile *single = st_last_iteration_profile(loop);
    bool ok = single && print_rows(table, single->loops[0]);
    st_profile_free(single);
    return ok;
}

static bool print_figures(struct st_table *table, const struct st_loop *loop)
{
    if (st_loop_iterations(loop) || loop->row_count > 1 || loop->value_count)
        return print_rows(table, loop) && print_values(table, loop);
    if (!loop->warmup_iterations)
        return true;
    st_put(table->out,
           "There are no statistics, because warm-up is left out of them (set warmup to 0 to count "
           "it).\n");
    return !loop->has_last || print_last_iteration(table, loop);
}

static bool print_loop(struct st_table *table, const struct st_loop *loop)
{
    st_put_char(table->out, '\n');
    st_putf(&table->prose,
            "%s: ", st_label(&table->labels, loop->name, ST_TABLE_MENTION_WIDTH).text);
    st_write_iterations(&table->prose, &table->profile->run, loop);
    st_table_paragraph(table, ST_STYLE_BOLD);
    if (loop->unfinished) {
        st_write_unfinished(&table->prose, loop);
        st_table_paragraph(table, ST_STYLE_PLAIN);
    }
    if (st_write_open_calls(&table->prose, st_view_loop(loop).open_calls))
        st_table_paragraph(table, ST_STYLE_PLAIN);
    if (st_write_time_division(&table->prose, table->profile, loop))
        st_table_paragraph(table, ST_STYLE_PLAIN);
    struct st_efficiency efficiency;
    if (st_view_efficiency(table->profile, loop, &efficiency)) {
        st_write_efficiency(&table->prose, &efficiency);
        st_table_paragraph(table, ST_STYLE_PLAIN);
    }
    if (!print_figures(table, loop))
        return false;
    st_table_problems(table, &loop->problems, !loop->implicit);
    return true;
}

static bool print_footer(struct st_table *table, const struct steptrace_profile *profile)
{
    const char *given = table->options->top_finding;
    char *found = NULL;
    if (!profile->run.window && !given && !st_top_finding(profile, &found))
        return false;
    bool has_finding = found || (given && *given);
    /* A file need not say how many records its run had. */
    if (profile->run.records || has_finding)
        st_put_char(table->out, '\n');
    if (profile->run.records) {
        st_write_overhead(table->out, &profile->run);
        st_put_char(table->out, '\n');
    }
    for (size_t i = 0; i < ST_RUN_NOTES; i++)
        if (st_run_notes[i](&table->prose, profile))
            st_table_paragraph(table, ST_STYLE_PLAIN);
    if (has_finding) {
        st_putf(&table->prose, "Top finding: %s", found ? found : given);
        st_table_paragraph(table, ST_STYLE_PLAIN);
    }
    free(found);
    return true;
}

bool st_print_table(struct st_buffer *out, const struct steptrace_profile *profile,
                    const struct st_print_options *options)
{
    if (!profile->loop_count && !profile->problems.count)
        return true;
    struct st_table table = {.out = out, .profile = profile, .options = options};
    st_put(out, "steptrace: ");
    st_write_scope(out, &profile->run);
    st_put_char(out, '\n');

    bool ok = true;
    for (size_t i = 0; ok && i < profile->loop_count; i++)
        ok = print_loop(&table, profile->loops[i]);
    st_table_problems(&table, &profile->problems, false);
    ok = ok && print_footer(&table, profile);

    char *prose = st_buffer_take(&table.prose, NULL);
    ok = ok && prose;
    free(prose);
    return st_labels_free(&table.labels) && ok;
}
