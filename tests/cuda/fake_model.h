/* The state behind the driver's double, shared by its controls and its driver functions. */
#ifndef ST_TESTS_CUDA_FAKE_MODEL_H
#define ST_TESTS_CUDA_FAKE_MODEL_H

#include "cuda/fake.h"

enum { FAKE_DEVICES = 80 };

struct CUstream_st {
    CUcontext context;
    unsigned long long context_id;
    uint64_t queued, finished; /* events, counted from the start */
    uint64_t busy_until_ns;
    bool is_capturing, is_destroyed;
    int nodes;
};

struct CUctx_st {
    unsigned long long id; /* 0 while it is destroyed */
    int device, captures;
    int references; /* to a primary context */
    int threads;    /* that the application has made it current to */
    bool is_green, is_held_by_runtime;
    CUstream legacy;
};

struct CUevent_st {
    CUcontext context;
    unsigned long long context_id;
    CUstream stream; /* NULL until it is recorded */
    uint64_t position, stamp_ns;
};

struct fake_thread {
    CUcontext contexts[4]; /* contexts[depth] is current */
    int depth;
    CUcontext retained;
    bool is_in_callback;
    CUstreamCaptureMode mode;
    CUstream streams[FAKE_DEVICES];
};

extern _Thread_local struct fake_thread fake_thread;
extern struct CUctx_st fake_primaries[FAKE_DEVICES];
extern int fake_captures;
extern bool fake_may_block;

/* Aborts unless the caller kept to the rule. */
void fake_require(bool kept, const char *rule);

/* Takes the double's one lock, whatever it returns. Anything but success is the call's result. */
CUresult fake_enter(const char *name);
CUresult fake_leave(CUresult result);

/* Resolves the default streams. NULL if that needs a context and none is current. */
CUstream fake_stream(CUstream handle);

CUevent fake_create_event(CUcontext context);
void fake_drop_reference(CUcontext primary);

#endif
