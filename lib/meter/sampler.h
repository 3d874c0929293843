/* One thread's samples and switches, from the kernel's ring. Any one thread at a time reads them.
 */
#ifndef ST_METER_SAMPLER_H
#define ST_METER_SAMPLER_H

#include "perf/ring.h"

/* It lies in a page that any kind of fork wipes, since a child does not have the ring. */
struct st_sampler {
    st_ring *ring;
    uint64_t latest_ns;   /* of what has been read */
    uint64_t off_address; /* see st_hit */
    bool is_off;
    uint64_t full_at;        /* where the ring ended when it was last full, or 0 */
    uint64_t taken, lost_ns; /* for the reader to take away */
};

/* Gives the calling thread a ring, of at most so many bytes. NULL, with errno, on failure. */
typedef st_ring *st_ring_opener(size_t bytes);
st_ring_opener st_sampler_open_ring;

struct st_sampler *st_sampler_open(st_ring_opener *open_ring, size_t bytes);
void st_sampler_close(struct st_sampler *sampler);

static inline uint64_t st_sampler_backlog(const struct st_sampler *sampler)
{
    return sampler && sampler->ring ? st_ring_backlog(sampler->ring) : 0;
}

static inline bool st_sampler_has_news(const struct st_sampler *sampler)
{
    return sampler && (sampler->is_off || st_sampler_backlog(sampler));
}

/* A sample stands for the period around its time. Time off the CPU ends at it. */
struct st_sample {
    uint64_t at_ns;
    uint64_t address, ns;
};

/* False if there is no more up to that time. */
bool st_sampler_next(struct st_sampler *sampler, uint64_t until_ns, struct st_sample *sample);

#endif
