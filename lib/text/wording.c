#include "text/wording.h"

#include <inttypes.h>

#include "text/number.h"
#include "view/averages.h"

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

void st_write_iterations(struct st_buffer *out, const struct st_run *run,
                         const struct st_loop *loop)
{
    double ranks = st_rank_count(loop);
    double counted = st_loop_iterations(loop) / ranks, warmup = loop->warmup_iterations / ranks;
    struct st_number time = st_duration_text(loop->rows[0].figures.call.sum / ranks, run->unit);

    if (loop->implicit)
        st_putf(out, "everything outside loops, over %s", time.text);
    else if (counted)
        st_putf(out, "%s iteration%s in %s", st_count_text(counted).text, st_plural(counted),
                time.text);
    else if (!warmup)
        st_put(out, "no finished iteration");
    if (warmup)
        st_putf(out, "%s%s warm-up iteration%s in %s", counted ? ", after " : "only ",
                st_count_text(warmup).text, st_plural(warmup),
                st_duration_text(loop->warmup_ns / ranks, run->unit).text);
    if (run->ranks && ranks < run->ranks)
        st_putf(out, ", on %.0f of the ranks", ranks);
}

void st_write_unfinished(struct st_buffer *out, const struct st_loop *loop)
{
    st_putf(out, "%" PRIu64 " unfinished iteration%s left out.", loop->unfinished,
            loop->unfinished == 1 ? " is" : "s are");
}

bool st_write_open_calls(struct st_buffer *out, const struct st_loop *loop)
{
    uint64_t open = 0;
    for (size_t i = 0; i < loop->row_count; i++)
        open += loop->rows[i].figures.open_calls;
    if (open)
        st_putf(out, "%" PRIu64 " %s so far.", open,
                open == 1 ? "call is still open, and counts" : "calls are still open, and count");
    return open;
}
