/* Each row's history is searched on its own, as well as the whole loop's: a spike in one step stays
 * visible there, even beside checkpoints that take far longer. */
#include <math.h>

#include "analyse/blame.h"
#include "analyse/series.h"
#include "base/array.h"

enum { MIN_NEIGHBOURS = 4, MAX_LISTED = 20, MAX_EXAMINED = 100 };

struct search {
    struct st_analysis *analysis;
    double *typical_ns; /* of an iteration, at each point */
    double *excess_ns;  /* the most by which a row stands out there, or 0 */
    double *margin_ns;  /* the least that would have stood out */
    double *waiting_ns; /* how long ranks may have waited there for another's periodic step */
    size_t listed;
};

static void test_point(struct search *search, uint32_t index, uint32_t point)
{
    const struct st_analysis *analysis = search->analysis;
    const struct st_row_notes *notes = &analysis->rows[index];
    double longest = notes->steady->points[point].max;
    double least = ST_LEAST_EXCESS * search->typical_ns[point];
    /* A worker's time, say, can leap while the iteration's does not. */
    if (analysis->loop->rows[0].history->points[point].max - search->typical_ns[point] <= least)
        return;

    struct st_usual usual = st_usual_around(analysis->loop, notes->steady, point, 1);
    double level = 0, margin = least;
    if (usual.points >= MIN_NEIGHBOURS) {
        level = usual.level;
        margin = st_point_margin(&analysis->loop->rows[index], &usual, least);
    } else if (index == 0 || notes->routine) {
        return;
    }
    if (longest - level > fmax(margin, notes->routine ? 0 : search->waiting_ns[point])) {
        bool first = search->excess_ns[point] == 0;
        search->margin_ns[point] = first ? margin : fmin(margin, search->margin_ns[point]);
        search->excess_ns[point] = fmax(longest - level, search->excess_ns[point]);
    }
}

static void test_row(struct search *search, uint32_t index)
{
    const struct st_analysis *analysis = search->analysis;
    const struct st_row *row = &analysis->loop->rows[index];
    const struct st_series *series = analysis->rows[index].steady;
    double shortest = row->figures.iteration.count > MIN_NEIGHBOURS ? INFINITY : 0;
    for (uint32_t i = 0; i < analysis->points; i++)
        if (series->points[i].count)
            shortest = fmin(shortest, st_point_mean(&series->points[i]));

    for (uint32_t i = 0; i < analysis->points; i++)
        if (series->points[i].count &&
            series->points[i].max - shortest > ST_LEAST_EXCESS * search->typical_ns[i])
            test_point(search, index, i);
}

static void allow_waiting(struct search *search, const struct st_series *periodic)
{
    for (uint32_t i = 0; i < search->analysis->points; i++)
        if (periodic->points[i].count)
            search->waiting_ns[i] += (1 + ST_LEAST_EXCESS) * periodic->points[i].max;
}

static void test_history(struct search *search)
{
    const struct st_analysis *analysis = search->analysis;
    for (uint32_t i = 0; i < analysis->points; i++) {
        struct st_usual usual = st_usual_around(analysis->loop, analysis->rows[0].steady, i, 1);
        bool ran = analysis->rows[0].steady->points[i].count > 0;
        search->typical_ns[i] = ran && usual.points >= MIN_NEIGHBOURS ? usual.level : INFINITY;
        search->excess_ns[i] = search->waiting_ns[i] = 0;
    }
    for (uint32_t i = 0; analysis->ranks > 1 && i < analysis->loop->row_count; i++)
        if (analysis->rows[i].period)
            allow_waiting(search, analysis->loop->rows[i].history);
    for (uint32_t i = 0; analysis->points && i < analysis->loop->row_count; i++)
        if (analysis->rows[i].steady)
            test_row(search, i);
}

/* Several ranks' traces may be of one iteration, and a slow phase says all about its own. */
static bool is_known(const struct st_findings *findings, const struct st_spike *spike)
{
    for (size_t i = 0; i < findings->count; i++) {
        const struct st_finding *known = &findings->items[i];
        if (known->kind == ST_FINDING_SPIKE && known->spike.iteration == spike->iteration &&
            spike->trace && known->spike.trace && spike->trace->rank != known->spike.trace->rank)
            return true;
        if (known->kind == ST_FINDING_PHASE && spike->iteration >= known->phase.first_iteration &&
            spike->iteration <= known->phase.last_iteration &&
            spike->duration_ns < (1 + ST_LEAST_EXCESS) * known->phase.duration_ns)
            return true;
    }
    return false;
}

/* A checkpoint in the same iteration must not raise the bar for the steps that always run. */
static double yardstick_ns(const struct search *search, const struct st_spike *spike)
{
    const struct st_analysis *analysis = search->analysis;
    uint32_t point = st_spike_point(analysis, spike);
    if (point == ST_NONE || !spike->step_count || analysis->ranks > 1)
        return spike->typical_ns;
    for (uint32_t row = spike->steps[0].row; row; row = analysis->loop->rows[row].parent)
        if (analysis->rows[row].routine)
            return spike->typical_ns;
    return spike->steps[0].excess_ns > ST_LEAST_EXCESS * search->typical_ns[point]
               ? fmin(spike->typical_ns, search->typical_ns[point])
               : spike->typical_ns;
}

/* The step that is to blame knows which of the point's iterations was its longest. */
static void pinpoint(const struct st_analysis *analysis, struct st_spike *spike)
{
    uint32_t row = spike->step_count ? spike->steps[0].row : 0,
             point = st_spike_point(analysis, spike);
    const struct st_series *all = analysis->loop->rows[row].history,
                           *steady = analysis->rows[row].steady;
    if (spike->span == 1 || !all || !steady || point == ST_NONE)
        return;
    /* Its longest may be that of a checkpoint inside it. */
    if (all->points[point].after_max && all->points[point].max == steady->points[point].max) {
        spike->iteration = all->points[point].after_max - 1;
        spike->span = 1;
    }
}

/* False if the iteration proves not to be a spike. */
static bool report(struct search *search, struct st_spike spike, double margin_ns)
{
    struct st_analysis *analysis = search->analysis;
    st_blame_steps(analysis, &spike);
    double excess_ns = spike.duration_ns - spike.typical_ns;
    if (!(excess_ns > fmax(margin_ns, ST_LEAST_EXCESS * yardstick_ns(search, &spike))))
        return false;
    if (is_known(analysis->findings, &spike))
        return true;
    st_blame_values(analysis, &spike);
    pinpoint(analysis, &spike);

    /* One iteration is a small share of any long run. The root lifts it among other findings. */
    struct st_finding finding = {.kind = ST_FINDING_SPIKE,
                                 .row = spike.step_count ? spike.steps[0].row : ST_NONE,
                                 .value = spike.value_count ? spike.values[0].index : ST_NONE,
                                 .importance = sqrt(excess_ns / analysis->total_ns),
                                 .spike = spike};
    st_analysis_report(analysis, &finding);
    search->listed++;
    return true;
}

static void report_traces(struct search *search)
{
    const struct st_analysis *analysis = search->analysis;
    const struct st_loop *loop = analysis->loop;
    uint32_t explained[ST_SLOWEST];
    size_t explained_count = 0;

    for (size_t i = 0; i < loop->slowest_count; i++) {
        const struct st_trace *trace = &loop->slowest[i];
        struct st_spike spike = {.iteration = trace->iteration, .span = 1, .trace = trace};
        uint32_t point = st_spike_point(analysis, &spike);
        if (point == ST_NONE) {
            if (st_loop_iterations(loop) > 2 * MIN_NEIGHBOURS && !loop->implicit)
                report(search, spike, st_run_margin(&loop->rows[0]));
        } else if (search->excess_ns[point] > 0) {
            /* A wide point's spike may be in another iteration than this one. */
            double margin_ns = loop->history.width > 1 ? search->margin_ns[point] / 2 : 0;
            if (report(search, spike, margin_ns))
                explained[explained_count++] = point;
        }
    }
    while (explained_count)
        search->excess_ns[explained[--explained_count]] = 0;
}

/* Those that only the history shows, largest first. */
static void report_points(struct search *search)
{
    struct st_analysis *analysis = search->analysis;
    uint64_t width = analysis->loop->history.width;
    for (size_t tried = 0; tried < analysis->points; tried++) {
        uint32_t worst = 0;
        for (uint32_t i = 0; i < analysis->points; i++)
            worst = search->excess_ns[i] > search->excess_ns[worst] ? i : worst;
        if (search->excess_ns[worst] == 0)
            return;
        search->excess_ns[worst] = 0;
        if (search->listed >= MAX_LISTED) {
            analysis->findings->more_spikes++;
            continue;
        }
        if (tried >= MAX_EXAMINED)
            return;
        const struct st_series *all = analysis->rows[0].steady;
        uint64_t first = ST_MAX(worst * width, all->first_iteration);
        uint64_t last = ST_MIN((worst + 1) * width - 1, all->last_iteration);
        if (first <= last && first / width == worst)
            report(search, (struct st_spike){.iteration = first, .span = last - first + 1}, 0);
    }
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Work done every Nth iteration inside a step that always runs looks like spikes. */
static void find_spacing(struct st_findings *findings)
{
    uint64_t first = 0, spacing = 0, count = 0;
    for (size_t i = 0; i < findings->count; i++) {
        const struct st_finding *finding = &findings->items[i];
        if (finding->kind != ST_FINDING_SPIKE || finding->spike.span != 1)
            continue;
        uint64_t iteration = finding->spike.iteration;
        first = count++ ? first : iteration;
        spacing = common_divisor(spacing, ST_MAX(iteration, first) - ST_MIN(iteration, first));
    }
    findings->spike_spacing = count >= 5 && spacing >= 5 ? spacing : 0;
}

void st_find_spikes(struct st_analysis *analysis)
{
    struct search search = {analysis, analysis->x, analysis->y, analysis->work, analysis->t, 0};
    test_history(&search);
    report_traces(&search);
    report_points(&search);
    find_spacing(analysis->findings);
}
