/* The kept traces as Trace Event JSON. Each iteration is a process that starts at time 0, so that a
 * slow one lies right beneath an ordinary one. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/buffer.h"
#include "format/printers.h"
#include "view/function_view.h"
#include "view/slices.h"
#include "json/writer.h"

struct writer {
    struct st_json *json;
    bool is_merge;
    bool failed;
    uint64_t pid; /* of the current trace; its tracks are numbered from there, as Linux does */
};

/* Perfetto multiplies by 1000 and truncates. That makes 1.001 into 1000 ns, and a parent shorter
 * than its child, so such a number is written as the next double up. */
static void put_microseconds(struct st_json *json, const char *key, uint64_t ns)
{
    double microseconds = (double)ns / 1000;
    if (microseconds * 1000 < (double)ns)
        microseconds = nextafter(microseconds, INFINITY);
    st_json_number(json, key, microseconds);
}

static void begin_event(struct writer *writer, const char *phase, uint32_t track, const char *name)
{
    st_json_line(writer->json, 0);
    st_json_object(writer->json, NULL);
    st_json_string(writer->json, "ph", phase);
    st_json_integer(writer->json, "pid", writer->pid);
    st_json_integer(writer->json, "tid", writer->pid + track);
    st_json_string(writer->json, "name", name);
}

/* Ends its arguments too. */
static void end_event(struct writer *writer)
{
    st_json_end(writer->json);
    st_json_end(writer->json);
}

static void put_title(struct writer *writer, uint32_t track, const char *of, const char *title)
{
    begin_event(writer, "M", track, of);
    st_json_object(writer->json, "args");
    st_json_string(writer->json, "name", title);
    end_event(writer);
}

static void name_process(struct writer *writer, const struct st_loop *loop,
                         const struct st_trace *trace, const char *role)
{
    struct st_buffer text = {0};
    st_putf(&text, "%s, iteration %" PRIu64, loop->name, trace->iteration);
    if (trace->rank >= 0)
        st_putf(&text, ", rank %" PRId64, trace->rank);
    else if (writer->is_merge)
        st_putf(&text, ", run %" PRIu64, trace->source);
    st_putf(&text, " (%s)", loop->implicit ? "outside any loop" : role);
    char *title = st_buffer_take(&text, NULL);
    if (title)
        put_title(writer, 0, "process_name", title);
    writer->failed |= !title;
    free(title);
}

static void name_track(struct writer *writer, uint32_t index, const struct st_track *track)
{
    char title[96] = "loop thread";
    int length = 0;
    if (track->is_gpu)
        length = snprintf(title, sizeof title, "GPU %" PRIu32 " stream %" PRIu32 "%s",
                          track->device, track->stream, track->thread ? " from " : "");
    if (track->thread)
        snprintf(title + length, sizeof title - length, "worker %" PRIu32, track->thread);
    put_title(writer, index, "thread_name", title);
}

/* Leaves the event's arguments open. */
static void begin_slice(struct writer *writer, const struct st_slice *slice, const char *name,
                        const char *category, bool is_instant)
{
    begin_event(writer, is_instant ? "i" : "X", slice->track, name);
    put_microseconds(writer->json, "ts", slice->start_ns);
    if (is_instant)
        st_json_string(writer->json, "s", "t");
    else
        put_microseconds(writer->json, "dur", slice->end_ns - slice->start_ns);
    st_json_string(writer->json, "cat", category);
    st_json_object(writer->json, "args");
}

static void put_iteration(struct writer *writer, const struct st_loop *loop,
                          const struct st_trace *trace, uint64_t end_ns)
{
    begin_slice(writer, &(struct st_slice){.end_ns = end_ns}, loop->name, "iteration", false);
    st_json_integer(writer->json, "iteration", trace->iteration);
    st_json_integer(writer->json, "dropped_records", trace->dropped);
    end_event(writer);
}

static void put_arguments(struct st_json *json, const struct st_slice *slice, bool on_gpu)
{
    const struct st_trace_record *record = slice->begin;
    const struct st_trace_gpu *gpu = &record->gpu;
    if (record->object)
        st_json_string(json, "object", record->object);
    if (record->op == ST_TRACE_TIME)
        st_json_integer(json, "duration_ns", record->duration_ns);
    if (record->op == ST_TRACE_BEGIN && !on_gpu && (!slice->end || slice->end->repaired))
        st_json_string(json, "end", slice->end ? "repaired" : "not in the trace");
    if (gpu->state == ST_GPU_MEASURED)
        st_json_integer(json, "gpu_ns", gpu->duration_ns);
    else if (gpu->state != ST_GPU_NONE)
        st_json_string(json, "gpu",
                       gpu->state == ST_GPU_PENDING ? "pending" : st_gpu_reason_names[gpu->reason]);
}

static void put_slice(struct writer *writer, const struct st_slice *slice, bool on_gpu)
{
    const struct st_trace_record *record = slice->begin;
    bool is_instant = record->op != ST_TRACE_BEGIN;
    const char *category = on_gpu ? "gpu" : record->is_loop ? "loop" : "step";
    if (is_instant)
        category = record->op == ST_TRACE_TIME ? "added_time" : "mark";
    begin_slice(writer, slice, record->name, category, is_instant);
    put_arguments(writer->json, slice, on_gpu);
    end_event(writer);
}

static void put_samples(struct writer *writer, const struct st_trace *trace,
                        const struct st_slices *slices)
{
    for (size_t i = 0; i < trace->sample_count; i++) {
        const struct st_trace_sample *sample = &trace->samples[i];
        struct st_slice slice = {.start_ns = sample->t_ns,
                                 .end_ns = sample->t_ns + sample->duration_ns};
        while (slice.track < slices->track_count &&
               (slices->tracks[slice.track].is_gpu ||
                slices->tracks[slice.track].thread != sample->thread))
            slice.track++;
        if (slice.track == slices->track_count || slice.end_ns <= slice.start_ns)
            continue;
        begin_slice(writer, &slice, sample->function ? sample->function : ST_OFF_CPU_NAME,
                    sample->function ? "function" : "off_cpu", false);
        end_event(writer);
    }
}

static void put_counter(struct writer *writer, const struct st_trace_record *record, double sample)
{
    begin_event(writer, "C", 0, record->name);
    put_microseconds(writer->json, "ts", record->t_ns);
    st_json_object(writer->json, "args");
    st_json_number(writer->json, "value", sample);
    end_event(writer);
}

/* A counter shows the name's latest sample, which an add extends. */
static bool put_counters(struct writer *writer, const struct st_trace *trace)
{
    struct st_map latest = {0}; /* from a name to the record that last changed it */
    double *samples = calloc(trace->record_count + 1, sizeof *samples);
    bool ok = samples;
    for (size_t i = 0; ok && i < trace->record_count; i++) {
        const struct st_trace_record *record = &trace->records[i];
        if (record->op != ST_TRACE_SET && record->op != ST_TRACE_ADD)
            continue;
        uint32_t before = st_map_get(&latest, (uintptr_t)record->name, 0);
        samples[i] = record->value;
        if (record->op == ST_TRACE_ADD && before != ST_NONE)
            samples[i] += samples[before];
        if (isfinite(samples[i]))
            put_counter(writer, record, samples[i]);
        ok = st_map_put(&latest, (uintptr_t)record->name, 0, i);
    }
    st_map_free(&latest);
    free(samples);
    return ok;
}

static void put_trace(struct writer *writer, const struct st_loop *loop,
                      const struct st_trace *trace, const char *role)
{
    struct st_slices slices = {0};
    if (st_slices_lay_out(&slices, trace)) {
        name_process(writer, loop, trace, role);
        for (size_t i = 0; i < slices.track_count; i++)
            name_track(writer, i, &slices.tracks[i]);
        put_iteration(writer, loop, trace, slices.end_ns);
        for (size_t i = 0; i < slices.count; i++)
            put_slice(writer, &slices.items[i], slices.tracks[slices.items[i].track].is_gpu);
        put_samples(writer, trace, &slices);
        writer->failed |= !put_counters(writer, trace);
        writer->pid += slices.track_count;
    } else {
        writer->failed = true;
    }
    st_slices_free(&slices);
}

static bool is_last(const struct st_loop *loop, const struct st_trace *trace)
{
    return loop->has_last && trace->iteration == loop->last.iteration &&
           trace->rank == loop->last.rank && trace->source == loop->last.source;
}

static void put_loop(struct writer *writer, const struct st_loop *loop)
{
    char role[48] = "last";
    for (size_t i = 0; i < loop->slowest_count; i++)
        if (is_last(loop, &loop->slowest[i]))
            snprintf(role, sizeof role, "last, slowest %zu", i + 1);
    if (loop->has_last)
        put_trace(writer, loop, &loop->last, role);
    for (size_t i = 0; i < loop->slowest_count; i++) {
        snprintf(role, sizeof role, "slowest %zu", i + 1);
        if (!is_last(loop, &loop->slowest[i]))
            put_trace(writer, loop, &loop->slowest[i], role);
    }
}

bool st_print_perfetto(struct st_buffer *out, const struct steptrace_profile *profile,
                       const struct st_print_options *options)
{
    (void)options;
    struct st_json json = {.out = out, .layout = ST_JSON_LINES};
    struct writer writer = {&json, .is_merge = profile->run.sources > 1, .pid = 1};
    st_json_object(&json, NULL);
    st_json_string(&json, "displayTimeUnit", "ns");
    st_json_array(&json, "traceEvents");
    for (size_t i = 0; i < profile->loop_count && !writer.failed; i++)
        put_loop(&writer, profile->loops[i]);
    st_json_line(&json, 0);
    st_json_end(&json);
    st_json_end(&json);
    st_put_char(out, '\n');
    return !writer.failed;
}
