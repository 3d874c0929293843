/* The `json` and `jsonl` formats. Each row and record is a small cJSON document of its own, printed
 * and freed at once: one tree of six full traces would take hundreds of megabytes. */
#include <string.h>

#include "format/printers.h"
#include "json/fields.h"
#include "json/write_detail.h"

struct writer {
    struct st_buffer *out;
    bool full; /* `json`: with histograms, history and traces, and a line for each element */
    bool failed;
    struct st_json piece;
    struct st_fields fields;
};

static void add_field(struct st_json *json, const struct st_field *field)
{
    cJSON *to = json->root;
    size_t depth = 0;
    for (; depth + 1 < ST_FIELD_DEPTH && field->path[depth + 1]; depth++) {
        cJSON *group = cJSON_GetObjectItemCaseSensitive(to, field->path[depth]);
        to = group ? group : st_json_object(json, to, field->path[depth]);
    }
    const char *key = field->path[depth];
    switch (field->type) {
    case ST_FIELD_NULL:
        st_json_null(json, to, key);
        break;
    case ST_FIELD_BOOL:
        st_json_bool(json, to, key, field->integer);
        break;
    case ST_FIELD_INTEGER:
        st_json_integer(json, to, key, field->integer);
        break;
    case ST_FIELD_NUMBER:
        st_json_number(json, to, key, field->number);
        break;
    case ST_FIELD_TEXT:
        st_json_string(json, to, key, field->text);
        break;
    }
}

static cJSON *start_with_fields(struct writer *writer)
{
    cJSON *root = st_json_start(&writer->piece);
    for (size_t i = 0; i < writer->fields.count; i++)
        add_field(&writer->piece, &writer->fields.items[i]);
    return root;
}

static void put(struct writer *writer)
{
    writer->failed |= !st_json_print(&writer->piece, writer->out, false);
}

/* Leaves off the closing brace, so that long members can follow. */
static void put_open(struct writer *writer)
{
    char *text = st_json_finish(&writer->piece, false);
    if (text)
        st_put_bytes(writer->out, text, strlen(text) - 1);
    writer->failed |= !text;
    cJSON_free(text);
}

/* What stands before an array's element, or with index 1 before any member but the first. */
static void separate(const struct writer *writer, size_t index, int indent)
{
    if (index)
        st_put_char(writer->out, ',');
    if (writer->full)
        st_putf(writer->out, "\n%*s", indent, "");
}

static void open_member(const struct writer *writer, int indent, const char *key, const char *start)
{
    separate(writer, 1, indent);
    st_putf(writer->out, "\"%s\":%s", key, start);
}

static void put_run(struct writer *writer, const struct st_run *run)
{
    open_member(writer, 1, "run", "");
    st_run_fields(&writer->fields, run);
    cJSON *meta = st_json_object(&writer->piece, start_with_fields(writer), "meta");
    for (size_t i = 0; i < run->meta_count; i++)
        st_json_string(&writer->piece, meta, run->meta[i].key, run->meta[i].value);
    put(writer);
}

static void put_rows(struct writer *writer, const struct st_loop *loop)
{
    open_member(writer, 3, "steps", "[");
    for (size_t i = 0; i < loop->row_count && !writer->failed; i++) {
        separate(writer, i, 4);
        st_row_fields(&writer->fields, loop, i);
        start_with_fields(writer);
        if (writer->full)
            st_json_row_detail(&writer->piece, loop, &loop->rows[i]);
        put(writer);
    }
    st_put_char(writer->out, ']');
}

static void put_values(struct writer *writer, const struct st_loop *loop)
{
    open_member(writer, 3, "values", "[");
    for (size_t i = 0; i < loop->value_count && !writer->failed; i++) {
        separate(writer, i, 4);
        st_value_fields(&writer->fields, &loop->values[i]);
        start_with_fields(writer);
        if (writer->full)
            st_json_value_detail(&writer->piece, loop, &loop->values[i]);
        put(writer);
    }
    st_put_char(writer->out, ']');
}

static void put_problems(struct writer *writer, const struct st_problems *problems, int indent)
{
    open_member(writer, indent, "problems", "[");
    for (size_t i = 0; i < problems->count && !writer->failed; i++) {
        const struct st_problem *problem = &problems->items[i];
        separate(writer, i, indent + 1);
        st_problem_fields(&writer->fields, problem);
        cJSON *root = start_with_fields(writer);
        cJSON *limits = problem->limits ? st_json_array(&writer->piece, root, "limits") : NULL;
        for (int limit = 0; limit < ST_LIMITS; limit++)
            if (problem->limits & 1U << limit)
                st_json_string(&writer->piece, limits, NULL, st_limit_names[limit]);
        put(writer);
    }
    st_put_char(writer->out, ']');
}

static void put_trace(struct writer *writer, const struct st_trace *trace, const struct st_run *run)
{
    struct st_json *json = &writer->piece;
    cJSON *root = st_json_start(json);
    st_json_integer(json, root, "iteration", trace->iteration);
    st_json_integer(json, root, "duration_ns", trace->duration_ns);
    st_json_integer(json, root, "dropped", trace->dropped);
    if (trace->rank >= 0)
        st_json_integer(json, root, "rank", trace->rank);
    if (run->sources > 1)
        st_json_integer(json, root, "source", trace->source);
    put_open(writer);

    st_put(writer->out, ",\"records\":[");
    for (size_t i = 0; i < trace->record_count && !writer->failed; i++) {
        separate(writer, i, 6);
        st_json_start(json);
        st_json_record(json, &trace->records[i]);
        put(writer);
    }
    st_put(writer->out, "]}");
}

static void put_traces(struct writer *writer, const struct st_loop *loop, const struct st_run *run)
{
    open_member(writer, 3, "traces", "{\"last\":");
    if (loop->has_last)
        put_trace(writer, &loop->last, run);
    else
        st_put(writer->out, "null");
    open_member(writer, 4, "slowest", "[");
    for (size_t i = 0; i < loop->slowest_count; i++) {
        separate(writer, i, 5);
        put_trace(writer, &loop->slowest[i], run);
    }
    st_put(writer->out, "]}");
}

static void put_loop(struct writer *writer, const struct st_loop *loop, const struct st_run *run)
{
    st_loop_fields(&writer->fields, loop);
    cJSON *root = start_with_fields(writer);
    if (writer->full && loop->history.points) {
        cJSON *history = st_json_object(&writer->piece, root, "history");
        st_json_integer(&writer->piece, history, "width", loop->history.width);
        st_json_integer(&writer->piece, history, "points", loop->history.points);
    }
    put_open(writer);
    put_rows(writer, loop);
    put_values(writer, loop);
    if (writer->full)
        put_traces(writer, loop, run);
    put_problems(writer, &loop->problems, 3);
    st_put_char(writer->out, '}');
}

static bool put_profile(struct st_buffer *out, const struct steptrace_profile *profile, bool full)
{
    struct writer writer = {.out = out, .full = full};
    st_putf(out, "{\"format\":\"steptrace\",\"version\":%d", ST_JSON_VERSION);
    put_run(&writer, &profile->run);
    open_member(&writer, 1, "loops", "[");
    for (size_t i = 0; i < profile->loop_count && !writer.failed; i++) {
        separate(&writer, i, 2);
        put_loop(&writer, profile->loops[i], &profile->run);
    }
    st_put_char(out, ']');
    put_problems(&writer, &profile->problems, 1);
    st_put(out, "}\n");
    return !writer.failed;
}

bool st_print_json(struct st_buffer *out, const struct steptrace_profile *profile,
                   const struct st_print_options *options)
{
    (void)options;
    return put_profile(out, profile, true);
}

bool st_print_jsonl(struct st_buffer *out, const struct steptrace_profile *profile,
                    const struct st_print_options *options)
{
    (void)options;
    return put_profile(out, profile, false);
}
