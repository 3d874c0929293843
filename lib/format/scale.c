/* Scaling as sentences, and as tables in text and Markdown. */
#include "format/scale.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "text/grid.h"
#include "text/number.h"
#include "text/path.h"
#include "text/wording.h"

enum { NAME_WIDTH = 40, DEEPEST_INDENT = 12, SIZES_A_TABLE = 3, MOST_LISTED = 10 };

struct st_label st_size_text(const struct st_scaling *scaling, size_t size)
{
    double amount = scaling->sizes[size].size;
    struct st_label label;
    if (scaling->key)
        snprintf(label.text, sizeof label.text, "%.400s=%s",
                 st_name_text(scaling->key, NAME_WIDTH).text, st_scalar_text(amount).text);
    else
        snprintf(label.text, sizeof label.text, "%s rank%s", st_scalar_text(amount).text,
                 st_plural(amount));
    return label;
}

struct st_label st_scaled_name(const struct st_loop *paths, uint32_t row, struct st_labels *labels)
{
    const struct st_row *named = &paths->rows[row];
    struct st_label label = st_label(labels, named->name, NAME_WIDTH);
    st_append_text(label.text, sizeof label.text, "%s",
                   paths->implicit && !row       ? " (in all)"
                   : named->is_wait              ? " (wait)"
                   : named->kind == ST_KIND_LOOP ? " (loop)"
                                                 : "");
    return label;
}

char *st_scaling_heading(const struct st_scaling *scaling)
{
    size_t fewest = SIZE_MAX, most = 0;
    for (size_t i = 0; i < scaling->size_count; i++) {
        fewest = ST_MIN(fewest, scaling->sizes[i].runs);
        most = ST_MAX(most, scaling->sizes[i].runs);
    }
    struct st_buffer out = {0};
    st_putf(&out, "%s scaling against %s, from ", scaling->weak ? "Weak" : "Strong",
            st_size_text(scaling, 0).text);
    if (fewest < most)
        st_putf(&out, "%zu to ", fewest);
    st_putf(&out,
            "%zu run%s of each size. Times are per iteration; a step's is its slowest rank's.",
            most, st_plural((double)most));
    return st_buffer_take(&out, NULL);
}

static struct st_number duration(const struct st_scaling *scaling, double ns)
{
    return st_duration_text(ns, scaling->tree->run.unit);
}

char *st_scaling_summary(const struct st_scaling *scaling, const struct st_scaled_loop *loop,
                         struct st_labels *labels)
{
    size_t last = scaling->size_count - 1;
    const struct st_scaled *whole = loop->rows + last;
    struct st_buffer out = {0};
    st_putf(&out, "At %s, ", st_size_text(scaling, last).text);
    st_path_write(&out, loop->paths, 0, labels);
    st_putf(&out, " has a %sspeed-up of %s and an efficiency of %s", scaling->weak ? "scaled " : "",
            st_decimal_text(whole->speedup, 2).text, st_percent_text(whole->efficiency).text);
    if (loop->lengths_differ)
        st_put(&out, ", by the iteration: the runs differ in length");
    if (!loop->bottleneck_count)
        st_put(&out, whole->efficiency < ST_LEAST_EFFICIENCY ? ". No step clearly stops scaling."
                                                             : ". No step stops scaling.");
    else
        st_put_char(&out, '.');
    return st_buffer_take(&out, NULL);
}

char *st_bottleneck_sentence(const struct st_scaling *scaling, const struct st_scaled_loop *loop,
                             const struct st_bottleneck *bottleneck, struct st_labels *labels)
{
    const double uneven = 1.15;
    struct st_buffer out = {0};
    st_put(&out, bottleneck->is_rest ? "The rest of " : bottleneck->waits ? "Waiting in " : "");
    st_path_write(&out, loop->paths, bottleneck->row, labels);
    if (bottleneck->last_good)
        st_putf(&out, " stops scaling after %s", st_size_text(scaling, bottleneck->last_good).text);
    else
        st_put(&out, " does not scale");
    st_putf(&out, ": it takes %s at %s and ",
            bottleneck->first_ns > 0 ? duration(scaling, bottleneck->first_ns).text : "no time",
            st_size_text(scaling, 0).text);
    st_putf(&out, "%s at %s, which loses %s of the loop's time there",
            duration(scaling, bottleneck->last_ns).text,
            st_size_text(scaling, scaling->size_count - 1).text,
            st_percent_text(bottleneck->share).text);
    if (bottleneck->rank_imbalance >= uneven)
        st_putf(&out, "; its slowest rank takes %s times as long as the mean one",
                st_decimal_text(bottleneck->rank_imbalance, 2).text);
    st_put_char(&out, '.');
    return st_buffer_take(&out, NULL);
}

struct printer {
    struct st_buffer *out;
    const struct st_scaling *scaling;
    bool markdown, colour;
    struct st_labels labels;
};

static enum st_style style_of(const struct st_scaled_loop *loop, uint32_t row)
{
    for (size_t i = 0; i < loop->bottleneck_count; i++)
        if (loop->bottlenecks[i].row == row)
            return ST_STYLE_BAD;
    return ST_STYLE_PLAIN;
}

/* The smallest size, and those from `first` up to `end`. */
static void print_table(struct printer *printer, const struct st_scaled_loop *loop, size_t first,
                        size_t end)
{
    const struct st_scaling *scaling = printer->scaling;
    struct st_label groups[1 + SIZES_A_TABLE] = {st_size_text(scaling, 0)};
    struct st_column columns[2 + 3 * SIZES_A_TABLE] = {{"step", .left = true},
                                                       {"time", .group = groups->text}};
    struct st_grid grid = {.columns = columns, .column_count = 2};
    for (size_t size = first; size < end; size++) {
        static const char *const titles[] = {"time", "speed-up", "effic."};
        struct st_label *group = &groups[1 + size - first];
        *group = st_size_text(scaling, size);
        for (size_t i = 0; i < ST_COUNT(titles); i++)
            columns[grid.column_count++] = (struct st_column){titles[i], .group = group->text};
    }
    for (uint32_t row = 0; row < loop->paths->row_count; row++) {
        const struct st_scaled *points = st_scaled_row(scaling, loop, row);
        if (loop->paths->rows[row].kind == ST_KIND_MARK)
            continue;
        st_grid_row(&grid, style_of(loop, row),
                    ST_MIN(loop->paths->rows[row].depth, DEEPEST_INDENT));
        st_grid_cell(&grid, st_scaled_name(loop->paths, row, &printer->labels).text);
        st_grid_cell(&grid, duration(scaling, points->ns).text);
        for (size_t size = first; size < end; size++) {
            st_grid_cell(&grid, duration(scaling, points[size].ns).text);
            st_grid_cell(&grid, st_decimal_text(points[size].speedup, 2).text);
            st_grid_cell(&grid, st_percent_text(points[size].efficiency).text);
        }
    }
    if (!(printer->markdown ? st_grid_print_markdown(&grid, printer->out)
                            : st_grid_print(&grid, printer->out, printer->colour)))
        printer->out->failed = true;
    st_put_char(printer->out, '\n');
}

/* Takes the text. */
static void print_line(const struct printer *printer, const char *before, char *text)
{
    printer->out->failed |= !text;
    st_put(printer->out, before);
    (printer->markdown ? st_text_write_markdown : st_text_write)(printer->out, text ? text : "");
    st_put_char(printer->out, '\n');
    free(text);
}

static bool print(struct printer printer)
{
    const struct st_scaling *scaling = printer.scaling;
    const char *bullet = printer.markdown ? "- " : "  - ";
    print_line(&printer, "", st_scaling_heading(scaling));
    for (const struct st_scaled_loop *loop = scaling->loops;
         loop < ST_END(scaling->loops, scaling->loop_count); loop++) {
        st_put_char(printer.out, '\n');
        for (size_t first = 1; first < scaling->size_count; first += SIZES_A_TABLE)
            print_table(&printer, loop, first, ST_MIN(first + SIZES_A_TABLE, scaling->size_count));
        print_line(&printer, "", st_scaling_summary(scaling, loop, &printer.labels));
        st_put(printer.out, printer.markdown && loop->bottleneck_count ? "\n" : "");
        for (size_t i = 0; i < ST_MIN(loop->bottleneck_count, MOST_LISTED); i++)
            print_line(
                &printer, bullet,
                st_bottleneck_sentence(scaling, loop, &loop->bottlenecks[i], &printer.labels));
        if (loop->bottleneck_count > MOST_LISTED)
            st_putf(printer.out, "%sand %zu more\n", bullet, loop->bottleneck_count - MOST_LISTED);
    }
    return st_labels_free(&printer.labels);
}

bool st_print_scale_text(struct st_buffer *out, const struct st_scaling *scaling,
                         const struct st_print_options *options)
{
    return print((struct printer){out, scaling, .colour = options->colour});
}

bool st_print_scale_markdown(struct st_buffer *out, const struct st_scaling *scaling,
                             const struct st_print_options *options)
{
    (void)options;
    return print((struct printer){out, scaling, .markdown = true});
}
