#include "perf/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"

st_ring *st_ring_map(int fd, size_t bytes)
{
    size_t page = getpagesize();
    for (bytes = ST_MAX(bytes, page); bytes >= page; bytes /= 2) {
        st_ring *ring = mmap(NULL, page + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (ring != MAP_FAILED)
            return ring;
    }
    errno = errno == EPERM ? ENOMEM : errno;
    return NULL;
}

void st_ring_unmap(st_ring *ring)
{
    if (ring)
        munmap(ring, ring->data_offset + ring->data_size);
}

void st_ring_copy(const st_ring *ring, uint64_t at, void *into, size_t size)
{
    const char *data = (const char *)ring + ring->data_offset;
    size_t start = (ring->data_tail + at) & (ring->data_size - 1);
    size_t before_end = ST_MIN(size, ring->data_size - start);
    memcpy(into, data + start, before_end);
    memcpy((char *)into + before_end, data, size - before_end);
}

struct st_ring_record st_ring_record(const st_ring *ring, uint64_t at)
{
    struct st_ring_record record;
    st_ring_copy(ring, at, &record, offsetof(struct st_ring_record, ns));
    st_ring_copy(ring, at + record.header.size - sizeof record.ns, &record.ns, sizeof record.ns);
    return record;
}
