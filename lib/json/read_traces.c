/* A loop's `traces`. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "profile/keep.h"
#include "json/read_parts.h"
#include "json/write_detail.h"

/* What is open around a begin, on its thread. */
struct nesting {
    uint32_t outer; /* the record of the enclosing begin, or ST_NONE */
    uint32_t depth;
};

struct loader {
    const struct st_loop *loop;
    const struct st_map *ids;
    struct st_trace *trace;
    struct nesting *nesting; /* for each record */
    struct st_map innermost; /* each thread's innermost open begin */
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
    struct st_trace_record record = {.op = op, .row = ST_NONE};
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

/* The row that the record names or, in a file without `row`, the one that its nesting implies. */
static uint32_t find_row(const struct loader *loader, const struct st_node *node,
                         const struct st_trace_record *record, uint32_t open)
{
    enum st_kind kind = record->op == ST_TRACE_MARK ? ST_KIND_MARK
                        : record->is_loop           ? ST_KIND_LOOP
                                                    : ST_KIND_STEP;
    if (cJSON_GetObjectItemCaseSensitive(node->json, "row")) {
        uint64_t id = st_read_integer(node, "row", ST_MAX_COUNT, UINT64_MAX);
        uint32_t row = st_map_get(loader->ids, id, 0);
        return row != ST_NONE && loader->loop->rows[row].kind == kind ? row : ST_NONE;
    }
    uint32_t parent = open != ST_NONE  ? loader->trace->records[open].row
                      : record->thread ? ST_NONE
                                       : 0;
    return parent == ST_NONE ? ST_NONE : st_loop_find_row(loader->loop, parent, kind, record->name);
}

static void set_innermost(struct loader *loader, const struct st_node *node, uint32_t thread,
                          uint32_t begin)
{
    if (!st_map_put(&loader->innermost, thread, 0, begin))
        st_read_no_memory(node);
}

/* Whether the record nests. An end whose begin was filtered out does not. */
static bool nest(struct loader *loader, const struct st_node *node, struct st_trace_record *record)
{
    const struct st_trace *trace = loader->trace;
    uint32_t open = st_map_get(&loader->innermost, record->thread, 0);
    if (record->op == ST_TRACE_END) {
        if (open == ST_NONE || trace->records[open].name != record->name)
            return false;
        record->object = trace->records[open].object;
        record->row = trace->records[open].row;
        record->is_loop = trace->records[open].is_loop;
        set_innermost(loader, node, record->thread, loader->nesting[open].outer);
    } else if (record->op != ST_TRACE_SET && record->op != ST_TRACE_ADD) {
        record->row = find_row(loader, node, record, open);
    }
    if (record->op == ST_TRACE_BEGIN) {
        uint32_t depth = open == ST_NONE ? 1 : loader->nesting[open].depth + 1;
        if (depth > ST_MAX_DEPTH)
            return false;
        loader->nesting[trace->record_count] = (struct nesting){open, depth};
        set_innermost(loader, node, record->thread, trace->record_count);
    }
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
    if (trace->record_count && record.t_ns < trace->records[trace->record_count - 1].t_ns)
        st_read_fail(node, "t_ns", "is earlier than that of the record before it");
    if (trace->record_count < ST_TRACE_RECORDS && st_read_ok(node) && nest(loader, node, &record))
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
    trace->dropped = st_read_integer(node, "dropped", ST_MAX_COUNT, 0);
    trace->rank = (int64_t)st_read_integer(node, "rank", ST_MAX_RANK, UINT64_MAX);
    trace->source = st_read_integer(node, "source", ST_MAX_COUNT, 0);

    struct st_node records = st_read_array(node, "records");
    size_t count = st_read_length(&records);
    if (!count)
        return;
    trace->records = calloc(ST_MIN(count, ST_TRACE_RECORDS), sizeof *trace->records);
    loader.nesting = calloc(ST_MIN(count, ST_TRACE_RECORDS), sizeof *loader.nesting);
    if (trace->records && loader.nesting) {
        ST_FOR_EACH (record, &records)
            add_record(&loader, &record);
    } else {
        st_read_no_memory(node);
    }
    free(loader.nesting);
    st_map_free(&loader.innermost);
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
