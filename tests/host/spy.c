#include "host/spy.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Sanitizers allocate while they start, before instrumented code can run. */
#ifdef __clang__
#define BARE __attribute__((disable_sanitizer_instrumentation, no_sanitize("address")))
#else
#define BARE __attribute__((no_sanitize("address", "thread")))
#endif
#define REPLACEMENT BARE __attribute__((visibility("default")))

/* The allocator underneath is a sanitizer's if there is one, and otherwise glibc's. */
#define UNDERNEATH(type, name, ...)                               \
    type __interceptor_##name(__VA_ARGS__) __attribute__((weak)); \
    type __libc_##name(__VA_ARGS__)
#define REAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

UNDERNEATH(void *, malloc, size_t);
UNDERNEATH(void *, calloc, size_t, size_t);
UNDERNEATH(void *, realloc, void *, size_t);
UNDERNEATH(void *, memalign, size_t, size_t);
UNDERNEATH(void, free, void *);

struct spy spy;

static _Atomic(spy_permission *) asked;

spy_permission *spy_ask_before_allocating(spy_permission *function)
{
    return atomic_exchange(&asked, function);
}

/* The leak checker excuses the dynamic loader's blocks only if the loader is its direct caller. */
const char *__lsan_default_suppressions(void);
REPLACEMENT const char *__lsan_default_suppressions(void)
{
    return "leak:ld-linux";
}

const char *__lsan_default_options(void);
REPLACEMENT const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}

/* Sanitizers cannot give the size of the blocks that they start with. */
static bool started;

/* AddressSanitizer's allocator may be left locked in a child, so a fork waits for it. */
void __asan_init(void) __attribute__((weak));
static atomic_int allocating;
static atomic_bool is_forking;

BARE static void enter(void)
{
    for (allocating++; is_forking; allocating++) {
        allocating--;
        while (is_forking)
            sched_yield();
    }
}

BARE static void *leave(void *block)
{
    allocating--;
    return block;
}

#define ALLOCATE(name, ...) (enter(), leave(REAL(name)(__VA_ARGS__)))

BARE static void before_fork(void)
{
    for (is_forking = true; allocating;)
        sched_yield();
}

BARE static void after_fork(void)
{
    is_forking = false;
}

BARE static void after_fork_in_child(void)
{
    allocating = 0;
    is_forking = false;
}

__attribute__((constructor(101))) static void start(void)
{
    started = true;
    if (__asan_init)
        pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

BARE static long size_of(void *block)
{
    return block && started ? (long)malloc_usable_size(block) : 0;
}

BARE static bool refused(void)
{
    long number = ++spy.allocations;
    spy_permission *may_allocate = asked;
    if (!may_allocate || may_allocate(number))
        return false;
    errno = ENOMEM;
    return true;
}

BARE static void *counted(void *block)
{
    spy.bytes += size_of(block);
    long bytes = spy.bytes;
    if (bytes > spy.peak_bytes)
        spy.peak_bytes = bytes;
    return block;
}

/* The C library's headers give the parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

REPLACEMENT void *malloc(size_t size)
{
    return refused() ? NULL : counted(ALLOCATE(malloc, size));
}

REPLACEMENT void *calloc(size_t count, size_t size)
{
    return refused() ? NULL : counted(ALLOCATE(calloc, count, size));
}

REPLACEMENT void *aligned_alloc(size_t alignment, size_t size)
{
    return refused() ? NULL : counted(ALLOCATE(memalign, alignment, size));
}

REPLACEMENT int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = aligned_alloc(alignment, size);
    return *block ? 0 : ENOMEM;
}

REPLACEMENT void *realloc(void *block, size_t size)
{
    if (refused())
        return NULL;
    spy.bytes -= size_of(block);
    return counted(ALLOCATE(realloc, block, size));
}

REPLACEMENT void free(void *block)
{
    spy.bytes -= size_of(block);
    enter();
    REAL(free)(block);
    leave(NULL);
}

/* A sanitizer's own versions of these three would go round ours above. */
REPLACEMENT void *reallocarray(void *block, size_t count, size_t size)
{
    size_t bytes;
    return realloc(block, __builtin_mul_overflow(count, size, &bytes) ? PTRDIFF_MAX : bytes);
}

REPLACEMENT char *strndup(const char *text, size_t most)
{
    size_t length = strnlen(text, most);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

REPLACEMENT char *strdup(const char *text)
{
    return strndup(text, strlen(text));
}

REPLACEMENT ssize_t write(int fd, const void *bytes, size_t size)
{
    if (spy.may_write && fd > STDERR_FILENO && !spy.may_write(&size))
        return -1;
    return syscall(SYS_write, fd, bytes, size);
}

static int open_text(const char *text)
{
    int ends[2];
    errno = ENOENT;
    if (!*text || pipe(ends) != 0)
        return -1;
    syscall(SYS_write, ends[1], text, strlen(text));
    close(ends[1]);
    return ends[0];
}

REPLACEMENT int open(const char *path, int flags, ...)
{
    if (spy.clock_source && strstr(path, "/current_clocksource"))
        return open_text(spy.clock_source);
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return openat(AT_FDCWD, path, flags, mode);
}

REPLACEMENT int clock_gettime(clockid_t id, struct timespec *now)
{
    if (spy.held_raw_ns && id == CLOCK_MONOTONIC_RAW) {
        *now = (struct timespec){spy.held_raw_ns / 1000000000, spy.held_raw_ns % 1000000000};
        return 0;
    }
    static _Atomic(__typeof__(clock_gettime) *) real;
    if (!real)
        real = __extension__(__typeof__(clock_gettime) *) dlsym(RTLD_NEXT, "clock_gettime");
    int status = real(id, now);
    if (spy.slews && id != CLOCK_MONOTONIC_RAW) {
        long long ns = now->tv_sec * 1000000000LL + now->tv_nsec;
        ns += ns / 20;
        *now = (struct timespec){.tv_sec = ns / 1000000000, .tv_nsec = ns % 1000000000};
    }
    return status;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
