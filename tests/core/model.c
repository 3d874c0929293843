/* The processor against a naive model that keeps every sample, on seeded random scripts. */
#include <math.h>
#include <stdlib.h>

#include "core/core.h"
#include "core/events.h"
#include "runtime/state.h"

enum { MOST_ROWS = 4096, LONGEST_PATH = 128, WARMUP = 1 };

struct samples {
    double *items;
    size_t count;
};

/* A path is two letters for each level: the kind's initial and the name's. */
struct row {
    char path[LONGEST_PATH];
    struct samples calls, iterations, open_calls;
    double children_ns, starts_ns, bytes;
    double open_children_ns, open_start_ns, open_bytes;
    int open_order; /* of first appearance in the open iteration, from 1 */
};

struct loop {
    struct row rows[MOST_ROWS];
    size_t row_count;
    struct samples values[EVENT_NAMES], open_values[EVENT_NAMES];
    int ended, appearances, unclosed, unmatched;
    double start;
    struct {
        struct row *row;
        double start;
    } stack[LONGEST_PATH / 2];
    int depth;
};

static struct loop loops[EVENT_LOOPS];
static int open_loops;

static void append(struct samples *samples, double x)
{
    samples->items = reallocarray(samples->items, samples->count + 1, sizeof x);
    samples->items[samples->count++] = x;
}

static struct row *find_row(struct loop *loop, const char *path)
{
    for (size_t i = 0; i < loop->row_count; i++)
        if (strcmp(loop->rows[i].path, path) == 0)
            return &loop->rows[i];
    snprintf(loop->rows[loop->row_count].path, LONGEST_PATH, "%s", path);
    return &loop->rows[loop->row_count++];
}

static void push(struct loop *loop, char kind, const char *name, double now)
{
    char path[LONGEST_PATH];
    snprintf(path, sizeof path, "%.120s%c%c",
             loop->depth ? loop->stack[loop->depth - 1].row->path : "", kind, *name);
    struct row *row = loop->stack[loop->depth].row = find_row(loop, path);
    loop->stack[loop->depth++].start = now;
    if (!row->open_order) {
        row->open_order = ++loop->appearances;
        row->open_start_ns = now - loop->start;
    }
}

static void pop(struct loop *loop, double now)
{
    double ns = now - loop->stack[--loop->depth].start;
    append(&loop->stack[loop->depth].row->open_calls, ns);
    if (loop->depth)
        loop->stack[loop->depth - 1].row->open_children_ns += ns;
}

static void unwind(struct loop *loop, int depth, double now)
{
    for (; loop->depth > depth; loop->unclosed++)
        pop(loop, now);
}

static double move_samples(struct samples *into, struct samples *from, int counted)
{
    double sum = 0;
    for (size_t i = 0; counted && i < from->count; i++) {
        append(into, from->items[i]);
        sum += from->items[i];
    }
    from->count = 0;
    return sum;
}

static void end_iteration(double now)
{
    struct loop *loop = &loops[--open_loops];
    unwind(loop, 1, now);
    pop(loop, now);
    int counted = loop->ended++ >= WARMUP;
    for (struct row *row = loop->rows; row < loop->rows + loop->row_count; row++) {
        double ns = move_samples(&row->calls, &row->open_calls, counted);
        if (counted && row->open_order) {
            append(&row->iterations, ns);
            row->children_ns += row->open_children_ns;
            row->starts_ns += row->open_start_ns;
            row->bytes += row->open_bytes;
        }
        row->open_children_ns = row->open_bytes = row->open_order = 0;
    }
    for (int name = 0; name < EVENT_NAMES; name++)
        move_samples(&loop->values[name], &loop->open_values[name], counted);
    if (open_loops)
        pop(loops, now);
}

static void model_loop_event(const struct event *event, double now)
{
    struct loop *loop = &loops[event->name];
    if (open_loops > event->name) {
        for (; open_loops > event->name + 1; loop->unclosed++)
            end_iteration(now);
        loop->unclosed += event->op == EVENT_LOOP_BEGIN;
        end_iteration(now);
    } else if (event->op == EVENT_LOOP_END) {
        loops[0].unmatched++;
    }
    if (event->op == EVENT_LOOP_BEGIN) {
        if (open_loops++)
            push(loops, 'l', event_loops[1], now);
        loop->start = now;
        push(loop, 'i', event_loops[event->name], now);
    }
}

static void model_end(struct loop *loop, const char *name, double now)
{
    for (int depth = loop->depth; depth > 1; depth--) {
        if (loop->stack[depth - 1].row->path[2 * depth - 1] == *name) {
            unwind(loop, depth, now);
            pop(loop, now);
            return;
        }
    }
    loop->unmatched++;
}

/* Its time is no part of its parent's. */
static void model_call_from_elsewhere(struct loop *loop, const struct event *event, double now,
                                      double end)
{
    push(loop, 's', event_names[event->name], now);
    if (event->op == EVENT_WORKER) {
        push(loop, 's', event_names[0], now);
        pop(loop, end);
    }
    pop(loop, end);
    loop->stack[loop->depth - 1].row->open_children_ns -= end - now;
}

static void model_event(const struct event *event, uint64_t rate)
{
    double now = (double)st_ticks_to_ns(event->ticks, rate);
    if (event->op <= EVENT_LOOP_END) {
        model_loop_event(event, now);
        return;
    }
    struct loop *loop = &loops[open_loops - 1];
    struct samples *values = &loop->open_values[event->name];
    bool begins = event->op == EVENT_BEGIN || event->op >= EVENT_BEGIN_ON;
    if (begins || event->op == EVENT_MARK)
        push(loop, begins ? 's' : 'm', event_names[event->name], now);
    if (event->op == EVENT_MARK || (event->op == EVENT_POP && loop->depth > 1))
        pop(loop, now);
    else if (event->op == EVENT_POP)
        loop->unmatched++;
    else if (event->op == EVENT_TIME)
        model_call_from_elsewhere(loop, event, now, now + event->x);
    else if (event->op == EVENT_WORKER)
        model_call_from_elsewhere(loop, event, now,
                                  (double)st_ticks_to_ns(event->ticks + (uint64_t)event->x, rate));
    else if (event->op == EVENT_END)
        model_end(loop, event_names[event->name], now);
    else if (event->op == EVENT_BYTES)
        loop->stack[loop->depth - 1].row->open_bytes += event->x;
    else if (event->op == EVENT_ADD && values->count)
        values->items[values->count - 1] += event->x;
    else if (!begins)
        append(values, event->x);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void check_near(const cJSON *json, const char *key, long double wanted, double tolerance)
{
    double got = json_number(json, key);
    if (fabsl(got - wanted) > tolerance * fabsl(wanted) + 1e-9)
        ck_abort_msg("%s is %.17g, not %.17Lg", key, got, wanted);
}

/* Returns their sum. */
static double check_samples(const cJSON *json, struct samples *samples, int with_percentiles)
{
    size_t count = samples->count;
    long double sum = 0, squares = 0;
    if (!count)
        return 0;
    qsort(samples->items, count, sizeof *samples->items, ascending);
    for (size_t i = 0; i < count; i++)
        sum += samples->items[i];
    for (size_t i = 0; i < count; i++)
        squares += powl(samples->items[i] - sum / count, 2);
    check_near(json, "min", samples->items[0], 0);
    check_near(json, "max", samples->items[count - 1], 0);
    check_near(json, "mean", sum / count, 1e-15);
    check_near(json, "stddev", sqrtl(squares / count), 1e-12);
    static const int percents[] = {50, 90, 99};
    for (int i = 0; with_percentiles && i < 3; i++)
        check_near(json, (const char *[]){"p50", "p90", "p99"}[i],
                   samples->items[(count * percents[i] + 99) / 100 - 1], 0.02);
    return (double)sum;
}

static void check_row(const cJSON *json, struct row *row)
{
    check_near(json, "calls", row->calls.count, 0);
    check_near(json, "iterations", row->iterations.count, 0);
    if (row->bytes > 0)
        check_near(json, "bytes", row->bytes, 0);
    if (row->calls.count)
        check_near(json, "start_ns", row->starts_ns / (double)row->iterations.count, 1e-15);
    if (*json_string(json, "kind") == 'm')
        return;
    double total = check_samples(json_at(json, "call_ns"), &row->calls, 1);
    check_samples(json_at(json, "iteration_ns"), &row->iterations, 1);
    check_near(json, "total_ns", total, 0);
    check_near(json, "self_ns", total - row->children_ns, 0);
}

static void check_value(const cJSON *values, const char *name, struct samples *samples)
{
    size_t all = samples->count;
    samples->count = 0;
    for (size_t i = 0; i < all; i++)
        if (isfinite(samples->items[i]))
            samples->items[samples->count++] = samples->items[i];
    const cJSON *json = json_find(values, name);
    ck_assert_int_eq(json != NULL, all > 0);
    if (json) {
        check_near(json, "non_finite", all - samples->count, 0);
        check_near(json, "total", check_samples(json, samples, 0), 0);
    }
}

static void check_loop(const cJSON *json, struct loop *loop)
{
    char path[LONGEST_PATH] = "";
    int rows = 0, unclosed = 0, unmatched = 0;
    for (const cJSON *row = json_at(json, "steps")->child; row; row = row->next) {
        int depth = (int)json_number(row, "depth");
        snprintf(path + 2 * depth, 3, "%c%c", *json_string(row, "kind"), *json_string(row, "name"));
        check_row(row, find_row(loop, path));
    }
    for (size_t i = 0; i < loop->row_count; i++)
        rows += i == 0 || loop->rows[i].calls.count;
    ck_assert_int_eq(json_count(json, "steps"), rows);
    for (int name = 0; name < EVENT_NAMES; name++)
        check_value(json_at(json, "values"), event_names[name], &loop->values[name]);
    for (const cJSON *problem = json_at(json, "problems")->child; problem; problem = problem->next)
        *(strcmp(json_string(problem, "kind"), "unclosed") == 0 ? &unclosed : &unmatched) +=
            (int)json_number(problem, "count");
    ck_assert_int_eq(unclosed, loop->unclosed);
    ck_assert_int_eq(unmatched, loop->unmatched);
}

TEST_LOOP(the_processor_agrees_with_a_naive_model, 60)
{
    static struct event events[MOST_EVENTS];
    size_t count = events_generate(1000 + _i, events);
    script_start(WARMUP);
    st_runtime.clock.rate = events_rate(_i);
    start_pool();
    events_play(events, count);
    on_pool(NULL);
    for (size_t i = 0; i < count; i++)
        model_event(&events[i], events_rate(_i));
    for (int i = 0; i < EVENT_LOOPS && loops[i].ended; i++)
        check_loop(loop_json(event_loops[i]), &loops[i]);
}
