#include "json/write.h"

#include "json/fields.h"
#include "json/write_detail.h"
#include "json/write_iterations.h"
#include "json/write_ranks.h"

static void list_on_line(struct st_json *json, int indent, const char *key)
{
    st_json_line(json, indent);
    st_json_array(json, key);
}

static void object_on_line(struct st_json *json, int indent, const char *key)
{
    st_json_line(json, indent);
    st_json_object(json, key);
}

static void put_quantities(struct st_json *json, const struct steptrace_profile *profile)
{
    list_on_line(json, 1, "quantities");
    for (size_t i = 0; i < profile->quantity_count; i++) {
        object_on_line(json, 2, NULL);
        st_json_string(json, "name", profile->quantities[i].name);
        st_json_string(json, "title", profile->quantities[i].title);
        st_json_string(json, "unit", st_quantity_unit_names[profile->quantities[i].unit]);
        if (profile->quantities[i].is_estimate)
            st_json_bool(json, "estimated", true);
        st_json_end(json);
    }
    st_json_end(json);
}

static void put_rows(struct st_json *json, const struct steptrace_profile *profile,
                     const struct st_loop *loop, bool full)
{
    list_on_line(json, 3, "steps");
    for (size_t i = 0; i < loop->row_count; i++) {
        object_on_line(json, 4, NULL);
        st_json_row_fields(json, profile, loop, i);
        if (full) {
            st_json_row_detail(json, loop, &loop->rows[i]);
            st_json_sampled_row(json, loop, i);
            st_json_row_bands(json, loop, &loop->rows[i]);
        }
        st_json_end(json);
    }
    st_json_end(json);
}

static void put_values(struct st_json *json, const struct st_loop *loop, bool full)
{
    list_on_line(json, 3, "values");
    for (size_t i = 0; i < loop->value_count; i++) {
        object_on_line(json, 4, NULL);
        st_json_value_fields(json, &loop->values[i]);
        if (full) {
            st_json_value_detail(json, loop, &loop->values[i]);
            st_json_sampled_value(json, loop, i);
        }
        st_json_end(json);
    }
    st_json_end(json);
}

static void put_problems(struct st_json *json, const struct st_problems *problems, int indent)
{
    list_on_line(json, indent, "problems");
    for (size_t i = 0; i < problems->count; i++) {
        object_on_line(json, indent + 1, NULL);
        st_json_problem_fields(json, &problems->items[i]);
        st_json_end(json);
    }
    st_json_end(json);
}

static void put_samples(struct st_json *json, const struct st_trace *trace)
{
    st_json_array(json, "samples");
    for (size_t i = 0; i < trace->sample_count; i++) {
        object_on_line(json, 6, NULL);
        st_json_integer(json, "t_ns", trace->samples[i].t_ns);
        st_json_integer(json, "duration_ns", trace->samples[i].duration_ns);
        st_json_string(json, "function", trace->samples[i].function);
        st_json_nonzero(json, "thread", trace->samples[i].thread);
        st_json_end(json);
    }
    st_json_end(json);
}

static void put_trace(struct st_json *json, const char *key, const struct st_trace *trace,
                      const struct st_run *run)
{
    st_json_object(json, key);
    st_json_integer(json, "iteration", trace->iteration);
    st_json_integer(json, "duration_ns", trace->duration_ns);
    st_json_nonzero(json, "wait_ns", trace->wait_ns);
    st_json_integer(json, "dropped", trace->dropped);
    st_json_rank(json, trace->rank);
    if (run->sources > 1)
        st_json_integer(json, "source", trace->source);
    st_json_array(json, "records");
    for (size_t i = 0; i < trace->record_count && !json->out->failed; i++) {
        object_on_line(json, 6, NULL);
        st_json_record_fields(json, &trace->records[i]);
        st_json_end(json);
    }
    st_json_end(json);
    if (trace->sample_count)
        put_samples(json, trace);
    st_json_end(json);
}

static void put_traces(struct st_json *json, const struct st_loop *loop, const struct st_run *run)
{
    object_on_line(json, 3, "traces");
    if (loop->has_last)
        put_trace(json, "last", &loop->last, run);
    else
        st_json_null(json, "last");
    list_on_line(json, 4, "slowest");
    for (size_t i = 0; i < loop->slowest_count; i++) {
        st_json_line(json, 5);
        put_trace(json, NULL, &loop->slowest[i], run);
    }
    st_json_end(json);
    st_json_end(json);
}

static void put_memory(struct st_json *json, const struct st_memory *memory)
{
    object_on_line(json, 3, "memory");
    st_json_rank(json, memory->rank);
    st_json_array(json, "course");
    for (uint32_t i = 0; i < memory->count; i++) {
        st_json_object(json, NULL);
        st_json_integer(json, "iteration", memory->points[i].iteration);
        st_json_integer(json, "resident_bytes", memory->points[i].bytes);
        st_json_end(json);
    }
    st_json_end(json);
    st_json_end(json);
}

static void put_loop(struct st_json *json, const struct steptrace_profile *profile,
                     const struct st_loop *loop, bool full)
{
    object_on_line(json, 2, NULL);
    st_json_loop_fields(json, loop);
    if (full) {
        st_json_loop_detail(json, loop);
        st_json_sample(json, profile, loop);
        st_json_bands(json, &loop->bands);
    }
    put_rows(json, profile, loop, full);
    put_values(json, loop, full);
    if (full) {
        st_json_outliers(json, profile, loop);
        put_traces(json, loop, &profile->run);
    }
    if (loop->memory)
        put_memory(json, loop->memory);
    put_problems(json, &loop->problems, 3);
    st_json_end(json);
}

void st_json_profile(struct st_json *json, const struct steptrace_profile *profile, bool full)
{
    st_json_object(json, NULL);
    st_json_string(json, "format", "steptrace");
    st_json_integer(json, "version", ST_JSON_VERSION);
    object_on_line(json, 1, "run");
    st_json_run_fields(json, &profile->run);
    st_json_end(json);
    if (full)
        st_json_hosts(json, profile);
    put_quantities(json, profile);
    list_on_line(json, 1, "loops");
    for (size_t i = 0; i < profile->loop_count && !json->out->failed; i++)
        put_loop(json, profile, profile->loops[i], full);
    st_json_end(json);
    put_problems(json, &profile->problems, 1);
    st_json_end(json);
    st_put_char(json->out, '\n');
}
