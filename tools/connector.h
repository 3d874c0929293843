/* The connector is the library that receives Kokkos's and NVTX's events. The command loads it too:
 * NVTX would pass over a broken one in silence, and its recorder knows outputs and MPI ranks. */
#ifndef ST_TOOLS_CONNECTOR_H
#define ST_TOOLS_CONNECTOR_H

#include "profile/profile.h"

struct st_connector {
    char *path; /* absolute; the caller frees it */
    int (*configure)(const char *key, const char *value);
    void (*warn)(const char *message); /* on rank 0 alone */
    int (*write)(const char *json, size_t size);
};

/* Both have said why when they return false. */
bool st_connector_load(struct st_connector *connector);
bool st_connector_accepts_output(const struct st_connector *connector, const char *output);

/* To the outputs that the program was to have. It has said why when it returns false. */
bool st_connector_report(const struct st_connector *connector,
                         const struct steptrace_profile *profile);

#endif
