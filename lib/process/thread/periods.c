#include "process/thread/periods.h"

static bool drain(struct st_periods *periods, struct st_distribution *into)
{
    struct st_extremes unused;
    uint32_t count = periods->count;
    periods->count = 0;
    return !count || st_durations_add(into, periods->waiting, count, &unused);
}

bool st_periods_add_slowly(struct st_periods *periods, struct st_loop_state *loop_state,
                           uint64_t ns)
{
    struct st_distribution *into =
        st_roomy(&periods->unpublished, &loop_state->run_state->roomy_histograms);
    return drain(periods, into) && st_distribution_add(into, ns);
}

void st_periods_keep_gap(struct st_loop_state *loop_state, const struct st_gap *gap)
{
    struct st_pace *pace = &loop_state->pace;
    st_lock(&loop_state->lock);
    st_pace_keep_gap(pace, gap);
    uint64_t least_ns = pace->gap_count == ST_LATE_STARTS ? UINT64_MAX : 0;
    for (size_t i = 0; i < pace->gap_count; i++)
        least_ns = ST_MIN(least_ns, pace->gaps[i].gap_ns);
    loop_state->gaps_longer_than_ns = least_ns;
    st_unlock(&loop_state->lock);
}

bool st_periods_publish(struct st_periods *periods, struct st_loop_state *loop_state)
{
    struct st_distribution *window = &loop_state->in[ST_SCOPE_WINDOW].period;
    return drain(periods, window) && st_distribution_move(window, &periods->unpublished);
}
