/* Opens the kernel's perf events, as an ordinary user may: for our own user-space code. */
#ifndef ST_PERF_EVENT_H
#define ST_PERF_EVENT_H

#include <linux/perf_event.h>

/* For the calling thread, on one CPU or with -1 on any. Returns a descriptor, or -1 with errno. */
int st_perf_open(struct perf_event_attr attributes, int cpu);

/* Samples of the running instruction's address and the time, by ST_STEADY_CLOCK. */
struct perf_event_attr st_perf_sampling(void);

/* Why an event was refused with this errno, and what to do about it. */
const char *st_perf_refusal(int code);

#endif
