/* What the setting `live` costs a 1 kHz loop of 200 rows and a record, and how long 1,000 dead
 * processes take to read. The files go in the folder that the argument names, or /dev/shm. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/rounds.h"
#include "live/job.h"
#include "live/publish.h"

enum { ROWS = 200, ITERATIONS = 10000, PROCESSES = 1000, SMALL_ROWS = 20, ROUNDS = 101 };

static char folder[4096], names[ROWS][8];

static double now_s(void)
{
    return seconds_by(CLOCK_MONOTONIC);
}

static long switches(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
}

/* Ends of iterations in which the thread lost its CPU to another are left out. */
static void measure_pauses(int with_live)
{
    static double ends_us[2][ITERATIONS];
    size_t counts[2] = {0, 0};
    double start_s = now_s(), sums_us[2] = {0, 0};
    steptrace_configure("live", with_live ? folder : "none");
    for (int i = 0; i < ITERATIONS; i++) {
        STEPTRACE_ITERATION_BEGIN("loop");
        for (int row = 0; row < ROWS; row++) {
            steptrace_begin(names[row]);
            for (double until_s = now_s() + 1e-3 / ROWS; now_s() < until_s;)
                continue;
            steptrace_pop();
        }
        long before = switches();
        uint64_t paused_ns = st_runtime.live.paused_ns;
        double end_s = now_s();
        STEPTRACE_ITERATION_END("loop");
        double us = (now_s() - end_s) * 1e6;
        bool has_published = paused_ns != st_runtime.live.paused_ns;
        if (switches() == before) {
            ends_us[has_published][counts[has_published]++] = us;
            sums_us[has_published] += us;
        }
    }
    size_t count = counts[with_live];
    double *us = ends_us[with_live], middle = median(us, count);
    printf("%s: %zu, median %.0f us, p99 %.0f us, longest %.0f us\n",
           with_live ? "Iterations' ends that publish" : "Iterations' ends without live", count,
           middle, us[count * 99 / 100], us[count - 1]);
    if (with_live)
        printf("Publishing takes %.2f%% of the run, and the file has %.1f MB\n",
               (sums_us[1] - sums_us[0] / (double)counts[0] * (double)count) / 1e4 /
                   (now_s() - start_s),
               (double)st_runtime.live.file->header->size / 1e6);
    steptrace_configure("live", "none");
}

static void iterate(void)
{
    STEPTRACE_ITERATION_BEGIN("loop");
    for (int pair = 0; pair < PAIRS; pair++) {
        STEPTRACE_BEGIN("step");
        BARRIER();
        STEPTRACE_END("step");
    }
    STEPTRACE_ITERATION_END("loop");
}

static void iterate_emptily(void)
{
    STEPTRACE_ITERATION_BEGIN("empty");
    STEPTRACE_ITERATION_END("empty");
}

static void measure_records(int unused)
{
    double ns[4][ROUNDS];
    for (int round = unused; round < 2 * ROUNDS; round++) {
        steptrace_configure("live", round % 2 ? folder : "none");
        ns_per_call(iterate, 50);
        ns[round % 2][round / 2] = ns_per_call(iterate, 500) / PAIRS;
        ns[2 + round % 2][round / 2] = ns_per_call(iterate_emptily, 10000);
    }
    steptrace_configure("live", "none");
    printf("A step takes %.1f ns without live, and %.1f with; an empty iteration %.0f and %.0f\n",
           median(ns[0], ROUNDS), median(ns[1], ROUNDS), median(ns[2], ROUNDS),
           median(ns[3], ROUNDS));
}

static void measure_overlay(int unused)
{
    static steptrace_item items[ROWS + 1];
    double ns[2][ROUNDS];
    for (int round = unused; round < 2 * ROUNDS; round++) {
        double start_s = now_s();
        for (int i = 0; i < 100; i++) {
            STEPTRACE_ITERATION_BEGIN("loop");
            for (int row = 0; row < ROWS; row++) {
                steptrace_begin(names[row]);
                steptrace_pop();
            }
            STEPTRACE_ITERATION_END("loop");
            if (round >= ROUNDS)
                steptrace_last_iteration("loop", NULL, items, ROWS + 1);
        }
        ns[round / ROUNDS][round % ROUNDS] = (now_s() - start_s) * 1e7;
    }
    printf("steptrace_last_iteration adds %.1f us to an iteration of %d rows\n",
           (median(ns[1], ROUNDS) - median(ns[0], ROUNDS)) / 1e3, ROWS);
}

static void die_as_rank(int rank)
{
    char text[16];
    snprintf(text, sizeof text, "%d", rank);
    steptrace_configure("rank", text);
    steptrace_configure("live", folder);
    for (int i = 0; i < 1000 + rank % 7; i++) {
        STEPTRACE_ITERATION_SCOPE("loop");
        for (int row = 0; row < SMALL_ROWS; row++) {
            steptrace_begin(names[row]);
            steptrace_pop();
        }
    }
    publish_everything();
    steptrace_begin(rank == 2 ? "io" : "halo");
}

static void in_child(void (*work)(int), int argument)
{
    if (fork() == 0) {
        steptrace_configure("output", "none");
        work(argument);
        fflush(stdout);
        _exit(0);
    }
    wait(NULL);
}

static bool measure_command(const char *command)
{
    int status = 1;
    double start_s = now_s();
    if (fork() == 0) {
        execl("tools/steptrace", "steptrace", command, folder, "-o", "/dev/null", (char *)NULL);
        _exit(1);
    }
    wait(&status);
    printf("steptrace %s takes %.2f s for %d processes of %d rows\n", command, now_s() - start_s,
           PROCESSES, SMALL_ROWS);
    return status == 0;
}

static int measure_reading(void)
{
    for (int rank = 0; rank < PROCESSES; rank++)
        in_child(die_as_rank, rank);
    bool ok = measure_command("where") && measure_command("report");
    struct st_job job = {0};
    struct st_error error;
    ok &= st_job_read(&job, folder, &error) == 0 && job.count == PROCESSES;
    for (size_t i = 0; i < job.count; i++)
        unlink(job.processes[i].path);
    st_job_free(&job);
    return !ok;
}

int main(int argc, char **argv)
{
    snprintf(folder, sizeof folder, "%s/steptrace-XXXXXX", argc > 1 ? argv[1] : "/dev/shm");
    if (!mkdtemp(folder))
        return 1;
    for (int row = 0; row < ROWS; row++)
        snprintf(names[row], sizeof *names, "s%d", row);
    in_child(measure_pauses, false);
    in_child(measure_pauses, true);
    in_child(measure_records, 0);
    in_child(measure_overlay, 0);
    int status = measure_reading();
    rmdir(folder);
    return status;
}
