#include "view/machine_view.h"

#include <inttypes.h>

#include "text/number.h"
#include "text/text.h"
#include "text/wording.h"

enum { LONG_RUN_NS = 100000000 };

static double amount_of(const struct steptrace_profile *profile, const struct st_loop *loop,
                        enum st_os_quantity quantity)
{
    return st_row_amount(profile, loop->rows, st_os_quantities[quantity].name);
}

double st_os_share(const struct steptrace_profile *profile, const struct st_loop *loop,
                   enum st_os_quantity quantity)
{
    double ns = (double)loop->rows->figures.call.sum;
    return ns > 0 ? amount_of(profile, loop, quantity) / ns : NAN;
}

double st_preempted_share(const struct steptrace_profile *profile,
                          const struct st_iteration *iteration)
{
    uint32_t at = st_profile_find_os_quantity(profile, ST_OS_PREEMPTED);
    double share = st_iteration_tally(iteration, at, true) / (double)iteration->duration_ns;
    return share >= 0 && share < 1 ? share : NAN;
}

bool st_write_time_division(struct st_buffer *out, const struct steptrace_profile *profile,
                            const struct st_loop *loop)
{
    double work = st_os_share(profile, loop, ST_OS_CPU);
    double blocked = st_os_share(profile, loop, ST_OS_BLOCKED);
    double preempted = st_os_share(profile, loop, ST_OS_PREEMPTED);
    /* In a run of a few milliseconds, the readings stand for little of it. */
    if (isnan(work) ||
        (work + fmax(blocked + preempted, 0) < 0.9 && loop->rows->figures.call.sum < LONG_RUN_NS))
        return false;
    st_putf(out, "Its thread's time: %s work", st_percent_text(work).text);
    double unknown = 1 - work;
    if (!isnan(blocked + preempted)) {
        st_putf(out, ", %s blocked, %s preempted", st_percent_text(blocked).text,
                st_percent_text(preempted).text);
        unknown -= blocked + preempted;
    }
    if (unknown >= 0.001)
        st_putf(out, ", %s not known", st_percent_text(unknown).text);
    double faults = amount_of(profile, loop, ST_OS_PAGE_FAULTS) / (double)st_loop_iterations(loop);
    if (faults >= 2)
        st_putf(out, "; %s page faults an iteration", st_decimal_text(faults, 0).text);
    st_put_char(out, '.');
    return true;
}

static bool write_memory(struct st_buffer *out, const struct steptrace_profile *profile)
{
    const struct st_run *run = &profile->run;
    if (!run->peak_bytes)
        return false;
    st_putf(out, "Peak resident memory: %s", st_bytes_text((double)run->peak_bytes).text);
    if (run->ranks > 1 && run->peak_rank >= 0)
        st_putf(out, ", on rank %" PRId64, run->peak_rank);
    st_put_char(out, '.');
    return true;
}

static bool write_lost_samples(struct st_buffer *out, const struct steptrace_profile *profile)
{
    const struct st_sampling *sampling = &profile->run.sampling;
    if (sampling->lost)
        st_putf(out,
                "Up to %" PRIu64 " sample%s lost, beside %" PRIu64 " taken: the kernel's buffer "
                "filled up within one long step. Mark shorter steps inside it.%s",
                sampling->lost, sampling->lost == 1 ? " was" : "s were", sampling->taken,
                sampling->unsampled_threads ? " " : "");
    if (sampling->unsampled_threads)
        st_putf(out,
                "%" PRIu64 " thread%s could not be sampled; raise ulimit -l or "
                "kernel.perf_event_mlock_kb.",
                sampling->unsampled_threads, st_plural(sampling->unsampled_threads));
    return sampling->lost || sampling->unsampled_threads;
}

static bool write_estimates(struct st_buffer *out, const struct steptrace_profile *profile)
{
    bool any = false;
    for (size_t i = 0; i < profile->quantity_count; i++) {
        if (profile->quantities[i].is_estimate)
            st_putf(out, "%s%s",
                    any ? ", " : "Counted for only part of the time, and so estimated: ",
                    st_name_text(profile->quantities[i].name, ST_LABEL_MAX_WIDTH).text);
        any |= profile->quantities[i].is_estimate;
    }
    st_put(out, any ? "." : "");
    return any;
}

st_run_note *const st_run_notes[ST_RUN_NOTES] = {write_memory, write_lost_samples, write_estimates};

void st_write_miss_causes(struct st_buffer *out, const struct st_budget *budget)
{
    static const char *const words[ST_SLOWDOWNS] = {
        [ST_SLOW_UNKNOWN] = "not known",       [ST_SLOW_WORK] = "work",
        [ST_SLOW_PREEMPTED] = "preempted",     [ST_SLOW_BLOCKED] = "blocked",
        [ST_SLOW_PAGE_FAULTS] = "page faults", [ST_SLOW_WAITING] = "waiting",
        [ST_SLOW_STEPTRACE] = "steptrace"};
    const char *before = "; by cause: ";
    for (int i = 1; budget->causes[ST_SLOW_UNKNOWN] < budget->misses && i <= ST_SLOWDOWNS; i++) {
        uint64_t count = budget->causes[i % ST_SLOWDOWNS];
        if (count)
            st_putf(out, "%s%s in %" PRIu64, before, words[i % ST_SLOWDOWNS], count);
        before = count ? ", " : before;
    }
}
