/* Steps as NVTX ranges, for Nsight and other tools. Any thread may call these. They keep errno,
 * and do nothing in a build without NVTX's headers or in a process that no tool watches.
 *
 * The first call loads the tool, which may call back into steptrace: hold no lock. */
#ifndef ST_RUNTIME_NVTX_H
#define ST_RUNTIME_NVTX_H

#include <stdbool.h>

/* Whether this build can emit. It does not load the tool. */
bool st_nvtx_available(void);

void st_nvtx_load_tool(void);

/* Ranges nest on each thread, so every push needs its pop. A NULL name shows as an empty one. */
void st_nvtx_push(const char *name);
void st_nvtx_pop(void);

void st_nvtx_mark(const char *name);

#endif
