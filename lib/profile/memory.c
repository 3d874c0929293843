#include "profile/memory.h"

#include <math.h>

void st_memory_add(struct st_memory *memory, struct st_memory_point point)
{
    if (memory->count && point.iteration <= memory->points[memory->count - 1].iteration)
        return;
    uint64_t step = UINT64_C(1) << memory->thinnings;
    uint64_t at = (memory->readings++ + step - 1) / step;
    if (at == ST_MEMORY_POINTS) {
        for (at = 0; at < ST_MEMORY_POINTS / 2; at++)
            memory->points[at] = memory->points[2 * at];
        memory->thinnings++;
    }
    memory->points[at] = point;
    memory->count = at + 1;
}

double st_memory_growth(const struct st_memory *memory)
{
    double least = INFINITY;
    for (uint32_t quarter = 1, last = memory->count - 1; quarter < 4; quarter++) {
        uint32_t from = quarter * last / 4, to = (quarter + 1) * last / 4;
        least = fmin(least, (double)memory->points[to].bytes - (double)memory->points[from].bytes);
    }
    return least;
}
