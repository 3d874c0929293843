/* The course of the process's resident memory, as read where a loop's iterations ended. */
#ifndef ST_PROFILE_MEMORY_H
#define ST_PROFILE_MEMORY_H

#include <stdint.h>

enum { ST_MEMORY_POINTS = 64 };

/* All zeros is empty. The points are evenly many readings apart, but the last is the latest. */
struct st_memory {
    int64_t rank; /* or -1; a merge has the course of the rank that grew most */
    uint64_t readings;
    uint32_t count, thinnings;
    struct st_memory_point {
        uint64_t iteration, bytes;
    } points[ST_MEMORY_POINTS];
};

/* Passes over a reading that is not later than the last. */
void st_memory_add(struct st_memory *memory, struct st_memory_point point);

/* The least in any of its last three quarters. In the first, most programs set themselves up. */
double st_memory_growth(const struct st_memory *memory);

#endif
