#include "view/machine_view.h"

#include <inttypes.h>

#include "text/number.h"

static double amount_of(const struct steptrace_profile *profile, const struct st_loop *loop,
                        enum st_os_quantity quantity)
{
    const struct st_amounts *amounts = &loop->rows->figures.amounts;
    uint32_t at = st_profile_find_quantity(profile, st_os_quantities[quantity].name);
    return at != ST_NONE && st_amounts_have(amounts, at) ? (double)amounts->of[at] : NAN;
}

double st_os_share(const struct steptrace_profile *profile, const struct st_loop *loop,
                   enum st_os_quantity quantity)
{
    double ns = (double)loop->rows->figures.call.sum;
    return ns > 0 ? amount_of(profile, loop, quantity) / ns : NAN;
}

bool st_write_time_division(struct st_buffer *out, const struct steptrace_profile *profile,
                            const struct st_loop *loop)
{
    double work = st_os_share(profile, loop, ST_OS_CPU);
    double blocked = st_os_share(profile, loop, ST_OS_BLOCKED);
    double preempted = st_os_share(profile, loop, ST_OS_PREEMPTED);
    if (isnan(work))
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

bool st_write_memory(struct st_buffer *out, const struct steptrace_profile *profile)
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
