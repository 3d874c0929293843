/* The `sofa` format: the text report of SOFA's AdvancedTimer, which scripts read byte by byte. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "format/printers.h"
#include "format/sofa_cells.h"
#include "profile/pairs.h"
#include "text/text.h"
#include "view/loop_view.h"

/* A record this soon after the last offset shown has none of its own. */
enum { MARGIN_US = 10 };

static void write_offset(struct st_buffer *out, uint64_t ns)
{
    st_putf(out, "  * %s ms ", st_sofa_cell(st_sofa_milliseconds(ns, 1)).text);
}

static void write_record(struct st_buffer *out, const struct st_trace_record *record,
                         uint32_t depth)
{
    static const char *const verbs[] = {
        [ST_TRACE_BEGIN] = "> begin ", [ST_TRACE_END] = "< end   ", [ST_TRACE_MARK] = "- step  ",
        [ST_TRACE_SET] = ": var   ",   [ST_TRACE_ADD] = ": var   ", [ST_TRACE_TIME] = "- step  ",
    };
    st_putf(out, "%*s%s", (int)(2 * depth), "", verbs[record->op]);
    st_text_write(out, record->name);
    if (record->op == ST_TRACE_SET || record->op == ST_TRACE_ADD) {
        st_putf(out, " %c= %g", record->op == ST_TRACE_SET ? ' ' : '+', st_given_value(record));
    } else if (record->object) {
        st_put(out, " on ");
        st_text_write(out, record->object);
    }
    st_put_char(out, '\n');
}

static bool print_trace(struct st_buffer *out, const struct st_trace *trace)
{
    struct st_pair *pairs = st_trace_pairs(trace);
    if (!pairs)
        return false;
    st_put(out, "Trace of last iteration :\n");
    uint64_t shown_us = 0;
    for (size_t i = 0; i < trace->record_count; i++) {
        const struct st_trace_record *record = &trace->records[i];
        if (i > 0 && record->t_ns / 1000 <= shown_us + MARGIN_US) {
            st_putf(out, "  * %10s ", "");
        } else {
            write_offset(out, record->t_ns);
            shown_us = record->t_ns / 1000;
        }
        write_record(out, record, pairs[i].depth);
    }
    free(pairs);
    write_offset(out, trace->duration_ns);
    st_put(out, "END\n");
    return true;
}

static void write_cells(struct st_buffer *out, const double *figures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        st_putf(out, "%s\t", st_sofa_cell(figures[i]).text);
}

static void print_steps(struct st_buffer *out, const struct st_loop *loop)
{
    st_put(out, "\nSteps Duration Statistics (in ms) :\n"
                " LEVEL\t START\t  NUM\t   MIN\t   MAX\t MEAN\t  DEV\t TOTAL\tPERCENT\tID\n");
    for (const struct st_row *row = loop->rows; row < loop->rows + loop->row_count; row++) {
        double figures[ST_SOFA_FIGURES];
        st_sofa_figures(loop, row, figures);
        write_cells(out, figures, ST_SOFA_FIGURES);
        for (uint32_t level = 0; level < row->depth; level++)
            st_put_char(out, '.');
        st_text_write(out, row->depth ? row->name : "TOTAL");
        st_put_char(out, '\n');
    }
}

/* In doubles, as SOFA divides, because the last bit decides a cell's last digit at a tie. */
static double divide(long double total, uint64_t count)
{
    return isfinite((double)total) ? (double)total / count : (double)(total / count);
}

static void print_values(struct st_buffer *out, const struct st_loop *loop)
{
    if (loop->value_count)
        st_put(out, "\nValues Statistics :\n NUM\t  MIN\t  MAX\t MEAN\t  DEV\t TOTAL\tID\n");
    for (size_t i = 0; i < loop->value_count; i++) {
        const struct st_moments *samples = &loop->values[i].samples;
        const double figures[] = {
            divide(samples->count, st_iteration_divisor(loop)),
            samples->count ? samples->min : NAN,
            samples->count ? samples->max : NAN,
            divide(samples->total, samples->count),
            st_moments_stddev(samples),
            divide(samples->total, st_iteration_divisor(loop)),
        };
        write_cells(out, figures, ST_COUNT(figures));
        st_text_write(out, loop->values[i].name);
        st_put_char(out, '\n');
    }
}

static bool print_loop(struct st_buffer *out, const struct st_loop *loop)
{
    st_put(out, "==== ");
    st_text_write(out, loop->name);
    st_put(out, " ====\n\n");
    if (!print_trace(out, &loop->last))
        return false;
    print_steps(out, loop);
    print_values(out, loop);
    /* Despite its label, this counts records, with the iteration's own begin and end. */
    st_putf(out, "\n iteration : %" PRIu64 "\n==== END ====\n\n",
            loop->last.record_count + loop->last.dropped + 2);
    return true;
}

bool st_print_sofa(struct st_buffer *out, const struct steptrace_profile *profile,
                   const struct st_print_options *options)
{
    (void)options;
    /* SOFA reports nothing from outside its timers, and scripts expect no such block among them. */
    bool has_named_loop = profile->run.first_loop || profile->loop_count > 1;
    for (size_t i = 0; i < profile->loop_count; i++) {
        const struct st_loop *loop = profile->loops[i];
        if (loop->implicit ? has_named_loop : !st_has_last_iteration(&profile->run, loop))
            continue;
        if (!print_loop(out, loop))
            return false;
    }
    return true;
}
