#include "json/fields.h"

#include <math.h>
#include <string.h>

/* Where fields go: at the top, or in an object such as "gpu" or "gpu.call_ns". */
struct group {
    struct st_fields *fields;
    const char *path[ST_FIELD_DEPTH];
    size_t depth;
};

static struct group top(struct st_fields *fields)
{
    fields->count = 0;
    return (struct group){.fields = fields};
}

static struct group inside(struct group group, const char *name)
{
    group.path[group.depth++] = name;
    return group;
}

static void add(struct group group, const char *name, struct st_field field)
{
    group.path[group.depth] = name;
    memcpy(field.path, group.path, sizeof field.path);
    if (group.fields->count < ST_MAX_FIELDS)
        group.fields->items[group.fields->count++] = field;
}

static void integer_if(struct group group, const char *name, bool defined, st_wide x)
{
    add(group, name,
        (struct st_field){.type = defined ? ST_FIELD_INTEGER : ST_FIELD_NULL, .integer = x});
}

static void integer(struct group group, const char *name, st_wide x)
{
    integer_if(group, name, true, x);
}

static void number(struct group group, const char *name, double x)
{
    add(group, name,
        (struct st_field){.type = isfinite(x) ? ST_FIELD_NUMBER : ST_FIELD_NULL, .number = x});
}

static void truth(struct group group, const char *name, bool x)
{
    add(group, name, (struct st_field){.type = ST_FIELD_BOOL, .integer = x});
}

static void text(struct group group, const char *name, const char *x)
{
    add(group, name, (struct st_field){.type = x ? ST_FIELD_TEXT : ST_FIELD_NULL, .text = x});
}

void st_run_fields(struct st_fields *fields, const struct st_run *run)
{
    struct group to = top(fields);
    text(to, "program", run->program);
    text(to, "clock", run->clock);
    truth(to, "complete", run->complete);
    text(to, "id", run->id);
    integer(to, "window", run->window);
    text(to, "host", run->host);
    text(to, "started", run->started);
    integer(to, "elapsed_ns", run->elapsed_ns);
    integer(to, "records", run->records);
    number(to, "overhead_ns", run->overhead_ns);
    text(to, "first_loop", run->first_loop);
    text(to, "unit", st_unit_names[run->unit]);
    integer(to, "sources", run->sources);
    integer_if(to, "rank", run->rank >= 0, run->rank);
    integer(to, "ranks", run->ranks);
    if (run->world_size)
        integer(to, "world_size", run->world_size);
    if (run->ranks)
        truth(to, "ranks_by_position", run->ranks_by_position);
}

void st_loop_fields(struct st_fields *fields, const struct st_loop *loop)
{
    struct group to = top(fields);
    text(to, "name", loop->name);
    truth(to, "implicit", loop->implicit);
    integer(to, "iterations", st_loop_iterations(loop));
    integer(to, "warmup_iterations", loop->warmup_iterations);
    integer(to, "warmup_ns", loop->warmup_ns);
    integer(to, "ended_iterations", loop->ended);
    integer(to, "unfinished_iterations", loop->unfinished);
    if (loop->common_iterations)
        integer(to, "common_iterations", loop->common_iterations);
}

static void distribution(struct group to, const struct st_distribution *durations)
{
    integer_if(to, "min", durations->count, durations->min);
    integer_if(to, "max", durations->count, durations->max);
    number(to, "mean", st_distribution_mean(durations));
    number(to, "stddev", st_distribution_stddev(durations));
    number(to, "p50", st_distribution_percentile(durations, 50));
    number(to, "p90", st_distribution_percentile(durations, 90));
    number(to, "p99", st_distribution_percentile(durations, 99));
}

static void threads(struct group to, const struct st_thread_figures *figures)
{
    integer(to, "count", figures->count);
    number(to, "imbalance", st_thread_imbalance(figures));
}

static void gpu(struct group to, const struct st_gpu_figures *figures)
{
    integer(to, "calls", figures->call.count);
    integer(to, "pending", figures->pending);
    integer(to, "unmeasured", st_gpu_unmeasured(figures));
    integer(to, "total_ns", figures->call.sum);
    distribution(inside(to, "call_ns"), &figures->call);
    for (int reason = 0; reason < ST_GPU_REASONS; reason++)
        if (figures->unmeasured[reason])
            integer(inside(to, "unmeasured_reasons"), st_gpu_reason_names[reason],
                    figures->unmeasured[reason]);
}

static void ranks(struct group to, const struct st_rank_figures *figures, bool timed)
{
    const struct st_moments *totals = &figures->total_ns;
    integer(to, "count", totals->count);
    number(to, "min_ns", timed ? totals->min : NAN);
    number(to, "mean_ns", timed ? st_moments_mean(totals) : NAN);
    number(to, "max_ns", timed ? totals->max : NAN);
    number(to, "stddev_ns", timed ? st_moments_stddev(totals) : NAN);
    integer_if(to, "min_rank", figures->min_rank >= 0, figures->min_rank);
    integer_if(to, "max_rank", figures->max_rank >= 0, figures->max_rank);
}

static void optional_figures(struct group to, const struct st_figures *figures)
{
    if (figures->open_calls)
        integer(to, "open_calls", figures->open_calls);
    if (figures->added_ns)
        integer(to, "added_ns", figures->added_ns);
    if (figures->worker_ns)
        integer(to, "worker_ns", figures->worker_ns);
    if (st_amounts_have(&figures->amounts, ST_QUANTITY_BYTES))
        integer(to, "bytes", figures->amounts.of[ST_QUANTITY_BYTES]);
    if (st_amounts_have(&figures->amounts, ST_QUANTITY_CPU))
        integer(to, "cpu_ns", figures->amounts.of[ST_QUANTITY_CPU]);
    if (figures->threads.count)
        threads(inside(to, "threads"), &figures->threads);
    if (st_gpu_applies(&figures->gpu))
        gpu(inside(to, "gpu"), &figures->gpu);
}

void st_row_fields(struct st_fields *fields, const struct st_loop *loop, size_t index)
{
    static const struct st_distribution untimed;
    const struct st_row *row = &loop->rows[index];
    const struct st_figures *figures = &row->figures;
    uint64_t iterations = figures->iteration.count;
    bool timed = row->kind != ST_KIND_MARK;

    struct group to = top(fields);
    integer(to, "id", index);
    integer_if(to, "parent", row->parent != ST_NONE, row->parent);
    text(to, "name", row->name);
    text(to, "kind", st_kind_names[row->kind]);
    integer(to, "depth", row->depth);
    integer(to, "calls", figures->call.count);
    integer(to, "iterations", iterations);
    integer(to, "total_ns", figures->call.sum);
    integer(to, "self_ns", figures->self_ns);
    number(to, "start_ns",
           iterations ? (double)((long double)figures->start_sum_ns / iterations) : NAN);
    distribution(inside(to, "call_ns"), timed ? &figures->call : &untimed);
    distribution(inside(to, "iteration_ns"), timed ? &figures->iteration : &untimed);
    optional_figures(to, figures);
    if (row->ranks.total_ns.count)
        ranks(inside(to, "ranks"), &row->ranks, timed);
    if (row->common.total_ns.count && loop->common_iterations)
        ranks(inside(inside(to, "ranks"), "common"), &row->common, timed);
}

void st_value_fields(struct st_fields *fields, const struct st_value *value)
{
    const struct st_moments *samples = &value->samples;
    struct group to = top(fields);
    text(to, "name", value->name);
    integer(to, "samples", samples->count);
    number(to, "total", (double)samples->total);
    number(to, "min", samples->count ? samples->min : NAN);
    number(to, "max", samples->count ? samples->max : NAN);
    number(to, "mean", st_moments_mean(samples));
    number(to, "stddev", st_moments_stddev(samples));
    integer(to, "non_finite", value->non_finite);
    integer_if(to, "first_non_finite_iteration", value->non_finite,
               value->first_non_finite_iteration);
}

void st_problem_fields(struct st_fields *fields, const struct st_problem *problem)
{
    struct group to = top(fields);
    text(to, "kind", st_problem_names[problem->kind]);
    text(to, "name", problem->name);
    integer(to, "count", problem->count);
    integer(to, "first_iteration", problem->first_iteration);
    if (problem->cause)
        text(to, "cause", st_cause_names[problem->cause]);
}

static bool is_named(const struct st_field *field, const char *name)
{
    for (size_t i = 0; i < ST_FIELD_DEPTH && field->path[i]; i++) {
        size_t length = strlen(field->path[i]);
        if ((i > 0 && *name++ != '.') || strncmp(name, field->path[i], length) != 0)
            return false;
        name += length;
    }
    return !*name;
}

const struct st_field *st_find_field(const struct st_fields *fields, const char *name)
{
    for (size_t i = 0; i < fields->count; i++)
        if (is_named(&fields->items[i], name))
            return &fields->items[i];
    return NULL;
}
