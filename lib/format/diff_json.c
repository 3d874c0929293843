#include <math.h>

#include "format/diff.h"
#include "json/writer.h"

static void add_interval(struct st_json *json, const struct st_estimate *estimate)
{
    st_json_number(json, "change", estimate->change);
    st_json_number(json, "change_low", estimate->low);
    st_json_number(json, "change_high", estimate->high);
}

static void add_aspect(struct st_json *json, const char *key, const struct st_estimate *estimate)
{
    if (isnan(estimate->amount[ST_OLD]) && isnan(estimate->amount[ST_NEW])) {
        st_json_null(json, key);
        return;
    }
    st_json_object(json, key);
    st_json_string(json, "verdict", st_verdict_names[estimate->verdict]);
    st_json_number(json, "old", estimate->amount[ST_OLD]);
    st_json_number(json, "new", estimate->amount[ST_NEW]);
    add_interval(json, estimate);
    st_json_end(json);
}

static void add_change(struct st_json *json, const struct st_change *change, bool in_ns)
{
    const struct st_estimate *mean = &change->of[ST_MEAN];
    st_json_object(json, NULL);
    st_json_path(json, change->loop, change->row);
    st_json_string(json, "kind", st_kind_names[change->loop->rows[change->row].kind]);
    st_json_bool(json, "gpu", change->gpu);
    st_json_string(json, "verdict", st_verdict_names[change->verdict]);
    st_json_number(json, "old_ns", in_ns ? mean->amount[ST_OLD] : NAN);
    st_json_number(json, "new_ns", in_ns ? mean->amount[ST_NEW] : NAN);
    add_interval(json, mean);
    st_json_string(json, "decided_by", st_aspect_names[change->aspect]);
    for (enum st_aspect aspect = 0; aspect < ST_MEAN; aspect++)
        add_aspect(json, st_aspect_names[aspect], &change->of[aspect]);
    st_json_end(json);
}

bool st_print_diff_json(struct st_buffer *out, const struct st_comparison *comparison)
{
    struct st_json json = {.out = out, .layout = ST_JSON_INDENTED};
    st_json_object(&json, NULL);
    st_json_string(&json, "verdict", st_verdict_names[comparison->verdict]);
    st_json_string(&json, "metric", comparison->metric.name);
    st_json_number(&json, "threshold", comparison->options.threshold);
    st_json_number(&json, "confidence", ST_CONFIDENCE);
    st_json_integer(&json, "old_runs", comparison->runs[ST_OLD]);
    st_json_integer(&json, "new_runs", comparison->runs[ST_NEW]);
    st_json_integer(&json, "old_ranks", comparison->most_ranks[ST_OLD]);
    st_json_integer(&json, "new_ranks", comparison->most_ranks[ST_NEW]);
    st_json_integer(&json, "regressions", comparison->verdicts[ST_VERDICT_SLOWER]);

    st_json_array(&json, "loops");
    for (size_t i = 0; i < comparison->count;) {
        const struct st_loop *loop = comparison->changes[i].loop;
        st_json_object(&json, NULL);
        st_json_string(&json, "name", loop->name);
        st_json_bool(&json, "implicit", loop->implicit);
        st_json_array(&json, "rows");
        for (; i < comparison->count && comparison->changes[i].loop == loop; i++)
            add_change(&json, &comparison->changes[i], comparison->metric.unit == ST_IN_NS);
        st_json_end(&json);
        st_json_end(&json);
    }
    st_json_end(&json);
    st_json_end(&json);
    st_put_char(out, '\n');
    return true;
}
