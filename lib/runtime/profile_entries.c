/* <steptrace/profile.h>: walking a profile and reading its fields. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <steptrace/profile.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"
#include "runtime/host_shield.h"
#include "runtime/private.h"
#include "json/fields.h"

enum part { NO_PART, RUN, LOOP, ROW, VALUE, PROBLEM, RUN_PROBLEM };

/* An entry is its part, its loop's index and its own, in 4, 28 and 32 bits. */
enum { PART_SHIFT = 60, LOOP_SHIFT = 32 };

static enum part part_of(steptrace_entry entry)
{
    return entry >> PART_SHIFT;
}

static size_t loop_index(steptrace_entry entry)
{
    return (entry & ((UINT64_C(1) << PART_SHIFT) - 1)) >> LOOP_SHIFT;
}

/* The loop that an entry is or lies in, or NULL. */
static const struct st_loop *loop_of(const steptrace_profile *profile, steptrace_entry entry)
{
    bool in_loop = part_of(entry) >= LOOP && part_of(entry) <= PROBLEM;
    return profile && in_loop && loop_index(entry) < profile->loop_count
               ? profile->loops[loop_index(entry)]
               : NULL;
}

static size_t count_of(const steptrace_profile *profile, const struct st_loop *loop, enum part part)
{
    switch (part) {
    case RUN:
        return profile != NULL;
    case RUN_PROBLEM:
        return profile ? profile->problems.count : 0;
    case LOOP:
        return loop != NULL;
    case ROW:
        return loop ? loop->row_count : 0;
    case VALUE:
        return loop ? loop->value_count : 0;
    case PROBLEM:
        return loop ? loop->problems.count : 0;
    default:
        return 0;
    }
}

static bool exists(const steptrace_profile *profile, steptrace_entry entry)
{
    return (uint32_t)entry < count_of(profile, loop_of(profile, entry), part_of(entry));
}

/* 0 unless the profile has it. */
static steptrace_entry entry_at(const steptrace_profile *profile, enum part part, size_t loop,
                                size_t index)
{
    if (loop >> (PART_SHIFT - LOOP_SHIFT) || index > UINT32_MAX)
        return 0;
    steptrace_entry entry = (uint64_t)part << PART_SHIFT | (uint64_t)loop << LOOP_SHIFT | index;
    return exists(profile, entry) ? entry : 0;
}

static steptrace_entry entry_in(const steptrace_profile *profile, steptrace_entry loop,
                                enum part part, size_t index)
{
    return loop_of(profile, loop) ? entry_at(profile, part, loop_index(loop), index) : 0;
}

steptrace_entry steptrace_profile_run(const steptrace_profile *profile)
{
    return entry_at(profile, RUN, 0, 0);
}

steptrace_entry steptrace_profile_loop(const steptrace_profile *profile, size_t index)
{
    return entry_at(profile, LOOP, index, 0);
}

steptrace_entry steptrace_profile_row(const steptrace_profile *profile, steptrace_entry loop,
                                      size_t index)
{
    return entry_in(profile, loop, ROW, index);
}

steptrace_entry steptrace_profile_value(const steptrace_profile *profile, steptrace_entry loop,
                                        size_t index)
{
    return entry_in(profile, loop, VALUE, index);
}

steptrace_entry steptrace_profile_problem(const steptrace_profile *profile, steptrace_entry loop,
                                          size_t index)
{
    return part_of(loop) == RUN ? entry_at(profile, RUN_PROBLEM, 0, index)
                                : entry_in(profile, loop, PROBLEM, index);
}

/* The profile's copy of a name as the program spelt it, which need not be UTF-8, or NULL. */
static const char *known_name(const steptrace_profile *profile, const char *name)
{
    if (!profile || !name)
        return NULL;
    const char *known = st_profile_find_string(profile, name);
    char *respelt = known ? NULL : st_utf8_copy(name);
    if (respelt)
        known = st_profile_find_string(profile, respelt);
    free(respelt);
    return known;
}

static steptrace_entry found(steptrace_entry entry, const char *what, const char *name)
{
    if (!entry) {
        struct st_error error;
        st_fail(&error, ENOENT, "the profile has no %s \"%.200s\"", what, name ? name : "");
        steptrace_private_fail(error.code, error.message);
    }
    return entry;
}

steptrace_entry steptrace_profile_find_loop(const steptrace_profile *profile, const char *name)
{
    const char *known = known_name(profile, name ? name : ST_IMPLICIT_LOOP_NAME);
    uint32_t at = known ? st_map_get(&profile->loop_index, (uintptr_t)known, !name) : ST_NONE;
    return found(entry_at(profile, LOOP, at, 0), name ? "loop" : "implicit loop",
                 name ? name : ST_IMPLICIT_LOOP_NAME);
}

static uint32_t find_child(const struct st_loop *loop, uint32_t parent, const char *name)
{
    static const enum st_kind kinds[] = {ST_KIND_STEP, ST_KIND_LOOP, ST_KIND_MARK};
    uint32_t row = ST_NONE;
    for (size_t i = 0; i < ST_COUNT(kinds) && row == ST_NONE; i++)
        row = st_loop_find_row(loop, parent, kinds[i], name);
    return row;
}

steptrace_entry steptrace_profile_find_row(const steptrace_profile *profile, steptrace_entry loop,
                                           const char *const *path, size_t depth)
{
    const struct st_loop *searched = loop_of(profile, loop);
    const char *name = NULL;
    uint32_t row = 0;
    for (size_t i = 0; i < depth && row != ST_NONE; i++) {
        name = path ? path[i] : NULL;
        row = searched ? find_child(searched, row, known_name(profile, name)) : ST_NONE;
    }
    return found(entry_in(profile, loop, ROW, row), "such row:", name);
}

steptrace_entry steptrace_profile_find_value(const steptrace_profile *profile, steptrace_entry loop,
                                             const char *name)
{
    const struct st_loop *searched = loop_of(profile, loop);
    uint32_t at = searched ? st_loop_find_value(searched, known_name(profile, name)) : ST_NONE;
    return found(entry_in(profile, loop, VALUE, at), "value", name);
}

static void list_fields(struct st_json *json, const steptrace_profile *profile,
                        steptrace_entry entry)
{
    const struct st_loop *loop = loop_of(profile, entry);
    uint32_t index = (uint32_t)entry;
    enum part part = part_of(entry);
    if (part == RUN_PROBLEM)
        st_json_problem_fields(json, &profile->problems.items[index]);
    else if (!loop)
        st_json_run_fields(json, &profile->run);
    else if (part == ROW)
        st_json_row_fields(json, profile, loop, index);
    else if (part == VALUE)
        st_json_value_fields(json, &loop->values[index]);
    else if (part == PROBLEM)
        st_json_problem_fields(json, &loop->problems.items[index]);
    else
        st_json_loop_fields(json, loop);
}

static int find_field(const steptrace_profile *profile, steptrace_entry entry, const char *name,
                      struct st_json_search *field, struct st_error *error)
{
    if (!name)
        return st_fail(error, EINVAL, "the name of the field is NULL");
    if (!exists(profile, entry))
        return st_fail(error, EINVAL, "cannot read \"%.100s\": the profile has no such entry",
                       name);
    /* A key of the meta need not have been UTF-8. */
    char *respelt = part_of(entry) == RUN ? st_utf8_copy(name) : NULL;
    field->name[0] = respelt ? respelt : name;
    list_fields(&(struct st_json){.search = field}, profile, entry);
    free(respelt);
    return field->found ? 0 : st_fail(error, ENOENT, "this entry has no field \"%.100s\"", name);
}

int steptrace_profile_get(const steptrace_profile *profile, steptrace_entry entry,
                          const char *field, double *number)
{
    struct st_call call;
    st_call_enter(&call);
    struct st_json_search got = {.number = NAN};
    int status = find_field(profile, entry, field, &got, &call.error);
    if (got.found == ST_JSON_TEXT)
        status =
            st_fail(&call.error, EINVAL, "\"%.100s\" is a text: use steptrace_profile_text", field);
    if (!number)
        status = st_fail(&call.error, EINVAL, "the place for the number is NULL");
    else
        *number = got.number;
    return st_call_leave(&call, status);
}

const char *steptrace_profile_text(const steptrace_profile *profile, steptrace_entry entry,
                                   const char *field)
{
    struct st_call call;
    st_call_enter(&call);
    struct st_json_search got = {.number = NAN};
    int status = find_field(profile, entry, field, &got, &call.error);
    if (got.found == ST_JSON_NUMBER)
        status = st_fail(&call.error, EINVAL, "\"%.100s\" is a number: use steptrace_profile_get",
                         field);
    st_call_leave(&call, status);
    return got.text;
}
