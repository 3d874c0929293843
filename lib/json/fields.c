#include "json/fields.h"

#include <math.h>

void st_json_run_fields(struct st_json *json, const struct st_run *run)
{
    st_json_string(json, "program", run->program);
    st_json_string(json, "clock", run->clock);
    st_json_bool(json, "complete", run->complete);
    st_json_string(json, "id", run->id);
    st_json_integer(json, "window", run->window);
    st_json_string(json, "host", run->host);
    st_json_string(json, "started", run->started);
    st_json_integer(json, "elapsed_ns", run->elapsed_ns);
    st_json_integer(json, "records", run->records);
    st_json_number(json, "overhead_ns", run->overhead_ns);
    st_json_integer_or_null(json, "worst_pause_ns", run->worst_pause_ns, run->worst_pause_ns);
    st_json_nonzero(json, "peak_resident_bytes", run->peak_bytes);
    if (run->peak_bytes && run->ranks && run->peak_rank >= 0)
        st_json_integer(json, "peak_resident_rank", run->peak_rank);
    if (run->sampling.taken || run->sampling.lost || run->sampling.unsampled_threads) {
        st_json_object(json, "samples");
        st_json_integer(json, "taken", run->sampling.taken);
        st_json_integer(json, "lost", run->sampling.lost);
        st_json_integer(json, "unsampled_threads", run->sampling.unsampled_threads);
        st_json_end(json);
    }
    st_json_string(json, "first_loop", run->first_loop);
    st_json_string(json, "unit", st_unit_names[run->unit]);
    st_json_integer(json, "sources", run->sources);
    st_json_integer_or_null(json, "rank", run->rank >= 0, run->rank);
    st_json_integer(json, "ranks", run->ranks);
    st_json_nonzero(json, "world_size", run->world_size);
    if (run->ranks)
        st_json_bool(json, "ranks_by_position", run->ranks_by_position);
    st_json_object(json, "meta");
    for (size_t i = 0; i < run->meta_count; i++)
        st_json_string(json, run->meta[i].key, run->meta[i].value);
    st_json_end(json);
}

static void distribution(struct st_json *json, const char *key,
                         const struct st_distribution *durations)
{
    st_json_object(json, key);
    st_json_integer_or_null(json, "min", durations->count, durations->min);
    st_json_integer_or_null(json, "max", durations->count, durations->max);
    st_json_number(json, "mean", st_distribution_mean(durations));
    st_json_number(json, "stddev", st_distribution_stddev(durations));
    st_json_number(json, "p50", st_distribution_percentile(durations, 50));
    st_json_number(json, "p90", st_distribution_percentile(durations, 90));
    st_json_number(json, "p99", st_distribution_percentile(durations, 99));
    st_json_end(json);
}

void st_json_causes(struct st_json *json, const struct st_budget *budget)
{
    st_json_object(json, "causes");
    for (size_t cause = 0; cause < ST_SLOWDOWNS; cause++)
        st_json_nonzero(json, st_slowdown_names[cause], budget->causes[cause]);
    st_json_end(json);
}

static void budget(struct st_json *json, const struct st_pace *pace)
{
    const struct st_budget *figures = &pace->budget;
    st_json_object(json, "budget");
    st_json_integer(json, "budget_ns", figures->budget_ns);
    st_json_integer(json, "misses", figures->misses);
    st_json_integer_or_null(json, "first_miss", figures->misses, figures->first_miss);
    st_json_integer(json, "longest_streak", figures->longest_streak);
    st_json_integer_or_null(json, "streak_start", figures->misses, figures->streak_start);
    st_json_integer(json, "over_ns", figures->over_ns);
    st_json_causes(json, figures);
    st_json_array(json, "longest_misses");
    for (const struct st_miss *miss = pace->misses; miss < pace->misses + pace->miss_count;
         miss++) {
        st_json_object(json, NULL);
        st_json_integer(json, "iteration", miss->iteration);
        st_json_integer(json, "duration_ns", miss->duration_ns);
        st_json_rank(json, miss->rank);
        st_json_end(json);
    }
    st_json_end(json);
    st_json_end(json);
}

void st_json_loop_fields(struct st_json *json, const struct st_loop *loop)
{
    st_json_string(json, "name", loop->name);
    st_json_bool(json, "implicit", loop->implicit);
    st_json_integer(json, "iterations", st_loop_iterations(loop));
    st_json_integer(json, "warmup_iterations", loop->warmup_iterations);
    st_json_integer(json, "warmup_ns", loop->warmup_ns);
    st_json_integer(json, "ended_iterations", loop->ended);
    st_json_integer(json, "unfinished_iterations", loop->unfinished);
    st_json_nonzero(json, "common_iterations", loop->common_iterations);
    st_json_integer(json, "periods", loop->pace.period.count);
    distribution(json, "period_ns", &loop->pace.period);
    if (loop->pace.budget.budget_ns)
        budget(json, &loop->pace);
}

static void misses(struct st_json *json, const struct st_row_misses *figures)
{
    st_json_object(json, "misses");
    st_json_integer(json, "count", figures->count);
    st_json_integer(json, "over_ns", figures->over_ns);
    st_json_end(json);
}

static void objects(struct st_json *json, const struct st_objects *list)
{
    st_json_array(json, "objects");
    for (const struct st_object *object = list->items; object < list->items + list->count;
         object++) {
        st_json_object(json, NULL);
        st_json_string(json, "name", object->name);
        st_json_integer(json, "calls", object->calls);
        st_json_integer(json, "total_ns", object->ns);
        st_json_nonzero(json, "doubt_ns", object->doubt_ns);
        st_json_end(json);
    }
    st_json_end(json);
}

void st_json_functions(struct st_json *json, const struct st_function *functions, size_t count,
                       const char *time_key)
{
    if (!count)
        return;
    st_json_array(json, "functions");
    for (size_t i = 0; i < count; i++) {
        st_json_object(json, NULL);
        st_json_string(json, "name", functions[i].name);
        st_json_integer(json, time_key, functions[i].ns);
        st_json_end(json);
    }
    st_json_end(json);
}

static void sampled_time(struct st_json *json, const struct st_functions *functions)
{
    st_json_functions(json, functions->items, functions->count, "self_ns");
    st_json_object(json, "off_cpu");
    st_json_integer(json, "self_ns", functions->off_cpu_ns);
    st_json_integer(json, "preempted_ns", functions->preempted_ns);
    st_json_end(json);
}

static void threads(struct st_json *json, const struct st_thread_figures *figures)
{
    st_json_object(json, "threads");
    st_json_integer(json, "count", figures->count);
    st_json_number(json, "imbalance", st_thread_imbalance(figures));
    st_json_nonzero(json, "lost_ns", figures->lost_ns);
    st_json_end(json);
}

static void gpu(struct st_json *json, const struct st_gpu_figures *figures)
{
    st_json_object(json, "gpu");
    st_json_integer(json, "calls", figures->call.count);
    st_json_integer(json, "pending", figures->pending);
    st_json_integer(json, "unmeasured", st_gpu_unmeasured(figures));
    st_json_integer(json, "total_ns", figures->call.sum);
    distribution(json, "call_ns", &figures->call);
    if (st_gpu_unmeasured(figures)) {
        st_json_object(json, "unmeasured_reasons");
        for (int reason = 0; reason < ST_GPU_REASONS; reason++)
            st_json_nonzero(json, st_gpu_reason_names[reason], figures->unmeasured[reason]);
        st_json_end(json);
    }
    st_json_end(json);
}

static void spread(struct st_json *json, const struct st_rank_figures *figures, bool timed)
{
    const struct st_moments *totals = &figures->total_ns;
    st_json_integer(json, "count", totals->count);
    st_json_number(json, "min_ns", timed ? totals->min : NAN);
    st_json_number(json, "mean_ns", timed ? st_moments_mean(totals) : NAN);
    st_json_number(json, "max_ns", timed ? totals->max : NAN);
    st_json_number(json, "stddev_ns", timed ? st_moments_stddev(totals) : NAN);
    st_json_integer_or_null(json, "min_rank", figures->min_rank >= 0, figures->min_rank);
    st_json_integer_or_null(json, "max_rank", figures->max_rank >= 0, figures->max_rank);
}

static void ranks(struct st_json *json, const struct st_loop *loop, const struct st_row *row)
{
    bool timed = row->kind != ST_KIND_MARK;
    st_json_object(json, "ranks");
    spread(json, &row->ranks, timed);
    if (row->common.total_ns.count && loop->common_iterations) {
        st_json_object(json, "common");
        spread(json, &row->common, timed);
        st_json_end(json);
    }
    if (row->work.total_ns != row->figures.call.sum) {
        st_json_object(json, "work");
        st_json_integer(json, "total_ns", row->work.total_ns);
        st_json_integer(json, "max_ns", row->work.most_ns);
        st_json_integer(json, "max_rank", row->work.slowest_rank);
        st_json_end(json);
    }
    st_json_end(json);
}

static void quantities(struct st_json *json, const struct st_quantity *list,
                       const struct st_amounts *amounts)
{
    for (uint32_t fixed = ST_FIXED_QUANTITIES; fixed--;)
        if (st_amounts_have(amounts, fixed))
            st_json_integer(json, list[fixed].name, amounts->of[fixed]);
    st_json_object(json, "quantities");
    ST_FOR_EACH_BIT (quantity, amounts->present) {
        st_json_object(json, list[quantity].name);
        st_json_integer(json, "total", amounts->of[quantity]);
        st_json_end(json);
    }
    st_json_end(json);
}

static void optional_figures(struct st_json *json, const struct steptrace_profile *profile,
                             const struct st_figures *figures)
{
    st_json_nonzero(json, "open_calls", figures->open_calls);
    st_json_nonzero(json, "added_ns", figures->added_ns);
    st_json_nonzero(json, "worker_ns", figures->worker_ns);
    if (figures->amounts.present)
        quantities(json, profile->quantities, &figures->amounts);
    if (figures->threads.count)
        threads(json, &figures->threads);
    if (st_gpu_applies(&figures->gpu))
        gpu(json, &figures->gpu);
}

void st_json_row_fields(struct st_json *json, const struct steptrace_profile *profile,
                        const struct st_loop *loop, size_t index)
{
    static const struct st_distribution untimed;
    const struct st_row *row = &loop->rows[index];
    const struct st_figures *figures = &row->figures;
    uint64_t iterations = figures->iteration.count;
    bool timed = row->kind != ST_KIND_MARK;

    st_json_integer(json, "id", index);
    st_json_integer_or_null(json, "parent", row->parent != ST_NONE, row->parent);
    st_json_string(json, "name", row->name);
    st_json_string(json, "kind", st_kind_names[row->kind]);
    st_json_integer(json, "depth", row->depth);
    st_json_integer(json, "calls", figures->call.count);
    st_json_integer(json, "iterations", iterations);
    st_json_integer(json, "total_ns", figures->call.sum);
    st_json_integer(json, "self_ns", figures->self_ns);
    st_json_number(json, "start_ns",
                   iterations ? (double)((long double)figures->start_sum_ns / iterations) : NAN);
    distribution(json, "call_ns", timed ? &figures->call : &untimed);
    distribution(json, "iteration_ns", timed ? &figures->iteration : &untimed);
    if (row->is_wait)
        st_json_bool(json, "wait", true);
    optional_figures(json, profile, figures);
    if (row->misses.count)
        misses(json, &row->misses);
    if (row->objects && row->objects->count)
        objects(json, row->objects);
    if (row->functions && (row->functions->count || row->functions->off_cpu_ns))
        sampled_time(json, row->functions);
    if (row->ranks.total_ns.count)
        ranks(json, loop, row);
}

void st_json_value_fields(struct st_json *json, const struct st_value *value)
{
    const struct st_moments *samples = &value->samples;
    st_json_string(json, "name", value->name);
    st_json_integer(json, "samples", samples->count);
    st_json_number(json, "total", (double)samples->total);
    st_json_number(json, "min", samples->count ? samples->min : NAN);
    st_json_number(json, "max", samples->count ? samples->max : NAN);
    st_json_number(json, "mean", st_moments_mean(samples));
    st_json_number(json, "stddev", st_moments_stddev(samples));
    st_json_integer(json, "non_finite", value->non_finite);
    st_json_integer_or_null(json, "first_non_finite_iteration", value->non_finite,
                            value->first_non_finite_iteration);
}

void st_json_problem_fields(struct st_json *json, const struct st_problem *problem)
{
    st_json_string(json, "kind", st_problem_names[problem->kind]);
    st_json_string(json, "name", problem->name);
    st_json_integer(json, "count", problem->count);
    st_json_integer(json, "first_iteration", problem->first_iteration);
    if (problem->cause)
        st_json_string(json, "cause", st_cause_names[problem->cause]);
    if (problem->limits) {
        st_json_array(json, "limits");
        for (int limit = 0; limit < ST_LIMITS; limit++)
            if (problem->limits & 1U << limit)
                st_json_string(json, NULL, st_limit_names[limit]);
        st_json_end(json);
    }
}
