#include "profile/pace.h"

void st_pace_keep_miss(struct st_pace *pace, const struct st_miss *miss)
{
    struct st_miss *least = pace->misses;
    for (size_t at = 1; at < pace->miss_count; at++)
        if (pace->misses[at].duration_ns < least->duration_ns)
            least = &pace->misses[at];
    if (pace->miss_count < ST_LISTED_MISSES)
        pace->misses[pace->miss_count++] = *miss;
    else if (miss->duration_ns > least->duration_ns)
        *least = *miss;
}

void st_pace_keep_gap(struct st_pace *pace, const struct st_gap *gap)
{
    struct st_gap *least = pace->gaps;
    for (size_t at = 1; at < pace->gap_count; at++)
        if (pace->gaps[at].gap_ns < least->gap_ns)
            least = &pace->gaps[at];
    if (pace->gap_count < ST_LATE_STARTS)
        pace->gaps[pace->gap_count++] = *gap;
    else if (gap->gap_ns > least->gap_ns)
        *least = *gap;
}

void st_pace_set_rank(struct st_pace *pace, int64_t rank)
{
    for (size_t i = 0; i < pace->miss_count; i++)
        pace->misses[i].rank = rank;
    for (size_t i = 0; i < pace->gap_count; i++)
        pace->gaps[i].rank = rank;
}
