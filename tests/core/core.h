/* Shorthands for the core's tests. */
#ifndef ST_TESTS_CORE_H
#define ST_TESTS_CORE_H

#include <pthread.h>
#include <stdbool.h>

#include "support/script.h"
#include "support/test.h"

/* Runs the block that follows as `count` iterations, with the variable `i` counting them. */
#define ITERATIONS(i, loop, count)                                          \
    for (int(i) = 0; (i) < (count) && (steptrace_iteration_begin(loop), 1); \
         steptrace_iteration_end(loop), (i)++)

static inline const cJSON *loop_json(const char *name)
{
    return json_at(json_at(script_json(), "loops"), name);
}

/* The loop's rows as "depth:name" and its problems as "kind name xcount @first", a space apart. */
const char *rows_of(const cJSON *loop);
const char *problems_of(const cJSON *loop);

/* A trace as ">begun <ended .marked =set +added". */
const char *records_of(const cJSON *trace);

void run_thread(void *(*work)(void *), void *argument);

/* A thread that lives on, and does one job at a time while the caller waits. NULL ends it. */
void start_pool(void);
void on_pool(void (*job)(void));

/* Moves into an empty directory that is removed at exit, and sends standard error to "stderr". */
void enter_scratch_directory(void);

/* The file's text, or NULL. It lives until the next call. */
const char *file_text(const char *path);
int occurrences(const char *text, const char *part);

/* Runs `program` in a child, to its exit. It reads the environment if this process has not yet. */
void run_to_exit(void (*program)(void));

#endif
