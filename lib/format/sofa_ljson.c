/* The `sofa-ljson` format: one member of the object that SOFA's plotting scripts read. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/keyword.h"
#include "format/printers.h"
#include "format/sofa_cells.h"
#include "text/width.h"
#include "json/writer.h"

struct keys {
    const struct st_loop *loop;
    const char **of_row;
    struct steptrace_profile *strings; /* only there to keep one copy of each key */
    struct st_map claims;              /* a key, and how many rows have wanted it */
};

/* Gives a row the key that it wants, or the first of "KEY #2", "KEY #3"... that is free. */
static bool claim(struct keys *keys, uint32_t row, const char *wanted)
{
    const char *base = st_profile_string(keys->strings, wanted), *key = base;
    while (key && st_map_get(&keys->claims, (uintptr_t)key, 0) != ST_NONE) {
        uint32_t number = st_map_get(&keys->claims, (uintptr_t)base, 0) + 1;
        char *numbered;
        if (!st_map_put(&keys->claims, (uintptr_t)base, 0, number) ||
            asprintf(&numbered, "%s #%u", base, number) < 0)
            return false;
        key = st_profile_string(keys->strings, numbered);
        free(numbered);
    }
    keys->of_row[row] = key;
    return key && st_map_put(&keys->claims, (uintptr_t)key, 0, 1);
}

static bool claim_path(struct keys *keys, uint32_t row)
{
    const char *names[ST_MAX_DEPTH];
    struct st_buffer text = {0};
    for (uint32_t i = 0, count = st_row_path(keys->loop, row, names); i < count; i++)
        st_putf(&text, "%s%s", i ? "/" : "", names[i]);
    char *path = st_buffer_take(&text, NULL);
    bool ok = path && claim(keys, row, path);
    free(path);
    return ok;
}

/* Names that only one row has come first, so that a path never takes a key that scripts know. */
static bool assign_keys(struct keys *keys)
{
    const struct st_loop *loop = keys->loop;
    struct st_map shared = {0};
    bool ok = claim(keys, 0, "TOTAL");
    for (uint32_t i = 1; ok && i < loop->row_count; i++) {
        uintptr_t name = (uintptr_t)loop->rows[i].name;
        bool seen = st_map_get(&shared, name, 0) != ST_NONE;
        ok = st_map_put(&shared, name, 0, seen || strcmp(loop->rows[i].name, "TOTAL") == 0);
    }
    for (uint32_t i = 1; ok && i < loop->row_count; i++)
        if (!st_map_get(&shared, (uintptr_t)loop->rows[i].name, 0))
            ok = claim(keys, i, loop->rows[i].name);
    for (uint32_t i = 1; ok && i < loop->row_count; i++)
        if (!keys->of_row[i])
            ok = claim_path(keys, i);
    st_map_free(&shared);
    return ok;
}

/* JSON would let C1 and direction controls pass, but this format may go to a terminal. */
static bool is_control(uint32_t code_point)
{
    return st_character_width(code_point) < 0;
}

static void write_row(struct st_json *json, const struct keys *keys, uint32_t at)
{
    static const char *const names[ST_SOFA_FIGURES] = {"Level", "Start", "Num",   "Min",    "Max",
                                                       "Mean",  "Dev",   "Total", "Percent"};
    const struct st_row *row = &keys->loop->rows[at];
    st_json_line(json, 2);
    st_json_object(json, keys->of_row[at]);
    st_json_string(json, "Father", at ? keys->of_row[row->parent] : "None");

    double figures[ST_SOFA_FIGURES];
    st_sofa_figures(keys->loop, row, figures);
    st_json_object(json, "Values");
    for (int i = 0; i < ST_SOFA_FIGURES; i++) {
        struct st_number cell = st_sofa_cell(figures[i]);
        st_json_digits(json, names[i], isfinite(figures[i]) ? st_trim(cell.text) : "null");
    }
    st_json_end(json);
    st_json_end(json);
}

static const struct st_loop *first_named_loop(const struct steptrace_profile *profile)
{
    const char *first = profile->run.first_loop;
    for (size_t i = 0; i < profile->loop_count; i++) {
        const struct st_loop *loop = profile->loops[i];
        if (!loop->implicit && (!first || strcmp(loop->name, first) == 0))
            return loop;
    }
    return NULL;
}

bool st_print_sofa_ljson(struct st_buffer *out, const struct steptrace_profile *profile,
                         const struct st_print_options *options)
{
    (void)options;
    /* Scripts look each step up under every key, so a window of mere warm-up would stop them. */
    const struct st_loop *loop = first_named_loop(profile);
    if (!loop || !st_loop_iterations(loop))
        return true;
    struct keys keys = {loop, calloc(loop->row_count, sizeof *keys.of_row), st_profile_new(), {0}};
    bool ok = keys.of_row && keys.strings && assign_keys(&keys);
    struct st_json json = {.out = out, .layout = ST_JSON_SPACED, .escapes = is_control};
    st_json_object(&json, st_integer_text(loop->ended).text);
    for (uint32_t i = 0; ok && i < loop->row_count; i++)
        write_row(&json, &keys, i);
    st_json_line(&json, 0);
    st_json_end(&json);
    free(keys.of_row);
    st_profile_free(keys.strings);
    st_map_free(&keys.claims);
    return ok;
}
