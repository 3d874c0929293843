/* Kills a writer at random moments, 40 times or as the argument says, and holds what is left to
 * what the writer had done. Every other writer spends nearly all its time publishing. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/job.h"
#include "live/publish.h"

enum { STEPS = 20, CALLS = 4 * STEPS + 2, STEP_NS = 100 };

static uint64_t now_ns = 1;
static _Atomic uint64_t *calls_made;
static char names[STEPS][8];

static uint64_t read_clock(void *unused)
{
    (void)unused;
    return now_ns;
}

/* An iteration is a begin; four calls for each step, which holds one named "leaf"; and an end. */
static void make_call(uint64_t call)
{
    uint64_t at = call % CALLS, part = (at + 3) % 4;
    if (at == 0)
        STEPTRACE_ITERATION_BEGIN("sim");
    else if (at == CALLS - 1)
        STEPTRACE_ITERATION_END("sim");
    else if (part == 0)
        steptrace_begin(names[at / 4]);
    else if (part == 1)
        STEPTRACE_BEGIN("leaf");
    else if (part == 2)
        STEPTRACE_END("leaf");
    else
        steptrace_pop();
    now_ns += part == 1 ? STEP_NS : 0;
}

static void write_for_ever(const char *folder, int variant)
{
    if (variant & 2)
        steptrace_set_clock(read_clock, NULL);
    steptrace_configure("output", "none");
    steptrace_configure("live", folder);
    for (uint64_t call = 0;; call++) {
        make_call(call);
        atomic_store_explicit(calls_made, call + 1, memory_order_release);
        if (variant & 1 && call % ((uint64_t)7 * CALLS) == CALLS - 1)
            publish_everything();
    }
}

static bool is_place_after(const struct st_process *process, uint64_t calls)
{
    const struct st_place *place = process->places;
    uint64_t at = calls % CALLS;
    size_t depth = at == 0 ? 0 : 1 + (size_t[]){0, 1, 2, 1}[(at - 1) % 4];
    return process->place_count == 1 && place->frame_count == depth &&
           (depth ? place->frames[0].iteration == calls / CALLS
                  : place->latest.iteration == calls / CALLS - 1) &&
           (depth < 2 || strcmp(st_process_name(process, place->frames[1].name).text,
                                names[(at - 1) / 4]) == 0) &&
           (depth < 3 || strcmp(st_process_name(process, place->frames[2].name).text, "leaf") == 0);
}

static const char *check_figures(const struct steptrace_profile *profile, bool is_scripted)
{
    const struct st_loop *loop = profile->loop_count ? profile->loops[0] : NULL;
    if (!loop || loop->ended > *calls_made / CALLS + 1)
        return "the loop is missing, or has too many iterations";
    uint64_t iterations = st_loop_iterations(loop);
    if (iterations + 1 != loop->ended || (iterations && loop->row_count != 2 * STEPS + 1))
        return "iterations or rows are missing";
    for (size_t i = 1; i < loop->row_count; i++) {
        const struct st_distribution *calls = &loop->rows[i].figures.call;
        if (calls->count != iterations ||
            (is_scripted && calls->sum != (st_wide)iterations * STEP_NS))
            return "a row is of another moment than its loop";
    }
    for (size_t i = 0; is_scripted && i < loop->sampled_count; i++)
        if (loop->sampled[i].duration_ns != (uint64_t)STEPS * STEP_NS)
            return "a sampled iteration is wrong";
    return NULL;
}

static const char *check(const char *folder, enum st_process_state state, int variant)
{
    static struct st_error error;
    struct st_job job = {0};
    const char *fault = st_job_read(&job, folder, &error) ? error.message : NULL;
    if (!fault && (job.count != 1 || job.processes->state != state))
        fault = "the state is wrong";
    if (!fault && state == ST_DIED && !is_place_after(job.processes, *calls_made) &&
        !is_place_after(job.processes, *calls_made + 1))
        fault = "the place is wrong";
    struct steptrace_profile *profile = fault ? NULL : st_job_profile(&job, NULL, NULL, &error);
    if (!fault)
        fault = profile ? check_figures(profile, variant & 2) : error.message;
    if (state == ST_DIED && job.count)
        unlink(job.processes->path);
    st_profile_free(profile);
    st_job_free(&job);
    return fault;
}

static const char *kill_once(const char *folder, int variant, unsigned delay_us)
{
    *calls_made = 0;
    pid_t writer = fork();
    if (writer < 0)
        return "cannot fork";
    if (!writer)
        write_for_ever(folder, variant);
    while (*calls_made < CALLS) {
        if (waitpid(writer, NULL, WNOHANG))
            return "the writer has ended by itself";
        usleep(100);
    }
    const char *fault = variant & 4 ? check(folder, ST_RUNNING, variant) : NULL;
    usleep(delay_us);
    kill(writer, SIGKILL);
    waitpid(writer, NULL, 0);
    return fault ? fault : check(folder, ST_DIED, variant);
}

int main(int argc, char **argv)
{
    int kills = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 40, faults = 0;
    char folder[] = "live-kills-XXXXXX";
    unsigned seed = 1;
    calls_made =
        mmap(NULL, sizeof *calls_made, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (calls_made == MAP_FAILED || !mkdtemp(folder))
        return 99;
    for (int i = 0; i < STEPS; i++)
        snprintf(names[i], sizeof *names, "s%d", i);
    for (int i = 0; i < kills; i++) {
        const char *fault = kill_once(folder, i % 8, rand_r(&seed) % 20000);
        if (fault)
            printf("kill %d, after %" PRIu64 " calls: %s\n", i, (uint64_t)*calls_made, fault);
        faults += fault != NULL;
    }
    printf("%d writers killed, %d read wrongly\n", kills, faults);
    rmdir(folder);
    return faults > 0;
}
