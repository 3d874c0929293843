/* Iterations of begin/end pairs with empty bodies, for any timer. The including file defines
 * OPEN(name), CLOSE(name) and VALUE(name, x). Those of a fixed shape have 100 pairs, 4 deep. */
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

/* A solver's iteration: 20 fixed pairs, 10 to 40 rounds of three pairs, three values, and an extra
 * step one time in 16. It adds its number of records to `records`. */
#define VARYING(ROUND, records)                                                       \
    {                                                                                 \
        static unsigned long long state = 1;                                          \
        state = state * 6364136223846793005U + 1442695040888963407U;                  \
        int rounds = 10 + (int)((state >> 33) % 31), saves = (state >> 28) % 16 == 0; \
        FIVE_CHAINS("body")                                                           \
        VALUE("contacts", (double)(state >> 54));                                     \
        for (int round = 0; round < rounds; round++)                                  \
            ROUND("round", STEP("multiply", ;) STEP("reduce", ;) STEP("update", ;))   \
        VALUE("rounds", rounds);                                                      \
        VALUE("residual", 1e-3 / rounds);                                             \
        if (saves)                                                                    \
            STEP("save", ;)                                                           \
        (records) += 43 + 8 * rounds + 2 * saves;                                     \
    }

#endif
