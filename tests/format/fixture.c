#include "format/fixture.h"

#include <stdlib.h>

#include "base/array.h"
#include "format/format.h"
#include "text/text.h"

static struct steptrace_profile *made;
static char *printed;

static void free_fixture(void)
{
    st_profile_free(made);
    free(printed);
}

struct steptrace_profile *profile(void)
{
    if (!made) {
        made = st_profile_new();
        made->run.complete = true;
        atexit(free_fixture);
    }
    return made;
}

const char *string(const char *text)
{
    return st_profile_string(profile(), text);
}

static void add_calls(struct st_figures *figures, uint64_t calls, uint64_t ns)
{
    for (uint64_t i = 0; i < calls; i++)
        st_distribution_add(&figures->call, ns);
    figures->self_ns += (st_wide)calls * ns;
}

static struct st_loop *new_loop(const char *name, bool implicit, uint64_t iterations, uint64_t ns)
{
    struct st_loop *loop = st_profile_loop(profile(), string(name), implicit);
    add_calls(&loop->rows[0].figures, iterations, ns);
    loop->ended = iterations;
    loop->has_last = iterations > 0;
    loop->last.iteration = iterations - loop->has_last;
    loop->last.duration_ns = ns;
    loop->last.rank = -1;
    return loop;
}

struct st_loop *add_loop(const char *name, uint64_t iterations, uint64_t ns)
{
    return new_loop(name, false, iterations, ns);
}

struct st_loop *add_implicit_loop(uint64_t ns)
{
    return new_loop("program", true, 1, ns);
}

uint32_t add_row(struct st_loop *loop, uint32_t parent, enum st_kind kind, const char *name,
                 uint64_t calls, uint64_t ns)
{
    uint32_t row = st_loop_row(loop, parent, kind, string(name));
    add_calls(&loop->rows[row].figures, calls, ns);
    loop->rows[parent].figures.self_ns -= (st_wide)calls * ns;
    return row;
}

uint32_t add_step(struct st_loop *loop, uint32_t parent, const char *name, uint64_t calls,
                  uint64_t ns)
{
    return add_row(loop, parent, ST_KIND_STEP, name, calls, ns);
}

uint32_t add_worker_step(struct st_loop *loop, uint32_t parent, const char *name, uint64_t calls,
                         uint64_t ns)
{
    uint32_t row = st_loop_row(loop, parent, ST_KIND_STEP, string(name));
    add_calls(&loop->rows[row].figures, calls, ns);
    loop->rows[row].figures.worker_ns += (st_wide)calls * ns;
    return row;
}

uint32_t add_timed_elsewhere(struct st_loop *loop, uint32_t parent, const char *name,
                             uint64_t calls, uint64_t ns)
{
    uint32_t row = st_loop_row(loop, parent, ST_KIND_STEP, string(name));
    add_calls(&loop->rows[row].figures, calls, ns);
    loop->rows[row].figures.added_ns += (st_wide)calls * ns;
    return row;
}

void add_gpu_calls(struct st_loop *loop, uint32_t row, uint64_t calls, uint64_t ns)
{
    for (uint64_t i = 0; i < calls; i++)
        st_distribution_add(&loop->rows[row].figures.gpu.call, ns);
}

void set_bytes(struct st_loop *loop, uint32_t row, st_wide bytes)
{
    st_amounts_add(&loop->rows[row].figures.amounts, ST_QUANTITY_BYTES, bytes);
}

void set_cpu_time(struct st_loop *loop, uint32_t row, uint64_t ns)
{
    st_amounts_add(&loop->rows[row].figures.amounts, ST_QUANTITY_CPU, ns);
}

struct st_value *add_sample(struct st_loop *loop, const char *name, double x)
{
    struct st_value *value = st_loop_value(loop, string(name));
    st_moments_add(&value->samples, x);
    return value;
}

struct st_trace_record *add_record(struct st_loop *loop, uint64_t t_ns, enum st_trace_op op,
                                   const char *name)
{
    struct st_trace *trace = &loop->last;
    struct st_trace_record *records =
        reallocarray(trace->records, trace->record_count + 1, sizeof *records);
    if (!records)
        abort();
    trace->records = records;
    records[trace->record_count] =
        (struct st_trace_record){.t_ns = t_ns, .op = op, .row = ST_NONE, .name = string(name)};
    return &records[trace->record_count++];
}

static const char *render(const char *format, bool colour)
{
    for (size_t i = 0; i < profile()->loop_count; i++)
        ck_assert(st_loop_order(profile()->loops[i]));
    struct st_error error;
    free(printed);
    printed = st_format_render(st_format_by_name(format, &error), profile(),
                               &(struct st_print_options){.colour = colour}, NULL);
    ck_assert_ptr_nonnull(printed);
    return printed;
}

const char *print(const char *format)
{
    return render(format, false);
}

const char *print_in_colour(const char *format)
{
    return render(format, true);
}

const char *text_format(size_t index)
{
    for (const struct st_format *at = st_formats; at < st_formats + ST_FORMAT_COUNT; at++)
        if (at->kind != ST_FORMAT_WHOLE && at->print_body != st_print_jsonl && index-- == 0)
            return at->name;
    return NULL;
}

void assert_text(const char *text, const char *wanted)
{
    if (strcmp(text, wanted) != 0)
        fprintf(stderr, "--- printed\n%s--- wanted\n%s---\n", text, wanted);
    ck_assert_msg(strcmp(text, wanted) == 0, "the texts differ");
}

const char *from(const char *text, const char *part)
{
    assert_contains(text, part);
    return strstr(text, part);
}

size_t widest_line(const char *text)
{
    char *lines = strdup(text), *rest = NULL;
    size_t widest = 0;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        widest = ST_MAX(widest, st_text_width(line));
    free(lines);
    return widest;
}
