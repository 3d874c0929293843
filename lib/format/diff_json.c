#include "format/diff.h"
#include "json/writer.h"

static void add_change(struct st_json *json, const struct st_change *change)
{
    st_json_object(json, NULL);
    st_json_path(json, change->loop, change->row);
    st_json_string(json, "kind", st_kind_names[change->loop->rows[change->row].kind]);
    st_json_bool(json, "gpu", change->gpu);
    st_json_string(json, "verdict", st_verdict_names[change->verdict]);
    st_json_number(json, "old_ns", change->ns[ST_OLD]);
    st_json_number(json, "new_ns", change->ns[ST_NEW]);
    st_json_number(json, "change", change->change);
    st_json_number(json, "change_low", change->low);
    st_json_number(json, "change_high", change->high);
    st_json_end(json);
}

bool st_print_diff_json(struct st_buffer *out, const struct st_comparison *comparison)
{
    struct st_json json = {.out = out, .layout = ST_JSON_INDENTED};
    st_json_object(&json, NULL);
    st_json_number(&json, "threshold", comparison->options.threshold);
    st_json_number(&json, "confidence", ST_CONFIDENCE);
    st_json_integer(&json, "old_runs", comparison->runs[ST_OLD]);
    st_json_integer(&json, "new_runs", comparison->runs[ST_NEW]);
    st_json_integer(&json, "regressions", comparison->verdicts[ST_VERDICT_SLOWER]);

    st_json_array(&json, "loops");
    for (size_t i = 0; i < comparison->count;) {
        const struct st_loop *loop = comparison->changes[i].loop;
        st_json_object(&json, NULL);
        st_json_string(&json, "name", loop->name);
        st_json_bool(&json, "implicit", loop->implicit);
        st_json_array(&json, "rows");
        for (; i < comparison->count && comparison->changes[i].loop == loop; i++)
            add_change(&json, &comparison->changes[i]);
        st_json_end(&json);
        st_json_end(&json);
    }
    st_json_end(&json);
    st_json_end(&json);
    st_put_char(out, '\n');
    return true;
}
