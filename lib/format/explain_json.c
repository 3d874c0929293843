#include "format/explain_json.h"

#include <stdlib.h>

#include "format/findings.h"
#include "json/writer.h"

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

static void add_spike(struct st_json *json, const struct st_loop *loop,
                      const struct st_finding *finding)
{
    const struct st_spike *spike = &finding->spike;
    st_json_integer(json, "iteration", spike->iteration);
    st_json_integer(json, "span", spike->span);
    if (spike->trace && spike->trace->rank >= 0)
        st_json_integer(json, "rank", spike->trace->rank);
    st_json_number(json, "duration_ns", spike->duration_ns);
    st_json_number(json, "typical_ns", spike->typical_ns);

    st_json_array(json, "steps");
    for (size_t i = 0; i < spike->step_count; i++) {
        st_json_object(json, NULL);
        st_json_path(json, loop, spike->steps[i].row);
        st_json_number(json, "excess_ns", spike->steps[i].excess_ns);
        st_json_end(json);
    }
    st_json_end(json);
    st_json_array(json, "values");
    for (size_t i = 0; i < spike->value_count; i++) {
        st_json_object(json, NULL);
        add_value_name(json, "name", loop, spike->values[i].index);
        st_json_number(json, "value", spike->values[i].value);
        st_json_number(json, "typical", spike->values[i].typical);
        st_json_end(json);
    }
    st_json_end(json);
}

static void add_drift(struct st_json *json, const struct st_loop *loop,
                      const struct st_finding *finding)
{
    st_json_number(json, "change", finding->drift.change);
    st_json_number(json, "first_ns", finding->drift.first_ns);
    st_json_number(json, "last_ns", finding->drift.last_ns);
    add_value_name(json, "value", loop, finding->value);
}

static void add_phase(struct st_json *json, const struct st_loop *loop,
                      const struct st_finding *finding)
{
    (void)loop;
    st_json_integer(json, "first_iteration", finding->phase.first_iteration);
    st_json_integer(json, "last_iteration", finding->phase.last_iteration);
    st_json_number(json, "duration_ns", finding->phase.duration_ns);
    st_json_number(json, "typical_ns", finding->phase.typical_ns);
    st_json_number(json, "excess_ns", finding->phase.excess_ns);
}

static void add_imbalance(struct st_json *json, const struct st_loop *loop,
                          const struct st_finding *finding)
{
    const struct st_row *row = &loop->rows[finding->row];
    if (finding->kind == ST_FINDING_RANK_IMBALANCE) {
        st_json_integer(json, "ranks", row->ranks.total_ns.count);
        st_json_integer(json, "slowest_rank", st_compared_ranks(loop, row)->max_rank);
    } else {
        st_json_integer(json, "threads", row->figures.threads.count);
    }
    st_json_number(json, "ratio", finding->imbalance.ratio);
    st_json_number(json, "cost_ns", finding->imbalance.cost_ns);
    st_json_number(json, "share", finding->imbalance.share);
    if (finding->imbalance.waiting_row != ST_NONE) {
        st_json_object(json, "waiting");
        st_json_path(json, loop, finding->imbalance.waiting_row);
        st_json_end(json);
    }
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
    (void)loop;
    st_json_integer(json, "every", finding->period.every);
    st_json_integer(json, "first_iteration", finding->period.first_iteration);
    st_json_number(json, "mean_ns", finding->period.mean_ns);
    st_json_number(json, "share", finding->period.share);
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
    {"rank_imbalances", add_imbalance, ST_FINDING_RANK_IMBALANCE, true},
    {"thread_imbalances", add_imbalance, ST_FINDING_THREAD_IMBALANCE, true},
    {"periodic", add_periodic, ST_FINDING_PERIODIC, true},
};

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
            st_json_path(json, loop, finding->row);
        list->add(json, loop, finding);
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
        out->failed |= !st_explain(loop, &findings);
        st_json_object(&json, NULL);
        st_json_string(&json, "name", loop->name);
        st_json_bool(&json, "implicit", loop->implicit);
        for (size_t list = 0; list < ST_FINDING_KINDS; list++)
            add_list(&json, &lists[list], profile, loop, &findings);
        st_json_integer(&json, "more_spikes", findings.more_spikes);
        st_json_end(&json);
        st_findings_free(&findings);
    }
    st_json_end(&json);
    st_json_end(&json);
    st_put_char(out, '\n');
    return !out->failed;
}
