/* Fails each allocation in turn. The linker sends our calls here, and cJSON's hook sends its own.
 * Under ASan these tests also show that nothing leaks. */
#include <errno.h>
#include <stdlib.h>

#include "format/format.h"
#include "json/saved.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
void *__real_reallocarray(void *old, size_t count, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *old, size_t size);
void *__wrap_reallocarray(void *old, size_t count, size_t size);

/* The allocation that brings this to 0 fails. */
static _Thread_local long countdown;

static bool fails(void)
{
    if (!countdown || --countdown)
        return false;
    errno = ENOMEM;
    return true;
}

void *__wrap_malloc(size_t size)
{
    return fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
    return fails() ? NULL : __real_realloc(old, size);
}

void *__wrap_reallocarray(void *old, size_t count, size_t size)
{
    return fails() ? NULL : __real_reallocarray(old, count, size);
}

/* Whether the last allocation to fail was reached. Turns failing off. */
static bool was_reached(void)
{
    bool reached = !countdown;
    countdown = 0;
    return reached;
}

/* Small, because the time to fail every allocation is quadratic. */
static steptrace_profile *small_profile(const char *step)
{
    scene_start();
    steptrace_meta("mesh", step);
    steptrace_iteration_begin("loop");
    steptrace_begin_on(step, "liver");
    steptrace_bytes(UINT64_MAX);
    steptrace_set("x", 0.1);
    steptrace_mark(NULL);
    steptrace_end(step);
    steptrace_iteration_end("loop");
    steptrace_profile *profile = snapshot();
    cJSON_InitHooks(&(cJSON_Hooks){__wrap_malloc, free});
    return profile;
}

TEST(printing_fails_rather_than_drop_a_field)
{
    steptrace_profile *profile = MERGED(ST_MERGE_RANKS, small_profile("a"), small_profile("a"));
    const struct st_format *json = st_format_by_name("json", &(struct st_error){0});
    long failures = 0;
    for (bool reached = true; reached; failures++) {
        countdown = failures + 1;
        char *text = st_format_render(json, profile, &(struct st_print_options){0}, NULL);
        reached = was_reached();
        ck_assert_msg(reached == !text, "allocation %ld", failures + 1);
        free(text);
    }
    ck_assert_int_gt(failures, 10); /* only the buffer grows */
}

TEST_LOOP(loading_without_memory_says_so, 3)
{
    const char *text = printed(small_profile("a"), _i == 1 ? "jsonl" : "json");
    if (_i == 2)
        text = lengthened(text, "\"loops\":[");
    const char *wanted = printed(parsed(text), "json");
    long failures = 0;
    for (bool reached = true; reached; failures++) {
        FILE *in = fmemopen((void *)text, strlen(text), "r");
        countdown = failures + 1;
        steptrace_profile *profile = steptrace_profile_read(in);
        reached = was_reached();
        if (profile)
            assert_same_text(printed(kept(profile), "json"), wanted);
        else
            assert_contains(steptrace_error(), "no memory");
        fclose(in);
    }
    ck_assert_int_gt(failures, 100);
}

TEST_LOOP(a_merge_without_memory_changes_nothing, 2)
{
    steptrace_profile *into = small_profile("a"), *from = small_profile("b");
    const char *before = printed(into, "json"), *after = printed(MERGED(_i, into, from), "json");
    long failures = 0;
    for (bool failed = true; failed; failures++) {
        countdown = failures + 1;
        failed = steptrace_profile_merge(into, from, _i) != 0;
        ck_assert(was_reached() == failed);
        assert_same_text(printed(into, "json"), failed ? before : after);
    }
    ck_assert_int_gt(failures, 30);
}
