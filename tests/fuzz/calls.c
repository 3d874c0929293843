/* Any sequence of calls of the public API, on two threads. Whatever it was, every format must
 * print, the figures must be consistent, and the JSON must load and print again as it was. */
#include <pthread.h>
#include <stdlib.h>
#include <steptrace.h>
#include <string.h>

#include "base/array.h"
#include "format/format.h"
#include "runtime/private.h"
#include "runtime/snapshot.h"
#include "json/read.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MOST_CALLS = 20000, MOST_REPORTS = 4, KEPT = 4 };

static const char *const names[] = {"a", "b", "c", "program", "", "\xff\n\"", "\\xFF\n\"", NULL};
static const char *const settings[][2] = {
    {"enable", "on"},    {"enable", "off"},   {"enable", "a,program"}, {"warmup", "0"},
    {"warmup", "2"},     {"level", "0"},      {"level", "2"},          {"interval", "3"},
    {"interval", "a=1"}, {"interval", "1ms"}, {"interval", "none"},    {"cpu_time", "on"},
    {"cpu_time", "off"}, {"unit", "hms"},
};

struct script {
    const uint8_t *at, *end;
    bool is_worker, is_repeating;
};

static struct {
    uint64_t now;
    int calls, reports;
    steptrace_parent parents[KEPT];
    struct steptrace_private_launch launches[KEPT];
} run;

static uint64_t read_clock(void *unused)
{
    (void)unused;
    return run.now;
}

static void require(bool condition)
{
    if (!condition)
        abort();
}

static uint64_t take(struct script *script, int bytes)
{
    uint64_t word = 0;
    for (; bytes > 0; bytes--)
        word = word << 8 | (script->at < script->end ? *script->at++ : 0);
    return word;
}

static double take_double(struct script *script)
{
    uint64_t bits = take(script, 2) << 48;
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static char *render(const char *format, const struct steptrace_profile *profile)
{
    struct st_error error;
    char *text = st_format_render(st_format_by_name(format, &error), profile,
                                  &(struct st_print_options){0}, NULL);
    require(text != NULL);
    return text;
}

static void require_same(const char *live, const char *loaded)
{
    size_t at = 0;
    while (live[at] && live[at] == loaded[at])
        at++;
    size_t from = at - ST_MIN(at, 200);
    if (live[at] != loaded[at])
        fprintf(stderr, "live:\n%.300s\nloaded:\n%.300s\n", live + from, loaded + from);
    require(live[at] == loaded[at]);
}

static void check_report(const char *format)
{
    struct st_error error;
    struct steptrace_profile *live = st_snapshot(&error);
    for (size_t i = 0; i < live->loop_count; i++)
        for (const struct st_row *row = live->loops[i]->rows;
             row < live->loops[i]->rows + live->loops[i]->row_count; row++)
            require(row->figures.self_ns <= row->figures.call.sum);

    char *json = render("json", live);
    struct steptrace_profile *loaded = st_read_profile(json, strlen(json), &error);
    if (!loaded)
        fprintf(stderr, "%s\n", error.message);
    require(loaded != NULL);
    char *texts[] = {json, render("json", loaded), render(format, live), render(format, loaded)};
    require_same(texts[0], texts[1]);
    require_same(texts[2], texts[3]);
    for (size_t i = 0; i < ST_COUNT(texts); i++)
        free(texts[i]);
    st_profile_free(loaded);
    st_profile_free(live);
}

static void *play(void *argument);

static void play_part(struct script *script, bool on_worker)
{
    size_t length = take(script, 1) % 32, times = on_worker ? 1 : take(script, 1);
    struct script part = *script;
    part.end = script->at += ST_MIN(length, (size_t)(script->end - script->at));
    part.is_worker |= on_worker;
    part.is_repeating |= !on_worker;
    pthread_t worker;
    if (on_worker && !script->is_worker && !script->is_repeating &&
        pthread_create(&worker, NULL, play, &part) == 0)
        pthread_join(worker, NULL);
    for (; !on_worker && times > 0 && run.calls < MOST_CALLS; times--)
        play(&(struct script){part.at, part.end, part.is_worker, true});
}

static void call_rarely_used(struct script *script, unsigned op, unsigned choice)
{
    const char *const *setting = settings[take(script, 1) % ST_COUNT(settings)];
    struct steptrace_private_launch *launch = &run.launches[choice % KEPT];
    if (op == 0) {
        steptrace_configure(setting[0], setting[1]);
    } else if (op == 1) {
        steptrace_reset();
    } else if (op == 2 && run.reports++ < MOST_REPORTS) {
        steptrace_flush();
    } else if (op == 3 && run.reports++ < MOST_REPORTS) {
        check_report(st_formats[take(script, 1) % ST_FORMAT_COUNT].name);
    } else if (op == 4) {
        steptrace_private_gpu_launch(launch);
    } else if (op == 5) {
        steptrace_private_gpu_report(
            launch, &(struct steptrace_private_gpu_result){.measured = choice < KEPT,
                                                           .duration_ns = take(script, 1)});
        *launch = (struct steptrace_private_launch){0};
    } else if (op == 6) {
        steptrace_last_ns(names[choice], names[take(script, 1) % ST_COUNT(names)]);
        steptrace_active();
    } else {
        run.now += (uint64_t)(int8_t)take(script, 1) << 5 * choice;
    }
}

static void *play(void *argument)
{
    static void (*const named[])(const char *) = {steptrace_iteration_begin,
                                                  steptrace_iteration_end, steptrace_begin,
                                                  steptrace_end, steptrace_mark};
    struct script *script = argument;
    while (script->at < script->end && run.calls++ < MOST_CALLS) {
        unsigned byte = take(script, 1), choice = byte % 8, op = byte / 8;
        const char *name = names[choice];
        run.now += run.calls % 7;
        if (op < 10)
            named[op / 2](name);
        else if (op < 12)
            (op == 10 ? steptrace_set : steptrace_add)(name, take_double(script));
        else if (op < 14)
            (op == 12 ? steptrace_begin_on
                      : steptrace_next)(name, names[take(script, 1) % ST_COUNT(names)]);
        else if (op == 14)
            steptrace_pop();
        else if (op == 15)
            steptrace_bytes(take(script, 5));
        else if (op == 16)
            steptrace_add_time(name, take(script, 5));
        else if (op == 17)
            run.parents[choice % KEPT] = steptrace_here();
        else if (op < 20)
            steptrace_begin_under(run.parents[choice % KEPT], names[op - 18]);
        else if (op < 24)
            play_part(script, op < 22);
        else
            call_rarely_used(script, op - 24, choice);
    }
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const defaults[][2] = {
        {"output", "jsonl:/dev/null"}, {"enable", "on"},    {"warmup", "1"}, {"level", "1"},
        {"interval", "none"},          {"cpu_time", "off"}, {"unit", "auto"}};
    steptrace_reset();
    steptrace_set_clock(read_clock, NULL);
    for (size_t i = 0; i < ST_COUNT(defaults); i++)
        steptrace_configure(defaults[i][0], defaults[i][1]);
    memset(&run, 0, sizeof run);
    run.now = UINT64_C(1) << 56;

    struct script script = {data, data + size, false, false};
    const char *format = st_formats[take(&script, 1) % ST_FORMAT_COUNT].name;
    play(&script);
    check_report(format);
    return 0;
}
