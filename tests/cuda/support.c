#include "cuda/support.h"

#include <pthread.h>
#include <time.h>

#include "cuda/result.h"

bool is_short_of_memory;

static const char *hidden[16];
static size_t hidden_count;

/* Check times each case by the same clock, so it must not go back. */
static uint64_t origin_ns;

void *__real_malloc(size_t size);
void *__real_dlopen(const char *name, int flags);
void *__real_dlsym(void *library, const char *name);
int __real_clock_gettime(clockid_t clock, struct timespec *now);
__typeof__(__real_malloc) __wrap_malloc;
__typeof__(__real_dlopen) __wrap_dlopen;
__typeof__(__real_dlsym) __wrap_dlsym;
__typeof__(__real_clock_gettime) __wrap_clock_gettime;
__typeof__(steptrace_private_version) __wrap_steptrace_private_version;

bool core_is_later;

unsigned __wrap_steptrace_private_version(void)
{
    return ST_PRIVATE_VERSION + core_is_later;
}

void *__wrap_malloc(size_t size)
{
    bool is_pool = size == ST_CUDA_POOL_SIZE * sizeof(struct st_cuda_launch);
    return is_short_of_memory && is_pool ? NULL : __real_malloc(size);
}

void hide_from_loader(const char *name)
{
    hidden[hidden_count++] = name;
}

static const char *unless_hidden(const char *name)
{
    for (size_t i = 0; name && i < hidden_count; i++)
        if (strcmp(name, hidden[i]) == 0)
            return "steptrace_has_no_such_thing";
    return name;
}

void *__wrap_dlopen(const char *name, int flags)
{
    return __real_dlopen(unless_hidden(name), flags);
}

void *__wrap_dlsym(void *library, const char *name)
{
    return __real_dlsym(library, unless_hidden(name));
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    if (!origin_ns || clock != CLOCK_MONOTONIC)
        return __real_clock_gettime(clock, now);
    uint64_t ns = origin_ns + fake_now_ns;
    *now = (struct timespec){.tv_sec = ns / 1000000000, .tv_nsec = ns % 1000000000};
    return 0;
}

CUstream gpu_start(int warmup)
{
    script_start(warmup);
    origin_ns = (uint64_t)st_cuda_now_ns() - fake_now_ns;
    fake_set_device(0);
    return fake_create_stream();
}

void gpu_step(const char *name, CUstream stream, uint64_t ns)
{
    steptrace_cuda_begin(name, stream);
    if (ns)
        fake_launch(stream, ns);
    script_now += 10;
    steptrace_cuda_end(name, stream);
}

void gpu_iteration(const char *name, CUstream stream, uint64_t ns)
{
    steptrace_iteration_begin("sim");
    gpu_step(name, stream, ns);
    steptrace_iteration_end("sim");
}

const cJSON *gpu_row(const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "steps/%s", name);
    const cJSON *row = NULL;
    for (cJSON *loop = json_at(script_json(), "loops")->child; loop && !row; loop = loop->next)
        row = json_find(loop, path);
    ck_assert_msg(row != NULL, "no row %s", name);
    return row;
}

void run_in_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, body, argument), 0);
    pthread_join(thread, NULL);
}

void assert_unmeasured(const char *name, const char *reason, int calls)
{
    assert_gpu(name, 0, 0, calls, 0);
    const cJSON *row = gpu_row(name);
    assert_number(row, "calls", calls);
    assert_number(json_at(row, "gpu/unmeasured_reasons"), reason, calls);
    ck_assert(cJSON_IsNull(json_at(row, "gpu/call_ns/mean")));
}

void assert_timing_works(CUstream stream)
{
    gpu_iteration("later", stream, 500);
    fake_finish(stream);
    assert_gpu("later", 1, 0, 0, 500);
    ck_assert(fake_thread_is_untouched());
}
