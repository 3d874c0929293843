/* Seeded random scripts of annotations, with runs of one shape, mistakes and inner loops. */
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
    EVENT_BYTES
};

enum { EVENT_NAMES = 4, EVENT_LOOPS = 2, MOST_EVENTS = 20000 };

extern const char *const event_names[EVENT_NAMES], *const event_loops[EVENT_LOOPS];

struct event {
    uint64_t ns;
    enum event_op op;
    int name;
    double x;
};

/* Every event lies inside an iteration of the first loop. Returns their number. */
size_t events_generate(uint64_t seed, struct event *events);
void events_play(const struct event *events, size_t count);

#endif
