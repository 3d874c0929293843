/* The parts of a merge that work on one loop. Each returns false without memory. */
#ifndef ST_PROFILE_MERGE_LOOP_H
#define ST_PROFILE_MERGE_LOOP_H

#include "profile/profile.h"

struct st_merger {
    struct steptrace_profile *into;
    enum st_merge mode;
    int64_t rank;           /* of `from`, or -1 where it has none or is a merge of ranks */
    int64_t rank_offset;    /* to add to the ranks that `from` was merged from */
    uint64_t source_offset; /* the sources that `into` had */
    const struct steptrace_profile *first_pass;   /* or NULL */
    uint32_t quantity_places[ST_MOST_QUANTITIES]; /* in `into` of each of `from`, or ST_NONE */
};

/* Replaces a string of `from`, or NULL, with that of `into`. */
bool st_merge_string(const struct st_merger *merger, const char **text);

bool st_merge_problems(const struct st_merger *merger, struct st_problems *into,
                       const struct st_problems *from);
bool st_merge_loop(const struct st_merger *merger, const struct st_loop *from);

/* `place` holds the index in `into` of each row and then of each value, or ST_NONE. */
bool st_merge_history(struct st_loop *into, const struct st_loop *from, const uint32_t *place);
bool st_merge_traces(struct st_loop *into, const struct st_loop *from, const uint32_t *place,
                     const struct st_merger *merger);

/* The `ranks` figures of a row of one rank; none if it never ran there. */
struct st_rank_figures st_single_rank(const struct st_row *row, int64_t rank);

#endif
