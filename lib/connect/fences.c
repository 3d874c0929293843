#include "connect/fences.h"

#include <stdatomic.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/keyword.h"

/* A set of back ends has one bit for each. Every global fence visits them in the same order. */
static _Atomic uint32_t followed_back_ends;

static _Thread_local struct {
    uint64_t label_hash;
    uint32_t back_ends, latest_back_end;
} global_fence;

struct st_fence_part st_fence_part_of(const char *label, uint32_t device)
{
    if (device != st_back_end_of(device) << 24)
        return (struct st_fence_part){.is_first = true, .is_last = true};

    uint64_t label_hash = st_hash_bytes(label, strlen(label));
    uint32_t back_end = UINT32_C(1) << st_back_end_of(device) % 32;
    bool is_first = label_hash != global_fence.label_hash || global_fence.back_ends & back_end;
    if (is_first)
        global_fence.back_ends = 0;
    else
        followed_back_ends |= global_fence.latest_back_end;
    global_fence.label_hash = label_hash;
    global_fence.back_ends |= back_end;
    global_fence.latest_back_end = back_end;
    return (struct st_fence_part){is_first, !(followed_back_ends & back_end)};
}

bool st_fence_is_internal(const char *label)
{
    static const char *const beginnings[] = {
        "Kokkos::",        "Bitset::",
        "DynamicView::",   "HostSpace::",
        "HostSpace fence", "HostInaccessibleSharedAllocationRecord",
        "MemoryPool::",    "SharedAllocationRecord<"};
    /* Where the program gives no label, Kokkos does: "Kokkos::Cuda::fence(): Unnamed ...". */
    if (strstr(label, "Unnamed") && !strstr(label, "Internal::"))
        return false;
    for (size_t i = 0; i < ST_COUNT(beginnings); i++)
        if (st_starts_with(label, beginnings[i]))
            return true;
    return false;
}

bool st_fence_awaits_copy(const char *label)
{
    static const char *const words[] = {" post ", " Post ", " after ", "Stream Sync", "Tool Fence"};
    for (size_t i = 0; i < ST_COUNT(words); i++)
        if (strstr(label, words[i]))
            return true;
    return false;
}
