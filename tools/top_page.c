#include "top_page.h"

#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "format/findings.h"
#include "live/words.h"
#include "text/number.h"
#include "text/text.h"
#include "view/loop_view.h"

const char *const st_top_sort_names[ST_TOP_SORTS] = {"order", "recent", "mean",
                                                     "self",  "max",    "name"};

enum { CELL = 10, BAR = 12, LEAST_NAME = 20, MOST_NAME = 48, MOST_FINDINGS = 8 };

/* In order of importance: a narrow screen lacks the last. */
enum column { RECENT, MEAN, SHARE, MAX, SELF, SHARE_BAR, IMBALANCE, CALLS, P99, COLUMNS };

struct composer {
    struct st_top_page *page;
    const struct st_top_reading *reading;
    const struct st_top_view *view;
    const struct st_loop *loop, *recent;
    struct st_row_view *rows;
    uint32_t *recent_rows;
    bool *is_shown; /* the row or one beneath it passes the filter */
    size_t name_width;
    bool has_column[COLUMNS];
};

static uint64_t key_of(uint64_t outer, const char *name)
{
    return st_hash_more(outer, name) | 1;
}

uint64_t st_top_loop_key(const struct st_loop *loop)
{
    return key_of(loop->implicit, loop->name);
}

size_t st_top_chosen_loop(const struct steptrace_profile *profile, const struct st_top_view *view)
{
    size_t best = 0;
    for (size_t i = 0; i < profile->loop_count; i++) {
        const struct st_loop *loop = profile->loops[i], *rival = profile->loops[best];
        if (st_top_loop_key(loop) == view->loop)
            return i;
        if (rival->implicit ||
            (!loop->implicit && loop->rows->figures.call.sum > rival->rows->figures.call.sum))
            best = i;
    }
    return best;
}

static struct st_number time_text(double ns)
{
    return st_duration_text(ns, ST_UNIT_AUTO);
}

static void put_padded(struct st_buffer *out, const char *name, size_t width)
{
    struct st_label label = st_name_text(name, width);
    st_putf(out, "%s%*s", label.text, (int)(width - ST_MIN(width, st_text_width(label.text))), "");
}

static void end_line(struct st_top_page *page, uint64_t key)
{
    st_put_char(&page->body, '\n');
    if (ST_RESERVE(page->keys, page->key_capacity, page->line_count + 1))
        page->keys[page->line_count++] = key;
    else
        page->body.failed = true;
}

/* Per iteration. */
static double recent_ns(const struct composer *composer, uint32_t row)
{
    uint32_t place = composer->recent_rows[row];
    uint64_t iterations = composer->recent ? st_loop_iterations(composer->recent) : 0;
    if (!iterations || place == ST_NONE || composer->loop->rows[row].kind == ST_KIND_MARK)
        return NAN;
    return (double)composer->recent->rows[place].figures.call.sum / (double)iterations;
}

static void put_pace(const struct composer *composer, size_t place)
{
    struct st_buffer *out = &composer->page->head;
    const struct st_loop *loop = composer->loop;
    const struct st_distribution *times = &loop->rows->figures.call;
    size_t count = composer->reading->profile->loop_count;
    st_putf(out, ST_BOLD "%s" ST_PLAIN, st_name_text(loop->name, MOST_NAME).text);
    if (count > 1)
        st_putf(out, ST_FAINT " (loop %zu of %zu)" ST_PLAIN, place + 1, count);
    if (loop->implicit) {
        st_put(out, ": everything outside loops\n");
        return;
    }
    st_putf(out, "  %s iterations", st_count_text(round(st_view_loop(loop).iterations)).text);
    st_putf(out, ST_FAINT "  recent " ST_BOLD "%s", time_text(recent_ns(composer, 0)).text);
    st_putf(out, ST_FAINT "  mean " ST_PLAIN "%s", time_text(st_distribution_mean(times)).text);
    st_putf(out, ST_FAINT "  max " ST_PLAIN "%s\n",
            time_text(times->count ? (double)times->max : NAN).text);
}

static void put_budget(const struct composer *composer)
{
    const struct st_budget *budget = &composer->loop->pace.budget;
    uint64_t iterations = st_loop_iterations(composer->loop);
    if (!budget->budget_ns || !iterations)
        return;
    uint64_t recent = composer->recent ? composer->recent->pace.budget.misses : 0;
    st_putf(&composer->page->head,
            "Budget %s: %s%" PRIu64 " missed" ST_PLAIN " (%s), %s%" PRIu64 " recently" ST_PLAIN
            ", at most %" PRIu64 " in a row\n",
            time_text((double)budget->budget_ns).text, budget->misses ? ST_BAD : ST_GOOD,
            budget->misses, st_percent_text((double)budget->misses / (double)iterations).text,
            recent ? ST_BAD : ST_GOOD, recent, budget->longest_streak);
}

/* The mean iteration in one of so many equal parts of the history. */
static double part_ns(const struct st_loop *loop, size_t part, size_t parts)
{
    size_t points = loop->history.points;
    struct st_point pooled =
        st_series_pool(loop->rows->history, part * points / parts, (part + 1) * points / parts);
    return st_point_mean(&pooled);
}

static void put_sparkline(const struct composer *composer)
{
    enum { LEVELS = 8, LABEL = 24 };
    static const char *const levels[2][LEVELS] = {
        {"_", ".", ",", "-", "=", "+", "*", "#"},
        {"\u2581", "\u2582", "\u2583", "\u2584", "\u2585", "\u2586", "\u2587", "\u2588"}};
    const struct st_loop *loop = composer->loop;
    struct st_buffer *out = &composer->page->head;
    size_t parts =
        ST_MIN(ST_MAX(composer->view->width, (size_t)2 * LABEL) - LABEL, loop->history.points);
    if (!loop->rows->history || !parts)
        return;
    double low_ns = NAN, high_ns = NAN;
    for (size_t part = 0; part < parts; part++) {
        low_ns = fmin(low_ns, part_ns(loop, part, parts));
        high_ns = fmax(high_ns, part_ns(loop, part, parts));
    }
    /* A steady loop must look steady. */
    double span_ns = fmax(fmax(high_ns - low_ns, low_ns / 2), 1);
    st_put(out, ST_ACCENT);
    for (size_t part = 0; part < parts; part++) {
        double height = (part_ns(loop, part, parts) - low_ns) / span_ns;
        st_put(out, isnan(height)
                        ? " "
                        : levels[composer->view->has_unicode][lround(height * (LEVELS - 1))]);
    }
    st_putf(out, ST_FAINT " %s to %s\n", time_text(low_ns).text, time_text(high_ns).text);
}

static void put_bar(struct st_buffer *out, double share, bool has_unicode)
{
    enum { EIGHTHS = 8 };
    static const char *const ends[EIGHTHS] = {" ",      "\u258f", "\u258e", "\u258d",
                                              "\u258c", "\u258b", "\u258a", "\u2589"};
    long eighths = lround(fmin(fmax(share, 0), 1) * BAR * EIGHTHS);
    st_put_char(out, ' ');
    for (int cell = 0; cell < BAR; cell++, eighths -= ST_MIN(eighths, EIGHTHS))
        st_put(out, !has_unicode         ? (eighths >= EIGHTHS / 2 ? "#" : " ")
                    : eighths >= EIGHTHS ? "\u2588"
                                         : ends[eighths]);
}

static size_t column_width(enum column column)
{
    return column == SHARE_BAR ? BAR + 1 : column == SHARE ? CELL - 2 : CELL;
}

static const enum column shown_order[COLUMNS] = {RECENT, MEAN, SHARE, SHARE_BAR, SELF,
                                                 P99,    MAX,  CALLS, IMBALANCE};

static void put_headings(struct composer *composer)
{
    static const char *const headings[COLUMNS] = {"recent", "mean",      "share", "max", "self",
                                                  "",       "imbalance", "calls", "p99"};
    size_t left = ST_MAX(composer->view->width, LEAST_NAME + CELL) - LEAST_NAME;
    for (int column = 0; column < COLUMNS; column++) {
        composer->has_column[column] =
            column_width(column) <= left &&
            (column != IMBALANCE || st_loop_merged_ranks(composer->loop) > 1);
        left -= composer->has_column[column] ? column_width(column) : 0;
    }
    composer->name_width = ST_MIN(LEAST_NAME + left, MOST_NAME);
    struct st_buffer *out = &composer->page->head;
    st_putf(out, ST_HEADING "%-*s", (int)composer->name_width, "step, per iteration");
    for (const enum column *column = shown_order; column < shown_order + COLUMNS; column++)
        if (composer->has_column[*column])
            st_putf(out, "%*s", (int)column_width(*column), headings[*column]);
    st_put_char(out, '\n');
}

static double figure(const struct composer *composer, uint32_t row, enum column column)
{
    const struct st_row_view *view = &composer->rows[row];
    const struct st_distribution *times = &view->row->figures.iteration;
    if (column == CALLS)
        return view->calls.value;
    if (view->row->kind == ST_KIND_MARK || !times->count)
        return NAN;
    const double figures[COLUMNS] = {
        [RECENT] = recent_ns(composer, row), [MEAN] = view->time.value,  [SHARE] = view->share,
        [SHARE_BAR] = view->share,           [MAX] = (double)times->max, [SELF] = view->self.value,
        [IMBALANCE] = view->rank_imbalance};
    return column == P99 ? st_distribution_percentile(times, 99) : figures[column];
}

static void put_cell(const struct composer *composer, uint32_t row, enum column column)
{
    struct st_buffer *out = &composer->page->body;
    double x = figure(composer, row, column), mean_ns = figure(composer, row, MEAN);
    if (column == SHARE_BAR) {
        st_put(out, composer->loop->rows[row].is_wait ? ST_FAINT : ST_GOOD);
        put_bar(out, x, composer->view->has_unicode);
        return;
    }
    /* Half as long again, by enough for the loop to notice. */
    bool has_risen =
        column == RECENT && x > 1.5 * mean_ns && x - mean_ns > 0.05 * figure(composer, 0, MEAN);
    st_putf(out, "%s%*s",
            has_risen          ? ST_BAD
            : column == RECENT ? ST_BOLD
                               : ST_PLAIN,
            (int)column_width(column),
            (column == SHARE       ? st_percent_text(x)
             : column == CALLS     ? st_count_text(x)
             : column == IMBALANCE ? st_decimal_text(x, 2)
                                   : time_text(x))
                .text);
}

static int by_sort(const void *left, const void *right, void *context)
{
    static const enum column columns[ST_TOP_SORTS] = {
        [ST_BY_RECENT] = RECENT, [ST_BY_MEAN] = MEAN, [ST_BY_SELF] = SELF, [ST_BY_MAX] = MAX};
    const struct composer *composer = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    enum st_top_sort sort = composer->view->sort;
    int order = 0;
    if (sort == ST_BY_NAME) {
        order = strcmp(composer->loop->rows[a].name, composer->loop->rows[b].name);
    } else if (sort != ST_BY_ORDER) {
        double x = fmax(figure(composer, a, columns[sort]), -1);
        double y = fmax(figure(composer, b, columns[sort]), -1);
        order = ST_COMPARE(y, x);
    }
    return order ? order : ST_COMPARE(a, b);
}

/* `room` takes the children of this row and of those beneath it. */
static void put_tree(const struct composer *composer, uint32_t row, uint64_t key, uint32_t *room)
{
    static const char *const marks[2][2] = {{"- ", "+ "}, {"\u25be ", "\u25b8 "}};
    const struct st_row *rows = composer->loop->rows;
    const struct st_top_view *view = composer->view;
    struct st_buffer *out = &composer->page->body;
    size_t count = 0;
    for (uint32_t child = row + 1; child < rows[row].end; child = rows[child].end)
        if (composer->is_shown[child])
            room[count++] = child;
    bool is_folded = !*view->filter && st_map_get(&view->folded, key, 0) == 1;
    size_t indent = ST_MIN((size_t)2 * rows[row].depth, composer->name_width / 2 - 2);
    st_putf(out, ST_FAINT "%*s%s%s", (int)indent, "",
            count ? marks[view->has_unicode][is_folded] : "  ",
            rows[row].kind == ST_KIND_LOOP ? ST_ACCENT : ST_PLAIN);
    put_padded(out, rows[row].name, composer->name_width - indent - 2);
    for (const enum column *column = shown_order; column < shown_order + COLUMNS; column++)
        if (composer->has_column[*column])
            put_cell(composer, row, *column);
    end_line(composer->page, key);
    qsort_r(room, count, sizeof *room, by_sort, (void *)composer);
    for (size_t i = 0; !is_folded && i < count; i++)
        put_tree(composer, room[i], key_of(key + rows[room[i]].kind, rows[room[i]].name),
                 room + count);
}

static bool put_steps(struct composer *composer)
{
    const struct st_loop *loop = composer->loop;
    uint32_t *room = calloc(loop->row_count, sizeof *room);
    bool *is_shown = composer->is_shown = calloc(loop->row_count, sizeof *is_shown);
    bool ok = room && is_shown;
    for (size_t i = 1; ok && i < loop->row_count; i++)
        is_shown[i] = is_shown[loop->rows[i].parent] ||
                      strcasestr(loop->rows[i].name, composer->view->filter);
    for (size_t i = loop->row_count; ok && i-- > 1;)
        is_shown[loop->rows[i].parent] |= is_shown[i];
    put_headings(composer);
    if (ok)
        put_tree(composer, 0, st_top_loop_key(loop), room);
    free(room);
    free(is_shown);
    return ok;
}

static int by_pace(const void *left, const void *right, void *sort)
{
    const struct st_rank_pace *a = left, *b = right;
    enum st_top_sort by = *(const enum st_top_sort *)sort;
    double x = fmax(by == ST_BY_RECENT ? a->recent_ns : a->mean_ns, -1);
    double y = fmax(by == ST_BY_RECENT ? b->recent_ns : b->mean_ns, -1);
    if (by != ST_BY_ORDER && by != ST_BY_NAME && x != y)
        return x < y ? 1 : -1;
    return ST_COMPARE(a->process, b->process);
}

static void put_rank(const struct composer *composer, const struct st_rank_pace *pace)
{
    enum { WHO = 13, HOST = 14 };
    const struct st_process *process = pace->process;
    struct st_buffer line = {0};
    st_write_process(&line, process);
    st_putf(&line, "%*s" ST_FAINT, (int)(WHO - ST_MIN(line.size, WHO)), "");
    put_padded(&line, process->identity.host, HOST);
    st_putf(&line, "%s %-8s" ST_BOLD "%*s" ST_PLAIN "%*s  ",
            process->state == ST_DIED || process->is_stopped ? ST_BAD : ST_GOOD,
            process->is_unchecked ? "unknown"
            : process->is_stopped ? "stopped"
                                  : st_process_state_names[process->state],
            CELL, time_text(pace->recent_ns).text, CELL, time_text(pace->mean_ns).text);
    if (process->place_count)
        st_write_place(&line, process, process->places);
    char *text = st_buffer_take(&line, NULL);
    composer->page->body.failed |= !text;
    if (text && strcasestr(text, composer->view->filter)) {
        st_put(&composer->page->body, text);
        end_line(composer->page, key_of(0, process->path));
    }
    free(text);
}

static bool put_ranks(const struct composer *composer)
{
    const struct st_top_reading *reading = composer->reading;
    const struct st_job *job = &reading->job;
    struct st_rank_pace *paces = calloc(job->count, sizeof *paces);
    if (!paces)
        return false;
    for (size_t i = 0; i < job->count; i++)
        paces[i] = (struct st_rank_pace){&job->processes[i], NULL, NAN, NAN};
    for (size_t i = 0; i < reading->pace_count; i++)
        if (reading->paces[i].loop == composer->recent)
            paces[reading->paces[i].process - job->processes] = reading->paces[i];
    qsort_r(paces, job->count, sizeof *paces, by_pace, (void *)&composer->view->sort);
    st_putf(&composer->page->head, ST_HEADING "%-13s%-15s%-8s%*s%*s  where\n", "process", "host",
            "state", CELL, "recent", CELL, "mean");
    for (size_t i = 0; i < job->count; i++)
        put_rank(composer, &paces[i]);
    free(paces);
    return true;
}

static void put_values(const struct composer *composer)
{
    enum { WIDE_CELL = 13 };
    const struct st_loop *loop = composer->loop;
    struct st_buffer *out = &composer->page->values;
    for (const struct st_value *value = loop->values;
         value < ST_END(loop->values, loop->value_count); value++) {
        if (!strcasestr(value->name, composer->view->filter))
            continue;
        if (!out->size)
            st_putf(out, ST_HEADING "%-*s%*s%*s%*s%*s\n", LEAST_NAME, "value", WIDE_CELL, "recent",
                    WIDE_CELL, "mean", WIDE_CELL, "min", WIDE_CELL, "max");
        const struct st_value *recent = st_same_value(composer->reading->recent, loop, value->name);
        const struct st_moments *all = &value->samples;
        const double figures[] = {recent && recent->samples.count
                                      ? (double)(recent->samples.total / recent->samples.count)
                                      : NAN,
                                  st_moments_mean(all), all->count ? all->min : NAN,
                                  all->count ? all->max : NAN};
        st_put(out, "  ");
        put_padded(out, value->name, LEAST_NAME - 2);
        for (size_t i = 0; i < ST_COUNT(figures); i++)
            st_putf(out, "%s%*s", i ? ST_PLAIN : ST_BOLD, WIDE_CELL,
                    st_scalar_text(figures[i]).text);
        if (value->non_finite)
            st_putf(out, ST_BAD "  %" PRIu64 " not finite", value->non_finite);
        st_put_char(out, '\n');
    }
}

static bool put_findings(const struct composer *composer)
{
    const struct steptrace_profile *profile = composer->reading->profile;
    struct st_buffer *out = &composer->page->findings;
    struct st_findings findings;
    bool ok = st_explain(profile, composer->loop, &findings);
    for (size_t i = 0; ok && i < ST_MIN(findings.count, MOST_FINDINGS); i++) {
        char *sentence = st_finding_sentence(profile, composer->loop, &findings.items[i]);
        if ((ok = sentence != NULL))
            st_putf(out, "%s%s\n", i ? "" : ST_HEADING "findings\n", sentence);
        free(sentence);
    }
    st_findings_free(&findings);
    return ok;
}

static bool put_loop(struct composer *composer)
{
    const struct st_top_reading *reading = composer->reading;
    size_t place = st_top_chosen_loop(reading->profile, composer->view);
    composer->loop = reading->profile->loops[place];
    composer->recent = st_same_loop(reading->recent, composer->loop);
    composer->rows = st_view_rows(composer->loop);
    composer->recent_rows = calloc(composer->loop->row_count, sizeof *composer->recent_rows);
    bool ok = composer->rows && composer->recent_rows;
    if (ok) {
        st_same_rows(reading->recent, composer->loop, composer->recent_rows);
        put_pace(composer, place);
        put_sparkline(composer);
        put_budget(composer);
        ok = (composer->view->shows_ranks ? put_ranks(composer) : put_steps(composer)) &&
             put_findings(composer);
    }
    if (ok && !composer->view->shows_ranks)
        put_values(composer);
    free(composer->rows);
    free(composer->recent_rows);
    return ok;
}

bool st_top_compose(struct st_top_page *page, const struct st_top_reading *reading,
                    const struct st_top_view *view)
{
    st_top_page_free(page);
    struct composer composer = {page, reading, .view = view};
    const struct st_job *job = &reading->job;
    bool has_loop = reading->profile && reading->profile->loop_count;
    st_put(&page->head, ST_BOLD);
    if (job->count) {
        st_write_job_title(&page->head, job);
        st_put(&page->places, ST_HEADING "where\n");
        st_write_places(&page->places, job, false);
        st_write_job_notes(&page->places, job);
    }
    st_putf(&page->head, ST_FAINT "%s%s\n", job->count ? "  " : "",
            st_name_text(view->path, MOST_NAME).text);
    if (reading->warning.code) {
        st_text_write(&page->places, reading->warning.message);
        st_put_char(&page->places, '\n');
    }
    if (!has_loop) {
        st_text_write(&page->head, job->count ? "No figures yet." : reading->error.message);
        st_put_char(&page->head, '\n');
    }
    return (has_loop ? put_loop(&composer) : !job->count || put_ranks(&composer)) &&
           !(page->head.failed || page->body.failed || page->values.failed ||
             page->findings.failed || page->places.failed);
}

void st_top_page_free(struct st_top_page *page)
{
    struct st_buffer *parts[] = {&page->head, &page->body, &page->values, &page->findings,
                                 &page->places};
    for (size_t i = 0; i < ST_COUNT(parts); i++)
        free(parts[i]->text);
    free(page->keys);
    *page = (struct st_top_page){0};
}
