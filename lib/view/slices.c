#include "view/slices.h"

#include <stdlib.h>

#include "base/array.h"
#include "profile/pairs.h"

/* `gpu` is NULL for the thread itself. ST_NONE without memory. */
static uint32_t find_track(struct st_slices *slices, uint32_t thread,
                           const struct st_trace_gpu *gpu)
{
    struct st_track track = {.thread = thread, .open = ST_NONE};
    if (gpu) {
        track.is_gpu = true;
        track.device = gpu->device;
        track.stream = gpu->stream;
    }
    uint64_t owner = (uint64_t)thread << 1 | track.is_gpu;
    uint64_t place = (uint64_t)track.device << 32 | track.stream;
    uint32_t at = st_map_get(&slices->track_index, owner, place);
    if (at != ST_NONE)
        return at;
    if (!ST_RESERVE(slices->tracks, slices->track_capacity, slices->track_count + 1) ||
        !st_map_put(&slices->track_index, owner, place, slices->track_count))
        return ST_NONE;
    slices->tracks[slices->track_count] = track;
    return slices->track_count++;
}

static bool append(struct st_slices *slices, struct st_slice slice)
{
    if (!ST_RESERVE(slices->items, slices->capacity, slices->count + 1))
        return false;
    slices->items[slices->count++] = slice;
    return true;
}

static bool add_records(struct st_slices *slices, const struct st_trace *trace,
                        const struct st_pair *pairs, uint32_t *slice_of_record)
{
    for (size_t i = 0; i < trace->record_count; i++) {
        const struct st_trace_record *record = &trace->records[i];
        uint32_t at = find_track(slices, record->thread, NULL);
        if (at == ST_NONE)
            return false;
        struct st_track *track = &slices->tracks[at];
        uint64_t now_ns = track->settled_ns = ST_MAX(track->settled_ns, record->t_ns);
        if (record->op == ST_TRACE_END && pairs[i].partner != ST_NONE) {
            struct st_slice *slice = &slices->items[slice_of_record[pairs[i].partner]];
            slice->end = record;
            slice->end_ns = now_ns;
        }
        if (record->op == ST_TRACE_SET || record->op == ST_TRACE_ADD || record->op == ST_TRACE_END)
            continue;
        slice_of_record[i] = slices->count;
        if (!append(slices, (struct st_slice){record, NULL, now_ns, now_ns, at,
                                              .depth = pairs[i].thread_depth}))
            return false;
    }
    return true;
}

/* A step without its end ran to the iteration's end. Where records were dropped, all that is known
 * is that it ran up to its thread's last one. */
static void end_open_steps(struct st_slices *slices, const struct st_trace *trace)
{
    slices->end_ns = ST_MAX(trace->duration_ns, slices->tracks[0].settled_ns);
    for (size_t i = 0; i < slices->count; i++) {
        struct st_slice *slice = &slices->items[i];
        uint64_t last_ns = slices->tracks[slice->track].settled_ns;
        if (slice->begin->op == ST_TRACE_BEGIN && !slice->end)
            slice->end_ns = ST_MAX(last_ns, trace->dropped ? 0 : slices->end_ns);
    }
}

/* A GPU step's duration is measured but its start is estimated, so estimates can overlap. A stream
 * runs in the order of launch: the step moves behind those that the host ended before it, and into
 * those that the host still had open. */
static bool add_gpu_step(struct st_slices *slices, struct st_slice slice)
{
    const struct st_trace_gpu *gpu = &slice.begin->gpu;
    slice.track = find_track(slices, slice.begin->thread, gpu);
    if (slice.track == ST_NONE)
        return false;
    struct st_track *track = &slices->tracks[slice.track];
    uint64_t limit_ns = UINT64_MAX;
    while (track->open != ST_NONE) {
        const struct st_slice *open = &slices->items[track->open];
        if (!open->end || open->end > slice.begin) {
            limit_ns = open->end_ns;
            break;
        }
        track->settled_ns = open->end_ns;
        track->open = open->parent;
    }
    uint64_t duration_ns = ST_MIN(gpu->duration_ns, limit_ns - track->settled_ns);
    slice.start_ns = ST_MIN(ST_MAX(gpu->start_ns, track->settled_ns), limit_ns - duration_ns);
    slice.end_ns = slice.start_ns + duration_ns;
    track->settled_ns = slice.start_ns;
    slice.parent = track->open;
    slice.depth = slice.parent == ST_NONE ? 0 : slices->items[slice.parent].depth + 1;
    track->open = slices->count;
    return append(slices, slice);
}

static void add_up_tracks(struct st_slices *slices)
{
    for (size_t i = 0; i < slices->count; i++) {
        const struct st_slice *slice = &slices->items[i];
        struct st_track *track = &slices->tracks[slice->track];
        if (slice->depth || slice->begin->op != ST_TRACE_BEGIN)
            continue;
        track->busy_ns += slice->end_ns - slice->start_ns;
        track->is_cut_short |= !slice->end && !track->is_gpu;
    }
}

bool st_slices_lay_out(struct st_slices *slices, const struct st_trace *trace)
{
    struct st_pair *pairs = st_trace_pairs(trace);
    uint32_t *slice_of_record = calloc(trace->record_count + 1, sizeof *slice_of_record);
    bool ok = pairs && slice_of_record && find_track(slices, 0, NULL) != ST_NONE &&
              add_records(slices, trace, pairs, slice_of_record);
    free(slice_of_record);
    free(pairs);
    if (!ok)
        return false;
    end_open_steps(slices, trace);
    for (size_t i = 0, on_threads = slices->count; i < on_threads; i++) {
        const struct st_trace_record *begin = slices->items[i].begin;
        if (begin->op == ST_TRACE_BEGIN && begin->gpu.state == ST_GPU_MEASURED &&
            !add_gpu_step(slices, slices->items[i]))
            return false;
    }
    add_up_tracks(slices);
    return true;
}

void st_slices_free(struct st_slices *slices)
{
    free(slices->items);
    free(slices->tracks);
    st_map_free(&slices->track_index);
    *slices = (struct st_slices){0};
}
