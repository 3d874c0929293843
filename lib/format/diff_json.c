#include "format/diff.h"
#include "text/path.h"

static void add_change(struct st_json *json, cJSON *rows, const struct st_change *change)
{
    cJSON *to = st_json_object(json, rows, NULL);
    st_path_add(json, to, change->loop, change->row);
    st_json_string(json, to, "kind", st_kind_names[change->loop->rows[change->row].kind]);
    st_json_bool(json, to, "gpu", change->gpu);
    st_json_string(json, to, "verdict", st_verdict_names[change->verdict]);
    st_json_number(json, to, "old_ns", change->ns[ST_OLD]);
    st_json_number(json, to, "new_ns", change->ns[ST_NEW]);
    st_json_number(json, to, "change", change->change);
    st_json_number(json, to, "change_low", change->low);
    st_json_number(json, to, "change_high", change->high);
}

bool st_print_diff_json(struct st_buffer *out, const struct st_comparison *comparison)
{
    struct st_json json;
    cJSON *root = st_json_start(&json);
    st_json_number(&json, root, "threshold", comparison->options.threshold);
    st_json_number(&json, root, "confidence", ST_CONFIDENCE);
    st_json_integer(&json, root, "old_runs", comparison->runs[ST_OLD]);
    st_json_integer(&json, root, "new_runs", comparison->runs[ST_NEW]);
    st_json_integer(&json, root, "regressions", comparison->verdicts[ST_VERDICT_SLOWER]);

    cJSON *loops = st_json_array(&json, root, "loops"), *rows = NULL;
    for (size_t i = 0; i < comparison->count; i++) {
        const struct st_change *change = &comparison->changes[i];
        if (i == 0 || change->loop != change[-1].loop) {
            cJSON *loop = st_json_object(&json, loops, NULL);
            st_json_string(&json, loop, "name", change->loop->name);
            st_json_bool(&json, loop, "implicit", change->loop->implicit);
            rows = st_json_array(&json, loop, "rows");
        }
        add_change(&json, rows, change);
    }
    bool printed = st_json_print(&json, out, true);
    st_put_char(out, '\n');
    return printed;
}
