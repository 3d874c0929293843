/* A trace's steps as intervals on tracks. On each track they nest, whatever the trace lacks. */
#ifndef ST_VIEW_SLICES_H
#define ST_VIEW_SLICES_H

#include "profile/profile.h"

/* A thread, or the work that it launched on one GPU stream. */
struct st_track {
    uint32_t thread;
    bool is_gpu;
    uint32_t device, stream;
    uint64_t busy_ns;    /* in its outermost steps */
    bool is_cut_short;   /* one of those lacks its end */
    uint32_t open;       /* while laying out: the innermost GPU step that may get children */
    uint64_t settled_ns; /* while laying out: no later slice starts before this */
};

/* A step, or a mark, which takes no time. */
struct st_slice {
    const struct st_trace_record *begin;
    const struct st_trace_record *end; /* NULL for a mark, and where the trace lacks it */
    uint64_t start_ns, end_ns;
    uint32_t track;
    uint32_t depth;  /* the slices around it on its track */
    uint32_t parent; /* while laying out: the GPU step around this one, or ST_NONE */
};

/* All zeros is empty. On each track, slices are in order of start and parents come first. */
struct st_slices {
    struct st_slice *items;
    size_t count, capacity;
    struct st_track *tracks; /* the first is the loop's own thread */
    size_t track_count, track_capacity;
    struct st_map track_index;
    uint64_t end_ns; /* of the iteration, which holds all of the first track */
};

/* False without memory. Free `slices` either way; they are valid while the trace is. */
bool st_slices_lay_out(struct st_slices *slices, const struct st_trace *trace);

void st_slices_free(struct st_slices *slices);

#endif
