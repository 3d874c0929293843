#include "process/shared/gpu.h"

#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "process/shared/loop_history.h"

/* Where the iteration's flight is, or would go. */
static size_t flight_index(const struct st_gpu_track *track, uint64_t iteration)
{
    size_t low = 0, high = track->flight_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (track->flights[middle].iteration < iteration)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct st_gpu_flight *flight_of(const struct st_gpu_track *track, uint64_t iteration)
{
    if (!track)
        return NULL;
    size_t at = flight_index(track, iteration);
    bool found = at < track->flight_count && track->flights[at].iteration == iteration;
    return found ? &track->flights[at] : NULL;
}

static bool add_pending(struct st_gpu_track *track, uint64_t iteration)
{
    struct st_gpu_flight *flight = flight_of(track, iteration);
    if (!flight) {
        if (!ST_RESERVE(track->flights, track->flight_capacity, track->flight_count + 1))
            return false;
        size_t at = flight_index(track, iteration);
        flight = &track->flights[at];
        memmove(flight + 1, flight, (track->flight_count++ - at) * sizeof *flight);
        *flight = (struct st_gpu_flight){.iteration = iteration};
    }
    flight->pending++;
    track->pending += !flight->is_abandoned;
    return true;
}

/* Whether the result is to be counted. */
static bool remove_pending(struct st_gpu_track *track, uint64_t iteration)
{
    struct st_gpu_flight *flight = flight_of(track, iteration);
    if (!flight)
        return false;
    bool counts = !flight->is_abandoned;
    track->pending -= counts;
    if (--flight->pending == 0) {
        size_t later = --track->flight_count - (size_t)(flight - track->flights);
        memmove(flight, flight + 1, later * sizeof *flight);
    }
    return counts;
}

void st_gpu_abandon(struct st_loop_state *loop_state, uint64_t iteration)
{
    for (size_t row = 0; row < loop_state->row_index.count; row++) {
        struct st_gpu_track *track = loop_state->rows[row].gpu;
        struct st_gpu_flight *flight = flight_of(track, iteration);
        if (flight) {
            flight->is_abandoned = true;
            track->pending -= flight->pending;
        }
    }
}

bool st_gpu_launch(struct st_loop_state *loop_state, const struct st_parent_ref *ref)
{
    if (!ref->counted)
        return true;
    st_lock(&loop_state->lock);
    struct st_loop_state_row *row = &loop_state->rows[ref->row];
    if (!row->gpu && (row->gpu = calloc(1, sizeof *row->gpu)) && row->history)
        row->gpu->history = st_history_new_series(loop_state);
    bool tracked = row->gpu && add_pending(row->gpu, ref->iteration);
    st_unlock(&loop_state->lock);
    st_run_state_check(loop_state->run_state, tracked);
    return tracked;
}

static void add_to_history(struct st_loop_state *loop_state, struct st_gpu_track *track,
                           uint64_t iteration, uint64_t ns)
{
    loop_state->after_counted =
        ST_MAX(loop_state->after_counted, iteration - loop_state->policy.first_iteration + 1);
    struct st_gpu_sum *sum = &track->sums[0];
    for (struct st_gpu_sum *other = sum; other < track->sums + ST_GPU_OPEN_ITERATIONS; other++) {
        if (!other->used || other->iteration == iteration) {
            sum = other;
            break;
        }
        if (other->iteration < sum->iteration)
            sum = other;
    }
    if (!sum->used || sum->iteration != iteration) {
        if (sum->used)
            st_history_note(loop_state, &track->history, sum->iteration, (double)sum->ns);
        *sum = (struct st_gpu_sum){.used = true, .iteration = iteration};
    }
    sum->ns += ns;
}

static struct st_raw_trace *kept_trace(struct st_loop_state *loop_state, uint64_t iteration)
{
    for (size_t i = 0; i < loop_state->slowest_count; i++)
        if (loop_state->slowest[i]->iteration == iteration)
            return &loop_state->slowest[i]->raw;
    return loop_state->last && loop_state->last->iteration == iteration ? &loop_state->last->raw
                                                                        : NULL;
}

static void count_result(struct st_loop_state *loop_state, uint64_t iteration,
                         const struct st_gpu_span *span)
{
    struct st_loop_state_row *row = &loop_state->rows[span->row];
    if (!span->counted || !remove_pending(row->gpu, iteration))
        return;
    if (span->gpu.state == ST_GPU_UNMEASURED) {
        row->window.gpu.unmeasured[span->gpu.reason]++;
        return;
    }
    st_run_state_check(loop_state->run_state,
                       st_distribution_add(&row->window.gpu.call, span->gpu.duration_ns));
    if (row->gpu->history)
        add_to_history(loop_state, row->gpu, iteration, span->gpu.duration_ns);
}

uint32_t st_gpu_credit(struct st_loop_state *loop_state, uint64_t iteration,
                       const struct st_gpu_span *span)
{
    st_lock(&loop_state->lock);
    struct st_inbox *inbox = st_loop_state_inbox(loop_state, iteration);
    struct st_raw_trace *raw = inbox ? &inbox->sums.raw : kept_trace(loop_state, iteration);
    bool kept = raw && st_raw_add_span(raw, span);
    /* An open iteration's results wait for its end, as its calls do. */
    if (!kept || !inbox || st_loop_state_is_implicit(loop_state))
        count_result(loop_state, iteration, span);
    uint32_t name = loop_state->rows[span->row].name;
    st_unlock(&loop_state->lock);
    return name;
}

void st_gpu_close_inbox(struct st_loop_state *loop_state, const struct st_inbox *inbox)
{
    for (size_t i = 0; i < inbox->sums.raw.span_count; i++)
        count_result(loop_state, inbox->iteration, &inbox->sums.raw.spans[i]);
}

static int by_iteration(const void *left, const void *right)
{
    const struct st_gpu_sum *a = left, *b = right;
    return ST_COMPARE(a->iteration, b->iteration);
}

struct st_series *st_gpu_history(const struct st_loop_state *loop_state,
                                 const struct st_gpu_track *track)
{
    struct st_gpu_track sorted = *track;
    qsort(sorted.sums, ST_GPU_OPEN_ITERATIONS, sizeof *sorted.sums, by_iteration);
    struct st_series *series = st_history_export(loop_state, track->history);
    for (size_t i = 0; series && i < ST_GPU_OPEN_ITERATIONS; i++)
        if (sorted.sums[i].used)
            st_series_note(loop_state, series, sorted.sums[i].iteration, (double)sorted.sums[i].ns);
    return series;
}

void st_gpu_track_free(struct st_gpu_track *track)
{
    if (!track)
        return;
    free(track->flights);
    free(track->history);
    free(track);
}
