/* The `csv` format: a line for each row, in fixed units, which later runs can append to. */
#include "format/csv.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "format/printers.h"
#include "text/number.h"
#include "text/text.h"
#include "view/loop_view.h"

const char st_csv_header[] =
    "run,window,rank,loop,implicit,path,name,kind,depth,iterations,total_calls,"
    "calls,gpu_ns,cpu_ns,wall_ns,cpu_per_wall,gb_per_s,bytes,bytes_per_call,"
    "total_bytes,gpu_pending,gpu_unmeasured\n";

/* A spreadsheet takes a cell that starts with an apostrophe as text. A name that itself starts with
 * one gets another, so that a reader can always take the first off. */
static void open_text(struct st_buffer *out, const char *text)
{
    char first = text[strspn(text, " ")];
    st_put(out, first && strchr("=+-@'", first) ? "\"'" : "\"");
}

static void write_name(struct st_buffer *out, const char *name, bool in_path)
{
    for (size_t taken; *name; name += taken) {
        if (*name == '"' || (in_path && (*name == '/' || *name == '\\')))
            st_put_char(out, *name == '"' ? '"' : '\\');
        taken = st_text_write_character(out, name);
    }
}

void st_csv_text(struct st_buffer *out, const char *text)
{
    open_text(out, text);
    write_name(out, text, false);
    st_put_char(out, '"');
}

void st_csv_path(struct st_buffer *out, const struct st_loop *loop, const char *const *names,
                 uint32_t depth)
{
    open_text(out, loop->name);
    write_name(out, loop->rows[0].name, true);
    for (uint32_t i = 0; i < depth; i++) {
        st_put_char(out, '/');
        write_name(out, names[i], true);
    }
    st_put_char(out, '"');
}

static void write_quotient(struct st_buffer *out, bool known, st_wide total, uint64_t count)
{
    st_putf(out, ",%s", known && count ? st_quotient_text(total, count).text : "");
}

static void write_mean(struct st_buffer *out, struct st_mean mean)
{
    write_quotient(out, true, mean.total, mean.count);
}

static void write_ratio(struct st_buffer *out, double ratio)
{
    st_put_char(out, ',');
    if (isfinite(ratio))
        st_putf(out, "%.6g", ratio);
}

/* The columns up to `iterations`. A quantity stands beneath its row; for the row, it is NULL. */
static void write_subject(struct st_buffer *out, const struct st_run *run,
                          const struct st_loop *loop, uint32_t row, const char *quantity)
{
    const char *names[ST_MAX_DEPTH + 1];
    uint32_t depth = st_row_path(loop, row, names);
    if (quantity)
        names[depth++] = quantity;
    st_csv_text(out, run->id ? run->id : "");
    st_putf(out, ",%" PRIu64 ",%s,", run->window,
            run->rank < 0 ? "" : st_integer_text(run->rank).text);
    st_csv_text(out, loop->name);
    st_putf(out, ",%d,", loop->implicit);
    st_csv_path(out, loop, names, depth);
    st_put_char(out, ',');
    st_csv_text(out, quantity ? quantity : loop->rows[row].name);
    st_putf(out, ",%s,%u,%" PRIu64, quantity ? "quantity" : st_kind_names[loop->rows[row].kind],
            depth, st_loop_iterations(loop));
}

static void write_figures(struct st_buffer *out, const struct steptrace_profile *profile,
                          const struct st_loop *loop, const struct st_row_view *view)
{
    struct st_quantity_view cpu = st_view_quantity(profile, loop, view, ST_QUANTITY_CPU);
    struct st_quantity_view bytes = st_view_quantity(profile, loop, view, ST_QUANTITY_BYTES);
    bool on_gpu = view->gpu.count || view->gpu_pending || view->gpu_unmeasured;
    bool is_timed = view->calls.total && view->row->kind != ST_KIND_MARK;
    st_putf(out, ",%s,%.15g", st_integer_text(view->calls.total).text, view->calls.value);
    write_mean(out, view->gpu);
    write_mean(out, cpu.per_iteration);
    write_quotient(out, is_timed, view->time.total, view->time.count);
    write_ratio(out, cpu.rate);
    write_ratio(out, bytes.rate);
    write_mean(out, bytes.per_iteration);
    write_mean(out, bytes.per_call);
    write_quotient(out, bytes.present, bytes.per_call.total, 1);
    write_quotient(out, on_gpu, view->gpu_pending, 1);
    write_quotient(out, on_gpu, view->gpu_unmeasured, 1);
    st_put_char(out, '\n');
}

/* These get lines and not columns, so that all runs can share one header. */
static void write_quantity(struct st_buffer *out, const struct st_run *run,
                           const struct st_loop *loop, uint32_t row, const char *name,
                           struct st_mean mean)
{
    if (!mean.count)
        return;
    write_subject(out, run, loop, row, name);
    st_putf(out, ",%s,%.15g,,,,,,,,,,\n", st_integer_text(mean.total).text, mean.value);
}

static bool print_loop(struct st_buffer *out, const struct steptrace_profile *profile,
                       const struct st_loop *loop)
{
    struct st_row_view *rows = st_view_rows(loop);
    if (!rows)
        return false;
    for (uint32_t i = 0; i < loop->row_count; i++) {
        write_subject(out, &profile->run, loop, i, NULL);
        write_figures(out, profile, loop, &rows[i]);
        write_quantity(out, &profile->run, loop, i, "open_calls", rows[i].open_calls);
        for (uint32_t at = ST_FIXED_QUANTITIES; at < profile->quantity_count; at++)
            write_quantity(out, &profile->run, loop, i, profile->quantities[at].name,
                           st_view_quantity(profile, loop, &rows[i], at).per_iteration);
    }
    free(rows);
    return true;
}

bool st_print_csv(struct st_buffer *out, const struct steptrace_profile *profile,
                  const struct st_print_options *options)
{
    (void)options;
    for (size_t i = 0; i < profile->loop_count; i++)
        if (!print_loop(out, profile, profile->loops[i]))
            return false;
    return true;
}
