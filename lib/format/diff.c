#include "format/diff.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/buffer.h"
#include "text/grid.h"
#include "text/number.h"
#include "text/path.h"
#include "text/wording.h"

const char *const st_diff_format_names[ST_DIFF_FORMATS] = {"text", "markdown", "json"};
const char *const st_verdict_names[ST_VERDICTS] = {"slower",  "faster",    "unsure",  "same",
                                                   "tiny",    "added",     "removed", "waiting",
                                                   "ignored", "unmeasured"};
const char *const st_aspect_names[ST_ASPECTS] = {"typical", "tail", "total", "mean"};

enum { NAME_WIDTH = 48, DEEPEST_INDENT = 12, MOST_LISTED = 20 };

struct printer {
    struct st_buffer *out;
    const struct st_comparison *comparison;
    const struct st_print_options *options;
    bool markdown;
    struct st_labels labels;
    struct st_buffer line; /* safe text, which end_line prints */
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

static struct st_number amount(const struct printer *printer, const struct st_estimate *estimate,
                               enum st_side side)
{
    const struct st_comparison *comparison = printer->comparison;
    return st_amount_text(estimate->amount[side], comparison->metric.unit,
                          comparison->tree->run.unit);
}

static const char *suffix(const struct st_change *change)
{
    if (change->gpu)
        return " (GPU)";
    if (change->loop->implicit && change->row == 0)
        return " (outside loops)";
    if (change->left_out)
        return change->left_out & ST_IGNORED ? " (the rest)" : " (work)";
    enum st_kind kind = change->loop->rows[change->row].kind;
    return kind == ST_KIND_MARK ? " (mark)" : kind == ST_KIND_LOOP ? " (loop)" : "";
}

static void add_row(struct printer *printer, struct st_grid *grid, const struct st_change *change)
{
    static const enum st_style styles[ST_VERDICTS] = {[ST_VERDICT_SLOWER] = ST_STYLE_BAD,
                                                      [ST_VERDICT_FASTER] = ST_STYLE_GOOD,
                                                      [ST_VERDICT_TINY] = ST_STYLE_DIM,
                                                      [ST_VERDICT_IGNORED] = ST_STYLE_DIM};
    const struct st_row *row = &change->loop->rows[change->row];
    st_grid_row(grid, styles[change->verdict], ST_MIN(row->depth, DEEPEST_INDENT));
    st_grid_cellf(grid, "%s%s", st_label(&printer->labels, row->name, NAME_WIDTH).text,
                  suffix(change));
    const struct st_estimate *estimate = &change->of[change->aspect];
    st_grid_cell(grid, st_aspect_names[change->aspect]);
    st_grid_cell(grid, amount(printer, estimate, ST_OLD).text);
    st_grid_cell(grid, amount(printer, estimate, ST_NEW).text);
    st_grid_cell(grid, signed_percent(estimate->change).text);
    if (isnan(estimate->low))
        st_grid_cell(grid, "-");
    else
        st_grid_cellf(grid, "%s to %s", signed_percent(estimate->low).text,
                      signed_percent(estimate->high).text);
    if (change->verdict != ST_VERDICT_SAME)
        st_grid_cell(grid, st_verdict_names[change->verdict]);
}

/* The changes from `first` up to `end`, which are one loop's. */
static bool print_loop(struct printer *printer, const struct st_change *first,
                       const struct st_change *end)
{
    const char *per = first->loop->implicit ? "in all" : "per iteration";
    const struct st_column columns[] = {
        {"step", .left = true},
        {"figure", .left = true},
        {"old", .group = per},
        {"new", .group = per},
        {.title = "change"},
        {.title = "95% interval"},
        {"verdict", .left = true, .optional = true},
    };
    struct st_grid grid = {.columns = columns, .column_count = ST_COUNT(columns)};
    for (const struct st_change *change = first; change < end; change++)
        add_row(printer, &grid, change);
    bool ok = printer->markdown ? st_grid_print_markdown(&grid, printer->out)
                                : st_grid_print(&grid, printer->out, printer->options->colour);
    st_put_char(printer->out, '\n');
    return ok;
}

static void end_line(struct printer *printer, const char *before)
{
    st_put_char(&printer->line, '\0');
    if (printer->line.failed)
        return;
    st_put(printer->out, before);
    (printer->markdown ? st_text_write_markdown : st_text_write)(printer->out, printer->line.text);
    st_put_char(printer->out, '\n');
    printer->line.size = 0;
}

static void end_item(struct printer *printer)
{
    end_line(printer, printer->markdown ? "- " : "  ");
}

static void end_note(struct printer *printer)
{
    end_line(printer, printer->markdown ? "\n" : "");
}

static void write_place(struct printer *printer, const struct st_change *change)
{
    st_path_write(&printer->line, change->loop, 0, &printer->labels);
    if (change->row) {
        st_put(&printer->line, ": ");
        st_path_write(&printer->line, change->loop, change->row, &printer->labels);
    }
}

static void write_move(struct printer *printer, const struct st_estimate *estimate)
{
    st_putf(&printer->line, "%s, from %s to %s", signed_percent(estimate->change).text,
            amount(printer, estimate, ST_OLD).text, amount(printer, estimate, ST_NEW).text);
}

static void print_item(struct printer *printer, const struct st_change *change)
{
    static const char *const phrases[ST_ASPECTS] = {
        " in a typical iteration", " in the slowest iterations", " in total, per iteration"};
    const struct st_estimate *estimate = &change->of[change->aspect];
    struct st_buffer *line = &printer->line;
    st_put(line, printer->markdown ? "In " : "in ");
    write_place(printer, change);
    st_putf(line, "%s, ", suffix(change));
    write_move(printer, estimate);
    st_put(line, change->loop->implicit ? " in total" : phrases[change->aspect]);
    if (change->verdict == ST_VERDICT_UNSURE && estimate->excuse)
        st_put(line, "; that may be the machine, since the rest of the loop lost time too");
    else if (change->verdict == ST_VERDICT_UNSURE && !isnan(estimate->high))
        st_putf(line, "; it may be anything from %s to %s", signed_percent(estimate->low).text,
                signed_percent(estimate->high).text);
    end_item(printer);
}

static void print_headline(const struct printer *printer)
{
    const struct st_comparison *comparison = printer->comparison;
    const size_t *verdicts = comparison->verdicts;
    size_t slower = verdicts[ST_VERDICT_SLOWER];
    enum st_style style = slower ? ST_STYLE_BAD : ST_STYLE_BOLD;
    const char *bold = printer->markdown ? "**" : "";
    struct st_buffer *out = printer->out;

    st_style_begin(out, style, printer->options->colour);
    st_put(out, bold);
    if (slower)
        st_putf(out, "%zu regression%s", slower, st_plural((double)slower));
    else if (comparison->verdict == ST_VERDICT_SAME)
        st_put(out, "No regression");
    else if (comparison->count == verdicts[ST_VERDICT_ADDED] + verdicts[ST_VERDICT_REMOVED])
        st_put(out, "The runs have no step in common to compare");
    else
        st_put(out,
               comparison->doubts ? "Could not tell" : "Could not tell: no step can be judged");
    st_put(out, bold);
    st_style_end(out, style, printer->options->colour);
    st_putf(out, " (threshold %s%%", st_scalar_text(100 * comparison->options.threshold).text);
    if (comparison->runs[ST_OLD] + comparison->runs[ST_NEW] > 2)
        st_putf(out, "; %zu old and %zu new runs", comparison->runs[ST_OLD],
                comparison->runs[ST_NEW]);
    for (enum st_verdict verdict = ST_VERDICT_FASTER; verdict < ST_VERDICTS; verdict++) {
        size_t count = verdict == ST_VERDICT_UNSURE ? comparison->doubts : verdicts[verdict];
        if (count && verdict != ST_VERDICT_SAME && verdict != ST_VERDICT_TINY)
            st_putf(out, "; %zu %s", count, st_verdict_names[verdict]);
    }
    if (verdicts[ST_VERDICT_UNSURE] > comparison->doubts)
        st_putf(out, "; %zu maybe faster", verdicts[ST_VERDICT_UNSURE] - comparison->doubts);
    st_put(out, slower || comparison->doubts ? "):\n" : ").\n");
}

/* The regressions, or else the doubts. */
static void print_items(struct printer *printer)
{
    const struct st_comparison *comparison = printer->comparison;
    size_t count = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        const struct st_change *change = &comparison->changes[i];
        if (comparison->verdict == ST_VERDICT_SLOWER
                ? change->verdict != ST_VERDICT_SLOWER
                : !st_is_in_doubt(change, comparison->options.threshold))
            continue;
        if (!count++ && printer->markdown)
            st_put_char(printer->out, '\n');
        if (count <= MOST_LISTED)
            print_item(printer, change);
    }
    if (count > MOST_LISTED) {
        st_putf(&printer->line, "and %zu more", count - MOST_LISTED);
        end_item(printer);
    }
}

/* What the verdict on a row passes over. */
static void print_notes_on(struct printer *printer, const struct st_change *change)
{
    const struct st_estimate *mean = &change->of[ST_MEAN];
    double threshold = printer->comparison->options.threshold;
    struct st_buffer *line = &printer->line;
    if (change->sets_pace) {
        st_put(line, "In ");
        write_place(printer, change);
        st_put(line, " fills each iteration up to one length, so it is taken as waiting.");
        end_note(printer);
    }
    if (change->row || change->gpu)
        return;
    if (change->left_out && change->verdict != ST_VERDICT_SLOWER && mean->change > threshold &&
        mean->low > 0) {
        st_put(line, "With the steps that are not judged, ");
        write_place(printer, change);
        st_put(line, " changed by ");
        write_move(printer, mean);
        st_put_char(line, '.');
        end_note(printer);
    }
    double old = change->lost_ns[ST_OLD] / mean->amount[ST_OLD];
    double new = change->lost_ns[ST_NEW] / mean->amount[ST_NEW];
    if (fmax(old, new) > threshold / 2) {
        st_put(line, "Other programs took the CPU from ");
        write_place(printer, change);
        st_putf(line, " for %s of the old time and %s of the new. That is no regression.",
                st_percent_text(old).text, st_percent_text(new).text);
        end_note(printer);
    }
}

static void write_ranks(struct printer *printer, enum st_side side)
{
    uint64_t fewest = printer->comparison->fewest_ranks[side];
    uint64_t most = printer->comparison->most_ranks[side];
    if (fewest < most)
        st_putf(&printer->line, "%" PRIu64 " to ", fewest);
    st_putf(&printer->line, "%" PRIu64 " rank%s", most, st_plural((double)most));
}

static void print_notes(struct printer *printer)
{
    const struct st_comparison *comparison = printer->comparison;
    struct st_buffer *line = &printer->line;
    if (comparison->options.quantity) {
        st_putf(line, "The metric is %s.", st_name_text(comparison->metric.name, NAME_WIDTH).text);
        end_note(printer);
    }
    if (comparison->fewest_ranks[ST_OLD] < comparison->most_ranks[ST_NEW] ||
        comparison->fewest_ranks[ST_NEW] < comparison->most_ranks[ST_OLD]) {
        st_put(line, "The old side ran on ");
        write_ranks(printer, ST_OLD);
        st_put(line, " and the new on ");
        write_ranks(printer, ST_NEW);
        st_put(line, ". Figures are per rank, so that alone may change them.");
        end_note(printer);
    }
    for (size_t i = 0; i < comparison->count; i++)
        print_notes_on(printer, &comparison->changes[i]);
    if ((comparison->verdicts[ST_VERDICT_SLOWER] || comparison->doubts) &&
        comparison->runs[ST_OLD] + comparison->runs[ST_NEW] == 2) {
        st_put(line, "One run a side cannot show how runs vary: repeat both to be sure.");
        end_note(printer);
    }
}

bool st_print_diff(struct st_buffer *out, const struct st_comparison *comparison,
                   enum st_diff_format format, const struct st_print_options *options)
{
    static const struct st_print_options plain = {0};
    if (format == ST_DIFF_JSON)
        return st_print_diff_json(out, comparison);
    bool markdown = format == ST_DIFF_MARKDOWN, ok = true;
    struct printer printer = {out, comparison, markdown ? &plain : options, .markdown = markdown};

    for (size_t first = 0, end = 0; ok && first < comparison->count; first = end) {
        while (end < comparison->count &&
               comparison->changes[end].loop == comparison->changes[first].loop)
            end++;
        ok = print_loop(&printer, &comparison->changes[first], comparison->changes + end);
    }
    print_headline(&printer);
    print_items(&printer);
    print_notes(&printer);
    char *line = st_buffer_take(&printer.line, NULL);
    ok = ok && line;
    free(line);
    return st_labels_free(&printer.labels) && ok;
}
