/* Black-box tests of the shared library inside difficult programs.
 *
 * A HOST is the main function of such a program. The TEST beside it starts the host as a new
 * process in an empty folder, and looks at what it left. `run HOST [ARGUMENT]` starts one by hand.
 */
#ifndef ST_TESTS_HOST_H
#define ST_TESTS_HOST_H

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/script.h"
#include "support/test.h"

struct host {
    const char *name;
    int (*main)(long argument);
    struct host *next;
};

void host_register(struct host *host);

#define HOST(name)                                               \
    static int name##_main(long);                                \
    __attribute__((constructor)) static void name##_enlist(void) \
    {                                                            \
        static struct host host = {#name, name##_main, NULL};    \
        host_register(&host);                                    \
    }                                                            \
    static int name##_main(long argument __attribute__((unused)))

/* A host's assertion. */
#define require(condition) ((condition) ? (void)0 : host_fail(__FILE__, __LINE__, #condition))
_Noreturn void host_fail(const char *file, int line, const char *condition);

/* The strings live until the test ends. */
struct outcome {
    int status; /* as a shell shows it: 128 + N after signal N */
    const char *out, *err;
};

/* These set STEPTRACE_OUTPUT to `output`, and fail the test if the program hangs. */
struct outcome run_host(const char *name, long argument, const char *output);
struct outcome run_program(const char *path_in_build, const char *argument, const char *output);

#define assert_status(outcome, wanted)                                                  \
    ck_assert_msg((outcome).status == (wanted), "status %d, not %d; it said:\n%.3000s", \
                  (outcome).status, wanted, (outcome).err)

/* Runs a host that must exit with 0 and print nothing on standard error. Returns its run.json. */
const cJSON *run_clean_host(const char *name, long argument);

/* Both results live until the test ends. */
const char *read_text(const char *path);
const cJSON *read_json(const char *path);

/* The files in the test's folder. */
int count_files(void);

int count_occurrences(const char *text, const char *part);

#endif
