/* The caller's clock. A thread's first record reads it with no lock, perhaps while another thread
 * changes it, and must then get one whole pair of function and argument. */
#ifndef ST_RUNTIME_CALLER_CLOCK_H
#define ST_RUNTIME_CALLER_CLOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint64_t st_clock_function(void *argument);

/* A change fills the spare pair and then counts itself, so that a reader never waits. */
struct st_caller_clock {
    atomic_uint changes;
    struct {
        _Atomic(st_clock_function *) now;
        _Atomic(void *) argument;
    } pairs[2];
};

static inline bool st_caller_clock_is(const struct st_caller_clock *clock, st_clock_function *now,
                                      void *argument)
{
    unsigned at = clock->changes % 2;
    return clock->pairs[at].now == now && clock->pairs[at].argument == argument;
}

static inline void st_caller_clock_set(struct st_caller_clock *clock, st_clock_function *now,
                                       void *argument)
{
    unsigned spare = (clock->changes + 1) % 2;
    clock->pairs[spare].now = now;
    clock->pairs[spare].argument = argument;
    clock->changes++;
}

static inline uint64_t st_caller_clock_read(void *caller_clock)
{
    const struct st_caller_clock *clock = caller_clock;
    for (;;) {
        unsigned changes = clock->changes;
        st_clock_function *now = clock->pairs[changes % 2].now;
        void *argument = clock->pairs[changes % 2].argument;
        if (changes == clock->changes)
            return now ? now(argument) : 0;
    }
}

#endif
