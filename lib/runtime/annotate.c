/* The recording functions, and the out-of-line paths of the macros. */
#include <errno.h>
#include <limits.h>

#include "process/thread/span.h"
#include "runtime/append.h"

/* Until the settings have been read, everything goes out of line, which reads them. */
int steptrace_level_v1 = INT_MAX;

/* Adding a name allocates, and a program's allocator may itself be annotated. */
static uint32_t number_of(struct st_names *names, const char *text)
{
    uint32_t number = text ? st_names_find(names, text) : ST_NAME_NULL;
    if (number || st_thread.inside)
        return number ? number : ST_NAME_NO_MEMORY;
    st_thread.inside = true;
    number = st_names_number(names, text);
    st_thread.inside = false;
    return number;
}

static uint64_t code_of(enum st_op op, const char *name)
{
    return st_code(op, number_of(&st_runtime.names, name), 0);
}

static uint64_t code_on(enum st_op op, const char *name, const char *object)
{
    return code_of(op, name) | st_code(0, 0, number_of(&st_runtime.objects, object));
}

static bool is_chosen(uint64_t code)
{
    return st_runtime.names.flags[st_code_name(code)] & ST_NAME_MEASURED;
}

/* The site of a step in `measure_steps` stays empty, so that it alone comes out of line. */
static uint64_t site_code(enum st_op op, uint32_t *site, const char *name)
{
    uint32_t code = STEPTRACE_LOAD_(*site);
    if (!code) {
        code = (uint32_t)code_of(op, name);
        _Atomic uint8_t *flags = &st_runtime.names.flags[st_code_name(code)];
        if (st_code_name(code) == ST_NAME_NO_MEMORY || (op <= ST_OP_END && is_chosen(code)))
            return code;
        if (op <= ST_OP_END && !(*flags & ST_NAME_IN_SITE))
            *flags |= ST_NAME_IN_SITE;
        __atomic_store_n(site, code, __ATOMIC_RELAXED);
    }
    return code;
}

static void append_value(uint64_t code, double x)
{
    st_record argument = {0};
    memcpy(&argument.stamp, &x, sizeof x);
    st_append(0, code, &argument);
}

void steptrace_event_v1(int level, int op, uint32_t *site, const char *name)
{
    if (st_level_is_on(level))
        st_append(level, site_code(op, site, name), NULL);
}

void steptrace_value_v1(int op, uint32_t *site, const char *name, double x)
{
    if (st_level_is_on(0))
        append_value(site_code(op, site, name), x);
}

void steptrace_next_v1(uint32_t *sites, const char *ending, const char *beginning)
{
    if (st_level_is_on(1))
        st_append(1, site_code(ST_OP_END, &sites[0], ending),
                  &(st_record){.code = site_code(ST_OP_BEGIN, &sites[1], beginning)});
}

void steptrace_iteration_begin_v1(uint32_t *site, const char *loop)
{
    st_append_iteration_begin(site_code(ST_OP_ITERATION_BEGIN, site, loop));
}

void steptrace_iteration_end_v1(uint32_t *site, const char *loop)
{
    st_append_iteration_end(site_code(ST_OP_ITERATION_END, site, loop));
}

void steptrace_iteration_begin(const char *loop)
{
    if (st_level_is_on(0))
        st_append_iteration_begin(code_of(ST_OP_ITERATION_BEGIN, loop));
}

void steptrace_iteration_end(const char *loop)
{
    if (st_level_is_on(0))
        st_append_iteration_end(code_of(ST_OP_ITERATION_END, loop));
}

static void append_named(int level, enum st_op op, const char *name)
{
    if (!st_level_is_on(level))
        return;
    /* A known name goes the way of a macro. */
    uint32_t site = (uint32_t)code_of(op, name);
    if (is_chosen(site))
        st_append(level, site, NULL);
    else
        steptrace_event_(level, op, &site, name);
}

/* The scope keeps the code of its end, since the name may be gone by then. */
uint32_t steptrace_named_scope_v1(const char *step)
{
    uint64_t code = code_of(ST_OP_BEGIN, step);
    st_append(1, code, NULL);
    struct st_recorder *recorder =
        is_chosen(code) && st_mode() & ST_MODE_METERED ? st_thread_enter(&st_thread, 1) : NULL;
    if (recorder) {
        st_note_chosen_scope(recorder, true);
        st_thread.inside = false;
    }
    return st_level_is_on(1) ? (uint32_t)st_code(ST_OP_END, st_code_name(code), 0) : 0;
}

void steptrace_begin(const char *step)
{
    append_named(1, ST_OP_BEGIN, step);
}

void steptrace_end(const char *step)
{
    append_named(1, ST_OP_END, step);
}

void steptrace_begin_at(int level, const char *step)
{
    append_named(level, ST_OP_BEGIN, step);
}

void steptrace_end_at(int level, const char *step)
{
    append_named(level, ST_OP_END, step);
}

void steptrace_mark(const char *name)
{
    append_named(0, ST_OP_MARK, name);
}

void steptrace_next(const char *ending, const char *beginning)
{
    if (st_level_is_on(1))
        st_append(1, code_of(ST_OP_END, ending),
                  &(st_record){.code = code_of(ST_OP_BEGIN, beginning)});
}

void steptrace_begin_on(const char *step, const char *object)
{
    if (st_level_is_on(1))
        st_append(1, code_on(ST_OP_BEGIN, step, object), NULL);
}

void steptrace_mark_on(const char *name, const char *object)
{
    if (st_level_is_on(0))
        st_append(0, code_on(ST_OP_MARK, name, object), NULL);
}

void steptrace_pop(void)
{
    if (st_level_is_on(1))
        st_append(1, ST_OP_POP, NULL);
}

void steptrace_set(const char *value, double x)
{
    if (st_level_is_on(0))
        append_value(code_of(ST_OP_SET, value), x);
}

void steptrace_add(const char *value, double x)
{
    if (st_level_is_on(0))
        append_value(code_of(ST_OP_ADD, value), x);
}

void steptrace_bytes(uint64_t n)
{
    if (st_level_is_on(0))
        st_append_bytes(n);
}

void steptrace_add_time(const char *step, uint64_t ns)
{
    if (st_level_is_on(1))
        st_append(1, code_of(ST_OP_TIME, step), &(st_record){.stamp = ns});
}

void steptrace_declare_wait(const char *step)
{
    uint32_t name = number_of(&st_runtime.names, step);
    _Atomic uint8_t *flags = &st_runtime.names.flags[name];
    if (*flags & ST_NAME_DECLARED_WAIT)
        return;
    *flags |= ST_NAME_DECLARED_WAIT;
    struct st_live_file *file = st_runtime.live.file;
    if (file)
        st_live_file_mark_wait(file, name, true);
}

void steptrace_begin_under(steptrace_parent parent, const char *step)
{
    if (st_level_is_on(1))
        st_append_under(code_of(ST_OP_UNDER, step), parent);
}

steptrace_span steptrace_span_begin(const char *step)
{
    if (!st_level_is_on(1))
        return (steptrace_span){0};
    int host_errno = errno;
    uint32_t name = number_of(&st_runtime.names, step);
    struct st_recorder *recorder = st_thread_enter_folded(1);
    struct st_parent_ref ref = {0};
    if (recorder) {
        ref = st_span_open(&recorder->processor, name);
        recorder->has_inbox = true;
        st_thread_leave_folded(recorder);
    }
    errno = host_errno;
    if (!ref.generation)
        return (steptrace_span){0};
    /* Stamped last, so that none of the work above is the span's. */
    steptrace_parent packed = st_parent_ref_pack(&ref);
    return (steptrace_span){packed.row, packed.iteration, st_append(1, ST_OP_SPAN_BEGIN, NULL)};
}

void steptrace_span_end(steptrace_span span)
{
    if (span.row && st_level_is_on(0))
        st_append(0, st_span_code(span.start), &(st_record){span.iteration, span.row});
}
