/* Scaling as CSV and JSON. */
#include <math.h>
#include <stdlib.h>

#include "format/csv.h"
#include "format/scale.h"
#include "profile/work.h"
#include "json/writer.h"

static void put_cell(struct st_buffer *out, double number)
{
    st_putf(out, ",%s", isfinite(number) ? st_json_number_text(number).text : "");
}

static void put_lines(struct st_buffer *out, const struct st_scaling *scaling,
                      const struct st_scaled_loop *loop, uint32_t row)
{
    const struct st_loop *paths = loop->paths;
    const char *names[ST_MAX_DEPTH];
    uint32_t depth = st_row_path(paths, row, names);
    for (size_t size = 0; size < scaling->size_count; size++) {
        const struct st_scaled *point = st_scaled_row(scaling, loop, row) + size;
        st_csv_text(out, paths->name);
        st_putf(out, ",%d,", paths->implicit);
        st_csv_path(out, paths, names, depth);
        st_putf(out, ",%s,%d", st_kind_names[paths->rows[row].kind], st_row_waits(paths, row));
        put_cell(out, scaling->sizes[size].size);
        st_putf(out, ",%zu", scaling->sizes[size].runs);
        put_cell(out, point->ns);
        put_cell(out, point->least_ns);
        put_cell(out, point->most_ns);
        put_cell(out, point->mean_rank_ns);
        put_cell(out, point->speedup);
        put_cell(out, point->efficiency);
        st_put_char(out, '\n');
    }
}

bool st_print_scale_csv(struct st_buffer *out, const struct st_scaling *scaling,
                        const struct st_print_options *options)
{
    (void)options;
    st_put(out, "loop,implicit,path,kind,wait,size,runs,time_ns,min_ns,max_ns,mean_rank_ns,"
                "speedup,efficiency\n");
    for (size_t i = 0; i < scaling->loop_count; i++)
        for (uint32_t row = 0; row < scaling->loops[i].paths->row_count; row++)
            if (scaling->loops[i].paths->rows[row].kind != ST_KIND_MARK)
                put_lines(out, scaling, &scaling->loops[i], row);
    return true;
}

static void add_row(struct st_json *json, const struct st_scaling *scaling,
                    const struct st_scaled_loop *loop, uint32_t row)
{
    st_json_object(json, NULL);
    st_json_path(json, loop->paths, row);
    st_json_string(json, "kind", st_kind_names[loop->paths->rows[row].kind]);
    st_json_bool(json, "wait", st_row_waits(loop->paths, row));
    st_json_array(json, "points");
    for (size_t size = 0; size < scaling->size_count; size++) {
        const struct st_scaled *point = st_scaled_row(scaling, loop, row) + size;
        st_json_object(json, NULL);
        st_json_number(json, "size", scaling->sizes[size].size);
        st_json_number(json, "time_ns", point->ns);
        st_json_number(json, "min_ns", point->least_ns);
        st_json_number(json, "max_ns", point->most_ns);
        st_json_number(json, "mean_rank_ns", point->mean_rank_ns);
        st_json_number(json, "speedup", point->speedup);
        st_json_number(json, "efficiency", point->efficiency);
        st_json_end(json);
    }
    st_json_end(json);
    st_json_end(json);
}

static void add_bottleneck(struct st_json *json, const struct st_scaling *scaling,
                           const struct st_scaled_loop *loop,
                           const struct st_bottleneck *bottleneck, struct st_labels *labels)
{
    char *text = st_bottleneck_sentence(scaling, loop, bottleneck, labels);
    json->out->failed |= !text;
    st_json_object(json, NULL);
    st_json_string(json, "text", text);
    st_json_path(json, loop->paths, bottleneck->row);
    st_json_bool(json, "wait", bottleneck->waits);
    st_json_bool(json, "rest", bottleneck->is_rest);
    st_json_number(json, "scales_to", scaling->sizes[bottleneck->last_good].size);
    st_json_number(json, "first_ns", bottleneck->first_ns);
    st_json_number(json, "last_ns", bottleneck->last_ns);
    st_json_number(json, "efficiency", bottleneck->efficiency);
    st_json_number(json, "share", bottleneck->share);
    st_json_end(json);
    free(text);
}

static void add_loop(struct st_json *json, const struct st_scaling *scaling,
                     const struct st_scaled_loop *loop, struct st_labels *labels)
{
    st_json_object(json, NULL);
    st_json_string(json, "name", loop->paths->name);
    st_json_bool(json, "implicit", loop->paths->implicit);
    st_json_array(json, "bottlenecks");
    for (size_t i = 0; i < loop->bottleneck_count; i++)
        add_bottleneck(json, scaling, loop, &loop->bottlenecks[i], labels);
    st_json_end(json);
    st_json_array(json, "rows");
    for (uint32_t row = 0; row < loop->paths->row_count; row++)
        if (loop->paths->rows[row].kind != ST_KIND_MARK)
            add_row(json, scaling, loop, row);
    st_json_end(json);
    st_json_end(json);
}

bool st_print_scale_json(struct st_buffer *out, const struct st_scaling *scaling,
                         const struct st_print_options *options)
{
    (void)options;
    struct st_json json = {.out = out, .layout = ST_JSON_INDENTED};
    struct st_labels labels = {0};
    st_json_object(&json, NULL);
    st_json_string(&json, "by", scaling->key ? scaling->key : "ranks");
    st_json_bool(&json, "weak", scaling->weak);
    st_json_array(&json, "sizes");
    for (size_t size = 0; size < scaling->size_count; size++) {
        st_json_object(&json, NULL);
        st_json_number(&json, "size", scaling->sizes[size].size);
        st_json_integer(&json, "runs", scaling->sizes[size].runs);
        st_json_end(&json);
    }
    st_json_end(&json);
    st_json_array(&json, "loops");
    for (size_t i = 0; i < scaling->loop_count; i++)
        add_loop(&json, scaling, &scaling->loops[i], &labels);
    st_json_end(&json);
    st_json_end(&json);
    st_put_char(out, '\n');
    return st_labels_free(&labels);
}
