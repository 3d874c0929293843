/* Drives the public API under a scripted clock. Results are freed when the test's process exits. */
#ifndef ST_TESTS_SCRIPT_H
#define ST_TESTS_SCRIPT_H

#include <cJSON.h>
#include <steptrace.h>

/* The clock. Each thread has its own, starting at 0. */
extern _Thread_local uint64_t script_now;

/* Installs the clock, sets `warmup` and turns the report at exit off. */
void script_start(int warmup);

/* A step with no children that takes `ns`. */
void script_step(const char *name, uint64_t ns);

/* The run so far. */
const char *script_report(const char *format);
const cJSON *script_json(void);

const cJSON *json_parse(const char *text);

/* Follows a path such as "loops/animate/steps/1/call_ns/min". In an array, a number is an index
 * and any other word is an element's `name`. json_find gives NULL where the others fail the test.
 */
const cJSON *json_find(const cJSON *json, const char *path);
const cJSON *json_at(const cJSON *json, const char *path);
double json_number(const cJSON *json, const char *path);
const char *json_string(const cJSON *json, const char *path);
int json_count(const cJSON *json, const char *path);

#define assert_number(json, path, wanted) ck_assert_double_eq(json_number(json, path), wanted)
#define assert_string(json, path, wanted) ck_assert_str_eq(json_string(json, path), wanted)

#endif
