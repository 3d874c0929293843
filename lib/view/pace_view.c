#include "view/pace_view.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/order.h"
#include "text/number.h"
#include "text/path.h"
#include "text/wording.h"
#include "view/machine_view.h"

enum { MOST_NAMED = 5 };

static const double steady_p99_over_median = 1.5;

struct st_pace_view st_view_pace(const struct st_loop *loop)
{
    const struct st_pace *pace = &loop->pace;
    const struct st_distribution *times = &loop->rows[0].figures.call;
    bool has_budget = pace->budget.budget_ns && times->count;
    return (struct st_pace_view){
        .period_ns = st_distribution_mean(&pace->period),
        .jitter_ns = pace->period.count > 1 ? st_distribution_stddev(&pace->period) : NAN,
        .missed_share = has_budget ? (double)pace->budget.misses / (double)times->count : NAN,
        .is_steady = st_distribution_percentile(times, 99) <=
                     steady_p99_over_median * st_distribution_percentile(times, 50),
    };
}

static struct st_number duration(const struct st_run *run, st_wide ns)
{
    return st_duration_text((double)ns, run->unit);
}

static bool write_period(struct st_buffer *out, const struct st_run *run,
                         const struct st_loop *loop, struct st_labels *labels)
{
    (void)labels;
    const struct st_distribution *periods = &loop->pace.period;
    struct st_pace_view view = st_view_pace(loop);
    if (isnan(view.jitter_ns) || !periods->sum)
        return false;
    st_putf(out, "Period: mean %s (%s Hz), jitter %s, from %s to %s.",
            st_duration_text(view.period_ns, run->unit).text,
            st_count_text(1e9 / view.period_ns).text,
            st_duration_text(view.jitter_ns, run->unit).text, duration(run, periods->min).text,
            duration(run, periods->max).text);
    return true;
}

static bool write_budget(struct st_buffer *out, const struct st_run *run,
                         const struct st_loop *loop, struct st_labels *labels)
{
    (void)labels;
    const struct st_budget *budget = &loop->pace.budget;
    double share = st_view_pace(loop).missed_share;
    if (isnan(share))
        return false;
    st_putf(out, "Budget: %s, ", duration(run, budget->budget_ns).text);
    if (!budget->misses) {
        st_putf(out, "never missed; the slowest iteration took %s.",
                duration(run, loop->rows[0].figures.call.max).text);
        return true;
    }
    st_putf(out, "missed in %" PRIu64 " of %" PRIu64 " iteration%s%s (%s), by %s in all",
            budget->misses, st_loop_iterations(loop), st_plural((double)st_loop_iterations(loop)),
            run->ranks > 1 ? " of all ranks" : "",
            share < 0.0005 ? "<0.1%" : st_percent_text(share).text,
            duration(run, budget->over_ns).text);
    if (budget->misses > 1 || budget->longest_streak > 1)
        st_putf(out, "; longest streak %" PRIu64, budget->longest_streak);
    if (budget->longest_streak > 1)
        st_putf(out, ", from iteration %" PRIu64, budget->streak_start);
    st_write_miss_causes(out, budget);
    st_put_char(out, '.');
    return true;
}

static int earliest_first(const void *first, const void *second)
{
    const struct st_miss *a = first, *b = second;
    return ST_COMPARE(a->iteration, b->iteration);
}

static int longest_first(const void *first, const void *second)
{
    const struct st_miss *a = first, *b = second;
    if (a->duration_ns == b->duration_ns)
        return earliest_first(a, b);
    return a->duration_ns > b->duration_ns ? -1 : 1;
}

static bool write_misses(struct st_buffer *out, const struct st_run *run,
                         const struct st_loop *loop, struct st_labels *labels)
{
    (void)labels;
    const struct st_pace *pace = &loop->pace;
    if (!pace->budget.misses)
        return false;
    struct st_miss misses[ST_LISTED_MISSES];
    size_t count = ST_MIN(pace->miss_count, MOST_NAMED);
    bool are_all = count == pace->budget.misses;
    memcpy(misses, pace->misses, sizeof misses);
    qsort(misses, pace->miss_count, sizeof *misses, are_all ? earliest_first : longest_first);

    if (are_all)
        st_putf(out, "Missed: iteration%s ", st_plural((double)count));
    else
        st_putf(out, "Missed: first iteration %" PRIu64 "%s", pace->budget.first_miss,
                count ? "; the longest " : "");
    for (size_t i = 0; i < count; i++) {
        st_putf(out, "%s%" PRIu64 " (%s", i ? ", " : "", misses[i].iteration,
                duration(run, misses[i].duration_ns).text);
        if (run->ranks > 1 && misses[i].rank >= 0)
            st_putf(out, " on rank %" PRId64, misses[i].rank);
        st_put_char(out, ')');
    }
    st_put_char(out, '.');
    return true;
}

/* The row with the most misses after `last`, or the first of all after NULL. */
static const struct st_row *next_blamed(const struct st_loop *loop, const struct st_row *last)
{
    const struct st_row *next = NULL;
    for (const struct st_row *row = loop->rows; row < loop->rows + loop->row_count; row++) {
        uint64_t count = row->misses.count;
        bool is_after =
            !last || count < last->misses.count || (count == last->misses.count && row > last);
        if (is_after && count > (next ? next->misses.count : 0))
            next = row;
    }
    return next;
}

static bool write_blame(struct st_buffer *out, const struct st_run *run, const struct st_loop *loop,
                        struct st_labels *labels)
{
    const struct st_row *row = next_blamed(loop, NULL);
    uint64_t named = 0;
    if (!row || loop->row_count == 1)
        return false;
    for (int i = 0; row && i < MOST_NAMED; i++, row = next_blamed(loop, row)) {
        st_put(out, i ? ", " : "To blame: ");
        if (row->depth)
            st_path_write(out, loop, row - loop->rows, labels);
        else
            st_put(out, "time outside steps");
        st_putf(out, " for %" PRIu64 "%s (%s over)", row->misses.count,
                i                        ? ""
                : row->misses.count == 1 ? " miss"
                                         : " misses",
                duration(run, row->misses.over_ns).text);
        named += row->misses.count;
    }
    if (row && named < loop->pace.budget.misses)
        st_putf(out, ", others for %" PRIu64, loop->pace.budget.misses - named);
    st_put_char(out, '.');
    return true;
}

st_pace_writer *const st_pace_writers[ST_PACE_PARTS] = {write_period, write_budget, write_misses,
                                                        write_blame};
