/* Profiles and texts for the JSON tests. All results are freed when the test's process exits. */
#ifndef ST_TESTS_JSON_SAVED_H
#define ST_TESTS_JSON_SAVED_H

#include "profile/merge.h"
#include "support/script.h"
#include "support/test.h"
#include "json/read.h"
#include "json/scene.h"

/* Each fails the test where it has no result. */
steptrace_profile *kept(steptrace_profile *profile);
steptrace_profile *snapshot(void);
steptrace_profile *parsed(const char *text);
steptrace_profile *reloaded(const steptrace_profile *profile);
const char *printed(const steptrace_profile *profile, const char *format);
const cJSON *as_json(const steptrace_profile *profile);
const char *formatted(const char *format, ...) ST_PRINTF(1);

/* The text of tests/fixtures/NAME-1.0.json. */
const char *fixture(const char *name);

/* A new merge of the profiles, from left to right. */
steptrace_profile *merged(enum st_merge mode, steptrace_profile *const *inputs, size_t count);
#define MERGED(mode, ...)                              \
    merged(mode, (steptrace_profile *[]){__VA_ARGS__}, \
           sizeof((steptrace_profile *[]){__VA_ARGS__}) / sizeof(steptrace_profile *))

/* The text with each ' as ", so that JSON is readable in C. */
const char *quoted(const char *text);

/* The text with so many blanks after each `opening` that the reader takes it in parts. */
const char *lengthened(const char *text, const char *opening);

/* The reader's message for a text that it must refuse. */
const char *refusal(const char *text, size_t size);

void assert_same_text(const char *got, const char *wanted);
void assert_same_in_every_format(const steptrace_profile *got, const steptrace_profile *wanted);

#define assert_null(json, path) \
    ck_assert_msg(cJSON_IsNull(json_at(json, path)), "%s is not null", path)
#define assert_absent(json, path) ck_assert_msg(!json_find(json, path), "%s is there", path)

#endif
