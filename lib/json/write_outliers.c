/* A loop's `outliers`. Rows go by their id and values by their name, so both can be filtered. */
#include "base/array.h"
#include "json/fields.h"
#include "json/write_iterations.h"

enum tally_column { NAME, COUNT, SUM, TYPICAL, TALLY_COLUMNS };

struct writer {
    struct st_json *json;
    const struct steptrace_profile *profile;
    const struct st_loop *loop;
};

/* One of the two is NULL. */
struct tallies {
    const struct st_outlier *outlier;
    const struct st_stutter *stutter;
    size_t count;
};

static struct st_stutter_tally tally_at(struct tallies tallies, size_t at)
{
    if (tallies.stutter)
        return tallies.stutter->tallies[at];
    const struct st_tally *tally = &tallies.outlier->whole.tallies[at];
    return (struct st_stutter_tally){tally->index, tally->is_quantity, 1, tally->sum,
                                     tallies.outlier->typical_tallies[at]};
}

static void add_cell(const struct writer *writer, struct st_stutter_tally tally,
                     enum tally_column column)
{
    if (column == NAME)
        st_json_string(writer->json, NULL,
                       tally.is_quantity ? writer->profile->quantities[tally.index].name
                                         : writer->loop->values[tally.index].name);
    else if (column == COUNT)
        st_json_integer(writer->json, NULL, tally.count);
    else
        st_json_number(writer->json, NULL, column == SUM ? tally.sum : tally.typical_sum);
}

static void add_tallies(const struct writer *writer, struct tallies tallies, bool quantities)
{
    static const char *const keys[TALLY_COLUMNS] = {"name", "count", "sum", "typical"};
    size_t first = 0;
    while (first < tallies.count && tally_at(tallies, first).is_quantity != quantities)
        first++;
    if (first == tallies.count)
        return;
    st_json_object(writer->json, quantities ? "quantities" : "values");
    for (int column = NAME; column < TALLY_COLUMNS; column++) {
        if (column == COUNT && !tallies.stutter)
            continue;
        st_json_array(writer->json, keys[column]);
        for (size_t i = first; i < tallies.count; i++)
            if (tally_at(tallies, i).is_quantity == quantities)
                add_cell(writer, tally_at(tallies, i), column);
        st_json_end(writer->json);
    }
    st_json_end(writer->json);
}

static void add_rows(struct st_json *json, const struct st_iteration *whole)
{
    const struct st_row_time *end = ST_END(whole->rows, whole->row_count);
    st_json_object(json, "steps");
    st_json_array(json, "row");
    for (const struct st_row_time *row = whole->rows; row < end; row++)
        st_json_integer(json, NULL, row->row);
    st_json_end(json);
    for (int self = 0; self < 2; self++) {
        st_json_array(json, self ? "self_ns" : "total_ns");
        for (const struct st_row_time *row = whole->rows; row < end; row++)
            st_json_number(json, NULL, self ? row->self_ns : row->ns);
        st_json_end(json);
    }
    st_json_end(json);
}

static void add_blame(struct st_json *json, const struct st_loop *loop,
                      const struct st_blame *blame)
{
    st_json_object(json, NULL);
    st_json_integer(json, "row", blame->row);
    st_json_number(json, "excess_ns", blame->excess_ns);
    st_json_integer(json, "calls", blame->calls);
    if (blame->is_first_call)
        st_json_bool(json, "first_call", true);
    if (blame->object)
        st_json_string(json, "object", blame->object);
    if (loop->rows[blame->row].kind == ST_KIND_LOOP) {
        st_json_integer(json, "first_inner", blame->first_inner);
        st_json_integer(json, "last_inner", blame->last_inner);
    }
    st_json_end(json);
}

static void begin_entry(struct st_json *json, enum st_slowdown cause, int64_t rank)
{
    st_json_line(json, 4);
    st_json_object(json, NULL);
    st_json_string(json, "cause", st_slowdown_names[cause]);
    st_json_rank(json, rank);
}

static void add_outlier(const struct writer *writer, const struct st_outlier *outlier)
{
    struct st_json *json = writer->json;
    begin_entry(json, outlier->cause, outlier->rank);
    st_json_nonzero(json, "other_ranks", outlier->other_ranks);
    st_json_integer(json, "iteration", outlier->whole.number);
    st_json_integer(json, "duration_ns", outlier->whole.duration_ns);
    st_json_number(json, "typical_ns", outlier->typical_ns);
    st_json_number(json, "spread_ns", outlier->spread_ns);
    st_json_array(json, "blamed");
    for (size_t i = 0; i < outlier->blamed_count; i++)
        add_blame(json, writer->loop, &outlier->blamed[i]);
    st_json_end(json);
    st_json_functions(json, outlier->functions, outlier->function_count, "ns");
    add_rows(json, &outlier->whole);
    struct tallies tallies = {.outlier = outlier, .count = outlier->whole.tally_count};
    add_tallies(writer, tallies, false);
    add_tallies(writer, tallies, true);
    st_json_end(json);
}

static void add_stutter(const struct writer *writer, const struct st_stutter *stutter)
{
    struct st_json *json = writer->json;
    begin_entry(json, stutter->cause, stutter->rank);
    if (stutter->rank >= 0)
        st_json_integer(json, "other_ranks", stutter->other_ranks);
    st_json_integer_or_null(json, "row", stutter->row != ST_NONE, stutter->row);
    st_json_integer(json, "count", stutter->count);
    st_json_integer(json, "first_iteration", stutter->first_iteration);
    st_json_integer(json, "last_iteration", stutter->last_iteration);
    st_json_number(json, "duration_ns", stutter->duration_ns);
    st_json_number(json, "typical_ns", stutter->typical_ns);
    struct tallies tallies = {.stutter = stutter, .count = stutter->tally_count};
    add_tallies(writer, tallies, false);
    add_tallies(writer, tallies, true);
    st_json_end(json);
}

static void add_stretch(struct st_json *json, const struct st_stretch *stretch)
{
    begin_entry(json, stretch->cause, stretch->rank);
    st_json_integer(json, "first_iteration", stretch->first_iteration);
    st_json_integer(json, "count", stretch->count);
    st_json_number(json, "duration_ns", stretch->duration_ns);
    st_json_number(json, "typical_ns", stretch->typical_ns);
    st_json_integer_or_null(json, "row", stretch->row != ST_NONE, stretch->row);
    st_json_number(json, "excess_ns", stretch->row_excess_ns);
    st_json_end(json);
}

void st_json_outliers(struct st_json *json, const struct steptrace_profile *profile,
                      const struct st_loop *loop)
{
    const struct st_outliers *outliers = &loop->outliers;
    const struct writer writer = {json, profile, loop};
    if (!outliers->judged)
        return;
    st_json_line(json, 3);
    st_json_object(json, "outliers");
    st_json_integer(json, "judged", outliers->judged);
    st_json_array(json, "iterations");
    for (size_t i = 0; i < outliers->kept_count; i++)
        add_outlier(&writer, &outliers->kept[i]);
    st_json_end(json);
    st_json_array(json, "stutters");
    for (size_t i = 0; i < outliers->stutter_count; i++)
        add_stutter(&writer, &outliers->stutters[i]);
    st_json_end(json);
    st_json_array(json, "stretches");
    for (size_t i = 0; i < outliers->stretch_count; i++)
        add_stretch(json, &outliers->stretches[i]);
    st_json_end(json);
    st_json_end(json);
}
