/* The parts of a merge that work on one loop. Each returns false without memory. */
#ifndef ST_PROFILE_MERGE_LOOP_H
#define ST_PROFILE_MERGE_LOOP_H

#include "profile/waits.h"

struct st_merger {
    struct steptrace_profile *into;
    enum st_merge mode;
    int64_t rank;           /* of `from`, or -1 where it has none or is a merge of ranks */
    int64_t rank_offset;    /* to add to the ranks that `from` was merged from */
    uint64_t source_offset; /* the sources that `into` had */
    const struct steptrace_profile *first_pass;   /* or NULL */
    uint32_t quantity_places[ST_MOST_QUANTITIES]; /* in `into` of each of `from`, or ST_NONE */
    struct st_waits waits;                        /* of `from`, if it merges as one rank */
};

/* The rank in `into` of something in `from` that has this one, or -1. */
static inline int64_t st_merged_rank(const struct st_merger *merger, int64_t rank)
{
    if (merger->rank >= 0)
        return merger->rank;
    return rank < 0 ? rank : rank + merger->rank_offset;
}

/* Replaces a string of `from`, or NULL, with that of `into`. */
bool st_merge_string(const struct st_merger *merger, const char **text);

bool st_merge_problems(const struct st_merger *merger, struct st_problems *into,
                       const struct st_problems *from);
bool st_merge_loop(const struct st_merger *merger, const struct st_loop *from);

/* Notes that the inputs differ, if they do. Sets `differ` also if earlier ones did. */
bool st_merge_note_mismatch(struct st_loop *into, enum st_cause cause, bool *differ);

/* These come once the rows are pooled. `place` holds the index in `into` of each row and then of
 * each value, or ST_NONE. */
bool st_merge_pace(struct st_loop *into, const struct st_loop *from,
                   const struct st_merger *merger);
bool st_merge_sample(struct st_loop *into, const struct st_loop *from, const uint32_t *place,
                     const struct st_merger *merger);
bool st_merge_outliers(struct st_loop *into, const struct st_loop *from, const uint32_t *place,
                       const struct st_merger *merger);
bool st_merge_bands(struct st_loop *into, const struct st_loop *from, const uint32_t *place,
                    const struct st_merger *merger);
bool st_merge_history(struct st_loop *into, const struct st_loop *from, const uint32_t *place);
bool st_merge_traces(struct st_loop *into, const struct st_loop *from, const uint32_t *place,
                     const struct st_merger *merger);

static inline struct st_renumbering st_merge_renumbering(const struct st_loop *from,
                                                         const uint32_t *place,
                                                         const struct st_merger *merger)
{
    return (struct st_renumbering){place, place + from->row_count, merger->quantity_places};
}

/* Gives the work and the sample of one rank the form of a merge. */
bool st_become_joined(const struct steptrace_profile *profile, struct st_loop *loop, int64_t rank);

/* For a loop of one rank. It may be `into` itself, with no `place`. */
bool st_add_to_bands(struct st_loop *into, const struct st_loop *from, const uint32_t *place,
                     int64_t rank, const struct st_waits *waits);

/* The `ranks` figures of a row of one rank; none if it never ran there. */
struct st_rank_figures st_single_rank(const struct st_row *row, int64_t rank);

#endif
