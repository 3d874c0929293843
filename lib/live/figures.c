#include "live/figures.h"

#include <errno.h>

#include "base/array.h"
#include "live/details.h"
#include "json/read.h"

struct loader {
    struct st_wire wire;
    struct steptrace_profile *profile;
    const struct st_pieces *pieces; /* NULL for the totals alone */
    uint64_t start_ns;              /* of the implicit loop */

    /* Of the loop in hand. */
    struct st_wire_loop head;
    struct st_wire_row *rows;
    struct st_wire_value *values;
    uint32_t row_places[ST_MAX_ROWS], value_places[ST_MAX_ROWS];
    struct ranked {
        st_wide key;
        uint32_t number;
    } ranked[ST_MAX_ROWS];
};

static int by_key(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return a->key != b->key ? ST_COMPARE(a->key, b->key) : ST_COMPARE(a->number, b->number);
}

static bool has_samples(const struct st_value *value)
{
    return value->samples.count || value->non_finite;
}

/* Parents come first. The depths are left in the keys. */
static bool read_rows(struct loader *loader)
{
    for (uint32_t i = 0; i < loader->head.row_count; i++) {
        struct st_wire_row *row = &loader->rows[i];
        st_wire_row(&loader->wire, row);
        if (loader->wire.failed || (row->kind == ST_KIND_ITERATION) != (i == 0) ||
            (i && (row->parent >= i || loader->rows[row->parent].kind == ST_KIND_MARK)))
            return false;
        st_wide depth = i ? (loader->ranked[row->parent].key >> 96) + 1 : 0;
        loader->ranked[i] =
            (struct ranked){depth << 96 | (st_wide)row->first_ns << 32 | row->order, i};
        if (depth > ST_MAX_DEPTH)
            return false;
    }
    return true;
}

static bool has_content(const struct loader *loader, bool implicit)
{
    bool any = !implicit && (loader->head.warmup_iterations || loader->head.unfinished);
    for (size_t i = 0; i < loader->head.row_count; i++)
        any |= st_figures_exist(&loader->rows[i].figures) &&
               !(implicit && loader->rows[i].kind == ST_KIND_LOOP);
    for (size_t i = 0; i < loader->head.value_count; i++)
        any |= has_samples(&loader->values[i].value);
    return any;
}

/* The rows that have figures and their ancestors, with siblings as they appeared. */
static bool add_rows(struct loader *loader, struct st_loop *loop)
{
    size_t count = loader->head.row_count;
    uint32_t *places = loader->row_places;
    for (size_t i = count; i-- > 1;)
        if (places[i] != ST_NONE || st_figures_exist(&loader->rows[i].figures))
            places[i] = places[loader->rows[i].parent] = 0;
    places[0] = 0;
    qsort(loader->ranked, count, sizeof *loader->ranked, by_key);
    for (size_t i = 0; i < count; i++) {
        uint32_t number = loader->ranked[i].number;
        const struct st_wire_row *from = &loader->rows[number];
        if (places[number] == ST_NONE)
            continue;
        size_t known = loop->row_count;
        uint32_t place =
            number ? st_loop_row(loop, places[from->parent], from->kind, from->name) : 0;
        if (place == ST_NONE)
            return false;
        struct st_row *row = &loop->rows[places[number] = place];
        st_figures_add_totals(&row->figures, &from->figures);
        row->is_wait = from->is_wait;
        row->misses = from->misses;
        /* Two names are one here if they differ only as a bad byte does from its spelling. */
        if (number && loop->row_count == known)
            loader->rows[number].name = NULL;
        if (loop->implicit && row->figures.call.count)
            row->figures.start_sum_ns = ST_MINUS_OR_0(from->first_ns, loader->start_ns);
    }
    for (size_t i = 0; i < count; i++)
        places[i] = loader->rows[i].name ? places[i] : ST_NONE;
    return true;
}

static bool add_values(struct loader *loader, struct st_loop *loop)
{
    size_t count = loader->head.value_count;
    for (uint32_t i = 0; i < count; i++)
        loader->ranked[i] = (struct ranked){loader->values[i].order, i};
    qsort(loader->ranked, count, sizeof *loader->ranked, by_key);
    for (size_t i = 0; i < count; i++) {
        uint32_t number = loader->ranked[i].number;
        const struct st_value *from = &loader->values[number].value;
        if (!has_samples(from))
            continue;
        struct st_value *value = st_loop_value(loop, from->name);
        if (!value)
            return false;
        if (!has_samples(value)) {
            *value = *from;
            loader->value_places[number] = value - loop->values;
        }
    }
    return true;
}

static struct st_distribution once(st_wide ns)
{
    uint64_t short_ns = ST_MIN(ns, UINT64_MAX / 4);
    return (struct st_distribution){1, short_ns, short_ns, .sum = short_ns,
                                    (st_wide)short_ns * short_ns};
}

/* The implicit loop is one iteration, as long as the run so far. */
static void finish_implicit(struct st_loop *loop, uint64_t duration_ns)
{
    st_wide children_ns = 0;
    for (struct st_row *row = loop->rows + 1; row < loop->rows + loop->row_count; row++) {
        if (row->figures.call.count)
            row->figures.iteration = once(row->figures.call.sum);
        children_ns += row->parent ? 0 : st_ns_within_parent(&row->figures);
    }
    struct st_figures *root = &loop->rows[0].figures;
    root->call = root->iteration = once(duration_ns);
    root->self_ns = ST_MINUS_OR_0(duration_ns, children_ns);
    loop->ended = 1;
}

static void take_head(struct loader *loader, struct st_loop *loop)
{
    struct st_wire_loop *head = &loader->head;
    uint64_t iterations = st_loop_iterations(loop);
    loop->warmup_iterations = head->warmup_iterations;
    loop->warmup_ns = head->warmup_ns;
    loop->ended = head->ended;
    loop->unfinished = head->unfinished;
    loop->history = (struct st_history){1, 0, head->first_iteration};
    loop->outliers.judged = head->has_judged ? iterations - ST_MIN(head->unjudged, iterations) : 0;
    loop->pace = head->pace;
    head->pace.period = (struct st_distribution){0};
    st_pace_set_rank(&loop->pace, loader->profile->run.rank);
}

static bool build_loop(struct loader *loader, struct st_loop *loop, uint32_t index)
{
    struct st_details details = {loader->pieces,
                                 loader->profile,
                                 loop,
                                 index,
                                 loader->row_places,
                                 loader->value_places,
                                 loader->head.row_count,
                                 loader->head.value_count};
    bool ok = add_rows(loader, loop) && add_values(loader, loop);
    if (ok && loop->implicit)
        finish_implicit(loop, loader->profile->run.elapsed_ns);
    else if (ok)
        take_head(loader, loop);
    ok = ok && (!loader->pieces || st_details_add(&details)) && st_loop_order(loop);
    memset(loader->row_places, 0xff, details.row_count * sizeof *loader->row_places);
    memset(loader->value_places, 0xff, details.value_count * sizeof *loader->value_places);
    return ok;
}

static bool load_body(struct loader *loader, uint32_t index)
{
    struct steptrace_profile *profile = loader->profile;
    const char *name = loader->head.name;
    bool implicit = index == 0;
    if (!read_rows(loader))
        return false;
    for (size_t i = 0; i < loader->head.value_count; i++)
        st_wire_value(&loader->wire, &loader->values[i]);
    if (loader->wire.failed)
        return false;
    struct st_problems *problems = &profile->problems;
    if (has_content(loader, implicit) && !st_profile_find_loop(profile, name, implicit)) {
        struct st_loop *loop = st_profile_loop(profile, name, implicit);
        if (!loop || !build_loop(loader, loop, index))
            return false;
        problems = &loop->problems;
        if (!implicit && !profile->run.first_loop)
            profile->run.first_loop = name;
    }
    for (size_t i = 0; i < loader->head.problem_count; i++) {
        struct st_problem problem = {0};
        st_wire_problem(&loader->wire, &problem);
        if (loader->wire.failed || (problem.count && !st_problems_add(problems, &problem)))
            return false;
    }
    return true;
}

static bool load_loop(struct loader *loader, uint32_t index)
{
    struct st_wire_loop *head = &loader->head;
    *head = (struct st_wire_loop){0};
    st_wire_loop(&loader->wire, head);
    bool ok =
        !loader->wire.failed && head->row_count <= ST_MAX_ROWS && head->value_count <= ST_MAX_ROWS;
    loader->rows = ok ? calloc(head->row_count + 1, sizeof *loader->rows) : NULL;
    loader->values = ok ? calloc(head->value_count + 1, sizeof *loader->values) : NULL;
    ok = loader->rows && loader->values && load_body(loader, index);
    free(loader->rows);
    free(loader->values);
    st_distribution_free(&head->pace.period);
    return ok;
}

/* It is the recording's first, and a profile's last. */
static bool put_implicit_last(struct steptrace_profile *profile)
{
    struct st_loop **loops = profile->loops, *implicit = profile->loop_count ? loops[0] : NULL;
    if (!implicit || !implicit->implicit)
        return true;
    memmove(loops, loops + 1, (profile->loop_count - 1) * sizeof(struct st_loop *));
    loops[profile->loop_count - 1] = implicit;
    bool ok = true;
    for (size_t i = 0; i < profile->loop_count; i++)
        ok &= st_map_put(&profile->loop_index, (uintptr_t)loops[i]->name, loops[i]->implicit, i);
    return ok;
}

static bool load_totals(struct loader *loader)
{
    struct st_wire *wire = &loader->wire;
    memset(loader->row_places, 0xff, sizeof loader->row_places);
    memset(loader->value_places, 0xff, sizeof loader->value_places);
    st_wire_run(wire, loader->profile);
    loader->start_ns = st_wire_integer(wire, 0, UINT64_MAX);
    struct st_problem lost = {.kind = ST_PROBLEM_LIMIT,
                              .count = st_wire_integer(wire, 0, ST_MAX_COUNT),
                              .limits = 1U << ST_LIMIT_MEMORY};
    size_t count = st_wire_length(wire, 0, UINT32_MAX);
    bool ok = !wire->failed && (!lost.count || st_problems_add(&loader->profile->problems, &lost));
    for (size_t i = 0; ok && i < count; i++)
        ok = load_loop(loader, i);
    return ok && put_implicit_last(loader->profile);
}

struct steptrace_profile *st_live_profile(const struct st_process *process,
                                          const struct st_pieces *pieces,
                                          enum st_live_extent extent, struct st_error *error)
{
    const struct st_piece *final =
        st_pieces_find(pieces, (struct st_piece_key){.kind = ST_PIECE_FINAL});
    if (final && extent == ST_LIVE_WHOLE)
        return st_read_profile(pieces->bytes + final->at, final->head.size, error);
    const struct st_piece *totals =
        extent == ST_LIVE_EARLIER_TOTALS
            ? &pieces->earlier_totals
            : st_pieces_find(pieces, (struct st_piece_key){.kind = ST_PIECE_TOTALS});
    if (!totals || !totals->head.sequence) {
        st_fail(error, ENODATA, "it has no figures yet");
        return NULL;
    }
    struct steptrace_profile *profile = st_profile_new();
    struct loader *loader = malloc(sizeof *loader);
    errno = 0;
    if (profile && loader) {
        profile->run.rank = process->rank;
        profile->run.world_size = process->world_size;
        profile->run.complete = false;
        loader->wire = st_piece_wire(pieces, totals, profile);
        loader->profile = profile;
        loader->pieces = extent == ST_LIVE_WHOLE ? pieces : NULL;
    }
    if (!profile || !loader || !load_totals(loader)) {
        if (!profile || !loader || errno == ENOMEM)
            st_fail(error, ENOMEM, "no memory to read it");
        else
            st_fail(error, EINVAL, "its figures are damaged");
        st_profile_free(profile);
        profile = NULL;
    }
    free(loader);
    return profile;
}
