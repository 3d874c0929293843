/* Routine rows are set apart: their time counts neither in their ancestors' excess nor in what is
 * typical for those, and a checkpoint is compared with other checkpoints. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analyse/blame.h"
#include "analyse/series.h"
#include "base/array.h"
#include "profile/pairs.h"

struct account {
    double traced_ns;  /* by the trace */
    double routine_ns; /* the part of traced_ns in routine descendants */
    double inner_ns;   /* the excess of its other children */
};

/* A row's part in the iteration, less that of its routine descendants. */
struct part {
    double typical_ns, excess_ns;
};

/* A begin that has no end counts to the iteration's end. False without memory. */
static bool read_trace(const struct st_trace *trace, struct account *accounts, size_t row_count)
{
    struct st_pair *pairs = st_trace_pairs(trace);
    if (!pairs)
        return false;
    for (size_t i = 0; i < trace->record_count; i++) {
        const struct st_trace_record *record = &trace->records[i];
        if (record->row >= row_count)
            continue;
        uint32_t end = pairs[i].partner;
        uint64_t end_ns = end == ST_NONE ? trace->duration_ns : trace->records[end].t_ns;
        if (record->op == ST_TRACE_BEGIN)
            accounts[record->row].traced_ns += (double)end_ns - (double)record->t_ns;
        else if (record->op == ST_TRACE_TIME)
            accounts[record->row].traced_ns += (double)record->duration_ns;
    }
    accounts[0].traced_ns = (double)trace->duration_ns;
    free(pairs);
    return true;
}

/* How often a row runs where it could: on its own ranks, and when its routine ancestor does. */
static double presence_scale(const struct st_analysis *analysis, uint32_t index)
{
    const struct st_row *rows = analysis->loop->rows;
    uint32_t head = index;
    while (head && !analysis->rows[head].routine)
        head = rows[head].parent;
    if (!head)
        return (double)analysis->ranks / (double)ST_MAX(rows[index].ranks.total_ns.count, 1);
    return (double)st_loop_iterations(analysis->loop) /
           (double)ST_MAX(rows[head].figures.iteration.count, 1);
}

/* From the history if the row has one, and else as if the whole run were one point. */
static struct st_usual usual_of(const struct st_analysis *analysis, uint32_t index, uint32_t point)
{
    const struct st_loop *loop = analysis->loop;
    if (analysis->rows[index].steady && point != ST_NONE)
        return st_usual_around(loop, analysis->rows[index].steady, point, 1);
    const struct st_distribution *times = &loop->rows[index].figures.iteration;
    return (struct st_usual){
        .points = times->count > 0,
        .presence = (double)times->count / (double)st_loop_iterations(loop),
        .typical = st_distribution_percentile(times, 50),
        .level = st_distribution_percentile(times, 50),
        .peak = st_distribution_percentile(times, 90),
    };
}

/* The row's longest time where the spike lies; 0 if it did not run there. */
static double longest_ns(const struct st_analysis *analysis, uint32_t index, uint32_t point)
{
    const struct st_series *series = analysis->rows[index].steady;
    if (series && point != ST_NONE)
        return series->points[point].count ? series->points[point].max : 0;
    return (double)analysis->loop->rows[index].figures.iteration.max;
}

static bool is_due(const struct st_analysis *analysis, uint32_t index, uint64_t iteration)
{
    const struct st_series *series = analysis->rows[index].steady;
    uint64_t period = analysis->rows[index].period;
    return period && iteration >= series->first_iteration && iteration <= series->last_iteration &&
           ((iteration - series->first_iteration) % period == 0 ||
            iteration == series->last_iteration);
}

/* Whether the row's longest time where the spike lies can be taken for the spike's own. A
 * row that seldom runs has no `usual`, and any time of it stands out. */
static bool is_the_spikes(const struct st_analysis *analysis, const struct st_spike *spike,
                          uint32_t index, const struct st_usual *usual, double longest)
{
    if (!analysis->rows[index].steady && !spike->trace)
        return false;
    if (analysis->rows[index].steady && analysis->loop->history.width == 1 && analysis->ranks == 1)
        return true;
    return !usual || longest - usual->level >
                         st_point_margin(&analysis->loop->rows[index], usual, usual->typical / 10);
}

static struct part part_of(const struct st_analysis *analysis, const struct st_spike *spike,
                           uint32_t index, const struct account *account)
{
    const struct st_row_notes *notes = &analysis->rows[index];
    uint32_t point = st_spike_point(analysis, spike);
    struct st_usual usual = usual_of(analysis, index, point);
    bool seldom = !usual.points ||
                  (!notes->routine && usual.presence * presence_scale(analysis, index) < 0.5);
    double typical = seldom ? 0 : usual.typical, longest = longest_ns(analysis, index, point);

    double actual = typical;
    if (st_spike_is_traced(analysis, spike))
        actual = account->traced_ns - account->routine_ns;
    else if (is_the_spikes(analysis, spike, index, seldom ? NULL : &usual, longest))
        actual = longest;
    else if (notes->routine && !(spike->span == 1 && is_due(analysis, index, spike->iteration)))
        actual = 0;
    return notes->routine && actual <= 0 ? (struct part){0}
                                         : (struct part){typical, actual - typical};
}

/* Keeps the largest few, in order. */
static void accuse(struct st_spike *spike, uint32_t row, double excess_ns)
{
    size_t at = spike->step_count;
    while (at > 0 && spike->steps[at - 1].excess_ns < excess_ns)
        at--;
    if (at == ST_SPIKE_CAUSES)
        return;
    spike->step_count = ST_MIN(spike->step_count + 1, ST_SPIKE_CAUSES);
    memmove(&spike->steps[at + 1], &spike->steps[at],
            (spike->step_count - 1 - at) * sizeof *spike->steps);
    spike->steps[at] = (struct st_spike_step){row, excess_ns};
}

/* Children before parents. Returns the excess of all rows' self times. */
static double settle(const struct st_analysis *analysis, struct st_spike *spike,
                     struct account *accounts)
{
    double total_ns = 0;
    for (uint32_t i = analysis->loop->row_count; i-- > 0;) {
        const struct account *account = &accounts[i];
        bool routine = analysis->rows[i].routine;
        struct part part = part_of(analysis, spike, i, account);
        double own_ns = part.excess_ns - account->inner_ns;
        if (own_ns > 0) {
            accuse(spike, i, own_ns);
            total_ns += own_ns;
        }
        if (routine || i == 0)
            spike->typical_ns += part.typical_ns;
        if (i == 0)
            break;
        struct account *parent = &accounts[analysis->loop->rows[i].parent];
        parent->routine_ns += routine ? account->traced_ns : account->routine_ns;
        if (!routine)
            parent->inner_ns += part.excess_ns;
    }
    return total_ns;
}

static double duration_of(const struct st_analysis *analysis, const struct st_spike *spike,
                          double excess_ns)
{
    if (spike->trace)
        return (double)spike->trace->duration_ns;
    uint32_t point = st_spike_point(analysis, spike);
    double longest = analysis->loop->rows[0].history->points[point].max;
    /* Among many iterations the longest may be a checkpoint's, and not the spike. */
    bool certain = spike->span == 1 || longest == analysis->rows[0].steady->points[point].max;
    return certain ? longest : fmin(longest, spike->typical_ns + excess_ns);
}

void st_blame_steps(struct st_analysis *analysis, struct st_spike *spike)
{
    size_t row_count = analysis->loop->row_count;
    struct account *accounts = calloc(row_count, sizeof *accounts);
    if (!accounts) {
        analysis->failed = true;
        return;
    }
    if (st_spike_is_traced(analysis, spike) && !read_trace(spike->trace, accounts, row_count))
        analysis->failed = true;
    double excess_ns = settle(analysis, spike, accounts);
    free(accounts);

    spike->duration_ns = duration_of(analysis, spike, excess_ns);
    double noise_ns = 0.1 * (spike->duration_ns - spike->typical_ns);
    while (spike->step_count && spike->steps[spike->step_count - 1].excess_ns < noise_ns)
        spike->step_count--;
}
