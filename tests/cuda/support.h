/* For cases that drive the public API against the driver's double. The system's monotonic clock
 * moves with fake_now_ns, and steps are stamped by the scripted clock. */
#ifndef ST_TESTS_CUDA_SUPPORT_H
#define ST_TESTS_CUDA_SUPPORT_H

#include <steptrace/cuda.h>

#include "cuda/fake.h"
#include "support/script.h"
#include "support/test.h"

/* Starts the scripted clock and device 0, and gives a stream on it. */
CUstream gpu_start(int warmup);

/* A step that takes 10 ns on the host and `ns` on the stream. */
void gpu_step(const char *name, CUstream stream, uint64_t ns);

/* The same, as one iteration of the loop "sim". */
void gpu_iteration(const char *name, CUstream stream, uint64_t ns);

/* The first row of that name in the first loop that has one, in the run so far. */
const cJSON *gpu_row(const char *name);

/* Makes dlopen or dlsym fail for a name. */
void hide_from_loader(const char *name);

/* While this is set, malloc fails for anything of the size of a pool. */
extern bool is_short_of_memory;

/* While this is set, the core passes for that of a later release. */
extern bool core_is_later;

void run_in_thread(void *(*body)(void *), void *argument);

#define assert_gpu(name, measured, waiting, unmeasured, total_ns) \
    do {                                                          \
        const cJSON *gpu_ = json_at(gpu_row(name), "gpu");        \
        assert_number(gpu_, "calls", measured);                   \
        assert_number(gpu_, "pending", waiting);                  \
        assert_number(gpu_, "unmeasured", unmeasured);            \
        assert_number(gpu_, "total_ns", total_ns);                \
    } while (0)

/* Times a step named "later". */
void assert_timing_works(CUstream stream);

/* All of the row's calls were recorded on the host, and none was timed on the GPU. */
void assert_unmeasured(const char *name, const char *reason, int calls);

#endif
