// One timer on the varying workload, with rounds as steps, each by its fastest way of naming a
// step. Define PEER_SOFA, PEER_PETSC or PEER_TRACY; with none it is steptrace.
#include <cstdio>
#include <sys/resource.h>

#include "bench/rounds.h"

#if defined(PEER_SOFA)
#include <climits>
#include <sofa/helper/AdvancedTimer.h>

using Timer = sofa::helper::AdvancedTimer;
static const Timer::IdTimer loop("loop");
#define OPEN(name)                         \
    static const Timer::IdStep step(name); \
    Timer::stepBegin(step)
#define CLOSE(name) Timer::stepEnd(step)
#define VALUE(name, x)                         \
    {                                          \
        static const Timer::IdVal value(name); \
        Timer::valSet(value, x);               \
    }
#define ITERATION(body) \
    Timer::begin(loop); \
    body Timer::end(loop)

static void start()
{
    Timer::setEnabled(loop, true);
    Timer::setInterval(loop, INT_MAX);
}

#elif defined(PEER_PETSC)
#include <petscsys.h>

static PetscLogEvent registered(const char *name)
{
    PetscLogEvent event;
    PetscLogEventRegister(name, PETSC_OBJECT_CLASSID, &event);
    return event;
}
#define OPEN(name)                                       \
    static const PetscLogEvent event = registered(name); \
    PetscLogEventBegin(event, 0, 0, 0, 0)
#define CLOSE(name) PetscLogEventEnd(event, 0, 0, 0, 0)
#define VALUE(name, x) (void)(x) // It has none.
#define ITERATION(body) body

static void start()
{
    PetscInitializeNoArguments();
    PetscLogDefaultBegin();
    atexit([] { PetscFinalize(); });
}

#elif defined(PEER_TRACY)
#include <tracy/Tracy.hpp>

#define OPEN(name) ZoneScopedN(name)
#define CLOSE(name) (void)0
#define VALUE(name, x) TracyPlot(name, static_cast<double>(x))
#define ITERATION(body) body FrameMark

static void start() {}

#else
#include <steptrace.h>

#define OPEN STEPTRACE_BEGIN
#define CLOSE STEPTRACE_END
#define VALUE STEPTRACE_SET
#define ITERATION(body)                \
    STEPTRACE_ITERATION_SCOPE("loop"); \
    body

static void start()
{
    steptrace_configure("output", "none");
}
#endif

static long records;

static void iterate()
{
    ITERATION(VARYING(STEP, records));
}

static double peak_megabytes()
{
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

int main(int argc, char **argv)
{
    enum { ROUNDS = 21, ITERATIONS = 2000 };
    start();
    ns_per_call(iterate, ITERATIONS);

    double ns[ROUNDS], ratios[ROUNDS], cpu_ratios[ROUNDS], before = peak_megabytes();
    for (int round = 0; round < ROUNDS; round++) {
        double floor = ns_per_call(read_counter_only, ITERATIONS) / PAIRS;
        double cpu = seconds_by(CLOCK_PROCESS_CPUTIME_ID);
        records = 0;
        ns[round] = ns_per_call(iterate, ITERATIONS) * ITERATIONS;
        double pairs = static_cast<double>(records) / 2;
        cpu_ratios[round] = (seconds_by(CLOCK_PROCESS_CPUTIME_ID) - cpu) * 1e9 / pairs / floor;
        ns[round] /= pairs;
        ratios[round] = ns[round] / floor;
    }
    printf("%-10s %6.1f ns a pair %6.2f x floor   all threads' CPU %6.2f x   memory +%.1f MB\n",
           argc > 1 ? argv[1] : "steptrace", median(ns, ROUNDS), median(ratios, ROUNDS),
           median(cpu_ratios, ROUNDS), peak_megabytes() - before);
    return 0;
}
