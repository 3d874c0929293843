#include "format/prometheus_metrics.h"

#include <math.h>

#include "base/array.h"
#include "view/pace_view.h"

/* Defines a function of `of` that gives the figure where it applies. */
#define FIGURE(name, applies, figure)               \
    static double name(const struct st_subject *of) \
    {                                               \
        (void)of;                                   \
        return (applies) ? (double)(figure) : NAN;  \
    }
#define SECONDS(name, applies, ns) FIGURE(name, applies, st_seconds((double)(ns)))

#define ROOT (of->loop->rows[0].figures)
#define BUDGET (of->loop->pace.budget)
#define ROW (of->row->figures)
#define IS_TIMED (of->row->kind != ST_KIND_MARK)
#define RANKS (of->row->ranks.total_ns)
#define HAS_RANKS (IS_TIMED && RANKS.count)
#define SAMPLES (of->value->samples)

FIGURE(one, true, 1)
FIGURE(complete, true, of->run->complete)
FIGURE(ranks, of->run->ranks, of->run->ranks)

FIGURE(iterations, true, st_loop_iterations(of->loop))
FIGURE(warmup_iterations, true, of->loop->warmup_iterations)
SECONDS(warmup_time, true, of->loop->warmup_ns)
SECONDS(last_time, of->loop->has_last, of->loop->last.duration_ns)
SECONDS(slowest_time, ROOT.call.count, ROOT.call.max)
SECONDS(unaccounted_time, true, ROOT.self_ns)
SECONDS(jitter, true, st_view_pace(of->loop).jitter_ns)
SECONDS(budget, BUDGET.budget_ns, BUDGET.budget_ns)
FIGURE(misses, BUDGET.budget_ns, BUDGET.misses)
SECONDS(overrun, BUDGET.budget_ns, BUDGET.over_ns)
FIGURE(streak, BUDGET.budget_ns, BUDGET.longest_streak)
FIGURE(first_miss, BUDGET.misses, BUDGET.first_miss)
FIGURE(unaccounted_misses, BUDGET.budget_ns, of->loop->rows[0].misses.count)

FIGURE(calls, true, ROW.call.count)
FIGURE(open_calls, ROW.open_calls, ROW.open_calls)
FIGURE(waits, of->row->is_wait, 1)
FIGURE(row_misses, BUDGET.budget_ns &&IS_TIMED, of->row->misses.count)
SECONDS(total_time, IS_TIMED, ROW.call.sum)
SECONDS(self_time, IS_TIMED, ROW.self_ns)
SECONDS(cpu_time, st_amounts_have(&ROW.amounts, ST_QUANTITY_CPU), ROW.amounts.of[ST_QUANTITY_CPU])
FIGURE(bytes, st_amounts_have(&ROW.amounts, ST_QUANTITY_BYTES), ROW.amounts.of[ST_QUANTITY_BYTES])
FIGURE(threads, ROW.threads.count, ROW.threads.count)
FIGURE(imbalance, ROW.threads.count, st_thread_imbalance(&ROW.threads))
SECONDS(gpu_time, ROW.gpu.call.count, ROW.gpu.call.sum)
FIGURE(gpu_calls, st_gpu_applies(&ROW.gpu), ROW.gpu.call.count)
FIGURE(gpu_pending, st_gpu_applies(&ROW.gpu), ROW.gpu.pending)
FIGURE(gpu_unmeasured, st_gpu_applies(&ROW.gpu), st_gpu_unmeasured(&ROW.gpu))
SECONDS(rank_min, HAS_RANKS, RANKS.min)
SECONDS(rank_max, HAS_RANKS, RANKS.max)

SECONDS(quantity_time, of->quantity->unit == ST_IN_NS, of->amount)
FIGURE(quantity_bytes, of->quantity->unit == ST_IN_BYTES, of->amount)
FIGURE(quantity_count, of->quantity->unit == ST_IN_COUNT, of->amount)

FIGURE(samples, true, SAMPLES.count)
FIGURE(accumulated, true, SAMPLES.total)
FIGURE(value_min, SAMPLES.count, SAMPLES.min)
FIGURE(value_mean, SAMPLES.count, st_moments_mean(&SAMPLES))
FIGURE(value_max, SAMPLES.count, SAMPLES.max)
FIGURE(non_finite, true, of->value->non_finite)

FIGURE(problems, true, of->problem->count)

static const struct st_distribution *iteration_times(const struct st_subject *of)
{
    return &ROOT.call;
}

static const struct st_distribution *periods(const struct st_subject *of)
{
    return of->loop->pace.period.count ? &of->loop->pace.period : NULL;
}

static const struct st_distribution *call_times(const struct st_subject *of)
{
    return IS_TIMED ? &ROW.call : NULL;
}

#define COUNTER(scope, name, function, help)               \
    {                                                      \
        scope, "counter", name, help, .figure = (function) \
    }
#define GAUGE(scope, name, function, help)               \
    {                                                    \
        scope, "gauge", name, help, .figure = (function) \
    }
#define SUMMARY(scope, name, function, help)              \
    {                                                     \
        scope, "summary", name, help, .times = (function) \
    }

const struct st_metric st_metrics[] = {
    GAUGE(ST_OF_RUN, "run_complete", complete, "1 once the program has written its last report."),
    GAUGE(ST_OF_RUN, "run_ranks", ranks, "MPI ranks whose figures are added up here."),
    GAUGE(ST_OF_META, "meta_info", one, "What the program says about its run."),

    COUNTER(ST_OF_LOOP, "iterations_total", iterations, "Iterations after warm-up."),
    SUMMARY(ST_OF_LOOP, "iteration_seconds", iteration_times, "Time of an iteration."),
    GAUGE(ST_OF_LOOP, "last_iteration_seconds", last_time, "Time of the last iteration."),
    GAUGE(ST_OF_LOOP, "slowest_iteration_seconds", slowest_time, "Time of the slowest iteration."),
    COUNTER(ST_OF_LOOP, "unaccounted_seconds_total", unaccounted_time, "Time outside all steps."),
    COUNTER(ST_OF_LOOP, "warmup_iterations_total", warmup_iterations, "Iterations of warm-up."),
    COUNTER(ST_OF_LOOP, "warmup_seconds_total", warmup_time, "Time in warm-up."),
    SUMMARY(ST_OF_LOOP, "period_seconds", periods, "From an iteration's begin to the next one's."),
    GAUGE(ST_OF_LOOP, "period_jitter_seconds", jitter, "Standard deviation of the period."),
    GAUGE(ST_OF_LOOP, "budget_seconds", budget, "The longest that an iteration should take."),
    COUNTER(ST_OF_LOOP, "budget_misses_total", misses, "Iterations longer than the budget."),
    COUNTER(ST_OF_LOOP, "budget_overrun_seconds_total", overrun, "Time past the budget."),
    GAUGE(ST_OF_LOOP, "budget_longest_streak", streak, "Most misses in a row."),
    GAUGE(ST_OF_LOOP, "budget_first_miss", first_miss, "Number of the first iteration to miss."),
    COUNTER(ST_OF_LOOP, "unaccounted_budget_misses_total", unaccounted_misses,
            "Misses blamed on time outside all steps."),

    COUNTER(ST_OF_ROW, "step_calls_total", calls, "Calls of a step, mark or inner loop."),
    GAUGE(ST_OF_ROW, "step_open_calls", open_calls, "Calls that have not ended, and count so far."),
    GAUGE(ST_OF_ROW, "step_waits", waits, "1 if a step's time is waiting, not work."),
    COUNTER(ST_OF_ROW, "step_budget_misses_total", row_misses, "Misses blamed on a step itself."),
    COUNTER(ST_OF_ROW, "step_seconds_total", total_time, "Time in a step and its children."),
    COUNTER(ST_OF_ROW, "step_self_seconds_total", self_time, "Time in a step itself."),
    SUMMARY(ST_OF_ROW, "step_call_seconds", call_times, "Time of one call of a step."),
    COUNTER(ST_OF_ROW, "step_cpu_seconds_total", cpu_time, "The process's CPU time in a step."),
    COUNTER(ST_OF_ROW, "step_bytes_total", bytes, "Bytes moved by a step."),
    GAUGE(ST_OF_ROW, "step_threads", threads, "Most threads that ran a step in one iteration."),
    GAUGE(ST_OF_ROW, "step_thread_imbalance_ratio", imbalance, "Busiest over mean thread's time."),
    COUNTER(ST_OF_ROW, "step_gpu_seconds_total", gpu_time, "GPU time of the measured calls."),
    COUNTER(ST_OF_ROW, "step_gpu_calls_total", gpu_calls, "Calls with a GPU time."),
    GAUGE(ST_OF_ROW, "step_gpu_pending_calls", gpu_pending, "Calls that the GPU has yet to end."),
    COUNTER(ST_OF_ROW, "step_gpu_unmeasured_calls_total", gpu_unmeasured,
            "Calls whose GPU time could not be measured."),
    GAUGE(ST_OF_ROW, "step_rank_min_seconds", rank_min, "The fastest rank's time in a step."),
    GAUGE(ST_OF_ROW, "step_rank_max_seconds", rank_max, "The slowest rank's time in a step."),

    COUNTER(ST_OF_QUANTITY, "quantity_seconds_total", quantity_time, "A time measured in a row."),
    COUNTER(ST_OF_QUANTITY, "quantity_bytes_total", quantity_bytes, "Bytes measured in a row."),
    COUNTER(ST_OF_QUANTITY, "quantity_total", quantity_count, "Events counted in a row."),

    COUNTER(ST_OF_VALUE, "value_samples_total", samples, "Finite samples of a value."),
    GAUGE(ST_OF_VALUE, "value_accumulated", accumulated, "A value's finite samples, added up."),
    GAUGE(ST_OF_VALUE, "value_min", value_min, "A value's smallest sample."),
    GAUGE(ST_OF_VALUE, "value_mean", value_mean, "A value's mean sample."),
    GAUGE(ST_OF_VALUE, "value_max", value_max, "A value's largest sample."),
    COUNTER(ST_OF_VALUE, "value_non_finite_total", non_finite, "NaN or infinite samples."),

    COUNTER(ST_OF_PROBLEM, "problems_total", problems, "Mistakes in annotations, and limits hit."),
};
const size_t st_metric_count = ST_COUNT(st_metrics);
