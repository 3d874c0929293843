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
