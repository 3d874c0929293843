/* The hooks that Kokkos looks up in a tool. They are plain C, so we need no Kokkos to build. */
#ifndef ST_CONNECT_KOKKOS_H
#define ST_CONNECT_KOKKOS_H

#include <stdbool.h>
#include <steptrace.h>

struct st_kokkos_space {
    char name[64];
};

/* The start of Kokkos's structure. */
struct st_kokkos_settings {
    bool requires_global_fencing;
};

STEPTRACE_API void kokkosp_init_library(int order, uint64_t version, uint32_t device_count,
                                        void *devices);
STEPTRACE_API void kokkosp_request_tool_settings(uint32_t count,
                                                 struct st_kokkos_settings *settings);
STEPTRACE_API void kokkosp_declare_metadata(const char *key, const char *value);

STEPTRACE_API void kokkosp_push_profile_region(const char *name);
STEPTRACE_API void kokkosp_pop_profile_region(void);
STEPTRACE_API void kokkosp_profile_event(const char *name);

STEPTRACE_API void kokkosp_begin_parallel_for(const char *label, uint32_t device, uint64_t *id);
STEPTRACE_API void kokkosp_begin_parallel_reduce(const char *label, uint32_t device, uint64_t *id);
STEPTRACE_API void kokkosp_begin_parallel_scan(const char *label, uint32_t device, uint64_t *id);
STEPTRACE_API void kokkosp_begin_fence(const char *label, uint32_t device, uint64_t *is_last);
STEPTRACE_API void kokkosp_end_parallel_for(uint64_t id);
STEPTRACE_API void kokkosp_end_parallel_reduce(uint64_t id);
STEPTRACE_API void kokkosp_end_parallel_scan(uint64_t id);
STEPTRACE_API void kokkosp_end_fence(uint64_t is_last);

STEPTRACE_API void kokkosp_begin_deep_copy(struct st_kokkos_space to_space, const char *to_label,
                                           const void *to, struct st_kokkos_space from_space,
                                           const char *from_label, const void *from,
                                           uint64_t bytes);
STEPTRACE_API void kokkosp_end_deep_copy(void);

STEPTRACE_API void kokkosp_create_profile_section(const char *name, uint32_t *id);
STEPTRACE_API void kokkosp_start_profile_section(uint32_t id);
STEPTRACE_API void kokkosp_stop_profile_section(uint32_t id);
STEPTRACE_API void kokkosp_destroy_profile_section(uint32_t id);

#endif
