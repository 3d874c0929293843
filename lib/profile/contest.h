/* Chooses what a merge of ranks keeps of their lists: for each key the largest entry, and of those
 * the largest. Every figure of an entry so stays one rank's, and the order of merging does not
 * matter. */
#ifndef ST_PROFILE_CONTEST_H
#define ST_PROFILE_CONTEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct st_contender {
    size_t at; /* for the caller */
    uint64_t key;
    double size;
    int64_t rank;
    bool waited; /* these compete apart, so that they never push out the work behind them */
    uint64_t other_ranks; /* a winner gains those that lost its key to it */
    uint32_t group;       /* each has keys of its own */
};

/* Moves the winners to the front, largest first, and returns their number. No group has more than
 * `group_room` of them. */
size_t st_contest(struct st_contender *contenders, size_t count, size_t room, size_t waited_room,
                  size_t group_room);

#endif
