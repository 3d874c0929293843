/* The connector is the library that receives Kokkos's and NVTX's events. The command loads it too:
 * NVTX would pass over a broken one in silence, and its recorder knows outputs and MPI ranks. */
#ifndef ST_TOOLS_CONNECTOR_H
#define ST_TOOLS_CONNECTOR_H

#include <stdbool.h>

struct st_connector {
    char *path; /* absolute; the caller frees it */
    int (*configure)(const char *key, const char *value);
    void (*warn)(const char *message); /* on rank 0 alone */
};

/* Both have said why when they return false. */
bool st_connector_load(struct st_connector *connector);
bool st_connector_accepts_output(const struct st_connector *connector, const char *output);

#endif
