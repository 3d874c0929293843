#include <math.h>

#include "analyse/blame.h"
#include "analyse/series.h"

struct suspect {
    struct st_spike_value shown;
    double oddness; /* 1 or more where the value stands out */
};

/* The sum of the value's samples, as the history has it. False if it had none. */
static bool traced_value(const struct st_trace *trace, const char *name, double *sum)
{
    bool found = false;
    *sum = 0;
    for (size_t i = 0; i < trace->record_count; i++) {
        const struct st_trace_record *record = &trace->records[i];
        bool is_value = record->op == ST_TRACE_SET || record->op == ST_TRACE_ADD;
        if (is_value && record->name == name && isfinite(record->value)) {
            *sum += record->value;
            found = true;
        }
    }
    return found;
}

/* However steady a value is, a change of a few percent explains no spike. */
static double oddness(double distance, double noise, double typical)
{
    return distance > 0 ? distance / fmax(noise, 0.1 * fabs(typical)) : 0;
}

/* Against all its other samples. Those are comparable only if an iteration has at most one. */
static struct suspect against_the_run(const struct st_loop *loop, uint32_t index, double x)
{
    const struct st_moments *all = &loop->values[index].samples;
    if (all->count < 8 || all->count > st_loop_iterations(loop))
        return (struct suspect){0};
    double typical = (double)((all->total - x) / (all->count - 1));
    long double squares = all->squares - (x - typical) * (x - all->mean);
    double stddev = (double)sqrtl(fmaxl(squares, 0) / (all->count - 1));
    return (struct suspect){{index, x, typical}, oddness(fabs(x - typical), 4 * stddev, typical)};
}

/* Upwards, or with a `sign` of -1 downwards. `x` is the spike's own if `exact`, and else only the
 * extreme of the iterations around it. */
static struct suspect against_neighbours(const struct st_analysis *analysis, uint32_t index,
                                         uint32_t point, double sign, double x, bool exact)
{
    const struct st_loop *loop = analysis->loop;
    const struct st_series *series = loop->values[index].history;
    struct st_usual usual = st_usual_around(loop, series, point, sign);
    /* A count of rare events is only set when one happens. */
    bool rare = usual.presence * (exact ? 1 : (double)loop->history.width) < 0.1;
    bool scheduled = usual.points >= 2 && series->min_gap == series->max_gap;
    if (rare && !scheduled && x != 0)
        return (struct suspect){{index, x, 0}, 1};
    if (usual.points < 4)
        return (struct suspect){0};

    struct suspect suspect = {{index, x, sign * usual.typical},
                              oddness(sign * x - usual.peak, 3 * usual.spread, usual.typical)};
    /* Where spikes are frequent and points are wide, the neighbours' extremes are spikes too. */
    if (exact && loop->history.width > 1 && oddness(sign * x - usual.level, 0, usual.typical) >= 1)
        suspect.oddness = fmax(suspect.oddness, against_the_run(loop, index, x).oddness);
    return suspect;
}

static struct suspect examine(const struct st_analysis *analysis, const struct st_spike *spike,
                              uint32_t index)
{
    const struct st_value *value = &analysis->loop->values[index];
    uint32_t point = st_spike_point(analysis, spike);
    bool has_history = value->history && point != ST_NONE;
    bool exact = st_spike_is_traced(analysis, spike);
    double high, low;
    if (exact) {
        if (!traced_value(spike->trace, value->name, &high))
            return (struct suspect){0};
        if (!has_history)
            return against_the_run(analysis->loop, index, high);
        low = high;
    } else if (has_history && value->history->points[point].count) {
        high = value->history->points[point].max;
        low = value->history->points[point].min;
    } else {
        return (struct suspect){0};
    }
    struct suspect up = against_neighbours(analysis, index, point, 1, high, exact);
    struct suspect down = against_neighbours(analysis, index, point, -1, low, exact);
    return up.oddness >= down.oddness ? up : down;
}

void st_blame_values(const struct st_analysis *analysis, struct st_spike *spike)
{
    struct suspect worst[ST_SPIKE_CAUSES] = {0};
    /* Each value costs a pass over the trace, so their number needs a bound. */
    for (uint32_t i = 0; i < analysis->loop->value_count && i < ST_HISTORY_VALUES; i++) {
        struct suspect suspect = examine(analysis, spike, i);
        for (size_t at = 0; at < ST_SPIKE_CAUSES && suspect.oddness >= 1; at++) {
            if (suspect.oddness > worst[at].oddness) {
                struct suspect displaced = worst[at];
                worst[at] = suspect;
                suspect = displaced;
            }
        }
    }
    for (size_t at = 0; at < ST_SPIKE_CAUSES && worst[at].oddness >= 1; at++)
        spike->values[spike->value_count++] = worst[at].shown;
}
