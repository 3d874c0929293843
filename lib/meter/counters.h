/* The kernel's counters of events, by perf's names. Each thread counts for itself. */
#ifndef ST_METER_COUNTERS_H
#define ST_METER_COUNTERS_H

#include "meter/meter.h"

enum { ST_EVENTS = 20 };

extern const struct st_event {
    struct st_meter meter;
    struct st_quantity quantity;
    const char *alias; /* or NULL */
    uint32_t type;
    uint64_t config;
} st_events[ST_EVENTS];

/* As the kernel gives it. The event is counted while it runs, which may be part of the time. */
struct st_count {
    uint64_t count, enabled_ns, running_ns;
};

/* All zeros is ready. */
struct st_counter {
    enum { ST_COUNTER_NEW, ST_COUNTER_OPEN, ST_COUNTER_REFUSED } state;
    int fd;
    uint64_t id; /* tells our descriptor from one that the host has since been given */
    struct st_count latest;
    uint64_t total;
    bool is_estimate;
};

struct st_counters {
    struct st_counter of[ST_EVENTS];
};

/* 0, or the errno with which the kernel refuses the event. */
int st_event_try(const struct st_event *event);

/* Adds to its total what has happened since the latest count, scaled to the whole time. */
void st_counter_advance(struct st_counter *counter, struct st_count now);

void st_counters_close(struct st_counters *counters);

#endif
