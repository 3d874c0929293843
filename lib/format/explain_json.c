#include "format/explain_json.h"

#include <stdlib.h>

#include "format/findings.h"
#include "text/path.h"

struct entry {
    struct st_json *json;
    cJSON *object;
    const struct st_loop *loop;
};

static void number(const struct entry *entry, const char *key, double x)
{
    st_json_number(entry->json, entry->object, key, x);
}

static void integer(const struct entry *entry, const char *key, uint64_t x)
{
    st_json_integer(entry->json, entry->object, key, x);
}

static void path(const struct entry *entry, uint32_t row)
{
    st_path_add(entry->json, entry->object, entry->loop, row);
}

static void value_name(const struct entry *entry, const char *key, uint32_t value)
{
    st_json_string(entry->json, entry->object, key,
                   value == ST_NONE ? NULL : entry->loop->values[value].name);
}

static struct entry nested(const struct entry *entry, cJSON *parent, const char *key)
{
    return (struct entry){entry->json, st_json_object(entry->json, parent, key), entry->loop};
}

static void add_non_finite(const struct entry *entry, const struct st_finding *finding)
{
    const struct st_value *value = &entry->loop->values[finding->value];
    value_name(entry, "name", finding->value);
    integer(entry, "first_iteration", value->first_non_finite_iteration);
    integer(entry, "count", value->non_finite);
}

static void add_spike(const struct entry *entry, const struct st_finding *finding)
{
    const struct st_spike *spike = &finding->spike;
    integer(entry, "iteration", spike->iteration);
    integer(entry, "span", spike->span);
    if (spike->trace && spike->trace->rank >= 0)
        integer(entry, "rank", spike->trace->rank);
    number(entry, "duration_ns", spike->duration_ns);
    number(entry, "typical_ns", spike->typical_ns);

    cJSON *steps = st_json_array(entry->json, entry->object, "steps");
    for (size_t i = 0; i < spike->step_count; i++) {
        struct entry step = nested(entry, steps, NULL);
        path(&step, spike->steps[i].row);
        number(&step, "excess_ns", spike->steps[i].excess_ns);
    }
    cJSON *values = st_json_array(entry->json, entry->object, "values");
    for (size_t i = 0; i < spike->value_count; i++) {
        struct entry value = nested(entry, values, NULL);
        value_name(&value, "name", spike->values[i].index);
        number(&value, "value", spike->values[i].value);
        number(&value, "typical", spike->values[i].typical);
    }
}

static void add_drift(const struct entry *entry, const struct st_finding *finding)
{
    number(entry, "change", finding->drift.change);
    number(entry, "first_ns", finding->drift.first_ns);
    number(entry, "last_ns", finding->drift.last_ns);
    value_name(entry, "value", finding->value);
}

static void add_phase(const struct entry *entry, const struct st_finding *finding)
{
    integer(entry, "first_iteration", finding->phase.first_iteration);
    integer(entry, "last_iteration", finding->phase.last_iteration);
    number(entry, "duration_ns", finding->phase.duration_ns);
    number(entry, "typical_ns", finding->phase.typical_ns);
    number(entry, "excess_ns", finding->phase.excess_ns);
}

static void add_imbalance(const struct entry *entry, const struct st_finding *finding)
{
    const struct st_row *row = &entry->loop->rows[finding->row];
    if (finding->kind == ST_FINDING_RANK_IMBALANCE) {
        integer(entry, "ranks", row->ranks.total_ns.count);
        integer(entry, "slowest_rank", st_compared_ranks(entry->loop, row)->max_rank);
    } else {
        integer(entry, "threads", row->figures.threads.count);
    }
    number(entry, "ratio", finding->imbalance.ratio);
    number(entry, "cost_ns", finding->imbalance.cost_ns);
    number(entry, "share", finding->imbalance.share);
    if (finding->imbalance.waiting_row != ST_NONE) {
        struct entry waiting = nested(entry, entry->object, "waiting");
        path(&waiting, finding->imbalance.waiting_row);
    }
}

static void add_cost(const struct entry *entry, const struct st_finding *finding)
{
    value_name(entry, "value", finding->value);
    number(entry, "base_ns", finding->cost.base_ns);
    number(entry, "ns_per_unit", finding->cost.ns_per_unit);
    number(entry, "r2", finding->cost.r2);
}

static void add_periodic(const struct entry *entry, const struct st_finding *finding)
{
    integer(entry, "every", finding->period.every);
    integer(entry, "first_iteration", finding->period.first_iteration);
    number(entry, "mean_ns", finding->period.mean_ns);
    number(entry, "share", finding->period.share);
}

static const struct list {
    const char *key;
    void (*add)(const struct entry *, const struct st_finding *);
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

static void add_list(const struct entry *parent, const struct list *list,
                     const struct steptrace_profile *profile, const struct st_findings *findings)
{
    cJSON *array = st_json_array(parent->json, parent->object, list->key);
    for (size_t i = 0; i < findings->count; i++) {
        const struct st_finding *finding = &findings->items[i];
        if (finding->kind != list->kind)
            continue;
        struct entry entry = nested(parent, array, NULL);
        if (list->has_path)
            path(&entry, finding->row);
        list->add(&entry, finding);
        char *sentence = st_finding_sentence(profile, entry.loop, finding);
        entry.json->failed |= !sentence;
        st_json_string_copy(entry.json, entry.object, "text", sentence);
        free(sentence);
    }
}

bool st_print_explain_json(struct st_buffer *out, const struct steptrace_profile *profile,
                           const struct st_print_options *options)
{
    (void)options;
    struct st_json json;
    cJSON *loops = st_json_array(&json, st_json_start(&json), "loops");
    for (size_t i = 0; i < profile->loop_count; i++) {
        struct entry entry = {&json, st_json_object(&json, loops, NULL), profile->loops[i]};
        struct st_findings findings;
        json.failed |= !st_explain(entry.loop, &findings);
        st_json_string(&json, entry.object, "name", entry.loop->name);
        st_json_bool(&json, entry.object, "implicit", entry.loop->implicit);
        for (size_t list = 0; list < ST_FINDING_KINDS; list++)
            add_list(&entry, &lists[list], profile, &findings);
        integer(&entry, "more_spikes", findings.more_spikes);
        st_findings_free(&findings);
    }
    bool printed = st_json_print(&json, out, true);
    st_put_char(out, '\n');
    return printed;
}
