/* Stands between this process and the C library, to count calls and to make them fail. */
#ifndef ST_TESTS_SPY_H
#define ST_TESTS_SPY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct spy {
    atomic_long allocations;       /* so far */
    atomic_long bytes, peak_bytes; /* on the heap */

    /* If set, asked before each write to a file. It may shorten it, or set errno and fail it. */
    bool (*may_write)(size_t *size);

    /* If set, what the kernel seems to give as its clock source; "" hides the file. */
    const char *clock_source;

    /* If set, every clock but the raw one runs 5% fast, as if NTP were correcting the date. */
    bool slews;

    /* If set, what the raw clock reads. */
    long long held_raw_ns;
};

extern struct spy spy;

/* Is given the number of an allocation, and returns false to make it fail. */
typedef bool spy_permission(long number);

/* NULL stops the asking. Returns the function that was being asked. */
spy_permission *spy_ask_before_allocating(spy_permission *function);

#endif
