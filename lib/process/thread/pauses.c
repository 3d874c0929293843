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
        if (frame->role != ST_FRAME_ITERATION || !frame->cell)
            continue;
        struct st_sheet *sheet = &frame->lane->sheet;
        sheet->origin_ns += ns;
        if (!sheet->log.dropped &&
            (sheet->log.count < sheet->log.capacity || st_log_grow(&sheet->log)))
            st_log_append(&sheet->log,
                          &(struct st_log_entry){from_ns, ns, {.flags = ST_LOG_PAUSE}});
    }
}
