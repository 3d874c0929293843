#include "profile/contest.h"

#include <stdlib.h>

#include "base/order.h"

static int by_merit(const void *first, const void *second)
{
    const struct st_contender *a = first, *b = second;
    if (a->waited != b->waited)
        return a->waited ? 1 : -1;
    if (a->size != b->size)
        return ST_COMPARE(b->size, a->size);
    if (a->rank != b->rank)
        return ST_COMPARE(a->rank, b->rank);
    if (a->group != b->group)
        return ST_COMPARE(a->group, b->group);
    return ST_COMPARE(a->key, b->key);
}

size_t st_contest(struct st_contender *contenders, size_t count, size_t room, size_t waited_room,
                  size_t group_room)
{
    size_t winners = 0;
    qsort(contenders, count, sizeof *contenders, by_merit);
    for (size_t i = 0; i < count; i++) {
        struct st_contender next = contenders[i], *rival = contenders;
        size_t in_group = 0;
        for (; rival < contenders + winners; rival++) {
            if (rival->group != next.group || rival->waited != next.waited)
                continue;
            if (rival->key == next.key)
                break;
            in_group++;
        }
        size_t *left = next.waited ? &waited_room : &room;
        if (rival < contenders + winners) {
            rival->other_ranks += next.other_ranks + 1;
        } else if (*left && in_group < group_room) {
            --*left;
            contenders[winners++] = next;
        }
    }
    return winners;
}
