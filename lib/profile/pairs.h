/* Which begin and end of a trace belong together, and what each record lies within. */
#ifndef ST_PROFILE_PAIRS_H
#define ST_PROFILE_PAIRS_H

#include "profile/profile.h"

/* Indices are those of records, or ST_NONE. An end lies where its begin does. A worker's outermost
 * step lies in the step that the loop's own thread had open when it began. */
struct st_pair {
    uint32_t partner;      /* a begin's end, or an end's begin */
    uint32_t outer;        /* the begin of the innermost step around it */
    uint32_t depth;        /* the steps around it, at most ST_MAX_DEPTH */
    uint32_t thread_depth; /* those of them that are on its own thread */
    bool stray;            /* a step that is too deep, or an end that is not the open step's */
};

/* One for each record, for the caller to free. NULL without memory. */
struct st_pair *st_trace_pairs(const struct st_trace *trace);

/* Makes the trace nest, as all in a profile do: strays are counted as dropped, and each end gets
 * its begin's row and object. The pairs are then out of date. */
void st_trace_drop_strays(struct st_trace *trace, const struct st_pair *pairs);

#endif
