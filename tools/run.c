#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arguments.h"
#include "base/array.h"
#include "base/environment.h"
#include "base/keyword.h"
#include "child.h"
#include "commands.h"
#include "connector.h"
#include "perf/event.h"
#include "perf/symbols.h"
#include "preload.h"
#include "receipt.h"
#include "sampling.h"

static const char help[] =
    "Usage: steptrace run [--iteration NAME] [--measure LIST] [--mpi] [--live DIR] [-o OUTPUT]\n"
    "                     -- PROGRAM [ARGUMENT...]\n"
    "Profiles an unmodified program that uses Kokkos, NVTX or optional annotations, and exits as\n"
    "the program does.\n\n"
    "      --iteration NAME    an iteration begins each time this range, kernel or mark does;\n"
    "                          without it, report the whole run and suggest names\n"
    "      --measure LIST      as in STEPTRACE_MEASURE; with samples, any program gets a report\n"
    "                          of its functions, also one that uses none of those\n"
    "      --mpi               record MPI calls as waiting steps, and merge the ranks' reports in\n"
    "                          MPI_Finalize; --iteration may name a call, such as MPI_Allreduce\n"
    "      --live DIR          publish the run in DIR as it goes, for steptrace top and where\n"
    "  -o, --output OUTPUT     formats and files, as in STEPTRACE_OUTPUT: table,run.json\n"
    "                          (default: a table on standard error)\n"
    "  -h, --help              show this text\n\n"
    "STEPTRACE_KOKKOS_FENCE=on makes Kokkos wait for each kernel, so that GPU time shows.\n";

static const char no_event[] =
    "no Kokkos or NVTX event arrived, and no annotation, so none was recorded. It may be that\n"
    "  - the program has none (--measure samples shows its functions), or ended before its\n"
    "    first range or kernel\n"
    "  - it was built with NVTX_DISABLE, without Kokkos_ENABLE_LIBDL, or fully static\n"
    "  - it uses MPI, which needs --mpi and MPI's shared library\n"
    "  - a script, container or launcher dropped the environment: put steptrace run inside it"
#ifndef HAVE_NVTX
    "\n  - it uses NVTX, which this steptrace was built without"
#endif
    ;

/* Kokkos 3 reads only the second. Kokkos 4 reads both, and stops if they differ. */
static const char *const tool_variables[] = {
    "KOKKOS_TOOLS_LIBS",
    "KOKKOS_PROFILE_LIBRARY",
#ifdef HAVE_NVTX
    "NVTX_INJECTION64_PATH",
#endif
};

enum { ITERATION = 256, MEASURE, MPI, LIVE };

struct request {
    const char *iteration, *measure, *output, *live;
    char **program; /* ends with NULL */
    size_t word_count;
    bool mpi;
};

static bool take(void *context, int code, char *text)
{
    struct request *request = context;
    if (code == ST_ARGUMENT_FILE) {
        request->program[request->word_count++] = text;
    } else if (code == MPI) {
        request->mpi = true;
    } else if (!*text) {
        st_complain("%s must not be empty", code == ITERATION ? "--iteration"
                                            : code == MEASURE ? "--measure"
                                            : code == LIVE    ? "--live"
                                                              : "-o");
        return false;
    } else if (code == ITERATION) {
        request->iteration = text;
    } else if (code == MEASURE) {
        request->measure = text;
    } else if (code == LIVE) {
        request->live = text;
    } else {
        request->output = text;
    }
    return true;
}

/* A NULL value leaves the variable as it is. */
static bool set(const char *variable, const char *value)
{
    return !value || setenv(variable, value, 1) == 0;
}

static bool name_as_tool(const struct st_connector *connector)
{
    for (size_t i = 0; i < ST_COUNT(tool_variables); i++) {
        const char *other = getenv(tool_variables[i]);
        if (other && *other && !strstr(other, ST_CONNECTOR_FILE)) {
            struct st_error note;
            st_fail(&note, 0,
                    "replacing %s=%.300s for this run: a program loads only one such tool",
                    tool_variables[i], other);
            connector->warn(note.message);
        }
        if (!set(tool_variables[i], connector->path))
            return false;
    }
    return true;
}

static bool set_environment(const struct request *request, const struct st_connector *connector)
{
    char *directory = getcwd(NULL, 0);
    bool done = name_as_tool(connector) && set(ST_RUN_LIBRARY, connector->path) &&
                set(ST_RUN_ITERATION, request->iteration) &&
                set("STEPTRACE_MEASURE", request->measure) &&
                set("STEPTRACE_OUTPUT", request->output) && set("STEPTRACE_LIVE", request->live) &&
                (!(getenv("STEPTRACE_OUTPUT") || getenv("STEPTRACE_LIVE")) ||
                 set(ST_RUN_DIRECTORY, directory));
    free(directory);
    return done;
}

static void warn_of_unfinished(const struct st_connector *connector, size_t count)
{
    struct st_error note;
    st_fail(&note, 0,
            "%zu process%s recorded work and wrote no last report: a process that is killed, or "
            "leaves by exec or by _exit as Python's multiprocessing workers do, cannot. With "
            "-o 'run-%%p.json' and STEPTRACE_INTERVAL=1s each reports as it runs",
            count, count == 1 ? "" : "es");
    connector->warn(note.message);
}

static bool wants_samples(void)
{
    const char *setting = getenv("STEPTRACE_MEASURE");
    char *copy = strdup(setting ? setting : ""), *rest = copy, *item = NULL;
    while (rest && (item = st_next_item(&rest)) && !st_same_keyword(item, "samples"))
        item = NULL;
    bool found = item != NULL;
    free(copy);
    return found;
}

struct watch {
    char *receipt;
    struct st_outside *outside; /* or NULL */
};

/* A program that records takes its own samples, and knows their steps. */
static bool tend(void *argument)
{
    struct watch *watch = argument;
    if (watch->outside && st_receipt_has_event(watch->receipt)) {
        st_outside_free(watch->outside);
        watch->outside = NULL;
    }
    if (watch->outside)
        st_outside_poll(watch->outside);
    return watch->outside != NULL;
}

static void say_why_not(const struct st_connector *connector, const char *what, const char *why)
{
    struct st_error note;
    if (why && st_fail(&note, 0, "%s: %s", what, why))
        connector->warn(note.message);
}

static int launch(char **program, const struct st_connector *connector)
{
    bool samples = wants_samples();
    struct watch watch = {.receipt = st_receipt_open()};
    watch.outside = samples ? st_outside_start() : NULL;
    const char *refusal = samples && !watch.outside ? st_perf_refusal(errno) : NULL;
    int status = st_child_run(program, tend, &watch), code = errno;
    bool has_samples = status >= 0 && tend(&watch);
    struct st_receipt receipt = st_receipt_close(watch.receipt);
    if (has_samples) {
        say_why_not(connector, "samples will show libraries, and no functions", st_symbols_load());
        st_connector_report(connector, st_outside_finish(watch.outside, program[0]));
    }
    st_outside_free(watch.outside);

    if (status < 0)
        return st_complain("cannot run \"%s\": %s", program[0], strerror(code));
    if (has_samples)
        return st_child_mirror(status);
    if (receipt.no_event_arrived && refusal)
        say_why_not(connector, "not measuring samples", refusal);
    else if (receipt.no_event_arrived)
        connector->warn(no_event);
    else if (WIFSIGNALED(status) && getenv("STEPTRACE_LIVE"))
        connector->warn(
            "a signal ended the program; steptrace where and report read its live folder");
    else if (WIFSIGNALED(status))
        connector->warn("a signal ended the program before its last report; with "
                        "STEPTRACE_INTERVAL=60s it reports as it runs");
    else if (receipt.unfinished_processes)
        warn_of_unfinished(connector, receipt.unfinished_processes);
    return st_child_mirror(status);
}

static int run(const struct request *request)
{
    if (!request->word_count)
        return st_complain("no program to run; try steptrace run --help");
    struct st_connector connector;
    int status;
    if (!st_connector_load(&connector) || (request->mpi && !st_preload_pmpi(&connector)))
        status = ST_EXIT_ERROR;
    else if (request->output && !st_connector_accepts_output(&connector, request->output))
        status = st_complain("the program was not started, because -o cannot be used as it is");
    else if (!set_environment(request, &connector))
        status = st_complain("out of memory");
    else
        status = launch(request->program, &connector);
    free(connector.path);
    return status;
}

int st_command_run(int argc, char **argv)
{
    static const struct option options[] = {
        {"iteration", required_argument, NULL, ITERATION},
        {"measure", required_argument, NULL, MEASURE},
        {"mpi", no_argument, NULL, MPI},
        {"live", required_argument, NULL, LIVE},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    /* With "+", options end at the program's name, so that it keeps its own. */
    static const struct st_syntax syntax = {help, "+:ho:", options, take};
    struct request request = {.program = calloc(argc, sizeof *request.program)};
    int status = request.program ? st_read_arguments(&syntax, argc, argv, &request)
                                 : st_complain("out of memory");
    if (status == ST_ARGUMENTS_GOOD)
        status = run(&request);
    free(request.program);
    return status;
}
