/* Hosts that load and unload the library with a plugin. */
#include "host/host.h"

static const cJSON *run_loader(const char *threads)
{
    setenv("STEPTRACE_WARMUP", "0", 1);
    struct outcome outcome = run_program("tests/host/loader", threads, "json");
    assert_status(outcome, 0);
    ck_assert_str_eq(outcome.out, "unloaded\n");
    return json_at(json_parse(outcome.err), "loops/plugin loop");
}

TEST(literals_outlive_their_plugin)
{
    const cJSON *loop = run_loader("1");
    assert_number(loop, "steps/plugin step/calls", 10);
    assert_number(loop, "values/plugin value/total", 30);
    assert_string(loop, "traces/last/records/plugin mark/object", "plugin object");
}

TEST(several_loaders_at_once_make_one_run)
{
    const cJSON *loop = run_loader("8");
    assert_number(loop, "iterations", 80);
    assert_number(loop, "steps/plugin step/calls", 80);
}
