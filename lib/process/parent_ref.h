/* A row and an iteration, packed into the steptrace_parent that programs hold. */
#ifndef ST_PROCESS_PARENT_REF_H
#define ST_PROCESS_PARENT_REF_H

#include <stdbool.h>
#include <steptrace.h>

enum { ST_GENERATIONS = 1 << 16 };

struct st_place {
    uint32_t generation; /* of the ledger, never 0: a reset makes earlier places stale */
    uint32_t loop, row, depth;
    bool counted;
    bool muted; /* nothing beneath it is recorded */
    uint64_t iteration;
};

static inline steptrace_parent st_place_pack(const struct st_place *place)
{
    uint64_t word = place->generation;
    word = word << 1 | place->muted;
    word = word << 1 | place->counted;
    word = word << 10 | place->depth;
    word = word << 20 | place->loop;
    word = word << 16 | (place->row & 0xffff);
    return (steptrace_parent){word, place->iteration};
}

static inline struct st_place st_place_unpack(steptrace_parent parent)
{
    return (struct st_place){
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
