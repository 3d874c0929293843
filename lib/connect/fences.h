/* What the label and the device of a Kokkos fence event mean. No label may be NULL. */
#ifndef ST_CONNECT_FENCES_H
#define ST_CONNECT_FENCES_H

#include <stdbool.h>
#include <stdint.h>

/* Kokkos::fence() gives one event for each back end, so an event may be only a part of a call. */
struct st_fence_part {
    bool is_first, is_last;
};

/* Call it for each event of the thread, Kokkos's own too. Only events show which back ends there
 * are, so in the process's first fence each part seems to be the last. */
struct st_fence_part st_fence_part_of(const char *label, uint32_t device);

/* Made by Kokkos for its allocations, copies and containers, or for a tool. */
bool st_fence_is_internal(const char *label);

/* For a fence inside a deep copy: it waits for the copy, and not just for earlier work. */
bool st_fence_awaits_copy(const char *label);

/* The top 8 bits of a device are its back end, and the rest are 0 for all its instances at once. */
static inline uint32_t st_back_end_of(uint32_t device)
{
    return device >> 24;
}

#endif
