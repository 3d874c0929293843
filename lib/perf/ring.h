/* The buffer that the kernel fills with an event's records. One thread at a time reads it. */
#ifndef ST_PERF_RING_H
#define ST_PERF_RING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "perf/event.h"

typedef struct perf_event_mmap_page st_ring;

/* Of `bytes`, a power of two, or smaller if no more may be locked. NULL, with errno, on failure.
 * It outlives the descriptor. A forked child does not have it. */
st_ring *st_ring_map(int fd, size_t bytes);
void st_ring_unmap(st_ring *ring);

/* The bytes that wait, from data_tail on. */
static inline uint64_t st_ring_backlog(const st_ring *ring)
{
    return __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) -
           __atomic_load_n(&ring->data_tail, __ATOMIC_RELAXED);
}

/* `at` counts from the start of the first record that waits. */
void st_ring_copy(const st_ring *ring, uint64_t at, void *into, size_t size);

/* What every record has. It ends with its time, as st_perf_sampling asks. */
struct st_ring_record {
    struct perf_event_header header;
    uint64_t first_word; /* a sample's address */
    uint64_t ns;
};

struct st_ring_record st_ring_record(const st_ring *ring, uint64_t at);

static inline void st_ring_release(st_ring *ring, uint64_t bytes)
{
    __atomic_store_n(&ring->data_tail, ring->data_tail + bytes, __ATOMIC_RELEASE);
}

#endif
