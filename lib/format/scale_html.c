/* Scaling as one page with plots, which needs no script and no network. */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "format/scale.h"
#include "profile/work.h"
#include "text/number.h"
#include "text/path.h"

static const char page_head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
    "style-src 'unsafe-inline'\">\n"
    "<title>steptrace scale</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>\n"
    ":root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif }\n"
    "body { max-width: 1260px; margin: 24px auto; padding: 0 16px }\n"
    "h1 { font-size: 20px } h2 { font-size: 17px; margin-top: 32px }\n"
    ".plots { display: flex; flex-wrap: wrap; gap: 12px }\n"
    "svg { flex: 1 1 340px; max-width: 560px; fill: currentColor; font-size: 12px }\n"
    "svg path { fill: none; stroke: currentColor; stroke-width: 2 }\n"
    "svg .grid { stroke: #8884; stroke-width: 1 }\n"
    "svg .ideal { stroke: #888; stroke-width: 1; stroke-dasharray: 5 4 }\n"
    ".key span { margin-right: 16px; display: inline-block } .table { overflow-x: auto }\n"
    "table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: 3px 7px; text-align: right; white-space: nowrap; "
    "border-bottom: 1px solid #8884 }\n"
    "tr > :first-child { text-align: left } th[colspan] { text-align: center }\n"
    ".low { background: #d8553026 }\n"
    ".c1 { color: #d85530 } .c2 { color: #3b78d8 } .c3 { color: #1f9e7a } .c4 { color: #c9921a }\n"
    ".c5 { color: #9068d0 } .c6 { color: #d060a0 } .c7 { color: #2aa4c4 }\n"
    "</style>\n</head>\n<body>\n<h1>steptrace scale</h1>\n";

enum { CURVES = 8, WIDTH = 400, HEIGHT = 300, LEFT = 64, RIGHT = 380, TOP = 32, BOTTOM = 256 };

enum figure { SPEEDUP, EFFICIENCY, TIME, FIGURES };

struct page {
    struct st_buffer *out;
    const struct st_scaling *scaling;
    struct st_labels labels;
    const struct st_scaled_loop *loop;
    uint32_t curves[CURVES]; /* the rows that are plotted */
    size_t curve_count;
};

/* Efficiency has a linear axis, and the others are logarithms. */
struct plot {
    enum figure figure;
    double low, high, step;
};

static void put_text(struct st_buffer *out, const char *safe)
{
    for (; *safe; safe++)
        if (*safe == '<' || *safe == '>' || *safe == '&')
            st_putf(out, "&#%d;", *safe);
        else
            st_put_char(out, *safe);
}

/* Takes the text. */
static void put_element(struct st_buffer *out, const char *tag, char *safe)
{
    out->failed |= !safe;
    st_putf(out, "<%s>", tag);
    put_text(out, safe ? safe : "");
    st_putf(out, "</%s>\n", tag);
    free(safe);
}

static void put_path(struct page *page, const char *tag, uint32_t row)
{
    struct st_buffer path = {0};
    st_path_write(&path, page->loop->paths, row, &page->labels);
    put_element(page->out, tag, st_buffer_take(&path, NULL));
}

static bool is_plotted(const struct page *page, uint32_t row)
{
    for (size_t i = 0; i < page->curve_count; i++)
        if (page->curves[i] == row)
            return true;
    return false;
}

/* The loop, its bottlenecks, and then its costliest outermost steps. */
static void choose_curves(struct page *page)
{
    const struct st_scaled_loop *loop = page->loop;
    page->curves[0] = 0;
    page->curve_count = 1;
    for (size_t i = 0; i < loop->bottleneck_count && page->curve_count < CURVES; i++)
        if (loop->bottlenecks[i].row)
            page->curves[page->curve_count++] = loop->bottlenecks[i].row;
    while (page->curve_count < CURVES) {
        uint32_t costliest = 0;
        double most_ns = loop->rows->ns / 100;
        for (uint32_t row = 1; row < loop->paths->row_count; row = loop->paths->rows[row].end) {
            double ns = st_scaled_row(page->scaling, loop, row)->ns;
            if (ns > most_ns && !is_plotted(page, row)) {
                costliest = row;
                most_ns = ns;
            }
        }
        if (!costliest)
            return;
        page->curves[page->curve_count++] = costliest;
    }
}

/* On the plot's axis; not finite if there is no point. Waiting shows only as time. */
static double height_of(const struct page *page, enum figure figure, uint32_t row, size_t size)
{
    const struct st_scaled *point = st_scaled_row(page->scaling, page->loop, row) + size;
    if (figure == TIME)
        return log10(point->ns);
    if (st_row_waits(page->loop->paths, row))
        return NAN;
    return figure == SPEEDUP ? log2(point->speedup) : point->efficiency;
}

static double ideal_height(const struct page *page, enum figure figure, size_t size)
{
    const struct st_scaling *scaling = page->scaling;
    double growth = scaling->sizes[size].size / scaling->sizes->size;
    if (figure == TIME)
        return log10(page->loop->rows->ns / (scaling->weak ? 1 : growth));
    return figure == SPEEDUP ? log2(growth) : 1;
}

static struct plot fit(const struct page *page, enum figure figure)
{
    const double most_ticks = 7;
    double low = figure == EFFICIENCY ? 0 : INFINITY, high = -INFINITY;
    for (size_t size = 0; size < page->scaling->size_count; size++) {
        for (size_t i = 0; i <= page->curve_count; i++) {
            double y = i < page->curve_count ? height_of(page, figure, page->curves[i], size)
                                             : ideal_height(page, figure, size);
            low = isfinite(y) ? fmin(low, y) : low;
            high = isfinite(y) ? fmax(high, y) : high;
        }
    }
    if (low > high)
        low = high = 0;
    double step = figure == EFFICIENCY ? 0.25 : 1;
    while (high - low > most_ticks * step)
        step *= 2;
    low = floor(low / step + 0.01) * step;
    return (struct plot){figure, low, fmax(ceil(high / step - 0.01) * step, low + step), step};
}

static double x_of(const struct st_scaling *scaling, size_t size)
{
    const struct st_size *sizes = scaling->sizes;
    return LEFT + (RIGHT - LEFT) * log(sizes[size].size / sizes->size) /
                      log(sizes[scaling->size_count - 1].size / sizes->size);
}

static double y_of(const struct plot *plot, double height)
{
    return BOTTOM - (BOTTOM - TOP) * (height - plot->low) / (plot->high - plot->low);
}

static struct st_number height_text(enum figure figure, double height)
{
    if (figure == TIME)
        return st_duration_text(pow(10, height), ST_UNIT_AUTO);
    return figure == SPEEDUP ? st_count_text(exp2(height)) : st_percent_text(height);
}

static void put_axes(const struct page *page, const struct plot *plot)
{
    enum { LABEL_ROOM = 34 };
    const struct st_scaling *scaling = page->scaling;
    for (long tick = 0; tick <= lround((plot->high - plot->low) / plot->step); tick++) {
        double height = plot->low + (double)tick * plot->step, y = y_of(plot, height);
        st_putf(page->out,
                "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
                "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                LEFT, y, RIGHT, LEFT - 8, y + 4, height_text(plot->figure, height).text);
    }
    double free_x = 0;
    for (size_t size = 0; size < scaling->size_count; size++) {
        double x = x_of(scaling, size);
        st_putf(page->out, "<path class=\"grid\" d=\"M%.1f %dV%d\"/>", x, TOP, BOTTOM);
        if (x < free_x)
            continue;
        st_putf(page->out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n", x,
                BOTTOM + 18, st_scalar_text(scaling->sizes[size].size).text);
        free_x = x + LABEL_ROOM;
    }
    st_putf(page->out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">", (LEFT + RIGHT) / 2,
            HEIGHT - 8);
    put_text(page->out, scaling->key ? st_name_text(scaling->key, 40).text : "ranks");
    st_put(page->out, "</text>\n");
}

static void put_curve(struct page *page, const struct plot *plot, size_t curve)
{
    const struct st_scaling *scaling = page->scaling;
    uint32_t row = page->curves[curve];
    st_putf(page->out, "<g class=\"c%zu\">", curve);
    put_path(page, "title", row);
    double before = NAN;
    for (size_t size = 0; size < scaling->size_count; size++) {
        double x = x_of(scaling, size), y = y_of(plot, height_of(page, plot->figure, row, size));
        if (isfinite(y) && isfinite(before))
            st_putf(page->out, "<path d=\"M%.1f %.1fL%.1f %.1f\"/>", x_of(scaling, size - 1),
                    before, x, y);
        if (isfinite(y))
            st_putf(page->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"/>", x, y);
        before = y;
    }
    st_put(page->out, "</g>\n");
}

static void put_plot(struct page *page, enum figure figure)
{
    const char *titles[FIGURES] = {page->scaling->weak ? "Scaled speed-up" : "Speed-up",
                                   "Efficiency",
                                   page->loop->paths->implicit ? "Time" : "Time per iteration"};
    struct plot plot = fit(page, figure);
    st_putf(page->out,
            "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">"
            "<text x=\"%d\" y=\"16\" font-weight=\"bold\">%s</text>\n",
            WIDTH, HEIGHT, titles[figure], LEFT, titles[figure]);
    put_axes(page, &plot);
    for (size_t curve = page->curve_count; curve-- > 0;)
        put_curve(page, &plot, curve);
    double first = ideal_height(page, figure, 0);
    double last = ideal_height(page, figure, page->scaling->size_count - 1);
    if (isfinite(first))
        st_putf(page->out, "<path class=\"ideal\" d=\"M%d %.1fL%d %.1f\"/>", LEFT,
                y_of(&plot, first), RIGHT, y_of(&plot, last));
    st_put(page->out, "</svg>\n");
}

static void put_table(struct page *page)
{
    const struct st_scaling *scaling = page->scaling;
    const struct st_loop *paths = page->loop->paths;
    struct st_buffer *out = page->out;
    st_put(out, "<div class=\"table\"><table>\n<tr><th>");
    for (size_t size = 0; size < scaling->size_count; size++) {
        st_putf(out, "<th colspan=\"%d\">", size ? 3 : 1);
        put_text(out, st_size_text(scaling, size).text);
    }
    st_put(out, "\n<tr><th>step<th>time");
    for (size_t size = 1; size < scaling->size_count; size++)
        st_put(out, "<th>time<th>speed-up<th>efficiency");
    for (uint32_t row = 0; row < paths->row_count; row++) {
        if (paths->rows[row].kind == ST_KIND_MARK)
            continue;
        st_putf(out, "\n<tr><td style=\"padding-left: %upx\">", 7 + 14 * paths->rows[row].depth);
        put_text(out, st_scaled_name(paths, row, &page->labels).text);
        for (size_t size = 0; size < scaling->size_count; size++) {
            const struct st_scaled *point = st_scaled_row(scaling, page->loop, row) + size;
            st_putf(out, "<td>%s", st_duration_text(point->ns, scaling->tree->run.unit).text);
            if (size)
                st_putf(out, "<td>%s<td%s>%s", st_decimal_text(point->speedup, 2).text,
                        point->efficiency < ST_LEAST_EFFICIENCY ? " class=\"low\"" : "",
                        st_percent_text(point->efficiency).text);
        }
    }
    st_put(out, "\n</table></div>\n");
}

static void put_loop(struct page *page)
{
    const struct st_scaled_loop *loop = page->loop;
    struct st_buffer *out = page->out;
    put_path(page, "h2", 0);
    put_element(out, "p", st_scaling_summary(page->scaling, loop, &page->labels));
    st_put(out, "<ul>\n");
    for (size_t i = 0; i < loop->bottleneck_count; i++)
        put_element(
            out, "li",
            st_bottleneck_sentence(page->scaling, loop, &loop->bottlenecks[i], &page->labels));
    st_put(out, "</ul>\n<div class=\"plots\">\n");
    choose_curves(page);
    for (enum figure figure = 0; figure < FIGURES; figure++)
        put_plot(page, figure);
    st_put(out, "</div>\n<p class=\"key\">");
    for (size_t curve = 0; curve < page->curve_count; curve++) {
        st_putf(out, "<span><b class=\"c%zu\">&#9679;</b> ", curve);
        put_path(page, "bdi", page->curves[curve]);
        st_put(out, "</span>");
    }
    st_put(out, "<span>- - ideal</span></p>\n");
    put_table(page);
}

bool st_print_scale_html(struct st_buffer *out, const struct st_scaling *scaling,
                         const struct st_print_options *options)
{
    (void)options;
    struct page page = {.out = out, .scaling = scaling};
    st_put(out, page_head);
    put_element(out, "p", st_scaling_heading(scaling));
    for (page.loop = scaling->loops; page.loop < ST_END(scaling->loops, scaling->loop_count);
         page.loop++)
        put_loop(&page);
    st_put(out, "</body>\n</html>\n");
    return st_labels_free(&page.labels);
}
