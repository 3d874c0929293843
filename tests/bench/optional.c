/* What a begin/end pair costs in a shared library that is built with STEPTRACE_OPTIONAL, first in a
 * process without steptrace, and then with it and all its processing.
 * usage: optional LIBSTEPTRACE.SO */
#include <dlfcn.h>
#include <steptrace.h>

#include "bench/rounds.h"

enum { ROUNDS = 41, ITERATIONS = 2000 };

#define OPEN STEPTRACE_BEGIN
#define CLOSE STEPTRACE_END

static void twenty_rows(void)
{
    STEPTRACE_ITERATION_SCOPE("twenty");
    TWENTY_ROWS
}

static void compare_with_floor(const char *name, double target)
{
    double ns[ROUNDS], ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double floor = ns_per_call(read_counter_only, ITERATIONS) / PAIRS;
        ns[round] = ns_per_call(twenty_rows, ITERATIONS) / PAIRS;
        ratios[round] = ns[round] / floor;
    }
    double ratio = median(ratios, ROUNDS);
    printf("%-42s %7.1f ns %6.2f x floor   target %.2f: %s\n", name, median(ns, ROUNDS), ratio,
           target, ratio <= target ? "met" : "MISSED");
}

/* The program is nothing but this library, so that the code is compiled as an engine's is. */
STEPTRACE_API int main(int argc, char **argv)
{
    compare_with_floor("optional, without steptrace", 0.1);
    if (argc != 2 || !dlopen(argv[1], RTLD_NOW) || steptrace_configure("output", "none") != 0 ||
        !steptrace_active()) {
        puts("usage: optional LIBSTEPTRACE.SO");
        return 1;
    }
    compare_with_floor("optional, with steptrace", 2);
    return 0;
}
