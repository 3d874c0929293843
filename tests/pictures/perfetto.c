#include <math.h>

#include "pictures/render.h"

static const cJSON *events_of(const char *text)
{
    return json_at(json_parse(text), "traceEvents");
}

/* Unlike the json_ helpers, these do not cost Check a message each: a trace has many events. */
static const char *text_of(const cJSON *event, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(event, key));
    return text ? text : "";
}

/* Truncated, as Perfetto reads times. */
static int64_t thousandths(const cJSON *event, const char *key)
{
    const cJSON *number = cJSON_GetObjectItemCaseSensitive(event, key);
    return number ? (int64_t)(number->valuedouble * 1000) : 0;
}

static const cJSON *find_event(const cJSON *events, const char *category, const char *name)
{
    for (const cJSON *event = events->child; event; event = event->next)
        if (!strcmp(text_of(event, "cat"), category) && !strcmp(text_of(event, "name"), name))
            return event;
    ck_abort_msg("no %s named %s", category, name);
    return NULL;
}

static const char *track_title(const cJSON *events, const cJSON *slice)
{
    for (const cJSON *event = events->child; event; event = event->next)
        if (!strcmp(text_of(event, "name"), "thread_name") &&
            thousandths(event, "tid") == thousandths(slice, "tid"))
            return json_string(event, "args/name");
    return "";
}

/* In the file's order, so it also shows that parents come first. Returns the number of slices. */
static int assert_slices_nest(const cJSON *events)
{
    enum { TRACKS = 64, DEPTH = 16 };
    static struct track {
        int64_t start, ends[DEPTH];
        int depth;
    } tracks[TRACKS];
    int slices = 0;
    for (const cJSON *event = events->child; event; event = event->next) {
        if (strcmp(text_of(event, "ph"), "X") != 0)
            continue;
        struct track *track = &tracks[thousandths(event, "tid") / 1000 % TRACKS];
        int64_t start = thousandths(event, "ts"), end = start + thousandths(event, "dur");
        while (track->depth && track->ends[track->depth - 1] <= start)
            track->depth--;
        if (start < track->start || end < start || track->depth == DEPTH ||
            (track->depth && end > track->ends[track->depth - 1]))
            ck_abort_msg("does not nest: %s", cJSON_PrintUnformatted(event));
        track->start = start;
        track->ends[track->depth++] = end;
        slices++;
    }
    return slices;
}

TEST_LOOP(perfetto_slices_nest_in_every_scene, 7)
{
    int slices = assert_slices_nest(events_of(render(scene_play(scene_names[_i]), "perfetto")));
    ck_assert_int_eq(slices == 0, strcmp(scene_names[_i], "nothing") == 0);
}

TEST(perfetto_gives_microseconds_to_the_nanosecond)
{
    script_start(0);
    script_now = UINT64_C(1) << 53;
    steptrace_iteration_begin("animate");
    script_now += 500;
    steptrace_begin_on("solve", "liver");
    script_now += 1234567;
    steptrace_end("solve");
    steptrace_iteration_end("animate");
    const cJSON *solve = find_event(events_of(script_report("perfetto")), "step", "solve");
    assert_number(solve, "ts", 0.5);
    assert_number(solve, "dur", 1234.567);
    assert_string(solve, "args/object", "liver");
}

TEST(perfetto_shows_an_iteration_that_is_last_and_slowest_once)
{
    script_start(0);
    for (int i = 1; i <= 3; i++) {
        steptrace_iteration_begin("animate");
        script_step("solve", 100 * i);
        steptrace_iteration_end("animate");
    }
    const char *text = script_report("perfetto");
    assert_contains(text, "animate, iteration 2 (last, slowest 1)");
    ck_assert_int_eq(count_occurrences(text, "\"solve\""), 3);
}

TEST(perfetto_counters_follow_the_latest_finite_sample)
{
    script_start(0);
    steptrace_iteration_begin("animate");
    steptrace_add("contacts", 2);
    steptrace_add("contacts", 3);
    steptrace_set("contacts", INFINITY);
    steptrace_add("contacts", 1);
    steptrace_set("contacts", 0.1);
    steptrace_iteration_end("animate");
    const char *text = script_report("perfetto");
    ck_assert_int_eq(count_occurrences(text, "\"ph\":\"C\""), 3);
    const cJSON *first = find_event(events_of(text), "", "contacts");
    assert_number(first, "args/value", 2);
    assert_number(first->next, "args/value", 5);
    assert_number(first->next->next, "args/value", 0.1);
}

TEST(perfetto_gives_workers_and_streams_tracks_of_their_own)
{
    const cJSON *events = events_of(render(scene_play("parallel"), "perfetto"));
    ck_assert_str_eq(track_title(events, find_event(events, "step", "copy")), "loop thread");
    ck_assert_str_eq(track_title(events, find_event(events, "gpu", "copy")), "GPU 0 stream 2");
    assert_contains(track_title(events, find_event(events, "step", "kernel")), "worker ");
}

TEST(perfetto_moves_estimated_gpu_starts_and_keeps_the_durations)
{
    const cJSON *events = events_of(render(scene_play("parallel"), "perfetto"));
    assert_number(find_event(events, "gpu", "stencil"), "ts", 200);
    assert_number(find_event(events, "gpu", "stencil"), "dur", 100);
    assert_number(find_event(events, "gpu", "edges"), "ts", 270);
    assert_number(find_event(events, "gpu", "edges"), "dur", 30);
    assert_number(find_event(events, "gpu", "reduce"), "ts", 300);
    assert_number(find_event(events, "gpu", "reduce"), "dur", 50);
}

TEST(perfetto_says_what_a_truncated_trace_lacks)
{
    script_start(0);
    steptrace_iteration_begin("animate");
    steptrace_begin("solve");
    for (int i = 0; i < ST_TRACE_RECORDS + 9; i++) {
        script_now += 1000;
        steptrace_mark("sweep");
    }
    steptrace_end("solve");
    steptrace_iteration_end("animate");
    const cJSON *events = events_of(script_report("perfetto"));
    assert_number(find_event(events, "iteration", "animate"), "args/dropped_records", 11);
    assert_number(find_event(events, "step", "solve"), "dur", ST_TRACE_RECORDS - 1);
    assert_string(find_event(events, "step", "solve"), "args/end", "not in the trace");
}

TEST(perfetto_nests_an_edited_trace_whose_records_do_not)
{
    struct steptrace_profile *profile = scene_play("warmup");
    struct st_trace *trace = &profile->loops[0]->last;
    trace->records[0].op = ST_TRACE_END;
    trace->records[1].op = ST_TRACE_BEGIN;
    trace->records[2].t_ns = 0;
    trace->records[3].t_ns = 2 * trace->duration_ns;
    ck_assert_int_eq(assert_slices_nest(events_of(render(profile, "perfetto"))), 3);
}

TEST(perfetto_keeps_odd_names_as_they_are)
{
    const cJSON *events = events_of(render(scene_play("names"), "perfetto"));
    for (const char *const *name = scene_odd_names; *name; name++) {
        const char *text = strcmp(*name, "\xff") == 0 ? "\\xFF" : *name;
        assert_string(find_event(events, "step", text), "args/object", text);
        assert_string(find_event(events, "mark", text), "ph", "i");
    }
}
