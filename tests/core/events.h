/* Seeded random scripts of annotations, with runs of one shape, mistakes, inner loops and workers.
 */
#ifndef ST_TESTS_EVENTS_H
#define ST_TESTS_EVENTS_H

#include <stddef.h>
#include <stdint.h>

enum event_op {
    EVENT_LOOP_BEGIN,
    EVENT_LOOP_END,
    EVENT_BEGIN,
    EVENT_END,
    EVENT_MARK,
    EVENT_SET,
    EVENT_ADD,
    EVENT_BYTES,
    EVENT_TIME,
    EVENT_WORKER, /* on the pool: a step of this name, with the first name inside it for `x` ticks
                   */
    EVENT_POP,
    EVENT_BEGIN_ON,
    EVENT_BEGIN_UNDER /* beneath the innermost open step, on the same thread */
};

enum { EVENT_NAMES = 4, EVENT_LOOPS = 2, MOST_EVENTS = 20000 };

extern const char *const event_names[EVENT_NAMES], *const event_loops[EVENT_LOOPS];

struct event {
    uint64_t ticks;
    enum event_op op;
    int name;
    double x;
};

/* Every event lies inside an iteration of the first loop. Returns their number. */
size_t events_generate(uint64_t seed, struct event *events);

/* Nanoseconds a tick: counters run faster than that on x86, and slower on many Arm machines. */
uint64_t events_rate(uint64_t seed);

/* The pool must have been started. */
void events_play(const struct event *events, size_t count);

#endif
