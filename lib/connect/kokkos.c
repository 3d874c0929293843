#include "connect/kokkos.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/keyword.h"
#include "connect/fences.h"
#include "connect/names.h"
#include "connect/range_ids.h"
#include "connect/ranges.h"
#include "runtime/private.h"

enum { HPX = 5 }; /* the one back end whose kernels on the host may outlast their launch */

/* Only their addresses matter. */
static char region_stack, kernel_stack;

static _Thread_local struct {
    int open_kernels; /* and copies */
    bool in_fence;
    struct {
        const char *name;
        uint64_t bytes;
        bool is_on_host, is_done;
    } copy;
} thread;

static bool wants_fences(void)
{

    const char *typed = getenv("STEPTRACE_KOKKOS_FENCE");
    if (!typed || st_same_keyword(typed, ""))
        return false;
    int is_on = st_find_switch(typed);
    if (is_on < 0) {
        struct st_error error;
        st_fail(&error, EINVAL, "STEPTRACE_KOKKOS_FENCE is \"%.100s\", but must be on or off",
                typed);
        steptrace_private_warn(error.message);
    }
    return is_on > 0;
}

/* There is nothing to set up, but early versions of Kokkos ignore a tool that lacks this hook. */
void kokkosp_init_library(int order, uint64_t version, uint32_t device_count, void *devices)
{
    (void)order, (void)version, (void)device_count, (void)devices;
}

void kokkosp_request_tool_settings(uint32_t count, struct st_kokkos_settings *settings)
{
    (void)count;
    settings->requires_global_fencing = wants_fences();
}

void kokkosp_declare_metadata(const char *key, const char *value)
{
    steptrace_meta(key, value);
}

void kokkosp_push_profile_region(const char *name)
{
    st_range_begin(
        &(struct st_range){ST_SHAPE_REGION, &region_stack, .name = st_connect_name(name)});
}

void kokkosp_pop_profile_region(void)
{
    st_range_end(&region_stack);
}

void kokkosp_profile_event(const char *name)
{
    st_range_begin(&(struct st_range){ST_SHAPE_MARK, .name = st_connect_name(name)});
}

static void end_fence(void)
{
    if (thread.in_fence)
        st_range_end(&kernel_stack);
    thread.in_fence = false;
}

static bool begin_step(const char *name, const char *object)
{
    end_fence(); /* if the part that was due never came */
    struct st_range range = {ST_SHAPE_KERNEL, &kernel_stack, .name = name, .object = object};
    return st_range_begin(&range) >= 0;
}

static void begin_kernel(const char *label, const char *kind, uint32_t device)
{
    thread.open_kernels++;
    thread.copy.is_done = thread.copy.is_on_host && st_back_end_of(device) != HPX;
    begin_step(st_connect_kernel_name(label), kind);
}

static void end_kernel(void)
{
    thread.open_kernels -= thread.open_kernels > 0;
    st_range_end(&kernel_stack);
}

#define KERNEL_HOOKS(kind)                                                      \
    void kokkosp_begin_##kind(const char *label, uint32_t device, uint64_t *id) \
    {                                                                           \
        *id = 0;                                                                \
        begin_kernel(label, #kind, device);                                     \
    }                                                                           \
    void kokkosp_end_##kind(uint64_t id)                                        \
    {                                                                           \
        (void)id;                                                               \
        end_kernel();                                                           \
    }

KERNEL_HOOKS(parallel_for)
KERNEL_HOOKS(parallel_reduce)
KERNEL_HOOKS(parallel_scan)

/* A fence inside a kernel or a copy is Kokkos's own, whatever its label. */
void kokkosp_begin_fence(const char *label, uint32_t device, uint64_t *is_last)
{
    *is_last = false;
    if (!label)
        return;
    struct st_fence_part part = st_fence_part_of(label, device);
    *is_last = part.is_last;
    if (thread.open_kernels) {
        thread.copy.is_done = thread.copy.is_done || st_fence_awaits_copy(label);
    } else if (part.is_first && !st_fence_is_internal(label)) {
        begin_step(st_connect_name(label), "fence");
        thread.in_fence = true;
    }
}

void kokkosp_end_fence(uint64_t is_last)
{
    if (is_last)
        end_fence();
}

static const char *view_label(const char *label)
{
    return label && *label ? label : "(unlabelled)";
}

void kokkosp_begin_deep_copy(struct st_kokkos_space to_space, const char *to_label, const void *to,
                             struct st_kokkos_space from_space, const char *from_label,
                             const void *from, uint64_t bytes)
{
    char text[512];
    snprintf(text, sizeof text, "%.63s to %.63s", from_space.name, to_space.name);
    const char *spaces = st_connect_name(text);
    snprintf(text, sizeof text, "deep_copy %.240s to %.240s", view_label(from_label),
             view_label(to_label));
    thread.open_kernels++;
    thread.copy.name = st_connect_name(text);
    bool copies = !to || to != from; /* Kokkos skips a copy of a view to itself */
    thread.copy.bytes = begin_step(thread.copy.name, spaces) && copies ? bytes : 0;
    thread.copy.is_on_host = !strcmp(to_space.name, "Host") && !strcmp(from_space.name, "Host");
    thread.copy.is_done = thread.copy.is_on_host;
}

/* A copy that is still queued has taken only its launch, and bytes on the row would make a rate of
 * that. */
void kokkosp_end_deep_copy(void)
{
    if (thread.copy.bytes && thread.copy.is_done) {
        steptrace_bytes(thread.copy.bytes);
    } else if (thread.copy.bytes && thread.copy.name) {
        char value[512];
        snprintf(value, sizeof value, "%.500s (bytes)", thread.copy.name);
        steptrace_add(value, (double)thread.copy.bytes);
    }
    thread.copy.bytes = 0;
    end_kernel();
}

void kokkosp_create_profile_section(const char *name, uint32_t *id)
{
    *id = st_range_id_create(&(struct st_range){.name = st_connect_name(name)});
}

void kokkosp_start_profile_section(uint32_t id)
{
    st_range_id_start(id);
}

void kokkosp_stop_profile_section(uint32_t id)
{
    st_range_id_stop(id);
}

void kokkosp_destroy_profile_section(uint32_t id)
{
    st_range_id_destroy(id);
}
