/* A double of libcuda.so.1. Its streams finish only when a test says so, and it aborts on any call
 * that would block, break a capture or be undefined on a real driver.
 * These are the controls: they play the application and the GPU. */
#ifndef ST_TESTS_CUDA_FAKE_H
#define ST_TESTS_CUDA_FAKE_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(default)
#include <cuda.h>

/* No work starts before this time, and it passes only when a test moves it. */
extern uint64_t fake_now_ns;

/* Makes the device's context current, starting the driver and the context if need be. Like the
 * CUDA runtime, it arranges for the driver to be gone at exit. */
void fake_set_device(int device);

/* Destroys the context with its streams and events. The next one has the same handle. */
void fake_reset_device(int device);

CUstream fake_create_stream(void);

/* Queues work, which is a node of the graph during a capture. */
void fake_launch(CUstream handle, uint64_t ns);

/* How much has been queued so far, to finish later. */
uint64_t fake_position(CUstream stream);
void fake_finish_up_to(CUstream stream, uint64_t position);
void fake_finish(CUstream stream);

/* Captures are in global mode. Ending one gives the number of its nodes. */
void fake_begin_capture(CUstream stream);
int fake_end_capture(CUstream stream);

/* Lets the calls that wait finish their stream's work. */
void fake_allow_blocking(bool allow);

/* Makes the driver's function return `result` from now on; NULL ends that. */
void fake_fail(const char *function, CUresult result);

/* Runs `action` once, inside the next call of the function, while other threads can call too. */
void fake_interrupt(const char *function, void (*action)(void));

uint64_t fake_calls(const char *function);

/* Whether this thread has the default capture mode and no pushed context. */
bool fake_thread_is_untouched(void);

#pragma GCC visibility pop
#endif
