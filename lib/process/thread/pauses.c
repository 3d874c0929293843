#include "process/thread/pauses.h"

void st_pauses_take_out(struct st_processor *processor, uint64_t next_stamp)
{
    struct st_pauses *pauses = &processor->pauses;
    uint64_t from = pauses->owed_from, to = ST_MIN(from + pauses->owed, next_stamp);
    pauses->owed = 0;
    if (to <= from)
        return;
    uint64_t from_ns = st_processor_ns_at(processor, from);
    uint64_t ns = st_processor_ns_at(processor, to) - from_ns;
    for (size_t at = 1; at < processor->frame_count; at++) {
        struct st_frame *frame = &processor->frames[at];
        frame->start_ns += ns;
        if (frame->role != ST_FRAME_ITERATION || !frame->row_sums)
            continue;
        struct st_iteration_sums *sums = &frame->thread_loop->sums;
        sums->origin_ns += ns;
        if (!sums->raw.dropped && (sums->raw.count < sums->raw.capacity || st_raw_grow(&sums->raw)))
            st_raw_append(&sums->raw, &(struct st_raw_entry){from_ns, ns, {.flags = ST_RAW_PAUSE}});
    }
}
