#include "analyse/preempted_rank.h"

#include <math.h>

#include "base/array.h"
#include "view/machine_view.h"

/* On a crowded machine all ranks are preempted, which makes none of them the late one. */
double st_lost_cpu_ns(const struct st_analysis *analysis, const struct st_iteration *iteration)
{
    const struct steptrace_profile *profile = analysis->profile;
    double work_ns = st_joined(iteration, 0).most_ns, ranks = (double)analysis->ranks;
    if (!(iteration->lost.ns > 0 && work_ns > 0))
        return 0;
    uint32_t preempted = st_profile_find_os_quantity(profile, ST_OS_PREEMPTED);
    double own = fmin(iteration->lost.ns / work_ns, 1);
    double mean = st_iteration_tally(iteration, preempted, true) / (double)iteration->duration_ns;
    double others = isnan(mean) ? st_os_share(profile, analysis->loop, ST_OS_PREEMPTED)
                                : fmax((ranks * mean - own) / (ranks - 1), 0);
    return own > others ? work_ns * (own - others) / (1 - others) : 0;
}

/* From a lead over the mean rank to one over the mean of the others. */
static double over_others_ns(const struct st_analysis *analysis, double ns)
{
    return fmax(ns, 0) * (double)analysis->ranks / (double)(analysis->ranks - 1);
}

static double lead_ns(const struct st_analysis *analysis, struct st_joined_row row)
{
    return over_others_ns(analysis, row.most_ns - row.work_ns / (double)analysis->ranks);
}

/* Over some of the sampled iterations. */
struct leads {
    double count, ns, explained_ns;
};

/* The kernel does not say in which step the CPU was lost, so each gets its part. */
static void add_lead(struct leads *leads, const struct st_analysis *analysis,
                     const struct st_iteration *iteration, uint32_t row)
{
    struct st_joined_row joined = st_joined(iteration, row);
    double ns = lead_ns(analysis, joined);
    double whole_ns = fmax(lead_ns(analysis, st_joined(iteration, 0)), ns);
    leads->count++;
    leads->ns += ns;
    if (ns > 0 && joined.slowest_rank == iteration->lost.rank)
        leads->explained_ns += ns * fmin(st_lost_cpu_ns(analysis, iteration) / whole_ns, 1);
}

/* Short iterations are not all read. Those that all ranks read stand for the others, but not the
 * far longer ones, which are read because they are long. */
static double part_in_sample(const struct st_analysis *analysis, uint32_t row)
{
    enum { FEWEST_ALIKE = 4 };
    const struct st_iteration *first = analysis->loop->sampled;
    const struct st_iteration *end = ST_END(first, analysis->loop->sampled_count);
    struct leads read = {0}, unread = {0}, alike = {0};
    for (const struct st_iteration *at = first; at < end; at++)
        add_lead(isnan(st_preempted_share(analysis->profile, at)) ? &unread : &read, analysis, at,
                 row);
    for (const struct st_iteration *at = first; at < end && unread.ns > 0; at++)
        if (!isnan(st_preempted_share(analysis->profile, at)) &&
            lead_ns(analysis, st_joined(at, row)) <= 2 * unread.ns / unread.count)
            add_lead(&alike, analysis, at, row);
    if (alike.count >= FEWEST_ALIKE && alike.ns > 0)
        unread.explained_ns = unread.ns * alike.explained_ns / alike.ns;
    return read.ns + unread.ns > 0
               ? (read.explained_ns + unread.explained_ns) / (read.ns + unread.ns)
               : 0;
}

/* A few long delays may all be missing from the sample. Other ranks that had some count as if they
 * had as many. */
static double preempted_outliers_ns(const struct st_analysis *analysis, int64_t rank)
{
    const struct st_outliers *outliers = &analysis->loop->outliers;
    double ns = 0;
    for (size_t i = 0; i < outliers->stutter_count; i++) {
        const struct st_stutter *stutter = &outliers->stutters[i];
        if (stutter->cause == ST_SLOW_PREEMPTED && stutter->rank == rank)
            ns += st_stutter_excess_ns(stutter) *
                  fmax(1 - (1 + (double)stutter->other_ranks) / (double)analysis->ranks, 0);
    }
    return ns;
}

double st_lost_cpu_part(const struct st_analysis *analysis, const struct st_unevenness *rows,
                        uint32_t row)
{
    double by_outliers = preempted_outliers_ns(analysis, rows[row].slowest_rank) /
                         fmax(rows[0].lost_ns, rows[row].lost_ns);
    return fmin(fmax(part_in_sample(analysis, row), by_outliers), 1);
}

bool st_is_excused(const struct st_analysis *analysis, const struct st_unevenness *row, double part)
{
    double ahead_ns = over_others_ns(analysis, row->lost_ns);
    double others_ns = row->mean_ns + row->lost_ns - ahead_ns;
    return part > 0.95 || (part > 0.5 && (1 - part) * ahead_ns < others_ns / 4);
}
