/* Resident memory that keeps growing. A jump, a sawtooth and a program that settles are not that.
 */
#include "analyse/analysis.h"

enum { BLOCKS = 6, LEAST_POINTS = 2 * BLOCKS };

/* Our own history and traces take up to so much, early in a run. */
static const double least_bytes = 16 << 20;

/* The lowest points are what the program never gave back. */
static bool is_steady(const struct st_memory *memory, struct st_growth *growth)
{
    if (!memory || memory->count < LEAST_POINTS)
        return false;
    struct st_memory_point floors[BLOCKS];
    for (uint32_t i = 0, block = BLOCKS; i < memory->count; i++) {
        bool is_first = block != i * BLOCKS / memory->count;
        block = i * BLOCKS / memory->count;
        if (is_first || memory->points[i].bytes < floors[block].bytes)
            floors[block] = memory->points[i];
    }
    *growth = (struct st_growth){floors[1], floors[BLOCKS - 1], memory->rank};
    double bytes = (double)growth->to.bytes - (double)growth->from.bytes;
    for (size_t i = 2; i < BLOCKS; i++)
        if ((double)floors[i].bytes - (double)floors[i - 1].bytes < bytes / (4 * BLOCKS))
            return false;
    struct st_memory_point last = memory->points[memory->count - 1];
    if ((double)last.bytes - (double)growth->to.bytes < bytes / 2)
        growth->to = last;
    return bytes >= least_bytes;
}

void st_find_growth(struct st_analysis *analysis)
{
    struct st_finding finding = {.kind = ST_FINDING_MEMORY, .row = ST_NONE, .value = ST_NONE};
    struct st_growth *growth = &finding.growth, other;
    if (!is_steady(analysis->loop->memory, growth))
        return;
    /* Loops that take turns all see the same growth, and the longest says it. */
    for (size_t i = 0; i < analysis->profile->loop_count; i++) {
        const struct st_loop *loop = analysis->profile->loops[i];
        if (loop->rows->figures.call.sum > analysis->loop->rows->figures.call.sum &&
            is_steady(loop->memory, &other) && other.from.bytes < growth->to.bytes &&
            growth->from.bytes < other.to.bytes)
            return;
    }
    /* It costs no time yet, but may end the job. */
    finding.importance = (1 - (double)growth->from.bytes / (double)growth->to.bytes) / 4;
    st_analysis_report(analysis, &finding);
}
