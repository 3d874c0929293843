/* Folded stacks for flame-graph tools: a line for each row, with its self time in nanoseconds. */
#include <string.h>

#include "base/array.h"
#include "format/printers.h"
#include "profile/work.h"
#include "text/encoded_name.h"
#include "text/wording.h"
#include "view/by_name.h"
#include "view/function_view.h"

#define INNER_LOOP_TAG " [loop]"
#define IMPLICIT_LOOP_TAG " [implicit]"
#define OPEN_TAG " [open]"
#define FUNCTION_TAG " [function]"
#define OFF_CPU_TAG " [off]"
#define UNCOUNTED_TAG " [uncounted]"

/* flamegraph.pl takes a number at the end of a stack for the first count of a differential. */
static bool is_before_last_number(const char *space)
{
    size_t length = strspn(space + 1, "0123456789.");
    return length && !space[1 + length];
}

/* Our own tags, and the annotations that flamegraph.pl strips. */
static bool begins_tag(const char *at)
{
    static const char *const tags[] = {INNER_LOOP_TAG, IMPLICIT_LOOP_TAG,
                                       OPEN_TAG,       FUNCTION_TAG,
                                       OFF_CPU_TAG,    UNCOUNTED_TAG,
                                       "_[k]",         "_[w]",
                                       "_[i]",         "_[j]"};
    for (size_t i = 0; i < ST_COUNT(tags); i++)
        if (strcmp(at, tags[i]) == 0)
            return true;
    return false;
}

static bool is_reserved(const char *name, const char *at)
{
    /* Tools trim spaces, skip comments and draw a frame of dashes as a gap. */
    if (at == name && (*at == ' ' || *at == '#' || !strcmp(at, "-") || !strcmp(at, "--")))
        return true;
    if (*at == ' ' && (!at[1] || is_before_last_number(at)))
        return true;
    return (*at == ' ' || *at == '_') && begins_tag(at);
}

static const struct st_encoding encoding = {.separator = ';', .is_reserved = is_reserved};

/* An inner loop that has stacks of its own must not be counted again where it was called. */
static bool has_own_stacks(const struct steptrace_profile *profile, const struct st_row *row)
{
    const struct st_loop *inner = st_inner_loop(profile, row);
    return inner && st_loop_iterations(inner);
}

static void write_stack(struct st_buffer *out, const struct st_loop *loop, const struct st_row *row,
                        const char *root_tag)
{
    if (row->depth) {
        write_stack(out, loop, &loop->rows[row->parent], root_tag);
        st_put_char(out, ';');
    }
    st_encode_name(out, &encoding, row->depth ? row->name : loop->name);
    st_putf(out, "%s%s%s", row->depth ? "" : root_tag,
            row->kind == ST_KIND_LOOP ? INNER_LOOP_TAG : "",
            row->figures.open_calls ? OPEN_TAG : "");
}

static void write_self_time(struct st_buffer *out, const struct st_loop *loop,
                            const struct st_row *row, const char *root_tag)
{
    struct st_function_view view = st_view_functions(loop, row);
    if (view.rest_ns) {
        write_stack(out, loop, row, root_tag);
        st_putf(out, " %.0f\n", (double)view.rest_ns);
    }
    for (const struct st_function_part *part = view.parts; part < view.parts + view.count; part++) {
        write_stack(out, loop, row, root_tag);
        st_put_char(out, ';');
        st_encode_name(out, &encoding, part->name ? part->name : ST_OFF_CPU_NAME);
        st_putf(out, "%s %.0f\n", part->name ? FUNCTION_TAG : OFF_CPU_TAG, (double)part->ns);
    }
}

static void print_loop(struct st_buffer *out, const struct steptrace_profile *profile,
                       const struct st_loop *loop, st_wide *uncounted_ns)
{
    bool shares_name = loop->implicit && st_profile_find_loop(profile, loop->name, false);
    for (uint32_t i = 0; i < loop->row_count; i++) {
        const struct st_row *row = &loop->rows[i];
        if (!row->figures.self_ns || has_own_stacks(profile, row))
            continue;
        if (row->kind == ST_KIND_LOOP)
            *uncounted_ns -= ST_MIN(*uncounted_ns, row->figures.self_ns);
        write_self_time(out, loop, row, shares_name ? IMPLICIT_LOOP_TAG : "");
    }
}

bool st_print_folded(struct st_buffer *out, const struct steptrace_profile *profile,
                     const struct st_print_options *options)
{
    (void)options;
    st_wide uncounted_ns = st_coverage_of(profile).uncounted_ns;
    for (size_t i = 0; i < profile->loop_count; i++)
        print_loop(out, profile, profile->loops[i], &uncounted_ns);
    if (uncounted_ns)
        st_putf(out, ST_UNCOUNTED_NAME UNCOUNTED_TAG " %.0f\n", (double)uncounted_ns);
    return true;
}
