/* A loop's `traces`. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "profile/keep.h"
#include "profile/pairs.h"
#include "json/read_parts.h"
#include "json/write_detail.h"

/* The row of a record in a file without `row`, until its nesting is known. */
#define IMPLIED_ROW (ST_NONE - 1)

struct loader {
    const struct st_loop *loop;
    const struct st_map *ids;
    struct st_trace *trace;
};

static void load_gpu(const struct st_node *record, struct st_trace_gpu *gpu)
{
    struct st_node node = st_read_object(record, "gpu");
    if (!node.json)
        return;
    gpu->state = st_read_word(&node, "state", st_json_gpu_state_names,
                              ST_COUNT(st_json_gpu_state_names), ST_GPU_NONE, ST_GPU_NONE);
    gpu->reason = st_read_word(&node, "reason", st_gpu_reason_names, ST_GPU_REASONS,
                               ST_GPU_DRIVER_ERROR, ST_GPU_DRIVER_ERROR);
    gpu->device = st_read_integer(&node, "device", UINT32_MAX, 0);
    gpu->stream = st_read_integer(&node, "stream", UINT32_MAX, 0);
    gpu->start_ns = st_read_amount(&node, "start_ns", UINT64_MAX, 0);
    gpu->duration_ns = st_read_amount(&node, "duration_ns", UINT64_MAX, 0);
}

static struct st_trace_record load_record(const struct st_node *node, enum st_trace_op op)
{
    struct st_trace_record record = {.op = op};
    st_read_require(node, "t_ns");
    st_read_require(node, "name");
    record.t_ns = st_read_amount(node, "t_ns", UINT64_MAX, 0);
    record.name = st_read_string(node, "name");
    record.object = st_read_string(node, "object");
    record.thread = st_read_integer(node, "thread", UINT32_MAX, 0);
    if (record.op == ST_TRACE_BEGIN) {
        record.is_loop = st_read_bool(node, "loop", false);
        load_gpu(node, &record.gpu);
    } else if (record.op == ST_TRACE_END) {
        record.repaired = st_read_bool(node, "repaired", false);
    } else if (record.op != ST_TRACE_MARK) {
        record.value = st_read_number(node, "value", -DBL_MAX, DBL_MAX, NAN);
        record.infinity = (int8_t)st_read_number(node, "infinity", -1, 1, 0);
    } else if (st_read_has(node, "duration_ns")) {
        record.op = ST_TRACE_TIME;
        record.duration_ns = st_read_amount(node, "duration_ns", UINT64_MAX, 0);
    }
    return record;
}

static uint32_t load_row(const struct loader *loader, const struct st_node *node,
                         const struct st_trace_record *record)
{
    if (record->op == ST_TRACE_END || record->op == ST_TRACE_SET || record->op == ST_TRACE_ADD)
        return ST_NONE;
    if (!cJSON_GetObjectItemCaseSensitive(node->json, "row"))
        return IMPLIED_ROW;
    uint64_t id = st_read_integer(node, "row", ST_MAX_COUNT, UINT64_MAX);
    uint32_t row = st_map_get(loader->ids, id, 0);
    return row != ST_NONE && loader->loop->rows[row].kind == st_record_kind(record) ? row : ST_NONE;
}

/* An end whose begin was filtered out is dropped. False without memory. */
static bool nest(const struct st_loop *loop, struct st_trace *trace)
{
    struct st_pair *pairs = st_trace_pairs(trace);
    if (!pairs)
        return false;
    for (size_t i = 0; i < trace->record_count; i++) {
        struct st_trace_record *record = &trace->records[i];
        if (record->row != IMPLIED_ROW)
            continue;
        uint32_t parent = pairs[i].thread_depth ? trace->records[pairs[i].outer].row
                          : record->thread      ? ST_NONE
                                                : 0;
        record->row = parent == ST_NONE
                          ? ST_NONE
                          : st_loop_find_row(loop, parent, st_record_kind(record), record->name);
    }
    st_trace_drop_strays(trace, pairs);
    free(pairs);
    return true;
}

static void add_record(struct loader *loader, const struct st_node *node)
{
    struct st_trace *trace = loader->trace;
    st_read_require(node, "op");
    int op = st_read_word(node, "op", st_json_op_names, ST_TRACE_TIME, -1, -1);
    if (op < 0)
        return;
    struct st_trace_record record = load_record(node, op);
    record.row = load_row(loader, node, &record);
    if (trace->record_count && record.t_ns < trace->records[trace->record_count - 1].t_ns)
        st_read_fail(node, "t_ns", "is earlier than that of the record before it");
    if (trace->record_count < ST_TRACE_RECORDS && st_read_ok(node))
        trace->records[trace->record_count++] = record;
    else
        trace->dropped++;
}

static void load_trace(const struct st_node *node, struct loader loader)
{
    struct st_trace *trace = loader.trace;
    st_read_require(node, "iteration");
    st_read_require(node, "duration_ns");
    trace->iteration = st_read_integer(node, "iteration", ST_MAX_COUNT, 0);
    trace->duration_ns = st_read_amount(node, "duration_ns", UINT64_MAX, 0);
    trace->wait_ns = st_read_amount(node, "wait_ns", UINT64_MAX, 0);
    trace->wait_ns = ST_MIN(trace->wait_ns, trace->duration_ns);
    trace->dropped = st_read_integer(node, "dropped", ST_MAX_COUNT, 0);
    trace->rank = st_read_rank(node);
    trace->source = st_read_integer(node, "source", ST_MAX_COUNT, 0);
    st_read_trace_samples(node, trace);

    struct st_node records = st_read_array(node, "records");
    size_t count = st_read_length(&records);
    if (!count)
        return;
    trace->records = calloc(ST_MIN(count, ST_TRACE_RECORDS), sizeof *trace->records);
    if (trace->records) {
        ST_FOR_EACH (record, &records)
            add_record(&loader, &record);
    }
    if (!trace->records || !nest(loader.loop, trace))
        st_read_no_memory(node);
}

void st_read_traces(const struct st_node *node, struct st_loop *loop, const struct st_map *ids)
{
    struct st_node traces = st_read_object(node, "traces");
    struct st_node last = st_read_object(&traces, "last");
    loop->has_last = last.json != NULL;
    if (loop->has_last)
        load_trace(&last, (struct loader){loop, ids, .trace = &loop->last});

    struct st_node slowest = st_read_array(&traces, "slowest");
    ST_FOR_EACH (element, &slowest) {
        uint64_t duration_ns = st_read_amount(&element, "duration_ns", UINT64_MAX, 0);
        struct st_trace *kept = st_keep_slow_trace(loop, duration_ns);
        if (kept)
            load_trace(&element, (struct loader){loop, ids, .trace = kept});
    }
}
