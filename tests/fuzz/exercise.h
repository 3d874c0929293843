/* What the fuzzers do with a profile that has loaded. */
#ifndef ST_TESTS_FUZZ_EXERCISE_H
#define ST_TESTS_FUZZ_EXERCISE_H

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "format/diff.h"
#include "format/explain_json.h"
#include "profile/merge.h"
#include "json/read.h"

static inline void need(bool met, const char *what)
{
    if (met)
        return;
    fprintf(stderr, "fuzzer: %s\n", what);
    abort();
}

static inline void print_all(const struct steptrace_profile *profile, bool reload)
{
    for (const struct st_format *format = st_formats; format < st_formats + ST_FORMAT_COUNT;
         format++) {
        size_t size;
        char *text = st_format_render(format, profile, &(struct st_print_options){0}, &size);
        need(text, format->name);
        if (reload && strcmp(format->name, "json") == 0) {
            struct st_error error;
            struct steptrace_profile *again = st_read_profile(text, size, &error);
            need(again, error.message);
            st_profile_free(again);
        }
        free(text);
    }
}

static inline void analyse(struct steptrace_profile *old, struct steptrace_profile *new)
{
    struct st_buffer out = {0};
    const struct st_print_options options = {.colour = true};
    need(st_print_explain_json(&out, new, &options), "cannot explain");

    struct steptrace_profile *repeats[] = {old, new};
    for (size_t count = 1; count <= ST_COUNT(repeats); count++) {
        struct st_runs runs[ST_SIDES] = {{repeats, count}, {repeats + 2 - count, count}};
        struct st_comparison comparison;
        need(st_compare(runs, &(struct st_compare_options){0.05, .min_share = 0.01}, &comparison),
             "cannot compare");
        for (int format = 0; format < ST_DIFF_FORMATS; format++)
            need(st_print_diff(&out, &comparison, format, &options), "cannot print a comparison");
        st_comparison_free(&comparison);
    }
    free(st_buffer_take(&out, NULL));
}

static inline void merge_twice(struct steptrace_profile *profile, enum st_merge mode)
{
    struct st_error error;
    struct steptrace_profile *all = st_profile_new();
    need(all, "no memory");
    if (!st_profile_merge(all, profile, mode, &error) &&
        !st_profile_merge(all, all, mode, &error)) {
        print_all(all, false);
        analyse(profile, all);
    }
    st_profile_free(all);
}

#endif
