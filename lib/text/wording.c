#include "text/wording.h"

#include <inttypes.h>
#include <math.h>

#include "text/number.h"

const char *const st_gpu_reason_phrases[ST_GPU_REASONS] = {
    [ST_GPU_NO_DRIVER] = "no driver",
    [ST_GPU_NO_CONTEXT] = "no usable context",
    [ST_GPU_CAPTURING] = "a graph was being captured",
    [ST_GPU_POOL_FULL] = "the event pool was full",
    [ST_GPU_CONTEXT_LOST] = "the context was lost",
    [ST_GPU_UNPAIRED] = "no matching end on the GPU",
    [ST_GPU_DRIVER_ERROR] = "a driver error",
};

const char *st_plural(double count)
{
    return count == 1 ? "" : "s";
}

void st_write_scope(struct st_buffer *out, const struct st_run *run)
{
    if (run->window)
        st_putf(out, "window %" PRIu64, run->window);
    else
        st_put(out, run->complete ? "whole run" : "whole run so far");
    if (run->ranks)
        st_putf(out, ", mean of %" PRIu64 " rank%s", run->ranks, st_plural(run->ranks));
    else if (run->sources > 1)
        st_putf(out, ", %" PRIu64 " runs merged", run->sources);
    else if (run->rank >= 0)
        st_putf(out, ", rank %" PRId64, run->rank);
}

void st_write_unfinished(struct st_buffer *out, const struct st_loop *loop)
{
    st_putf(out, "%" PRIu64 " unfinished iteration%s left out.", loop->unfinished,
            loop->unfinished == 1 ? " is" : "s are");
}

const char *st_row_notes(const struct st_row *row)
{
    if (row->figures.open_calls)
        return row->is_wait ? ", wait, open" : ", open";
    return row->is_wait ? ", wait" : "";
}

bool st_write_open_calls(struct st_buffer *out, uint64_t open)
{
    if (open)
        st_putf(out, "%" PRIu64 " %s so far.", open,
                open == 1 ? "call is still open, and counts" : "calls are still open, and count");
    return open;
}

void st_write_overhead(struct st_buffer *out, const struct st_run *run)
{
    st_put(out, "steptrace's own overhead: ");
    if (isfinite(run->overhead_ns)) {
        double ns = run->overhead_ns / (run->ranks ? run->ranks : 1);
        st_putf(out, "about %s%s%s", st_duration_text(ns, run->unit).text,
                run->ranks > 1 ? " a rank" : "",
                ns > run->elapsed_ns && run->elapsed_ns ? " over all threads" : "");
        if (run->elapsed_ns)
            st_putf(out, ", %s%% of %s,", st_decimal_text(100 * ns / run->elapsed_ns, 3).text,
                    st_duration_text(run->elapsed_ns, run->unit).text);
        st_put(out, " for ");
    }
    st_putf(out, "%" PRIu64 " record%s%s.", run->records, st_plural(run->records),
            run->window ? " so far" : "");
    if (run->worst_pause_ns)
        st_putf(out, " Worst pause: %s.", st_duration_text(run->worst_pause_ns, run->unit).text);
}
