/* The short way through the fold gives what the long way does. */
#include "core/core.h"
#include "core/events.h"
#include "runtime/recorder.h"

static struct event events[MOST_EVENTS];

static const char *loops_after(size_t count, uint64_t rate, bool long_way_only)
{
    steptrace_reset();
    st_runtime.clock.rate = rate;
    st_runtime.run_state.rules.long_way_only = long_way_only;
    events_play(events, count / 2);
    script_report("flat");
    events_play(events + count / 2, count - count / 2);
    return strstr(script_report("json"), "\"loops\"");
}

TEST_LOOP(the_short_way_changes_no_byte_of_the_json, 6)
{
    script_start(_i % 3);
    start_pool();
    for (int seed = 10 * _i; seed < 10 * _i + 10; seed++) {
        size_t count = events_generate(seed, events);
        const char *wanted = loops_after(count, events_rate(seed), true);
        ck_assert_msg(strcmp(loops_after(count, events_rate(seed), false), wanted) == 0, "seed %d",
                      seed);
    }
    on_pool(NULL);
}

static void tick(void)
{
    static uint64_t draws;
    draws = script_now ? draws + 1 : 0;
    uint64_t roll = st_sample_key(draws) % 1000;
    script_now += 1 + (roll < 3 ? 30000000 : roll);
}

static void round_of(int kind, steptrace_parent parent, int length)
{
    tick();
    if (kind == 0)
        steptrace_iteration_begin("inner");
    else
        steptrace_begin_under(parent, "task");
    for (int i = 0; i < length; i++) {
        tick();
        script_step(event_names[i], script_now % 97);
        steptrace_begin("send");
        if (script_now % 3)
            steptrace_bytes(script_now % 5 ? 8 : script_now + 1); /* or much like a stamp */
        tick();
        steptrace_end("send");
        if (script_now % 11 == 0)
            steptrace_add("work", 1);
    }
    tick();
    if (kind == 0)
        steptrace_iteration_end("inner");
    else
        steptrace_end("task");
}

/* The kinds are an inner loop, tasks within their parent, and tasks beside it. */
static const char *loops_after_rounds(int kind, uint64_t rate, bool long_way_only)
{
    steptrace_reset();
    script_now = 0;
    st_runtime.clock.rate = rate;
    st_runtime.run_state.rules.long_way_only = long_way_only;
    ITERATIONS (i, "outer", 300) {
        steptrace_begin("solve");
        steptrace_parent parent = steptrace_here();
        if (kind == 2)
            steptrace_next("solve", "wait");
        for (int round = 0; round < i % 23 + (i == 200) * 3000; round++)
            round_of(kind, parent, (i + round) % 4);
        steptrace_pop();
    }
    return strstr(script_report("json"), "\"loops\"");
}

TEST_LOOP(rounds_that_follow_each_other_come_out_as_they_do_alone, 9)
{
    script_start(3);
    const char *wanted = loops_after_rounds(_i % 3, events_rate(_i / 3), true);
    ck_assert(strcmp(loops_after_rounds(_i % 3, events_rate(_i / 3), false), wanted) == 0);
}
