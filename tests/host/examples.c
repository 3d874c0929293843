/* Brief runs of the programs in examples/. */
#include "host/host.h"

static const cJSON *run_example(const char *path, const char *argument)
{
    struct outcome outcome = run_program(path, argument, "json");
    assert_status(outcome, 0);
    const cJSON *loop = json_at(json_parse(outcome.err), "loops/0");
    ck_assert_int_eq(json_count(loop, "problems"), 0);
    return loop;
}

TEST(the_first_example_times_its_steps)
{
    const cJSON *loop = run_example("examples/first", NULL);
    assert_number(loop, "steps/accelerate/calls", 199);
    assert_number(loop, "steps/move/calls", 199);
    assert_number(loop, "values/speed/samples", 199);
}

TEST(the_demo_collides_solves_and_saves)
{
    const cJSON *loop = run_example("examples/demo/settle", "300");
    assert_number(loop, "iterations", 299);
    assert_number(loop, "steps/narrow phase/calls", 299);
    assert_number(loop, "steps/checkpoint/calls", 1);
    assert_number(loop, "steps/sweep/calls", json_number(loop, "values/sweeps/total"));
    ck_assert_double_gt(json_number(loop, "values/sweeps/stddev"), 1);
}

TEST(the_demo_computes_the_same_without_its_annotations)
{
    struct outcome timed = run_program("examples/demo/settle", "300", "none");
    struct outcome bare = run_program("examples/demo/settle-bare", "300", "table");
    assert_contains(timed.out, "900 grains");
    ck_assert_str_eq(timed.out, bare.out);
    ck_assert_str_eq(bare.err, "");
}

TEST_LOOP(the_demo_refuses_a_bad_count, 4)
{
    static const char *const counts[] = {"0", "", "12x", "99999999999999999999"};
    struct outcome outcome = run_program("examples/demo/settle", counts[_i], "table");
    assert_status(outcome, 2);
    assert_contains(outcome.err, "usage: settle");
}

#ifdef HAVE_OPENMP
TEST(the_openmp_example_puts_its_workers_under_their_parent)
{
    setenv("OMP_NUM_THREADS", "3", 1);
    setenv("OMP_WAIT_POLICY", "passive", 1);
    const cJSON *steps = json_at(run_example("examples/openmp", NULL), "steps");
    assert_number(steps, "pairs/parent", json_number(steps, "potential/id"));
    assert_number(steps, "pairs/calls", 3 * 19);
    assert_number(steps, "pairs/threads/count", 3);
}
#endif
