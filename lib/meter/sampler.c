#include "meter/sampler.h"

#include <sys/mman.h>

#include "base/array.h"
#include "base/own_descriptor.h"
#include "profile/functions.h"
#include "profile/hits.h"

/* With less room than this, the kernel may have dropped a record. */
enum { LEAST_ROOM = 64 };

st_ring *st_sampler_open_ring(size_t bytes)
{
    struct perf_event_attr attributes = st_perf_sampling();
    attributes.context_switch = 1;
    int fd = st_perf_open(attributes, -1);
    if (fd < 0)
        return NULL;
    st_ring *ring = st_ring_map(fd, bytes);
    st_close(fd);
    return ring;
}

struct st_sampler *st_sampler_open(st_ring_opener *open_ring, size_t bytes)
{
    struct st_sampler *sampler =
        mmap(NULL, sizeof *sampler, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (sampler == MAP_FAILED)
        return NULL;
    if (madvise(sampler, sizeof *sampler, MADV_WIPEONFORK) == 0 &&
        (sampler->ring = open_ring(bytes)))
        return sampler;
    munmap(sampler, sizeof *sampler);
    return NULL;
}

void st_sampler_close(struct st_sampler *sampler)
{
    if (!sampler)
        return;
    st_ring_unmap(sampler->ring);
    munmap(sampler, sizeof *sampler);
}

/* Returns the time that has passed. */
static uint64_t advance(struct st_sampler *sampler, uint64_t ns)
{
    uint64_t passed_ns = ST_MINUS_OR_0(ns, sampler->latest_ns);
    sampler->latest_ns += passed_ns;
    return passed_ns;
}

bool st_sampler_next(struct st_sampler *sampler, uint64_t until_ns, struct st_sample *sample)
{
    st_ring *ring = sampler->ring;
    for (uint64_t backlog; (backlog = st_ring_backlog(ring));) {
        if (backlog + LEAST_ROOM > ring->data_size)
            sampler->full_at = ring->data_tail + backlog;
        struct st_ring_record record = st_ring_record(ring, 0);
        if (record.ns > until_ns)
            return false;
        st_ring_release(ring, record.header.size);
        bool was_off = sampler->is_off;
        *sample = (struct st_sample){record.ns, sampler->off_address, advance(sampler, record.ns)};
        sampler->is_off = record.header.type == PERF_RECORD_SWITCH &&
                          record.header.misc & PERF_RECORD_MISC_SWITCH_OUT;
        sampler->off_address = record.header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT
                                   ? ST_HIT_PREEMPTED
                                   : ST_HIT_BLOCKED;
        if (record.header.type == PERF_RECORD_LOST) {
            sampler->lost_ns += sample->ns;
        } else if (record.header.type == PERF_RECORD_SAMPLE) {
            sampler->taken++;
            *sample = (struct st_sample){record.ns, record.first_word, ST_SAMPLE_PERIOD_NS};
            return true;
        } else if (was_off && !sampler->is_off) {
            return true;
        }
    }
    /* The kernel tells of a loss only with its next record, which may never come. */
    if (sampler->full_at && sampler->full_at == ring->data_tail) {
        sampler->lost_ns += advance(sampler, until_ns);
        sampler->is_off = false;
        sampler->full_at = 0;
    }
    if (!sampler->is_off)
        return false;
    *sample = (struct st_sample){until_ns, sampler->off_address, advance(sampler, until_ns)};
    return sample->ns > 0;
}
