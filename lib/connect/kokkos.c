#include "connect/kokkos.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/keyword.h"
#include "connect/names.h"
#include "connect/range_ids.h"
#include "connect/ranges.h"
#include "runtime/private.h"

/* The ids that we give Kokkos for its end hooks. */
enum { IGNORED, RECORDED };

/* Only their addresses matter. */
static char region_stack, kernel_stack;

static bool wants_fences(void)
{
    static const char *const off_then_on[] = {"off", "on", "no", "yes", "false", "true", "0", "1"};
    const char *typed = getenv("STEPTRACE_KOKKOS_FENCE");
    if (!typed || st_same_keyword(typed, ""))
        return false;
    int index = st_find_keyword(typed, off_then_on, ST_COUNT(off_then_on));
    if (index < 0) {
        struct st_error error;
        st_fail(&error, EINVAL, "STEPTRACE_KOKKOS_FENCE is \"%.100s\", but must be on or off",
                typed);
        steptrace_private_warn(error.message);
    }
    return index % 2 == 1;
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

static bool begin_kernel(const char *name, const char *object)
{
    struct st_range range = {ST_SHAPE_KERNEL, &kernel_stack, .name = name, .object = object};
    return st_range_begin(&range) >= 0;
}

#define KERNEL_HOOKS(kind)                                                      \
    void kokkosp_begin_##kind(const char *label, uint32_t device, uint64_t *id) \
    {                                                                           \
        (void)device;                                                           \
        *id = RECORDED;                                                         \
        begin_kernel(st_connect_kernel_name(label), #kind);                     \
    }                                                                           \
    void kokkosp_end_##kind(uint64_t id)                                        \
    {                                                                           \
        (void)id;                                                               \
        st_range_end(&kernel_stack);                                            \
    }

KERNEL_HOOKS(parallel_for)
KERNEL_HOOKS(parallel_reduce)
KERNEL_HOOKS(parallel_scan)

/* Kokkos also reports the fences inside its copies and allocations, and those that it makes for a
 * tool. Only their labels tell them from the program's. */
static bool is_programs_fence(const char *label)
{
    static const char *const internal[] = {"Kokkos::", "HostSpace::", "SharedAllocationRecord<"};
    for (size_t i = 0; i < ST_COUNT(internal); i++)
        if (strncmp(label, internal[i], strlen(internal[i])) == 0)
            return strstr(label, "Unnamed") != NULL;
    return true;
}

void kokkosp_begin_fence(const char *label, uint32_t device, uint64_t *id)
{
    (void)device;
    *id = label && is_programs_fence(label) ? RECORDED : IGNORED;
    if (*id == RECORDED)
        begin_kernel(st_connect_name(label), "fence");
}

void kokkosp_end_fence(uint64_t id)
{
    if (id == RECORDED)
        st_range_end(&kernel_stack);
}

static const char *view_label(const char *label)
{
    return label && *label ? label : "(unlabelled)";
}

void kokkosp_begin_deep_copy(struct st_kokkos_space to_space, const char *to_label, const void *to,
                             struct st_kokkos_space from_space, const char *from_label,
                             const void *from, uint64_t bytes)
{
    (void)to;
    (void)from;
    char text[512];
    snprintf(text, sizeof text, "%.63s to %.63s", from_space.name, to_space.name);
    const char *spaces = st_connect_name(text);
    snprintf(text, sizeof text, "deep_copy %.240s to %.240s", view_label(from_label),
             view_label(to_label));
    if (begin_kernel(st_connect_name(text), spaces))
        steptrace_bytes(bytes);
}

void kokkosp_end_deep_copy(void)
{
    st_range_end(&kernel_stack);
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
