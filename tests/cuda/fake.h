/* A double of libcuda.so.1. Its streams finish only when a test says so, and it aborts on any call
 * that would block or break a capture, or that cuda.h forbids or leaves undefined.
 * These are the controls: they play the application and the GPU. */
#ifndef ST_TESTS_CUDA_FAKE_H
#define ST_TESTS_CUDA_FAKE_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(default)
#include <cuda.h>

/* No work starts before this time, and it passes only when a test moves it. */
extern uint64_t fake_now_ns;

/* Makes the device's primary context current, starting the driver and the context if need be. Like
 * the CUDA runtime, it arranges for the driver to be gone at exit. */
void fake_set_device(int device);

/* Each frees the primary context's streams and events; a release does only if it is the last.
 * The next context has the same handle. */
void fake_reset_device(int device);
void fake_release_device(int device);
bool fake_device_is_active(int device);

/* A context that is not primary, made current. It gets the handle of `freed`, or a new one if that
 * is NULL. Destroying it frees it, and leaves it current to other threads. */
CUcontext fake_create_context(bool is_green, CUcontext freed);
void fake_destroy_context(CUcontext context);
void fake_set_context(CUcontext context);

/* Work that is queued in a destroyed stream goes on. */
CUstream fake_create_stream(void);
void fake_destroy_stream(CUstream stream);

/* Queues work, which is a node of the graph during a capture. */
void fake_launch(CUstream handle, uint64_t ns);

/* How much has been queued so far, to finish later. */
uint64_t fake_position(CUstream stream);
void fake_finish_up_to(CUstream stream, uint64_t position);
void fake_finish(CUstream stream);

/* Captures are in global mode. Ending one gives the number of its nodes. */
void fake_begin_capture(CUstream stream);
int fake_end_capture(CUstream stream);

/* Runs a stream callback or host function, on a thread of the driver's where any call aborts. */
void fake_run_callback(void (*callback)(void));

/* Lets the calls that wait finish their stream's work. */
void fake_allow_blocking(bool allow);

/* Makes the driver's function return `result` from now on; NULL ends that. */
void fake_fail(const char *function, CUresult result);

/* Runs `action` once, inside the next call of the function, while other threads can call too. */
void fake_interrupt(const char *function, void (*action)(void));

uint64_t fake_calls(const char *function);

/* Whether this thread has the default capture mode, and no context pushed or retained. */
bool fake_thread_is_untouched(void);

#pragma GCC visibility pop
#endif
