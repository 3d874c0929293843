/* Turns a thread's ranges into steps and iterations, whichever API they came through.
 *
 * Names must be NULL or from connect/names.h, and objects may also be literals. Everything here
 * keeps errno. */
#ifndef ST_CONNECT_RANGES_H
#define ST_CONNECT_RANGES_H

#include <stdbool.h>
#include <steptrace.h>

enum st_range_kind {
    ST_SHAPE_REGION, /* pushed and popped on one thread */
    ST_SHAPE_KERNEL, /* likewise, but never a time step, whatever the runtime does inside it */
    ST_SHAPE_SPAN,   /* may overlap anything and end on another thread */
    ST_SHAPE_MARK,
    ST_SHAPE_CALL /* to MPI: a step that the caller then records itself, and has no end here */
};

struct st_range {
    enum st_range_kind shape;
    const void *stack; /* any address: ranges nest only with those that share it */
    const char *name;
    const char *object; /* shown in traces */
    bool has_value;
    double value;
};

/* Returns how many ranges of its stack are open around it, or -1 if it is not being followed. */
int st_range_begin(const struct st_range *range);

/* Ends this thread's innermost range of `stack`. Returns what its begin did, or -1 for none. */
int st_range_end(const void *stack);

/* For ST_SHAPE_CALL, in less time. */
void st_range_call(const char *name);

struct st_started_range {
    steptrace_span span;
    bool may_be_iteration; /* and so has no span, which could not be taken back */
    uint64_t start_ns;     /* only then */
};

/* For ST_SHAPE_SPAN, whose `stack` is its own. Any thread may stop it. */
struct st_started_range st_range_start(const struct st_range *range);
void st_range_stop(const struct st_range *range, const struct st_started_range *started);

#endif
