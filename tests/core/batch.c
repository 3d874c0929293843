/* Iterations that are processed in batches give what they give record by record. */
#include "process/batch.h"
#include "core/core.h"
#include "core/events.h"
#include "runtime/recorder.h"

static struct event events[MOST_EVENTS];

static const char *loops_with(const struct st_column_kernels *kernels, size_t count)
{
    steptrace_reset();
    st_runtime.ledger.rules.kernels = kernels;
    events_play(events, count / 2);
    script_report("flat");
    events_play(events + count / 2, count - count / 2);
    return strstr(script_report("json"), "\"loops\"");
}

TEST_LOOP(batches_change_no_byte_of_the_json, 6)
{
    script_start(_i % 3);
    for (int seed = 10 * _i; seed < 10 * _i + 10; seed++) {
        size_t count = events_generate(seed, events);
        const char *plain = loops_with(NULL, count);
        ck_assert_msg(strcmp(loops_with(&st_portable_kernels, count), plain) == 0,
                      "seed %d, portable", seed);
        ck_assert_msg(strcmp(loops_with(st_column_kernels(), count), plain) == 0,
                      "seed %d, this CPU's", seed);
    }
}

TEST(a_steady_loop_is_batched_and_a_rare_step_does_not_undo_that)
{
    script_start(1);
    ITERATIONS (i, "sim", 44) {
        script_step("solve", 10);
        if (i == 40)
            script_step("save", 10);
    }
    struct st_processor *processor = &st_thread.recorder->processor;
    const struct st_lane *lane =
        st_processor_lane(processor, st_names_find(&st_runtime.names, "sim"), ST_LANE_OWN);
    ck_assert_uint_eq(lane->batch->columns.count, 3);
}

/* Counters tick faster than nanoseconds on x86, and slower on many Arm machines. */
TEST_LOOP(batches_convert_ticks_at_any_rate, 3)
{
    static const uint64_t rates[] = {ST_RATE_ONE / 4, ST_RATE_ONE * 5 / 4, ST_RATE_ONE * 40};
    script_start(1);
    st_runtime.clock.rate = rates[_i];
    ITERATIONS (i, "sim", 41)
        script_step("solve", 4000);
    assert_number(loop_json("sim"), "steps/solve/total_ns", 40.0 * 4000 * rates[_i] / ST_RATE_ONE);
}
