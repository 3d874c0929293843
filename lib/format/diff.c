#include "format/diff.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/buffer.h"
#include "text/grid.h"
#include "text/number.h"
#include "text/path.h"

const char *const st_diff_format_names[ST_DIFF_FORMATS] = {"text", "markdown", "json"};
const char *const st_verdict_names[ST_VERDICTS] = {"slower", "faster", "unsure", "same",
                                                   "tiny",   "added",  "removed"};

enum { NAME_WIDTH = 48, DEEPEST_INDENT = 12, REGRESSIONS_LISTED = 20 };

struct printer {
    struct st_buffer *out;
    const struct st_comparison *comparison;
    const struct st_print_options *options;
    bool markdown;
    struct st_labels labels;
};

static struct st_number signed_percent(double change)
{
    struct st_number number;
    if (change >= 100)
        return (struct st_number){">10000%"};
    snprintf(number.text, sizeof number.text, "%s%.60s", change >= 0.0005 ? "+" : "",
             st_percent_text(change).text);
    return number;
}

static struct st_number duration(const struct printer *printer, double ns)
{
    return st_duration_text(ns, printer->comparison->tree->run.unit);
}

static const char *suffix(const struct st_change *change)
{
    if (change->gpu)
        return " (GPU)";
    if (change->loop->implicit && change->row == 0)
        return " (outside loops)";
    enum st_kind kind = change->loop->rows[change->row].kind;
    return kind == ST_KIND_MARK ? " (mark)" : kind == ST_KIND_LOOP ? " (loop)" : "";
}

static void add_row(struct printer *printer, struct st_grid *grid, const struct st_change *change)
{
    static const enum st_style styles[ST_VERDICTS] = {[ST_VERDICT_SLOWER] = ST_STYLE_BAD,
                                                      [ST_VERDICT_FASTER] = ST_STYLE_GOOD,
                                                      [ST_VERDICT_TINY] = ST_STYLE_DIM};
    const struct st_row *row = &change->loop->rows[change->row];
    st_grid_row(grid, styles[change->verdict], ST_MIN(row->depth, DEEPEST_INDENT));
    st_grid_cellf(grid, "%s%s", st_label(&printer->labels, row->name, NAME_WIDTH).text,
                  suffix(change));
    st_grid_cell(grid, duration(printer, change->ns[ST_OLD]).text);
    st_grid_cell(grid, duration(printer, change->ns[ST_NEW]).text);
    st_grid_cell(grid, signed_percent(change->change).text);
    if (isnan(change->low))
        st_grid_cell(grid, "-");
    else
        st_grid_cellf(grid, "%s to %s", signed_percent(change->low).text,
                      signed_percent(change->high).text);
    if (change->verdict != ST_VERDICT_SAME)
        st_grid_cell(grid, st_verdict_names[change->verdict]);
}

/* The changes from `first` up to `end`, which are one loop's. */
static bool print_loop(struct printer *printer, const struct st_change *first,
                       const struct st_change *end)
{
    const char *per = first->loop->implicit ? "in all" : "per iteration";
    const struct st_column columns[] = {
        {"step", .left = true},    {"old", .group = per},
        {"new", .group = per},     {.title = "change"},
        {.title = "95% interval"}, {"verdict", .left = true, .optional = true},
    };
    struct st_grid grid = {.columns = columns, .column_count = ST_COUNT(columns)};
    for (const struct st_change *change = first; change < end; change++)
        add_row(printer, &grid, change);
    bool ok = printer->markdown ? st_grid_print_markdown(&grid, printer->out)
                                : st_grid_print(&grid, printer->out, printer->options->colour);
    st_put_char(printer->out, '\n');
    return ok;
}

static bool print_regression(struct printer *printer, const struct st_change *change)
{
    struct st_buffer line = {0};
    st_path_write(&line, change->loop, 0, &printer->labels);
    if (change->row) {
        st_put(&line, ": ");
        st_path_write(&line, change->loop, change->row, &printer->labels);
    }
    st_put(&line, suffix(change));
    char *path = st_buffer_take(&line, NULL);
    if (!path)
        return false;
    st_put(printer->out, printer->markdown ? "- In " : "  in ");
    (printer->markdown ? st_text_write_markdown : st_text_write)(printer->out, path);
    st_putf(printer->out, ", %s, from %s to %s\n", signed_percent(change->change).text,
            duration(printer, change->ns[ST_OLD]).text, duration(printer, change->ns[ST_NEW]).text);
    free(path);
    return true;
}

static void print_headline(const struct printer *printer)
{
    const struct st_comparison *comparison = printer->comparison;
    size_t slower = comparison->verdicts[ST_VERDICT_SLOWER];
    size_t one_sided =
        comparison->verdicts[ST_VERDICT_ADDED] + comparison->verdicts[ST_VERDICT_REMOVED];
    enum st_style style = slower ? ST_STYLE_BAD : ST_STYLE_BOLD;
    const char *bold = printer->markdown ? "**" : "";
    struct st_buffer *out = printer->out;

    st_style_begin(out, style, printer->options->colour);
    if (slower)
        st_putf(out, "%s%zu regression%s%s", bold, slower, slower == 1 ? "" : "s", bold);
    else if (comparison->count > one_sided)
        st_putf(out, "%sNo regression%s", bold, bold);
    else
        st_putf(out, "%sThe runs have no step in common to compare%s", bold, bold);
    st_style_end(out, style, printer->options->colour);
    st_putf(out, " (threshold %s%%", st_scalar_text(100 * comparison->options.threshold).text);
    if (comparison->runs[ST_OLD] + comparison->runs[ST_NEW] > 2)
        st_putf(out, "; %zu old and %zu new runs", comparison->runs[ST_OLD],
                comparison->runs[ST_NEW]);
    for (enum st_verdict verdict = ST_VERDICT_FASTER; verdict < ST_VERDICTS; verdict++)
        if (comparison->verdicts[verdict] && verdict != ST_VERDICT_SAME &&
            verdict != ST_VERDICT_TINY)
            st_putf(out, "; %zu %s", comparison->verdicts[verdict], st_verdict_names[verdict]);
    st_put(out, slower ? "):\n" : ").\n");
}

static bool print_summary(struct printer *printer)
{
    const struct st_comparison *comparison = printer->comparison;
    size_t slower = comparison->verdicts[ST_VERDICT_SLOWER], listed = 0;
    print_headline(printer);
    if (slower && printer->markdown)
        st_put_char(printer->out, '\n');
    for (size_t i = 0; i < comparison->count && listed < REGRESSIONS_LISTED; i++) {
        if (comparison->changes[i].verdict != ST_VERDICT_SLOWER)
            continue;
        if (!print_regression(printer, &comparison->changes[i]))
            return false;
        listed++;
    }
    if (slower > listed)
        st_putf(printer->out, "%s and %zu more\n", printer->markdown ? "-" : " ", slower - listed);
    if (slower && comparison->runs[ST_OLD] + comparison->runs[ST_NEW] == 2)
        st_putf(printer->out,
                "%sOne run a side cannot show how runs vary: repeat both to be sure.\n",
                printer->markdown ? "\n" : "");
    return true;
}

bool st_print_diff(struct st_buffer *out, const struct st_comparison *comparison,
                   enum st_diff_format format, const struct st_print_options *options)
{
    static const struct st_print_options plain = {0};
    if (format == ST_DIFF_JSON)
        return st_print_diff_json(out, comparison);
    bool markdown = format == ST_DIFF_MARKDOWN, ok = true;
    struct printer printer = {out, comparison, markdown ? &plain : options, markdown, {{0}, false}};

    for (size_t first = 0, end = 0; ok && first < comparison->count; first = end) {
        while (end < comparison->count &&
               comparison->changes[end].loop == comparison->changes[first].loop)
            end++;
        ok = print_loop(&printer, &comparison->changes[first], comparison->changes + end);
    }
    ok = ok && print_summary(&printer);
    return st_labels_free(&printer.labels) && ok;
}
