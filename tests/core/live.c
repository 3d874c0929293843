#include <unistd.h>

#include "core/core.h"
#include "format/format.h"
#include "live/job.h"
#include "live/publish.h"

static const cJSON *live_json(void)
{
    struct st_job job = {0};
    struct st_error error;
    ck_assert_int_eq(st_job_read(&job, "live", &error), 0);
    struct steptrace_profile *profile = st_job_profile(&job, NULL, NULL, &error);
    ck_assert_msg(profile, "%s", error.message);
    size_t size;
    char *text = st_format_render(st_format_by_name("json", &error), profile,
                                  &(struct st_print_options){0}, &size);
    const cJSON *json = json_parse(text);
    free(text);
    st_profile_free(profile);
    st_job_free(&job);
    return json;
}

static void start_live(void)
{
    enter_scratch_directory();
    script_start(1);
    ck_assert_int_eq(steptrace_configure("live", "live"), 0);
}

static steptrace_parent parent;

static void do_task(void)
{
    steptrace_begin_under(parent, "task");
    script_now += 300;
    steptrace_end("task");
}

static void run_varied(int iterations)
{
    ITERATIONS (i, "sim", iterations) {
        steptrace_begin("solve");
        ITERATIONS (k, "inner", 1 + i % 3)
            script_step("sweep", 20000 + 7 * k);
        parent = steptrace_here();
        on_pool(do_task);
        steptrace_bytes(i);
        steptrace_end("solve");
        script_step("io", i % 97 == 50 || (i > 600 && i < 620) ? 900000 : 1000 + i % 11);
        if (i % 100 == 0)
            script_step("checkpoint", 30000000);
        if (i == 9)
            steptrace_end("never begun");
        steptrace_mark("tick");
        steptrace_set("energy", i == 650 ? NAN : -1.0 / (i + 1));
    }
}

static void assert_same(const cJSON *live, const cJSON *own)
{
    ck_assert_int_eq(cJSON_GetArraySize(live), cJSON_GetArraySize(own));
    for (const cJSON *field = own->child; field; field = field->next)
        ck_assert_msg(strcmp(field->string, "traces") == 0 ||
                          cJSON_Compare(field, json_at(live, field->string), true),
                      "%s differs in the loop %s", field->string, json_string(own, "name"));
}

TEST_LOOP(a_live_file_that_has_caught_up_holds_the_profile_but_for_traces, 2)
{
    start_live();
    start_pool();
    steptrace_configure("budget", "sim=500us");
    steptrace_configure("first_iteration", "7");
    steptrace_configure("interval", _i ? "150" : "none");
    steptrace_begin("main");
    steptrace_set("cells", 12);
    run_varied(700);
    publish_everything();
    const cJSON *live = json_at(live_json(), "loops"), *own = json_at(script_json(), "loops");
    ck_assert_int_eq(cJSON_GetArraySize(live), 3);
    for (int i = 0; i < 3; i++)
        assert_same(cJSON_GetArrayItem(live, i), cJSON_GetArrayItem(own, i));
    on_pool(NULL);
}

TEST(a_reset_leaves_nothing_of_the_earlier_run_in_the_live_file)
{
    start_live();
    ITERATIONS (i, "old", 50)
        script_step("gone", 5);
    publish_everything();
    steptrace_reset();
    ITERATIONS (i, "new", 1)
        script_step("here", 5);
    publish_everything();
    const cJSON *json = live_json();
    ck_assert_int_eq(json_count(json, "loops"), 1);
    assert_number(json, "loops/new/warmup_ns", 5);
}

static void *run_loop(void *unused)
{
    ITERATIONS (i, "sim", 2000) {
        script_step("work", 10);
        if (i % 200 == 0)
            st_runtime.live.due_ns = 0;
    }
    return unused;
}

TEST(threads_come_and_go_while_the_live_file_is_written_and_replaced)
{
    start_live();
    for (int round = 0; round < 4; round++) {
        pthread_t threads[3];
        for (int i = 0; i < 3; i++)
            pthread_create(&threads[i], NULL, run_loop, NULL);
        if (round == 1) {
            steptrace_configure("live", "none");
            steptrace_configure("live", "live");
        }
        for (int i = 0; i < 3; i++)
            pthread_join(threads[i], NULL);
    }
    publish_everything();
    assert_number(live_json(), "loops/sim/steps/work/total_ns", 10 * (4 * 3 * 2000 - 1));
    ck_assert_uint_le(st_runtime.live.file->header->thread_count, 3);
}

TEST(a_descriptor_that_the_host_has_reused_is_left_alone)
{
    start_live();
    FILE *own = fopen("own", "w");
    int fd = st_runtime.live.file->fd;
    dup2(fileno(own), fd);
    ITERATIONS (i, "sim", 3)
        script_step("work", 10);
    publish_everything();
    assert_number(live_json(), "loops/sim/iterations", 2);
    ck_assert_int_eq(lseek(fd, 0, SEEK_END), 0);
    fclose(own);
}
