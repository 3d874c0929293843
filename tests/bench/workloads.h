/* Iterations of 100 begin/end pairs with empty bodies, 4 deep, for any timer. The including file
 * defines OPEN(name) and CLOSE(name). */
#ifndef ST_BENCH_WORKLOADS_H
#define ST_BENCH_WORKLOADS_H

enum { PAIRS = 100 };

/* Without it the compiler merges the checks of neighbouring records. */
#define BARRIER() __asm__ __volatile__("" ::: "memory")

#define STEP(name, inside)  \
    {                       \
        OPEN(name);         \
        BARRIER();          \
        inside CLOSE(name); \
        BARRIER();          \
    }
#define CHAIN(name) STEP(name, STEP("assemble", STEP("integrate", STEP("kernel", ;))))
#define FIVE_CHAINS(name) \
    CHAIN(name "0") CHAIN(name "1") CHAIN(name "2") CHAIN(name "3") CHAIN(name "4")

#define TWENTY_ROWS                              \
    for (int repeat = 0; repeat < 5; repeat++) { \
        FIVE_CHAINS("body")                      \
    }

/* 76 rows, of which 24 run twice. */
#define MANY_ROWS                                \
    for (int repeat = 0; repeat < 2; repeat++) { \
        FIVE_CHAINS("body") CHAIN("fluid")       \
    }                                            \
    FIVE_CHAINS("mesh") FIVE_CHAINS("cloth") CHAIN("contact") CHAIN("output") CHAIN("camera")

#endif
