/* The bytes of a live file's pieces. One function both writes and reads each thing, so the two
 * cannot differ. Reading checks every range, and what it allocates is the caller's to free even
 * after a failure. */
#ifndef ST_LIVE_WIRE_H
#define ST_LIVE_WIRE_H

#include "profile/profile.h"

/* All zeros is ready for writing. */
struct st_wire {
    char *bytes;
    size_t at, size;
    struct steptrace_profile *reading; /* which gets the strings; NULL when writing */
    bool failed;                       /* and then all that is read is 0 */
};

uint64_t st_wire_integer(struct st_wire *wire, uint64_t integer, uint64_t most);
#define ST_WIRE(wire, field, most) ((field) = st_wire_integer(wire, field, most))

void st_wire_bytes(struct st_wire *wire, void *bytes, size_t size);

/* The length of a list whose items take a byte or more. */
size_t st_wire_length(struct st_wire *wire, size_t length, size_t most);

/* The run's details, its meta and its quantities. */
void st_wire_run(struct st_wire *wire, struct steptrace_profile *profile);

/* The totals have a loop, and then so many rows, values and problems. */
struct st_wire_loop {
    const char *name;
    uint64_t warmup_iterations, ended, unfinished, first_iteration, unjudged;
    st_wide warmup_ns;
    bool has_judged;
    struct st_pace pace;
    size_t row_count, value_count, problem_count;
};

struct st_wire_row {
    const char *name;
    uint32_t parent, order;
    enum st_kind kind;
    bool is_wait;
    uint64_t first_ns;
    struct st_row_misses misses;
    struct st_figures figures; /* without histograms */
};

struct st_wire_value {
    struct st_value value; /* without history */
    uint32_t order;
};

void st_wire_loop(struct st_wire *wire, struct st_wire_loop *loop);
void st_wire_row(struct st_wire *wire, struct st_wire_row *row);
void st_wire_value(struct st_wire *wire, struct st_wire_value *value);
void st_wire_problem(struct st_wire *wire, struct st_problem *problem);

/* The other pieces. Pointers to pointers are to NULL where there is none. */
void st_wire_distribution(struct st_wire *wire, struct st_distribution *distribution);
void st_wire_series(struct st_wire *wire, struct st_series **series, bool is_time);
void st_wire_memory(struct st_wire *wire, struct st_memory **memory);
void st_wire_iteration(struct st_wire *wire, struct st_iteration *iteration);
void st_wire_outliers(struct st_wire *wire, struct st_outliers *outliers);

#endif
