/* The `csv` format: a line for each row, in fixed units, which later runs can append to. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "format/printers.h"
#include "text/number.h"
#include "text/text.h"
#include "view/averages.h"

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

static void write_text(struct st_buffer *out, const char *text)
{
    open_text(out, text);
    write_name(out, text, false);
    st_put_char(out, '"');
}

/* `line` has the rows from the root down to the one at `depth`. */
static void write_path(struct st_buffer *out, const struct st_loop *loop, const uint32_t *line,
                       uint32_t depth)
{
    open_text(out, loop->name);
    for (uint32_t i = 0; i <= depth; i++) {
        st_put(out, i ? "/" : "");
        write_name(out, loop->rows[line[i]].name, true);
    }
    st_put_char(out, '"');
}

static void write_quotient(struct st_buffer *out, bool known, st_wide total, uint64_t count)
{
    st_putf(out, ",%s", known && count ? st_quotient_text(total, count).text : "");
}

static void write_ratio(struct st_buffer *out, double ratio)
{
    st_put_char(out, ',');
    if (isfinite(ratio))
        st_putf(out, "%.6g", ratio);
}

static void write_figures(struct st_buffer *out, const struct st_loop *loop,
                          const struct st_row *row, const struct st_gpu_total *gpu)
{
    const struct st_figures *figures = &row->figures;
    uint64_t iterations = st_iteration_divisor(loop), calls = figures->call.count;
    bool on_gpu = gpu->measured || gpu->pending || gpu->unmeasured;
    st_putf(out, ",%s,%u,%" PRIu64 ",%" PRIu64 ",%.15g", st_kind_names[row->kind], row->depth,
            st_loop_iterations(loop), calls, (double)calls / iterations);
    write_quotient(out, gpu->measured, gpu->ns, iterations);
    write_quotient(out, st_amounts_have(&figures->amounts, ST_QUANTITY_CPU),
                   figures->amounts.of[ST_QUANTITY_CPU], iterations);
    write_quotient(out, calls && row->kind != ST_KIND_MARK, figures->call.sum, iterations);
    write_ratio(out, st_cpu_over_wall(row));
    write_ratio(out, st_gigabytes_per_second(row, gpu));
    write_quotient(out, st_amounts_have(&figures->amounts, ST_QUANTITY_BYTES),
                   figures->amounts.of[ST_QUANTITY_BYTES], iterations);
    write_quotient(out, st_amounts_have(&figures->amounts, ST_QUANTITY_BYTES),
                   figures->amounts.of[ST_QUANTITY_BYTES], calls);
    write_quotient(out, st_amounts_have(&figures->amounts, ST_QUANTITY_BYTES),
                   figures->amounts.of[ST_QUANTITY_BYTES], 1);
    write_quotient(out, on_gpu, gpu->pending, 1);
    write_quotient(out, on_gpu, gpu->unmeasured, 1);
}

static void write_origin(struct st_buffer *out, const struct st_run *run,
                         const struct st_loop *loop)
{
    write_text(out, run->id ? run->id : "");
    st_putf(out, ",%" PRIu64 ",%s,", run->window,
            run->rank < 0 ? "" : st_integer_text(run->rank).text);
    write_text(out, loop->name);
    st_putf(out, ",%d,", loop->implicit);
}

static bool print_loop(struct st_buffer *out, const struct st_run *run, const struct st_loop *loop)
{
    struct st_gpu_total *gpu = st_gpu_totals(loop);
    uint32_t *line = calloc(loop->row_count, sizeof *line);
    bool ok = gpu && line;
    for (uint32_t i = 0; ok && i < loop->row_count; i++) {
        const struct st_row *row = &loop->rows[i];
        line[row->depth] = i;
        write_origin(out, run, loop);
        write_path(out, loop, line, row->depth);
        st_put_char(out, ',');
        write_text(out, row->name);
        write_figures(out, loop, row, &gpu[i]);
        st_put_char(out, '\n');
    }
    free(gpu);
    free(line);
    return ok;
}

bool st_print_csv(struct st_buffer *out, const struct steptrace_profile *profile,
                  const struct st_print_options *options)
{
    (void)options;
    for (size_t i = 0; i < profile->loop_count; i++)
        if (!print_loop(out, &profile->run, profile->loops[i]))
            return false;
    return true;
}
