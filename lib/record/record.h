/* The compact records that annotations append. <steptrace/inline.h> fixes their layout. */
#ifndef ST_RECORD_RECORD_H
#define ST_RECORD_RECORD_H

#include <stdbool.h>
#include <steptrace/inline.h>

typedef struct steptrace_record_v1 st_record;

enum st_op {
    ST_OP_BEGIN = STEPTRACE_OP_BEGIN_V1,
    ST_OP_END = STEPTRACE_OP_END_V1,
    ST_OP_MARK = STEPTRACE_OP_MARK_V1,
    ST_OP_SET = STEPTRACE_OP_SET_V1, /* the next record's stamp is the value */
    ST_OP_ADD = STEPTRACE_OP_ADD_V1,
    ST_OP_ITERATION_BEGIN,
    ST_OP_ITERATION_END,
    ST_OP_POP,
    ST_OP_TIME,  /* the next record's stamp is the duration */
    ST_OP_UNDER, /* the next record's stamp is the parent's iteration, and its code the row */
    ST_OP_SPAN_BEGIN,
    ST_OP_SPAN_END, /* see st_span_code; the next record is the span's place, as a parent is */
    ST_OP_BYTES,    /* the stamp is the count */
    ST_OP_READING /* for the next record: the stamp is a meter's total, and the name its quantity */
};

/* A code is the op, 24 bits of name and 32 of object. Without an object it fits a macro's site. */
static inline uint64_t st_code(enum st_op op, uint32_t name, uint32_t object)
{
    return op | name << 8 | (uint64_t)object << 32;
}

static inline enum st_op st_code_op(uint64_t code)
{
    return (enum st_op)(code & 0xff);
}

static inline uint32_t st_code_name(uint64_t code)
{
    return (uint32_t)code >> 8;
}

static inline uint32_t st_code_object(uint64_t code)
{
    return code >> 32;
}

/* The code of a span's end holds the low 56 bits of its begin's stamp, which is enough for months.
 */
static inline uint64_t st_span_code(uint64_t start)
{
    return ST_OP_SPAN_END | start << 8;
}

/* 0 if the clock went back. */
static inline uint64_t st_span_ticks(const st_record *end)
{
    int64_t shifted = (int64_t)(st_span_code(end->stamp) - end->code);
    return shifted > 0 ? (uint64_t)shifted >> 8 : 0;
}

static inline bool st_op_has_argument(enum st_op op)
{
    return op == ST_OP_SET || op == ST_OP_ADD || op == ST_OP_TIME || op == ST_OP_UNDER ||
           op == ST_OP_SPAN_END;
}

static inline bool st_op_has_time(enum st_op op)
{
    return op < ST_OP_BYTES;
}

#endif
