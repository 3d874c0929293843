#include "core/events.h"

#include <math.h>
#include <stdbool.h>

#include "core/core.h"
#include "record/clock.h"

const char *const event_names[EVENT_NAMES] = {"a", "b", "c", "d"};
const char *const event_loops[EVENT_LOOPS] = {"outer", "inner"};

enum { LONGEST_BODY = 40 };

struct generator {
    uint64_t shape, noise; /* two streams, so that a shape can repeat with other times */
    uint64_t now, tick;
    bool mistakes, inner_loops;
    struct event *events;
    size_t count;
};

static unsigned draw(uint64_t *state, unsigned below)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 33) % below;
}

static void emit(struct generator *g, enum event_op op, int name)
{
    g->now += draw(&g->noise, 4) ? draw(&g->noise, 1000) * g->tick / 100 : 0;
    double x = op < EVENT_BYTES && draw(&g->noise, 200) == 0
                   ? NAN
                   : draw(&g->noise, 64) * (op < EVENT_BYTES ? 0.25 : 1);
    g->events[g->count++] = (struct event){g->now, op, name, x};
    g->now += op == EVENT_WORKER ? (uint64_t)x : 0;
}

static void emit_body(struct generator *g)
{
    int open[LONGEST_BODY], depth = 0;
    /* A worker's values come after its loop's, and its repairs after its iteration. */
    int under_from = LONGEST_BODY;
    bool has_under = !g->mistakes && !g->inner_loops;
    for (unsigned left = draw(&g->shape, LONGEST_BODY); left > 0; left--) {
        int name = (int)draw(&g->shape, EVENT_NAMES);
        unsigned roll = draw(&g->shape, 100);
        if (roll < 4 && g->mistakes) {
            emit(g, roll < 2 ? EVENT_END : EVENT_BEGIN, name);
        } else if (roll < 12 && g->inner_loops) {
            emit(g, roll < 8 ? EVENT_LOOP_BEGIN : EVENT_LOOP_END, 1);
        } else if (roll < 45 && depth < 3) {
            bool is_under = has_under && roll < 18;
            under_from = is_under && under_from > depth ? depth : under_from;
            emit(g,
                 is_under    ? EVENT_BEGIN_UNDER
                 : roll < 38 ? EVENT_BEGIN
                             : EVENT_BEGIN_ON,
                 open[depth++] = name);
        } else if (roll < 75 && depth > 0) {
            emit(g, roll < 68 ? EVENT_END : EVENT_POP, open[--depth]);
            under_from = under_from < depth ? under_from : LONGEST_BODY;
        } else if (roll > 97) {
            emit(g, EVENT_WORKER, name);
        } else {
            enum event_op op = EVENT_MARK + roll % 5;
            emit(g, under_from < depth && (op == EVENT_SET || op == EVENT_ADD) ? EVENT_MARK : op,
                 name);
        }
    }
    while (depth > 0)
        emit(g, EVENT_END, open[--depth]);
}

size_t events_generate(uint64_t seed, struct event *events)
{
    static const uint64_t ticks[] = {1, 100, 40000, 10000000000};
    struct generator g = {.noise = seed,
                          .now = (UINT64_C(1) << 32) - 5000,
                          .tick = ticks[seed % 4],
                          .mistakes = seed % 3 == 0,
                          .inner_loops = seed % 5 == 0,
                          .events = events};
    uint64_t usual_shape = seed;
    for (unsigned left = 1 + draw(&g.noise, 200); left > 0; left--) {
        unsigned roll = draw(&g.noise, 100);
        usual_shape += roll < 3;
        g.shape = (roll > 94 ? g.noise : usual_shape) * 0x9e3779b97f4a7c15U;
        emit(&g, EVENT_LOOP_BEGIN, 0);
        emit_body(&g);
        if (left == 1 || !g.mistakes || roll != 50)
            emit(&g, EVENT_LOOP_END, 0);
    }
    return g.count;
}

uint64_t events_rate(uint64_t seed)
{
    static const uint64_t rates[] = {ST_RATE_ONE, ST_RATE_ONE * 10 / 27, ST_RATE_ONE * 125 / 3};
    return rates[seed % 7 % 3];
}

static const struct event *job;
static steptrace_parent parent;

static void work(void)
{
    steptrace_begin_under(parent, event_names[job->name]);
    script_step(event_names[0], (uint64_t)job->x);
    steptrace_pop();
}

static void play(const struct event *event)
{
    static void (*const named[])(const char *) = {steptrace_iteration_begin,
                                                  steptrace_iteration_end, steptrace_begin,
                                                  steptrace_end, steptrace_mark};
    const char *name = (event->op <= EVENT_LOOP_END ? event_loops : event_names)[event->name];
    script_now = event->ticks;
    switch (event->op) {
    case EVENT_SET:
    case EVENT_ADD:
        (event->op == EVENT_SET ? steptrace_set : steptrace_add)(name, event->x);
        break;
    case EVENT_BYTES:
        steptrace_bytes((uint64_t)event->x);
        break;
    case EVENT_TIME:
        steptrace_add_time(name, (uint64_t)event->x);
        break;
    case EVENT_WORKER:
        job = event;
        parent = steptrace_here();
        on_pool(work);
        break;
    case EVENT_POP:
        steptrace_pop();
        break;
    case EVENT_BEGIN_ON:
        steptrace_begin_on(name, event_names[(int)event->x % EVENT_NAMES]);
        break;
    case EVENT_BEGIN_UNDER:
        steptrace_begin_under(steptrace_here(), name);
        break;
    default:
        named[event->op](name);
    }
}

void events_play(const struct event *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        play(&events[i]);
}
