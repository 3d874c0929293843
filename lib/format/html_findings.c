/* What the page shows of the analysis: findings and what they point at, stutters, and fits. */
#include <stdlib.h>

#include "analyse/statistics.h"
#include "base/array.h"
#include "format/findings.h"
#include "format/html_view.h"

enum { FEWEST_FITTED = 8 };

static void add_index(struct st_json *json, const char *key, uint32_t index)
{
    if (index != ST_NONE)
        st_json_integer(json, key, index);
}

static void add_values(struct st_json *json, const struct st_finding *finding)
{
    const struct st_odd_tallies *odd = finding->kind == ST_FINDING_SPIKE     ? &finding->spike.odd
                                       : finding->kind == ST_FINDING_STUTTER ? &finding->stutter.odd
                                                                             : NULL;
    st_json_array(json, "values");
    for (size_t i = 0; odd && i < odd->count; i++)
        if (!odd->items[i].is_quantity)
            add_index(json, NULL, odd->items[i].index);
    if (!odd)
        add_index(json, NULL, finding->value);
    st_json_end(json);
}

static void add_iteration(struct st_json *json, uint64_t iteration, int64_t rank)
{
    st_json_integer(json, "iteration", iteration);
    st_json_rank(json, rank);
}

static void add_stretch(struct st_json *json, uint64_t first, uint64_t last)
{
    st_json_integer(json, "first_iteration", first);
    st_json_integer(json, "last_iteration", last);
}

static void add_spike(struct st_json *json, const struct st_spike *spike)
{
    add_iteration(json, spike->iteration, spike->rank);
    if (spike->trace)
        st_json_integer(json, "source", spike->trace->source);
    st_json_array(json, "rows");
    for (size_t i = 0; i < spike->step_count; i++)
        add_index(json, NULL, spike->steps[i].blame.row);
    st_json_end(json);
}

static void begin_line(struct st_json *json, const char *key, struct st_line line)
{
    st_json_object(json, key);
    st_json_number(json, "base_ns", line.base);
    st_json_number(json, "ns_per_unit", line.slope);
    st_json_number(json, "r2", line.r2);
}

static void add_cost(struct st_json *json, const struct st_cost *cost)
{
    begin_line(json, "fit", (struct st_line){cost->base_ns, cost->ns_per_unit, .r2 = cost->r2});
    st_json_number(json, "least", cost->least_value);
    st_json_number(json, "most", cost->most_value);
    st_json_end(json);
}

static void add_finding(struct st_json *json, const struct steptrace_profile *profile,
                        const struct st_loop *loop, const struct st_finding *finding)
{
    static const char *const kinds[ST_FINDING_KINDS] = {
        [ST_FINDING_NON_FINITE] = "non-finite",
        [ST_FINDING_BUDGET] = "budget",
        [ST_FINDING_STUTTER] = "stutter",
        [ST_FINDING_SPIKE] = "spike",
        [ST_FINDING_LATE_START] = "late",
        [ST_FINDING_DRIFT] = "drift",
        [ST_FINDING_MEMORY] = "memory",
        [ST_FINDING_PHASE] = "phase",
        [ST_FINDING_RANK_IMBALANCE] = "ranks",
        [ST_FINDING_THREAD_IMBALANCE] = "threads",
        [ST_FINDING_COST] = "cost",
        [ST_FINDING_OCCASIONAL] = "occasional",
        [ST_FINDING_OBJECT] = "object",
        [ST_FINDING_PERIODIC] = "periodic",
        [ST_FINDING_FUNCTIONS] = "functions",
    };
    char *sentence = st_finding_for_page(profile, loop, finding);
    json->out->failed |= !sentence;
    st_json_object(json, NULL);
    st_json_string(json, "kind", kinds[finding->kind]);
    st_json_string(json, "sentence", sentence);
    free(sentence);
    add_index(json, "row", finding->row);
    add_values(json, finding);
    if (finding->kind == ST_FINDING_STUTTER)
        st_json_string(json, "cause", st_slowdown_names[finding->stutter.cause]);
    if (finding->kind == ST_FINDING_SPIKE)
        add_spike(json, &finding->spike);
    else if (finding->kind == ST_FINDING_BUDGET && finding->budget.longest)
        add_iteration(json, finding->budget.longest->iteration, finding->budget.longest->rank);
    else if (finding->kind == ST_FINDING_STUTTER && finding->stutter.count)
        add_stretch(json, finding->stutter.first_iteration, finding->stutter.last_iteration);
    else if (finding->kind == ST_FINDING_PHASE)
        add_stretch(json, finding->phase.first_iteration, finding->phase.last_iteration);
    else if (finding->kind == ST_FINDING_COST)
        add_cost(json, &finding->cost);
    st_json_end(json);
}

void st_html_findings(struct st_json *json, const struct steptrace_profile *profile,
                      const struct st_loop *loop)
{
    struct st_findings findings = {0};
    json->out->failed |= !st_explain(profile, loop, &findings);
    st_json_bool(json, "unusual", st_findings_unusual(&findings));
    st_json_integer(json, "more_spikes", findings.more_spikes);
    st_json_array(json, "findings");
    for (size_t at = 0; at < findings.count; at++)
        add_finding(json, profile, loop, &findings.items[at]);
    st_json_end(json);
    st_findings_free(&findings);
}

static void add_stutter(struct st_json *json, struct st_stutter stutter, bool in_a_row)
{
    if (stutter.count < 2)
        return;
    st_json_object(json, NULL);
    add_index(json, "row", stutter.row);
    st_json_string(json, "cause", st_slowdown_names[stutter.cause]);
    st_json_rank(json, stutter.rank);
    st_json_integer(json, "count", stutter.count);
    st_json_bool(json, "in_a_row", in_a_row);
    st_json_bool(json, "may_go_on", in_a_row && stutter.count >= ST_LONGEST_STRETCH);
    add_stretch(json, stutter.first_iteration, stutter.last_iteration);
    st_json_number(json, "mean_ns", stutter.duration_ns / (double)stutter.count);
    st_json_number(json, "typical_ns", stutter.typical_ns / (double)stutter.count);
    st_json_number(json, "excess_ns", st_stutter_excess_ns(&stutter));
    st_json_end(json);
}

void st_html_stutters(struct st_json *json, const struct st_loop *loop)
{
    const struct st_outliers *outliers = &loop->outliers;
    st_json_array(json, "stutters");
    for (size_t i = 0; i < outliers->stutter_count; i++)
        add_stutter(json, outliers->stutters[i], false);
    for (size_t i = 0; i < outliers->stretch_count; i++)
        add_stutter(json, st_stretch_as_stutter(&outliers->stretches[i]), true);
    st_json_end(json);
}

/* A figure for each sampled iteration, or NaN. */
typedef double sample_column[ST_SAMPLED];

/* Spikes would flatten the plot and tilt the line, so those above this stay out of both. */
static double ceiling_of(const double *times, size_t sampled)
{
    sample_column ran;
    size_t count = 0;
    for (size_t i = 0; i < sampled; i++)
        if (isfinite(times[i]))
            ran[count++] = times[i];
    return 2 * st_quantile(ran, count, 0.98);
}

static void add_fit(struct st_json *json, const double *values, const double *times, size_t sampled,
                    double ceiling_ns)
{
    sample_column x, y;
    size_t count = 0;
    for (size_t i = 0; i < sampled; i++) {
        if (isfinite(values[i]) && times[i] <= ceiling_ns) {
            x[count] = values[i];
            y[count++] = times[i];
        }
    }
    struct st_line line = count < FEWEST_FITTED ? (struct st_line){0} : st_fit_line(x, y, count);
    if (line.x_stddev > 0) {
        begin_line(json, NULL, line);
        st_json_end(json);
    } else {
        st_json_null(json, NULL);
    }
}

static void add_row_fits(struct st_json *json, const struct st_loop *loop, uint32_t row,
                         sample_column *values, size_t sampled)
{
    sample_column times;
    for (size_t i = 0; i < sampled; i++) {
        const struct st_row_time *time = st_iteration_row(&loop->sampled[i], row);
        times[i] = time ? time->ns : NAN;
    }
    double ceiling_ns = ceiling_of(times, sampled);
    if (!(ceiling_ns > 0))
        return;
    st_json_object(json, NULL);
    st_json_integer(json, "row", row);
    st_json_number(json, "ceiling_ns", ceiling_ns);
    st_json_array(json, "fits");
    for (size_t i = 0; i < loop->value_count; i++)
        if (loop->values[i].history)
            add_fit(json, *values++, times, sampled, ceiling_ns);
    st_json_end(json);
    st_json_end(json);
}

/* Of each row against each value that has history. */
void st_html_fits(struct st_json *json, const struct st_loop *loop)
{
    size_t sampled = ST_MIN(loop->sampled_count, ST_SAMPLED), columns = 0;
    for (size_t i = 0; sampled && i < loop->value_count; i++)
        columns += loop->values[i].history != NULL;
    sample_column *values = columns ? calloc(columns, sizeof *values) : NULL;
    json->out->failed |= columns && !values;
    for (uint32_t i = 0, column = 0; values && i < loop->value_count; i++) {
        for (size_t at = 0; loop->values[i].history && at < sampled; at++)
            values[column][at] = st_iteration_tally(&loop->sampled[at], i, false);
        column += loop->values[i].history != NULL;
    }
    st_json_array(json, "scatters");
    for (uint32_t row = 0; values && row < loop->row_count; row++)
        if (loop->rows[row].history)
            add_row_fits(json, loop, row, values, sampled);
    st_json_end(json);
    free(values);
}
