/* The sequence of records that a loop's iterations keep repeating, worked out once: which records
 * are which row's calls. An iteration of that shape then needs no walk of the tree. */
#ifndef ST_PROCESS_SHAPE_H
#define ST_PROCESS_SHAPE_H

#include "process/lane.h"
#include "record/record.h"

/* Positions among the iteration's records. A mark begins and ends at one. */
struct st_shape_call {
    uint16_t begin, end;
};

struct st_shape_row {
    uint32_t row;
    uint32_t first_call, call_count;
    struct st_figures *figures, *parent_figures; /* in the lane's tally; the root has no parent */
};

/* A record whose stamp is no time. */
struct st_shape_argument {
    uint32_t at;
    enum st_op op;   /* set, add or bytes */
    uint32_t target; /* the value or the row */
};

/* A trace's entry, but for its time and its argument. */
struct st_shape_entry {
    struct st_log_entry entry;
    uint32_t at, argument;
};

/* All zeros is none. */
struct st_shape {
    size_t length, capacity; /* in records, the iteration's own two included */
    uint64_t first_code;
    st_record *steps; /* from each record to the next: no time, and the difference of codes */
    struct st_shape_row *rows;   /* the root first */
    struct st_shape_call *calls; /* row by row */
    struct st_shape_argument *arguments;
    struct st_shape_entry *entries;
    struct st_found_call *found; /* room to learn in, so that trying again allocates nothing */
    size_t row_count, call_count, argument_count, entry_count;
    size_t timed_records;
};

/* Takes the shape of one whole iteration. It fails, leaving none, unless the iteration is plain:
 * well nested, with no inner loop, and with no row or value that is new to the lane. */
bool st_shape_learn(struct st_shape *shape, struct st_lane *lane, const st_record *records,
                    size_t length);

void st_shape_free(struct st_shape *shape);

#endif
