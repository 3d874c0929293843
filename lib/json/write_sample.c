/* The sampled iterations. A merge of ranks writes sums over the ranks, which read back exactly. */
#include <math.h>

#include "json/write_iterations.h"

enum column { TOTAL, SELF, WORK, LEAST, MOST, SLOWEST, COLUMNS };

/* Where each sampled iteration lists a row or a tally, or ST_NONE. */
struct places {
    uint32_t of[ST_SAMPLED];
    bool any;
};

/* Iterations mostly list in one order, so each search starts where the last one ended. */
static void find_row(const struct st_loop *loop, uint32_t row, struct places *places)
{
    places->any = false;
    for (uint32_t i = 0, hint = 0; i < loop->sampled_count; i++) {
        const struct st_iteration *iteration = &loop->sampled[i];
        places->of[i] = ST_NONE;
        for (uint32_t k = 0; k < iteration->row_count && places->of[i] == ST_NONE; k++)
            if (iteration->rows[(hint + k) % iteration->row_count].row == row)
                places->of[i] = hint = (hint + k) % iteration->row_count;
        places->any |= places->of[i] != ST_NONE;
    }
}

static void find_tally(const struct st_loop *loop, uint32_t index, bool is_quantity,
                       struct places *places)
{
    places->any = false;
    for (uint32_t i = 0, hint = 0; i < loop->sampled_count; i++) {
        const struct st_iteration *iteration = &loop->sampled[i];
        places->of[i] = ST_NONE;
        for (uint32_t k = 0; k < iteration->tally_count && places->of[i] == ST_NONE; k++) {
            uint32_t at = (hint + k) % iteration->tally_count;
            if (iteration->tallies[at].index == index &&
                iteration->tallies[at].is_quantity == is_quantity)
                places->of[i] = hint = at;
        }
        places->any |= places->of[i] != ST_NONE;
    }
}

static double cell(const struct st_iteration *iteration, uint32_t at, enum column column)
{
    if (at == ST_NONE)
        return NAN;
    if (!iteration->joined_rows)
        return column == SELF ? iteration->rows[at].self_ns : iteration->rows[at].ns;
    const struct st_joined_row *row = &iteration->joined_rows[at];
    const double cells[COLUMNS] = {row->ns,       row->self_ns, row->work_ns,
                                   row->least_ns, row->most_ns, row->slowest_rank};
    return cells[column];
}

static bool repeats_total(const struct st_loop *loop, const struct places *places,
                          enum column column)
{
    for (size_t i = 0; i < loop->sampled_count; i++)
        if (places->of[i] != ST_NONE && cell(&loop->sampled[i], places->of[i], column) !=
                                            cell(&loop->sampled[i], places->of[i], TOTAL))
            return false;
    return true;
}

void st_json_sampled_row(struct st_json *json, const struct st_loop *loop, uint32_t row)
{
    static const char *const keys[COLUMNS] = {"total_ns", "self_ns", "work_ns",
                                              "min_ns",   "max_ns",  "max_rank"};
    if (!loop->rows[row].history)
        return;
    struct places places;
    find_row(loop, row, &places);
    if (!places.any)
        return;
    st_json_object(json, "sampled");
    for (int column = TOTAL; column < (loop->sampled->joined_rows ? COLUMNS : WORK); column++) {
        if ((column == SELF || column == WORK) && repeats_total(loop, &places, column))
            continue;
        st_json_array(json, keys[column]);
        for (size_t i = 0; i < loop->sampled_count; i++)
            st_json_number(json, NULL, cell(&loop->sampled[i], places.of[i], column));
        st_json_end(json);
    }
    st_json_end(json);
}

static void add_tallies(struct st_json *json, const char *key, const struct st_loop *loop,
                        const struct places *places)
{
    st_json_array(json, key);
    for (size_t i = 0; i < loop->sampled_count; i++) {
        const struct st_iteration *iteration = &loop->sampled[i];
        uint32_t at = places->of[i];
        if (at == ST_NONE)
            st_json_null(json, NULL);
        else
            st_json_number(json, NULL,
                           iteration->joined_tallies ? iteration->joined_tallies[at]
                                                     : iteration->tallies[at].sum);
    }
    st_json_end(json);
}

void st_json_sampled_value(struct st_json *json, const struct st_loop *loop, uint32_t value)
{
    if (!loop->values[value].history)
        return;
    struct places places;
    find_tally(loop, value, false, &places);
    if (places.any)
        add_tallies(json, "sampled", loop, &places);
}

static void add_lost_cpu(struct st_json *json, const struct st_loop *loop)
{
    bool any = false;
    for (size_t i = 0; i < loop->sampled_count; i++)
        any |= loop->sampled[i].lost.ns > 0;
    if (!any)
        return;
    st_json_array(json, "max_preempted_ns");
    for (size_t i = 0; i < loop->sampled_count; i++)
        st_json_number(json, NULL, loop->sampled[i].lost.ns);
    st_json_end(json);
    st_json_array(json, "max_preempted_rank");
    for (size_t i = 0; i < loop->sampled_count; i++)
        st_json_integer_or_null(json, NULL, loop->sampled[i].lost.ns > 0,
                                loop->sampled[i].lost.rank);
    st_json_end(json);
}

void st_json_sample(struct st_json *json, const struct steptrace_profile *profile,
                    const struct st_loop *loop)
{
    if (!loop->sampled_count)
        return;
    st_json_line(json, 3);
    st_json_object(json, "sampled");
    st_json_nonzero(json, "ranks", st_loop_merged_ranks(loop));
    st_json_array(json, "iteration");
    for (size_t i = 0; i < loop->sampled_count; i++)
        st_json_integer(json, NULL, loop->sampled[i].number);
    st_json_end(json);
    st_json_array(json, "duration_ns");
    for (size_t i = 0; i < loop->sampled_count; i++)
        st_json_number(json, NULL, (double)loop->sampled[i].duration_ns);
    st_json_end(json);
    add_lost_cpu(json, loop);
    st_json_object(json, "quantities");
    for (size_t i = 0; i < profile->quantity_count; i++) {
        struct places places;
        find_tally(loop, i, true, &places);
        if (places.any)
            add_tallies(json, profile->quantities[i].name, loop, &places);
    }
    st_json_end(json);
    st_json_end(json);
}
