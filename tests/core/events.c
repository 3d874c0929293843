#include "core/events.h"

#include <math.h>
#include <stdbool.h>

#include "support/script.h"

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
    double x = op != EVENT_BYTES && draw(&g->noise, 200) == 0
                   ? NAN
                   : draw(&g->noise, 64) * (op == EVENT_BYTES ? 1 : 0.25);
    g->events[g->count++] = (struct event){g->now, op, name, x};
}

static void emit_body(struct generator *g)
{
    int open[LONGEST_BODY], depth = 0;
    for (unsigned left = draw(&g->shape, LONGEST_BODY); left > 0; left--) {
        int name = (int)draw(&g->shape, EVENT_NAMES);
        unsigned roll = draw(&g->shape, 100);
        if (roll < 4 && g->mistakes) {
            emit(g, roll < 2 ? EVENT_END : EVENT_BEGIN, name);
        } else if (roll < 12 && g->inner_loops) {
            emit(g, roll < 8 ? EVENT_LOOP_BEGIN : EVENT_LOOP_END, 1);
        } else if (roll < 45 && depth < 3) {
            emit(g, EVENT_BEGIN, open[depth++] = name);
        } else if (roll < 75 && depth > 0) {
            emit(g, EVENT_END, open[--depth]);
        } else {
            emit(g, EVENT_MARK + roll % 4, name);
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

void events_play(const struct event *events, size_t count)
{
    static void (*const named[])(const char *) = {steptrace_iteration_begin,
                                                  steptrace_iteration_end, steptrace_begin,
                                                  steptrace_end, steptrace_mark};
    for (const struct event *event = events; event < events + count; event++) {
        script_now = event->ns;
        if (event->op <= EVENT_MARK)
            named[event->op](
                (event->op <= EVENT_LOOP_END ? event_loops : event_names)[event->name]);
        else if (event->op == EVENT_BYTES)
            steptrace_bytes((uint64_t)event->x);
        else
            (event->op == EVENT_SET ? steptrace_set : steptrace_add)(event_names[event->name],
                                                                     event->x);
    }
}
