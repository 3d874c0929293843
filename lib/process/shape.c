#include "process/shape.h"

#include <stdlib.h>

#include "process/columns.h"

/* A call as it is found, before calls are grouped by row. */
struct st_found_call {
    uint32_t row;
    uint32_t parent; /* the call that it is inside, and later that call's row */
    struct st_shape_call span;
};

struct reading {
    struct st_shape *shape;
    struct st_lane *lane;
    const st_record *records;
    struct st_found_call *calls;
    uint32_t open; /* the innermost open call */
};

static void add_entry(struct reading *reading, enum st_trace_op op, uint32_t at, uint64_t code,
                      uint32_t row)
{
    struct st_shape *shape = reading->shape;
    bool is_value = op == ST_TRACE_SET || op == ST_TRACE_ADD;
    shape->entries[shape->entry_count++] = (struct st_shape_entry){
        {.name = st_code_name(code), .object = st_code_object(code), .row = row, .op = op},
        at,
        is_value ? shape->argument_count : ST_NONE};
}

static bool read_call(struct reading *reading, uint32_t at, enum st_kind kind)
{
    uint64_t code = reading->records[at].code;
    const struct st_found_call *parent = &reading->calls[reading->open];
    uint32_t row = st_index_find(&reading->lane->account->row_index,
                                 st_row_key(parent->row, kind, st_code_name(code)));
    uint32_t object = st_code_object(code), call = reading->shape->call_count++;
    reading->calls[call] = (struct st_found_call){row, reading->open, {at, at}};
    add_entry(reading, kind == ST_KIND_MARK ? ST_TRACE_MARK : ST_TRACE_BEGIN, at, code, row);
    if (kind == ST_KIND_STEP)
        reading->open = call;
    return row != ST_NONE && (!object || object >= ST_NAME_FIRST);
}

static bool read_end(struct reading *reading, uint32_t at)
{
    struct st_found_call *call = &reading->calls[reading->open];
    uint64_t code = reading->records[at].code, begin = reading->records[call->span.begin].code;
    if (!reading->open ||
        (st_code_op(code) == ST_OP_END && st_code_name(code) != st_code_name(begin)))
        return false;
    call->span.end = at;
    add_entry(reading, ST_TRACE_END, at, begin, call->row);
    reading->open = call->parent;
    return true;
}

static bool read_record(struct reading *reading, uint32_t at)
{
    struct st_shape *shape = reading->shape;
    uint64_t code = reading->records[at].code;
    enum st_op op = st_code_op(code);
    if (op == ST_OP_BEGIN || op == ST_OP_MARK)
        return read_call(reading, at, op == ST_OP_MARK ? ST_KIND_MARK : ST_KIND_STEP);
    if (op == ST_OP_END || op == ST_OP_POP)
        return read_end(reading, at);

    struct st_shape_argument argument = {at, op, reading->calls[reading->open].row};
    if (op == ST_OP_SET || op == ST_OP_ADD) {
        add_entry(reading, op == ST_OP_SET ? ST_TRACE_SET : ST_TRACE_ADD, at, code, 0);
        argument.at++;
        argument.target =
            st_code_name(code) < ST_NAME_FIRST
                ? ST_NONE
                : st_index_find(&reading->lane->account->value_index, st_code_name(code));
    } else if (op != ST_OP_BYTES) {
        return false;
    }
    shape->arguments[shape->argument_count++] = argument;
    return argument.target != ST_NONE;
}

static bool read_records(struct reading *reading, size_t length)
{
    reading->calls[reading->shape->call_count++] = (struct st_found_call){.span = {0, length - 1}};
    size_t at = 1;
    for (; at < length - 1; at += 1 + st_op_has_argument(st_code_op(reading->records[at].code)))
        if (!read_record(reading, at))
            return false;
    return at == length - 1 && !reading->open;
}

static int by_row_then_time(const void *left, const void *right)
{
    const struct st_found_call *a = left, *b = right;
    return a->row != b->row ? (a->row > b->row ? 1 : -1) : a->span.begin - b->span.begin;
}

static bool cover(struct st_distribution *distribution)
{
    return st_distribution_cover(distribution, 0, st_bucket_of(ST_COLUMNS_LONGEST));
}

static bool group_calls(struct reading *reading)
{
    struct st_shape *shape = reading->shape;
    const struct st_tally *tally = &reading->lane->tally;
    struct st_found_call *calls = reading->calls;
    for (size_t i = 0; i < shape->call_count; i++)
        calls[i].parent = i ? calls[calls[i].parent].row : ST_NONE;
    qsort(calls, shape->call_count, sizeof *calls, by_row_then_time);

    for (size_t i = 0; i < shape->call_count; i++) {
        shape->calls[i] = calls[i].span;
        if (i == 0 || calls[i].row != calls[i - 1].row) {
            struct st_figures *figures = st_tally_find(tally, calls[i].row);
            if (!figures || !cover(&figures->call) || !cover(&figures->iteration))
                return false;
            shape->rows[shape->row_count++] = (struct st_shape_row){
                calls[i].row, i, 0, figures, st_tally_find(tally, calls[i].parent)};
        }
        shape->rows[shape->row_count - 1].call_count++;
    }
    return true;
}

static bool make_room(struct st_shape *shape, size_t length)
{
    if (length <= shape->capacity)
        return true;
    st_shape_free(shape);
    shape->steps = st_array_on_lines(length, sizeof *shape->steps);
    shape->rows = calloc(length, sizeof *shape->rows);
    shape->calls = calloc(length, sizeof *shape->calls);
    shape->arguments = calloc(length, sizeof *shape->arguments);
    shape->entries = calloc(length, sizeof *shape->entries);
    shape->found = calloc(length, sizeof *shape->found);
    bool had_memory = shape->steps && shape->rows && shape->calls && shape->arguments &&
                      shape->entries && shape->found;
    shape->capacity = had_memory ? length : 0;
    return had_memory;
}

bool st_shape_learn(struct st_shape *shape, struct st_lane *lane, const st_record *records,
                    size_t length)
{
    shape->length = shape->row_count = shape->call_count = shape->argument_count =
        shape->entry_count = 0;
    if (!make_room(shape, length))
        return false;
    struct reading reading = {shape, lane, records, shape->found, 0};
    if (!read_records(&reading, length) || !group_calls(&reading))
        return false;

    for (size_t at = 0; at + 1 < length; at++)
        shape->steps[at] = (st_record){.code = records[at + 1].code - records[at].code};
    shape->first_code = records[0].code;
    shape->timed_records = length - shape->argument_count;
    shape->length = length;
    return true;
}

void st_shape_free(struct st_shape *shape)
{
    free(shape->steps);
    free(shape->rows);
    free(shape->calls);
    free(shape->arguments);
    free(shape->entries);
    free(shape->found);
    *shape = (struct st_shape){0};
}
