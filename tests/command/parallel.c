/* One rank of a job under a scripted clock: parallel RANK SIZE PERCENT, where PERCENT scales all
 * times. In each iteration, in ms on n ranks:
 *
 *   force      64 / n
 *   solve      sweep 32 / n, and coarse 8 / n but never under 2
 *   output     1, on rank 0 alone
 *   exchange   waits for rank 0, and then takes 0.25 (n - 1) */
#include <stdlib.h>
#include <steptrace.h>

static uint64_t read_clock(void *now_ns)
{
    return *(uint64_t *)now_ns;
}

static void step(const char *name, uint64_t *now_ns, double ns)
{
    steptrace_begin(name);
    *now_ns += (uint64_t)ns;
    steptrace_end(name);
}

int main(int argc, char **argv)
{
    static uint64_t now_ns;
    if (argc != 4)
        return 2;
    double rank = strtod(argv[1], NULL), size = strtod(argv[2], NULL);
    double ms = 1e4 * strtod(argv[3], NULL);
    steptrace_set_clock(read_clock, &now_ns);
    steptrace_declare_wait("exchange");
    for (int i = 0; i <= 20; i++) {
        STEPTRACE_ITERATION_SCOPE("step");
        step("force", &now_ns, 64 * ms / size);
        STEPTRACE_BEGIN("solve");
        step("sweep", &now_ns, 32 * ms / size);
        step("coarse", &now_ns, size < 4 ? 8 * ms / size : 2 * ms);
        STEPTRACE_END("solve");
        if (rank == 0)
            step("output", &now_ns, ms);
        if (size > 1)
            step("exchange", &now_ns, (rank > 0 ? ms : 0) + 0.25 * ms * (size - 1));
    }
    return 0;
}
