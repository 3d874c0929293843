#include "host/workload.h"

#include <float.h>
#include <math.h>
#include <pthread.h>

#include "host/host.h"
#include "host/spy.h"

const char *const formats[FORMAT_COUNT] = {ST_FORMATS(ST_FORMAT_NAME)};

const char *every_output(void)
{
    static char list[512];
    int used = 0;
    for (int i = 0; i < FORMAT_COUNT; i++)
        used += sprintf(list + used, "%s%s:%s", i ? "," : "", formats[i], formats[i]);
    return list;
}

static uint64_t read_clock(void *unused)
{
    (void)unused;
    return script_now;
}

void use_scripted_clock(void)
{
    steptrace_set_clock(read_clock, NULL);
}

void plain_iterations(long count)
{
    for (long i = 0; i < count; i++) {
        STEPTRACE_ITERATION_SCOPE("animate");
        STEPTRACE_SCOPE("solve");
        script_now += 1000;
    }
}

void fill_the_programs_trace(void)
{
    for (int i = 0; i < 65536; i++)
        STEPTRACE_MARK("filler");
    free(report_text("folded"));
}

struct start {
    void *(*function)(void *), *argument;
    spy_permission *may_allocate;
};

static void *start_thread(void *argument)
{
    const struct start *start = argument;
    spy_ask_before_allocating(start->may_allocate);
    return start->function(start->argument);
}

/* Starting the thread is not under test, so none of its allocations fails. */
void on_thread(void *(*function)(void *), void *argument)
{
    struct start start = {function, argument, spy_ask_before_allocating(NULL)};
    pthread_t thread;
    require(pthread_create(&thread, NULL, start_thread, &start) == 0);
    require(pthread_join(thread, NULL) == 0);
}

struct job {
    steptrace_parent parent;
    uint64_t start;
};

static void *work(void *argument)
{
    const struct job *job = argument;
    script_now = job->start;
    steptrace_begin_under(job->parent, "kernel");
    script_now += 12345;
    STEPTRACE_ADD("cells", 2.5);
    steptrace_end("kernel");
    return NULL;
}

static void varied_steps(int i)
{
    int contacts = 10 + i * 7 % 13;
    steptrace_begin_on("collide", "liver");
    script_now += 1500 + 3100 * contacts;
    STEPTRACE_SET("contacts", contacts);
    STEPTRACE_BYTES(1234567);
    STEPTRACE_NEXT("collide", "solve");
    on_thread(work, &(struct job){steptrace_here(), script_now});
    script_now += i == 17 ? 43210987 : 1234567 + 10 * i;
    steptrace_add_time("transfer", 4321);
    STEPTRACE_END("solve");

    script_step("instant", 0);
    STEPTRACE_MARK("output");
    STEPTRACE_ITERATION_SCOPE("newton");
    script_step("größe", 777);
}

void varied_iterations(int count)
{
    static const double extremes[] = {DBL_MAX, -DBL_MAX, DBL_TRUE_MIN, INFINITY, NAN, -0.0};
    script_step("set-up", 2500000);
    for (int i = 0; i < count; i++) {
        STEPTRACE_ITERATION_SCOPE("animate");
        varied_steps(i);
        STEPTRACE_SET("extreme", extremes[i % 6]);
        STEPTRACE_ADD("extreme", extremes[i / 6 % 6]);
        STEPTRACE_SET("never finite", NAN);
        STEPTRACE_SET("zero", 0);
        if (i == 2) {
            STEPTRACE_END("stray");
            STEPTRACE_BEGIN("left open");
        }
    }
    for (int i = 0; i < 3; i++) {
        STEPTRACE_ITERATION_SCOPE("takes no time");
    }
    STEPTRACE_ITERATION_SCOPE("only warm-up");
}

char *report_text(const char *format)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    require(out && steptrace_write(format, out) == 0 && fclose(out) == 0);
    return text;
}
