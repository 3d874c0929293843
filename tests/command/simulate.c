/* A small simulation under a scripted clock, whose reports the command's tests read.
 * Arguments: `slow` makes cg 10% slower, `steady` leaves out the spike, `remesh` adds a step,
 * `odd` gives steps and values awkward names, `early` stops after 100 iterations,
 * `chatty` makes solve move twice the bytes, and a number is the seed. */
#include <stdbool.h>
#include <stdlib.h>
#include <steptrace.h>
#include <string.h>

#include "analyse/noise_source.h"

struct simulation {
    uint64_t now_ns, random;
    bool slow, steady, remesh, odd, early, chatty;
    char long_names[2][4096];
};

static uint64_t read_clock(void *simulation)
{
    return ((struct simulation *)simulation)->now_ns;
}

static void step(struct simulation *sim, const char *name, double ns)
{
    steptrace_begin(name);
    sim->now_ns += (uint64_t)(ns * exp(0.03 * normal(&sim->random)));
    steptrace_end(name);
}

/* Each has a spike of its own, and is slower under `slow`. */
static void odd_steps(struct simulation *sim, int i)
{
    const char *names[] = {
        "say \"hi\"\n%s%n", "\x1b[31m\xff", "a|b <script>*", "", sim->long_names[0],
        sim->long_names[1], "a/b"};
    double ns = sim->slow ? 2e5 : 1e5;
    for (int n = 0; n < 7; n++)
        step(sim, names[n], i == 10 + 7 * n ? 9e7 - 1e7 * (n < 4 ? n + 3 : n - 4) : ns);
    steptrace_begin("a");
    step(sim, "b", ns);
    steptrace_end("a");
    steptrace_set("\x1b]0;title\a\t%n", i < 150 ? 1 : NAN);
}

static void iterate(struct simulation *sim, int i)
{
    double contacts = round(250 + 340 * uniform(&sim->random));
    double sweeps = i == 123 && !sim->steady ? 212 : 40;
    STEPTRACE_ITERATION_BEGIN("animate");
    step(sim, "collide", sim->steady ? 15e5 : 210e3 + 3100 * contacts);
    STEPTRACE_SET("contacts", contacts);
    STEPTRACE_BEGIN("solve");
    sim->now_ns += 300000;
    STEPTRACE_BYTES(sim->chatty ? 2000 : 1000);
    step(sim, "precondition", 20e3);
    step(sim, "cg", 50e3 * sweeps * (sim->slow ? 1.1 : 1));
    STEPTRACE_SET("cg_iterations", sweeps);
    STEPTRACE_END("solve");
    if (sim->remesh)
        step(sim, "remesh", 30e3);
    if (sim->odd)
        odd_steps(sim, i);
    STEPTRACE_ITERATION_END("animate");
}

int main(int argc, char **argv)
{
    static struct simulation sim;
    for (int i = 1; i < argc; i++) {
        sim.slow |= strcmp(argv[i], "slow") == 0;
        sim.steady |= strcmp(argv[i], "steady") == 0;
        sim.remesh |= strcmp(argv[i], "remesh") == 0;
        sim.odd |= strcmp(argv[i], "odd") == 0;
        sim.early |= strcmp(argv[i], "early") == 0;
        sim.chatty |= strcmp(argv[i], "chatty") == 0;
        sim.random += strtoull(argv[i], NULL, 10) << 32;
    }
    for (int n = 0; n < 2; n++) {
        memset(sim.long_names[n], 'x', sizeof sim.long_names[n] - 2);
        sim.long_names[n][sizeof sim.long_names[n] - 2] = (char)('1' + n);
    }
    steptrace_set_clock(read_clock, &sim);
    for (int i = 0; i < 20; i++) {
        STEPTRACE_ITERATION_BEGIN("relax");
        step(&sim, "smooth", 1e5);
        STEPTRACE_ITERATION_END("relax");
    }
    for (int i = 0; i <= (sim.early ? 100 : 200); i++)
        iterate(&sim, i);
    return 0;
}
