/* A row and an iteration, packed into the steptrace_parent that programs hold. */
#ifndef ST_RECORD_PARENT_REF_H
#define ST_RECORD_PARENT_REF_H

#include <stdbool.h>
#include <steptrace.h>

enum { ST_GENERATIONS = 1 << 16 };

struct st_parent_ref {
    uint32_t generation; /* of the run's state, never 0: a reset makes earlier places stale */
    uint32_t loop, row, depth;
    bool counted;
    bool muted; /* nothing beneath it is recorded */
    uint64_t iteration;
};

static inline steptrace_parent st_parent_ref_pack(const struct st_parent_ref *ref)
{
    uint64_t word = ref->generation;
    word = word << 1 | ref->muted;
    word = word << 1 | ref->counted;
    word = word << 10 | ref->depth;
    word = word << 20 | ref->loop;
    word = word << 16 | (ref->row & 0xffff);
    return (steptrace_parent){word, ref->iteration};
}

static inline struct st_parent_ref st_parent_ref_unpack(steptrace_parent parent)
{
    return (struct st_parent_ref){
        .row = parent.row & 0xffff,
        .loop = parent.row >> 16 & 0xfffff,
        .depth = parent.row >> 36 & 0x3ff,
        .counted = parent.row >> 46 & 1,
        .muted = parent.row >> 47 & 1,
        .generation = parent.row >> 48,
        .iteration = parent.iteration,
    };
}

#endif
