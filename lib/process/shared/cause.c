#include "process/shared/cause.h"

/* What a fault takes at least, and about; a huge page's takes up to the last. */
#define LEAST_FAULT_NS 250.0
#define USUAL_FAULT_NS 1000.0
#define LONGEST_FAULT_NS 200000.0

/* The kernel's part of the CPU time means little over less than a few of its ticks. */
#define TICKS_NS 12e6

/* Where its typical amount is not known, a time can have been all of a typical iteration. */
static double rise(const struct st_loop_state *loop_state, const struct st_seen *seen,
                   enum st_os_quantity quantity, uint64_t amount, double excess_ns)
{
    double typical_ns = (double)seen->duration_ns - excess_ns;
    uint32_t first = loop_state->run_state->rules.meters->os;
    const struct st_recent *recent =
        first ? loop_state->watch->baseline.quantities[first + quantity] : NULL;
    bool is_known = recent && recent->count >= ST_FIRST_BASELINE / 2 && typical_ns > 0;
    if (quantity == ST_OS_PAGE_FAULTS)
        return (double)amount - (is_known ? recent->median : 0);
    return (double)amount - (is_known ? ST_MIN(recent->median, typical_ns) : typical_ns);
}

static bool is_from_faults(double faults, double system_ns, double excess_ns)
{
    double half_ns = excess_ns / 2;
    if (faults * (excess_ns < TICKS_NS ? USUAL_FAULT_NS : LEAST_FAULT_NS) >= half_ns)
        return true;
    return excess_ns >= TICKS_NS / 4 && system_ns >= half_ns &&
           faults * LONGEST_FAULT_NS >= excess_ns;
}

static bool is_by_workers(const struct st_seen *seen, uint32_t row)
{
    for (size_t i = 0; i < seen->row_count; i++)
        if (seen->rows[i].row == row)
            return seen->rows[i].by_workers;
    return true;
}

/* Samples have every switch. They count the wait for a CPU after a sleep as blocked, so they prove
 * only that it was preempted. */
static struct st_os_usage usage_from_samples(const struct st_seen *seen)
{
    struct st_os_usage usage = {.cpu_ns = seen->duration_ns};
    for (size_t i = 0; i < seen->hits.count; i++) {
        const struct st_hit *hit = &seen->hits.items[i];
        if (hit->address >= ST_HIT_FIRST_CODE || is_by_workers(seen, hit->row))
            continue;
        usage.cpu_ns -= ST_MIN(hit->ns, usage.cpu_ns);
        usage.preempted_ns += hit->address == ST_HIT_PREEMPTED ? hit->ns : 0;
    }
    return usage;
}

static bool was_preempted(const struct st_loop_state *loop_state, const struct st_seen *seen,
                          const struct st_os_usage *os, double excess_ns)
{
    if (rise(loop_state, seen, ST_OS_PREEMPTED, os->preempted_ns, excess_ns) <=
        excess_ns / 2 + (double)os->doubt_ns)
        return false;
    /* On a busy machine more work also loses more, and must not pass for the machine's doing. */
    double typical_ns = (double)seen->duration_ns - excess_ns;
    double work_ns = rise(loop_state, seen, ST_OS_CPU, os->cpu_ns, excess_ns);
    return typical_ns <= 0 || work_ns < excess_ns / 5 ||
           st_is_mild(typical_ns + work_ns, typical_ns);
}

enum st_slowdown st_cause_of(const struct st_loop_state *loop_state, const struct st_seen *seen,
                             double excess_ns)
{
    const struct st_os_usage *os = &seen->os, sampled = usage_from_samples(seen);
    if ((seen->has_os && was_preempted(loop_state, seen, os, excess_ns)) ||
        (sampled.preempted_ns && was_preempted(loop_state, seen, &sampled, excess_ns)))
        return ST_SLOW_PREEMPTED;
    if (!seen->has_os)
        return ST_SLOW_UNKNOWN;
    double half_ns = excess_ns / 2, sure_ns = half_ns + (double)os->doubt_ns;
    if (rise(loop_state, seen, ST_OS_BLOCKED, os->blocked_ns, excess_ns) > sure_ns)
        return os->blocked_on_faults ? ST_SLOW_PAGE_FAULTS : ST_SLOW_BLOCKED;
    double work_ns = ST_MIN(rise(loop_state, seen, ST_OS_CPU, os->cpu_ns, excess_ns), excess_ns);
    if (work_ns <= half_ns)
        return ST_SLOW_UNKNOWN;
    double faults = rise(loop_state, seen, ST_OS_PAGE_FAULTS, os->faults, excess_ns);
    return is_from_faults(faults, (double)os->system_ns, work_ns) ? ST_SLOW_PAGE_FAULTS
                                                                  : ST_SLOW_WORK;
}
