#include "view/selection.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/keyword.h"
#include "base/order.h"
#include "base/utf8.h"

const char *const st_sort_names[ST_SORTS] = {"order", "total", "self", "calls", "max", "name"};

static int no_memory(struct st_error *error)
{
    return st_fail(error, ENOMEM, "no memory to filter the profile");
}

static int no_such_loop(const struct steptrace_profile *profile, const char *name,
                        struct st_error *error)
{
    char list[300] = "";
    for (size_t i = 0; i < profile->loop_count; i++) {
        char quoted[64];
        snprintf(quoted, sizeof quoted, "\"%.60s\"", profile->loops[i]->name);
        st_list_choice(list, sizeof list, quoted);
    }
    return st_fail(error, ENOENT, "there is no loop \"%.100s\"; the profile has %s%s", name,
                   *list ? list : "none", strlen(list) + 1 < sizeof list ? "" : "...");
}

static int mark_loops(const struct steptrace_profile *profile, const char *name, bool *wanted,
                      struct st_error *error)
{
    char *spelt = st_utf8_copy(name);
    if (!spelt)
        return no_memory(error);
    bool found = false;
    for (size_t i = 0; i < profile->loop_count; i++)
        if (strcmp(profile->loops[i]->name, spelt) == 0)
            found = wanted[i] = true;
    free(spelt);
    return found ? 0 : no_such_loop(profile, name, error);
}

/* The others move to `rest`, to be freed with it. */
static bool keep_loops(struct steptrace_profile *profile, const bool *wanted,
                       struct steptrace_profile *rest)
{
    if (!ST_RESERVE(rest->loops, rest->loop_capacity, profile->loop_count))
        return false;
    size_t count = profile->loop_count;
    bool ok = true;
    st_map_free(&profile->loop_index);
    profile->loop_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct st_loop *loop = profile->loops[i];
        if (!wanted[i]) {
            rest->loops[rest->loop_count++] = loop;
            continue;
        }
        ok &= st_map_put(&profile->loop_index, (uintptr_t)loop->name, loop->implicit,
                         profile->loop_count);
        profile->loops[profile->loop_count++] = loop;
    }
    return ok;
}

int st_select_loops(struct steptrace_profile *profile, char *const *names, size_t count,
                    struct st_error *error)
{
    if (!count)
        return 0;
    bool *wanted = calloc(profile->loop_count + 1, sizeof *wanted);
    struct steptrace_profile *rest = st_profile_new();
    int status = wanted && rest ? 0 : no_memory(error);
    for (size_t i = 0; wanted && status == 0 && i < count; i++)
        status = mark_loops(profile, names[i], wanted, error);
    if (wanted && rest && status == 0 && !keep_loops(profile, wanted, rest))
        status = no_memory(error);
    st_profile_free(rest);
    free(wanted);
    return status;
}

struct entry {
    struct st_row row;
    uint32_t old_index;
    st_wide size;     /* larger first */
    const char *name; /* then by this */
};

static struct entry entry_for(const struct st_loop *loop, uint32_t index, enum st_sort sort)
{
    const struct st_row *row = &loop->rows[index];
    const st_wide sizes[ST_SORTS] = {[ST_SORT_TOTAL] = row->figures.call.sum,
                                     [ST_SORT_SELF] = row->figures.self_ns,
                                     [ST_SORT_CALLS] = row->figures.call.count,
                                     [ST_SORT_MAX] = row->figures.call.max};
    return (struct entry){*row, index, sizes[sort], sort == ST_SORT_NAME ? row->name : ""};
}

/* Parents before children, as st_loop_order needs them. */
static int by_depth_then_key(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    if (a->row.depth != b->row.depth)
        return a->row.depth < b->row.depth ? -1 : 1;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : ST_COMPARE(a->old_index, b->old_index);
}

/* A parent's unaccounted time is worked out from its children's added time, so those stay. */
static bool is_large(const struct st_loop *loop, const struct st_figures *figures, double min_share)
{
    double ns = (double)ST_MAX(figures->call.sum, figures->gpu.call.sum);
    return figures->added_ns || ns >= min_share * (double)loop->rows[0].figures.call.sum;
}

/* Frees the hidden rows and lists the others. `place` is left as ST_NONE for the hidden. */
static size_t sift(struct st_loop *loop, const struct st_selection *selection, uint32_t *place,
                   struct entry *entries)
{
    size_t count = 0;
    memset(place, 0xff, loop->row_count * sizeof *place);
    place[0] = 0;
    for (uint32_t i = loop->row_count; i-- > 1;) {
        struct st_row *row = &loop->rows[i];
        if (row->depth <= selection->depth &&
            (place[i] != ST_NONE || is_large(loop, &row->figures, selection->min_share))) {
            place[i] = place[row->parent] = 0;
            entries[count++] = entry_for(loop, i, selection->sort);
            continue;
        }
        if (selection->absorb_hidden)
            loop->rows[row->parent].figures.self_ns += row->figures.self_ns;
        st_row_free(row);
    }
    entries[count++] = entry_for(loop, 0, selection->sort);
    return count;
}

static void sift_trace(struct st_trace *trace, const uint32_t *place)
{
    size_t kept = 0;
    for (size_t i = 0; i < trace->record_count; i++) {
        struct st_trace_record record = trace->records[i];
        if (record.row == ST_NONE || (record.row = place[record.row]) != ST_NONE)
            trace->records[kept++] = record;
    }
    trace->record_count = kept;
}

static bool select_in_loop(struct st_loop *loop, const struct st_selection *selection)
{
    uint32_t *place = calloc(loop->row_count, sizeof *place);
    struct entry *entries = calloc(loop->row_count, sizeof *entries);
    bool ok = place && entries;
    if (ok) {
        loop->row_count = sift(loop, selection, place, entries);
        qsort(entries, loop->row_count, sizeof *entries, by_depth_then_key);
        for (uint32_t i = 0; i < loop->row_count; i++) {
            place[entries[i].old_index] = i;
            loop->rows[i] = entries[i].row;
            loop->rows[i].parent = i ? place[entries[i].row.parent] : ST_NONE;
        }
        st_loop_renumber_iterations(loop, place);
        sift_trace(&loop->last, place);
        for (size_t i = 0; i < loop->slowest_count; i++)
            sift_trace(&loop->slowest[i], place);
    }
    free(place);
    free(entries);
    return ok && st_loop_order(loop);
}

int st_select_rows(struct steptrace_profile *profile, const struct st_selection *selection,
                   struct st_error *error)
{
    for (size_t i = 0; i < profile->loop_count; i++)
        if (!select_in_loop(profile->loops[i], selection))
            return no_memory(error);
    return 0;
}
