#include <errno.h>
#include <math.h>

#include "json/saved.h"

static double get(const steptrace_profile *profile, steptrace_entry entry, const char *field)
{
    double number;
    ck_assert_msg(steptrace_profile_get(profile, entry, field, &number) == 0, "%s",
                  steptrace_error());
    return number;
}

/* Every figure and text of the JSON object is what the API gives under that name. */
static void assert_fields(const steptrace_profile *profile, steptrace_entry entry,
                          const cJSON *object, const char *prefix)
{
    for (const cJSON *member = object->child; member; member = member->next) {
        const char *field = formatted("%s%s", prefix, member->string);
        if (cJSON_IsObject(member))
            assert_fields(profile, entry, member, formatted("%s.", field));
        else if (cJSON_IsString(member))
            ck_assert_pstr_eq(steptrace_profile_text(profile, entry, field), member->valuestring);
        else if (cJSON_IsNull(member))
            ck_assert_double_nan(get(profile, entry, field));
        else if (!cJSON_IsArray(member))
            ck_assert_double_eq(get(profile, entry, field),
                                cJSON_IsBool(member) ? cJSON_IsTrue(member) : member->valuedouble);
    }
}

static void assert_walk(const steptrace_profile *profile, steptrace_entry owner, const cJSON *array,
                        steptrace_entry (*walk)(const steptrace_profile *, steptrace_entry, size_t))
{
    size_t index = 0;
    for (const cJSON *element = array->child; element; element = element->next)
        assert_fields(profile, walk(profile, owner, index++), element, "");
    ck_assert_uint_eq(walk(profile, owner, index), 0);
}

TEST(the_walk_and_the_getter_give_what_the_json_has)
{
    steptrace_profile *profile =
        MERGED(ST_MERGE_RANKS, kept(scene_rich(1, 10)), kept(scene_rich(2, 7)));
    ck_assert(
        st_problems_add(&profile->problems, &(struct st_problem){ST_PROBLEM_LIMIT, .count = 2}));
    const cJSON *json = json_parse(printed(profile, "jsonl"));
    steptrace_entry run = steptrace_profile_run(profile);
    assert_fields(profile, run, json_at(json, "run"), "");
    assert_walk(profile, run, json_at(json, "problems"), steptrace_profile_problem);

    size_t index = 0;
    for (const cJSON *stated = json_at(json, "loops")->child; stated; stated = stated->next) {
        steptrace_entry loop = steptrace_profile_loop(profile, index++);
        assert_fields(profile, loop, stated, "");
        assert_walk(profile, loop, json_at(stated, "steps"), steptrace_profile_row);
        assert_walk(profile, loop, json_at(stated, "values"), steptrace_profile_value);
        assert_walk(profile, loop, json_at(stated, "problems"), steptrace_profile_problem);
    }
    ck_assert_uint_eq(index, 3);
    ck_assert_uint_eq(steptrace_profile_loop(profile, index), 0);
}

static steptrace_profile *small_run(void)
{
    scene_start();
    scene_step("load", 3);
    steptrace_iteration_begin("program");
    steptrace_mark("a");
    steptrace_begin("a");
    scene_step("b", 5);
    steptrace_end("a");
    scene_step("a/b", 7);
    scene_step("\xff", 11);
    steptrace_set("x", 2.5);
    steptrace_iteration_end("program");
    return snapshot();
}

static double total_at(const steptrace_profile *profile, const char *loop, const char *const *path,
                       size_t depth)
{
    steptrace_entry row = steptrace_profile_find_row(
        profile, steptrace_profile_find_loop(profile, loop), path, depth);
    return get(profile, row, "total_ns");
}

TEST(rows_are_found_by_path)
{
    steptrace_profile *profile = small_run();
    ck_assert_double_eq(total_at(profile, "program", NULL, 0), 23);
    ck_assert_double_eq(total_at(profile, "program", (const char *[]){"a"}, 1), 5);
    ck_assert_double_eq(total_at(profile, "program", (const char *[]){"a", "b"}, 2), 5);
    ck_assert_double_eq(total_at(profile, "program", (const char *[]){"a/b"}, 1), 7);
    ck_assert_double_eq(total_at(profile, "program", (const char *[]){"\xff"}, 1), 11);
    ck_assert_double_eq(total_at(profile, NULL, (const char *[]){"load"}, 1), 3);
}

TEST(values_are_found_by_name)
{
    steptrace_profile *profile = small_run();
    steptrace_entry loop = steptrace_profile_find_loop(profile, "program");
    ck_assert_double_eq(get(profile, steptrace_profile_find_value(profile, loop, "x"), "mean"),
                        2.5);
}

#define assert_fails(failed, code, message)          \
    do {                                             \
        errno = 0;                                   \
        bool has_failed = (failed);                  \
        int got = errno;                             \
        ck_assert_msg(has_failed, "%s", #failed);    \
        ck_assert_int_eq(got, code);                 \
        assert_contains(steptrace_error(), message); \
    } while (0)

TEST(what_is_not_there_is_named)
{
    steptrace_profile *profile = small_run();
    steptrace_entry loop = steptrace_profile_find_loop(profile, "program");
    steptrace_entry root = steptrace_profile_row(profile, loop, 0);
    double number = 0;
    assert_fails(!steptrace_profile_find_loop(profile, "other"), ENOENT, "other");
    assert_fails(!steptrace_profile_find_row(profile, loop, (const char *[]){"a", "c"}, 2), ENOENT,
                 "\"c\"");
    assert_fails(!steptrace_profile_find_value(profile, loop, "y"), ENOENT, "\"y\"");
    assert_fails(steptrace_profile_get(profile, root, "gpu.total_ns", &number), ENOENT,
                 "gpu.total_ns");
    ck_assert_double_nan(number);
    assert_fails(steptrace_profile_get(profile, root, "call_ns", &number), ENOENT, "call_ns");
    assert_fails(steptrace_profile_get(profile, root, "name", &number), EINVAL, "is a text");
    assert_fails(!steptrace_profile_text(profile, root, "calls"), EINVAL, "is a number");
    assert_fails(!steptrace_profile_load("no/such.json"), ENOENT, "no/such.json");
    assert_fails(steptrace_profile_write(profile, "xml", stdout), EINVAL, "unknown format");
}

TEST(null_arguments_and_stray_entries_are_errors)
{
    steptrace_profile *profile = small_run();
    double number;
    assert_fails(!steptrace_profile_load(NULL), EINVAL, "NULL");
    assert_fails(!steptrace_profile_read(NULL), EINVAL, "NULL");
    assert_fails(steptrace_profile_merge(profile, NULL, STEPTRACE_MERGE_RUNS), EINVAL, "NULL");
    assert_fails(steptrace_profile_merge(profile, profile, 7), EINVAL, "not 7");
    assert_fails(steptrace_profile_write(NULL, "json", stdout), EINVAL, "profile is NULL");
    assert_fails(steptrace_profile_get(profile, steptrace_profile_run(profile), NULL, &number),
                 EINVAL, "NULL");
    assert_fails(steptrace_profile_get(NULL, steptrace_profile_run(profile), "sources", &number),
                 EINVAL, "no such entry");
    assert_fails(steptrace_profile_get(profile, 0, "calls", &number), EINVAL, "no such entry");
    assert_fails(steptrace_profile_get(profile, UINT64_MAX, "calls", &number), EINVAL,
                 "no such entry");
    assert_fails(!steptrace_profile_find_row(NULL, 0, NULL, 3), ENOENT, "row");
    ck_assert_uint_eq(steptrace_profile_row(profile, 0, 0), 0);
    ck_assert_uint_eq(steptrace_profile_loop(profile, SIZE_MAX), 0);
    steptrace_profile_free(NULL);
}

TEST(a_snapshot_is_written_read_and_merged)
{
    steptrace_profile *profile = small_run();
    FILE *file = tmpfile();
    ck_assert_int_eq(steptrace_profile_write(profile, " JSON ", file), 0);
    rewind(file);
    steptrace_profile *loaded = kept(steptrace_profile_read(file));
    fclose(file);
    ck_assert_int_eq(steptrace_profile_merge(profile, loaded, STEPTRACE_MERGE_RUNS), 0);
    ck_assert_int_eq(steptrace_profile_merge(profile, profile, STEPTRACE_MERGE_RUNS), 0);
    ck_assert_double_eq(get(profile, steptrace_profile_run(profile), "sources"), 4);
    ck_assert_double_eq(total_at(profile, "program", NULL, 0), 4 * 23);
}
