/* How a trace's records lie within each other. */
#ifndef ST_VIEW_NESTING_H
#define ST_VIEW_NESTING_H

#include "profile/profile.h"

/* Indices are those of records. An end lies where its begin does. */
struct st_nesting {
    uint32_t depth; /* the steps open around it, at most ST_MAX_DEPTH */
    uint32_t outer; /* the begin of the innermost of them, or ST_NONE */
    uint32_t begin; /* of an end; else ST_NONE */
};

/* One for each record, for the caller to free. NULL without memory. A worker's outermost step is
 * placed in the step that the loop's own thread had open when it began. */
struct st_nesting *st_trace_nesting(const struct st_trace *trace);

#endif
