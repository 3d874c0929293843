#include "format/explain_json.h"

#include <math.h>
#include <stdlib.h>

#include "format/findings.h"
#include "profile/hosts.h"
#include "json/fields.h"

static void add_value_name(struct st_json *json, const char *key, const struct st_loop *loop,
                           uint32_t value)
{
    st_json_string(json, key, value == ST_NONE ? NULL : loop->values[value].name);
}

static void add_non_finite(struct st_json *json, const struct st_loop *loop,
                           const struct st_finding *finding)
{
    const struct st_value *value = &loop->values[finding->value];
    add_value_name(json, "name", loop, finding->value);
    st_json_integer(json, "first_iteration", value->first_non_finite_iteration);
    st_json_integer(json, "count", value->non_finite);
}

static void add_rank(struct st_json *json, int64_t rank)
{
    if (rank >= 0)
        st_json_integer(json, "rank", rank);
}

static void add_slowness(struct st_json *json, double duration_ns, double typical_ns,
                         enum st_slowdown cause)
{
    st_json_number(json, "duration_ns", duration_ns);
    st_json_number(json, "typical_ns", typical_ns);
    st_json_string(json, "cause", st_slowdown_names[cause]);
}

static void add_odd(struct st_json *json, const struct steptrace_profile *profile,
                    const struct st_loop *loop, const struct st_odd_tallies *odd)
{
    for (int quantities = 0; quantities < 2; quantities++) {
        st_json_array(json, quantities ? "quantities" : "values");
        for (const struct st_odd_tally *tally = odd->items; tally < odd->items + odd->count;
             tally++) {
            if (tally->is_quantity != quantities)
                continue;
            st_json_object(json, NULL);
            st_json_string(json, "name",
                           quantities ? profile->quantities[tally->index].name
                                      : loop->values[tally->index].name);
            st_json_number(json, "value", tally->sum);
            st_json_number(json, "typical", isnan(tally->typical) ? 0 : tally->typical);
            st_json_end(json);
        }
        st_json_end(json);
    }
}

/* Leaves the step's object open. */
static void begin_step(struct st_json *json, const struct st_loop *loop,
                       const struct st_blame *blame)
{
    st_json_object(json, NULL);
    st_json_path(json, loop, blame->row);
    st_json_number(json, "excess_ns", blame->excess_ns);
    if (blame->object)
        st_json_string(json, "object", blame->object);
}

static void add_inner(struct st_json *json, const struct st_loop *loop,
                      const struct st_outlier *inner)
{
    st_json_object(json, "inner");
    st_json_integer(json, "iteration", inner->whole.number);
    add_slowness(json, (double)inner->whole.duration_ns, inner->typical_ns, inner->cause);
    st_json_array(json, "steps");
    for (size_t i = 0; i < inner->blamed_count; i++) {
        begin_step(json, loop, &inner->blamed[i]);
        st_json_end(json);
    }
    st_json_end(json);
    st_json_end(json);
}

static void add_spike(struct st_json *json, const struct st_loop *loop,
                      const struct st_finding *finding)
{
    const struct st_spike *spike = &finding->spike;
    st_json_integer(json, "iteration", spike->iteration);
    st_json_integer(json, "span", 1);
    add_rank(json, spike->rank);
    if (spike->other_ranks && spike->step_count)
        st_json_integer(json, "other_ranks", spike->other_ranks);
    add_slowness(json, spike->duration_ns, spike->typical_ns, spike->cause);
    st_json_functions(json, spike->functions.items, spike->functions.count, "ns");
    st_json_array(json, "steps");
    for (const struct st_spike_step *step = spike->steps; step < spike->steps + spike->step_count;
         step++) {
        begin_step(json, loop, &step->blame);
        if (step->inner)
            add_inner(json, step->inner_loop, step->inner);
        if (step->mean_calls > 0) {
            st_json_integer(json, "calls", step->blame.calls);
            st_json_number(json, "mean_calls", step->mean_calls);
        }
        st_json_end(json);
    }
    st_json_end(json);
}

static void add_stutter(struct st_json *json, const struct st_loop *loop,
                        const struct st_finding *finding)
{
    const struct st_slow_group *stutter = &finding->stutter;
    st_json_integer(json, "count", stutter->count);
    st_json_number(json, "share", stutter->share);
    st_json_integer(json, "first_iteration", stutter->first_iteration);
    st_json_integer(json, "last_iteration", stutter->last_iteration);
    if (stutter->every)
        st_json_integer(json, "every", stutter->every);
    add_rank(json, stutter->rank);
    add_slowness(json, stutter->duration_ns, stutter->typical_ns, stutter->cause);
    if (stutter->rank >= 0)
        st_json_integer(json, "other_ranks", stutter->other_ranks);
    st_json_bool(json, "estimated", stutter->is_estimate);
    if (stutter->object)
        st_json_string(json, "object", stutter->object);
    st_json_array(json, "along_with");
    for (size_t i = 0; i < stutter->companion_count; i++) {
        st_json_object(json, NULL);
        st_json_path(json, loop, stutter->companions[i]);
        st_json_end(json);
    }
    st_json_end(json);
    st_json_functions(json, stutter->functions.items, stutter->functions.count, "ns");
}

static void add_budget(struct st_json *json, const struct st_loop *loop,
                       const struct st_finding *finding)
{
    const struct st_budget *budget = &loop->pace.budget;
    st_json_integer(json, "budget_ns", budget->budget_ns);
    st_json_integer(json, "misses", budget->misses);
    st_json_integer(json, "first_miss", budget->first_miss);
    st_json_integer(json, "longest_streak", budget->longest_streak);
    st_json_integer(json, "over_ns", budget->over_ns);
    st_json_causes(json, budget);
    st_json_array(json, "steps");
    for (size_t i = 0; i < finding->budget.row_count; i++) {
        uint32_t row = finding->budget.rows[i];
        st_json_object(json, NULL);
        st_json_path(json, loop, row);
        st_json_integer(json, "misses", loop->rows[row].misses.count);
        st_json_integer(json, "over_ns", loop->rows[row].misses.over_ns);
        st_json_end(json);
    }
    st_json_end(json);
}

static void add_late_start(struct st_json *json, const struct st_loop *loop,
                           const struct st_finding *finding)
{
    (void)loop;
    const struct st_late_start *late = &finding->late;
    st_json_integer(json, "iteration", late->gap->iteration);
    add_rank(json, late->gap->rank);
    st_json_number(json, "late_ns", late->late_ns);
    st_json_integer(json, "gap_ns", late->gap->gap_ns);
    st_json_integer(json, "period_ns", late->gap->period_ns);
    st_json_number(json, "typical_ns", late->typical_period_ns);
    st_json_integer(json, "count", late->count);
}

static void add_drift(struct st_json *json, const struct st_loop *loop,
                      const struct st_finding *finding)
{
    st_json_number(json, "change", finding->drift.change);
    st_json_number(json, "first_ns", finding->drift.first_ns);
    st_json_number(json, "last_ns", finding->drift.last_ns);
    add_value_name(json, "value", loop, finding->value);
    if (finding->drift.jump)
        st_json_integer(json, "jump_iteration", finding->drift.jump->first_iteration);
}

static void add_growth(struct st_json *json, const struct st_loop *loop,
                       const struct st_finding *finding)
{
    (void)loop;
    st_json_integer(json, "first_iteration", finding->growth.from.iteration);
    st_json_integer(json, "last_iteration", finding->growth.to.iteration);
    st_json_integer(json, "first_bytes", finding->growth.from.bytes);
    st_json_integer(json, "last_bytes", finding->growth.to.bytes);
    st_json_rank(json, finding->growth.rank);
}

static void add_phase(struct st_json *json, const struct st_loop *loop,
                      const struct st_finding *finding)
{
    (void)loop;
    st_json_integer(json, "first_iteration", finding->phase.first_iteration);
    st_json_integer(json, "last_iteration", finding->phase.last_iteration);
    st_json_bool(json, "open_ended", finding->phase.open_ended);
    add_rank(json, finding->phase.rank);
    add_slowness(json, finding->phase.duration_ns, finding->phase.typical_ns, finding->phase.cause);
    st_json_number(json, "excess_ns", finding->phase.excess_ns);
}

static void add_loss(struct st_json *json, const struct st_imbalance_figures *figures)
{
    st_json_number(json, "ratio", figures->ratio);
    st_json_number(json, "cost_ns", figures->cost_ns);
    st_json_number(json, "share", figures->share);
}

static void add_ranks_loss(struct st_json *json, const struct st_imbalance_figures *figures)
{
    st_json_integer(json, "slowest_rank", figures->slowest_rank);
    st_json_bool(json, "moving", st_is_moving(figures));
    add_loss(json, figures);
    st_json_bool(json, "at_least", figures->is_lower_bound);
}

static void add_rank_imbalance(struct st_json *json, const struct st_loop *loop,
                               const struct st_finding *finding)
{
    const struct st_imbalance *imbalance = &finding->imbalance;
    st_json_integer(json, "ranks", loop->rows[finding->row].ranks.total_ns.count);
    add_ranks_loss(json, &imbalance->figures);
    st_json_bool(json, "certain", imbalance->certain);
    if (imbalance->preempted_part > 0)
        st_json_number(json, "preempted_share", imbalance->preempted_part);
    if (imbalance->is_preempted)
        st_json_string(json, "cause", st_slowdown_names[ST_SLOW_PREEMPTED]);
    if (imbalance->waiting_row != ST_NONE) {
        st_json_object(json, "waiting");
        st_json_path(json, loop, imbalance->waiting_row);
        if (!imbalance->certain)
            add_ranks_loss(json, &imbalance->other);
        st_json_end(json);
    }
}

static void add_thread_imbalance(struct st_json *json, const struct st_loop *loop,
                                 const struct st_finding *finding)
{
    st_json_integer(json, "threads", loop->rows[finding->row].figures.threads.count);
    add_loss(json, &finding->imbalance.figures);
}

static void add_cost(struct st_json *json, const struct st_loop *loop,
                     const struct st_finding *finding)
{
    add_value_name(json, "value", loop, finding->value);
    st_json_number(json, "base_ns", finding->cost.base_ns);
    st_json_number(json, "ns_per_unit", finding->cost.ns_per_unit);
    st_json_number(json, "r2", finding->cost.r2);
}

static void add_periodic(struct st_json *json, const struct st_loop *loop,
                         const struct st_finding *finding)
{
    if (finding->period.every)
        st_json_integer(json, "every", finding->period.every);
    else
        st_json_integer(json, "count", loop->rows[finding->row].figures.iteration.count);
    if (loop->rows[finding->row].history)
        st_json_integer(json, "first_iteration", finding->period.first_iteration);
    st_json_number(json, "mean_ns", finding->period.mean_ns);
    st_json_number(json, "share", finding->period.share);
}

static void add_object(struct st_json *json, const struct st_loop *loop,
                       const struct st_finding *finding)
{
    st_json_string(json, "object", finding->object->name);
    st_json_integer(json, "calls", finding->object->calls);
    st_json_integer(json, "total_ns", finding->object->ns);
    st_json_number(json, "share",
                   (double)finding->object->ns / (double)loop->rows[finding->row].figures.call.sum);
}

static void add_functions(struct st_json *json, const struct st_loop *loop,
                          const struct st_finding *finding)
{
    const struct st_row *row = &loop->rows[finding->row];
    st_json_integer(json, "self_ns", row->figures.self_ns);
    st_json_integer(json, "off_cpu_ns", row->functions->off_cpu_ns);
    st_json_functions(json, row->functions->items, row->functions->count, "self_ns");
}

static void add_rivals(struct st_json *json, const struct st_loop *loop,
                       const struct st_finding *finding)
{
    st_json_array(json, "either");
    for (int i = 0; i < 2; i++) {
        st_json_object(json, NULL);
        st_json_path(json, loop,
                     i == (finding->row < finding->rival) ? finding->rival : finding->row);
        st_json_end(json);
    }
    st_json_end(json);
}

static const struct list {
    const char *key;
    void (*add)(struct st_json *, const struct st_loop *, const struct st_finding *);
    enum st_finding_kind kind;
    bool has_path;
} lists[ST_FINDING_KINDS] = {
    {"spikes", add_spike, ST_FINDING_SPIKE, false},
    {"costs", add_cost, ST_FINDING_COST, true},
    {"drifts", add_drift, ST_FINDING_DRIFT, true},
    {"phases", add_phase, ST_FINDING_PHASE, true},
    {"non_finite", add_non_finite, ST_FINDING_NON_FINITE, false},
    {"rank_imbalances", add_rank_imbalance, ST_FINDING_RANK_IMBALANCE, true},
    {"thread_imbalances", add_thread_imbalance, ST_FINDING_THREAD_IMBALANCE, true},
    {"periodic", add_periodic, ST_FINDING_PERIODIC, true},
    {"stutters", add_stutter, ST_FINDING_STUTTER, true},
    {"missed_budgets", add_budget, ST_FINDING_BUDGET, false},
    {"late_starts", add_late_start, ST_FINDING_LATE_START, false},
    {"occasional", add_periodic, ST_FINDING_OCCASIONAL, true},
    {"objects", add_object, ST_FINDING_OBJECT, true},
    {"memory_growth", add_growth, ST_FINDING_MEMORY, false},
    {"functions", add_functions, ST_FINDING_FUNCTIONS, true},
};

static int64_t rank_of(const struct st_finding *finding)
{
    switch (finding->kind) {
    case ST_FINDING_SPIKE:
        return finding->spike.rank;
    case ST_FINDING_STUTTER:
        return finding->stutter.rank;
    case ST_FINDING_PHASE:
        return finding->phase.rank;
    case ST_FINDING_LATE_START:
        return finding->late.gap->rank;
    case ST_FINDING_MEMORY:
        return finding->growth.rank;
    case ST_FINDING_RANK_IMBALANCE:
        return finding->imbalance.figures.slowest_rank;
    default:
        return -1;
    }
}

void st_json_efficiency(struct st_json *json, const struct st_efficiency *view)
{
    st_json_object(json, "efficiency");
    st_json_number(json, "parallel", view->parallel);
    st_json_number(json, "load_balance", view->load_balance);
    st_json_number(json, "communication", view->communication);
    st_json_number(json, "wait_share", view->wait_share);
    st_json_number(json, "transfer_share", view->transfer_share);
    st_json_bool(json, "transfer_at_most", view->is_upper_bound);
    st_json_end(json);
}

static void add_list(struct st_json *json, const struct list *list,
                     const struct steptrace_profile *profile, const struct st_loop *loop,
                     const struct st_findings *findings)
{
    st_json_array(json, list->key);
    for (size_t i = 0; i < findings->count; i++) {
        const struct st_finding *finding = &findings->items[i];
        if (finding->kind != list->kind)
            continue;
        st_json_object(json, NULL);
        if (list->has_path)
            st_json_path(json, loop, finding->row == ST_NONE || finding->rival ? 0 : finding->row);
        if (finding->rival)
            add_rivals(json, loop, finding);
        list->add(json, loop, finding);
        const char *host = st_host_of(&profile->hosts, rank_of(finding));
        if (host)
            st_json_string(json, "host", host);
        if (finding->kind == ST_FINDING_SPIKE)
            add_odd(json, profile, loop, &finding->spike.odd);
        else if (finding->kind == ST_FINDING_STUTTER)
            add_odd(json, profile, loop, &finding->stutter.odd);
        char *sentence = st_finding_sentence(profile, loop, finding);
        json->out->failed |= !sentence;
        st_json_string(json, "text", sentence);
        free(sentence);
        st_json_end(json);
    }
    st_json_end(json);
}

bool st_print_explain_json(struct st_buffer *out, const struct steptrace_profile *profile,
                           const struct st_print_options *options)
{
    (void)options;
    struct st_json json = {.out = out, .layout = ST_JSON_INDENTED};
    st_json_object(&json, NULL);
    st_json_array(&json, "loops");
    for (size_t i = 0; i < profile->loop_count; i++) {
        const struct st_loop *loop = profile->loops[i];
        struct st_findings findings;
        out->failed |= !st_explain(profile, loop, &findings);
        st_json_object(&json, NULL);
        st_json_string(&json, "name", loop->name);
        st_json_bool(&json, "implicit", loop->implicit);
        for (size_t list = 0; list < ST_FINDING_KINDS; list++)
            add_list(&json, &lists[list], profile, loop, &findings);
        st_json_integer(&json, "more_spikes", findings.more_spikes);
        struct st_efficiency efficiency;
        if (st_view_efficiency(profile, loop, &efficiency))
            st_json_efficiency(&json, &efficiency);
        st_json_end(&json);
        st_findings_free(&findings);
    }
    st_json_end(&json);
    st_json_end(&json);
    st_put_char(out, '\n');
    return !out->failed;
}
