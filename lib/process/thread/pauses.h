/* Our own work on a thread, such as folding its records or writing a report, is taken out of the
 * steps and iterations that are open there. */
#ifndef ST_PROCESS_THREAD_PAUSES_H
#define ST_PROCESS_THREAD_PAUSES_H

#include "process/thread/processor.h"

/* All records before `to` have been folded. What overlaps an earlier pause counts once. */
static inline void st_pauses_add(struct st_processor *processor, uint64_t from, uint64_t to)
{
    struct st_pauses *pauses = &processor->pauses;
    if (!processor->has_records || to <= from)
        return;
    pauses->worst = ST_MAX(pauses->worst, to - from);
    from = ST_MAX(from, ST_MAX(pauses->until, processor->latest_stamp));
    if (to <= from)
        return;
    pauses->until = to;
    pauses->total += to - from;
    pauses->ever += to - from;
    if (processor->frame_count > 1) {
        pauses->owed_from = pauses->owed ? pauses->owed_from : from;
        pauses->owed += to - from;
    }
}

/* Before the next record is folded. That may be backdated, to a time before the pause. */
void st_pauses_take_out(struct st_processor *processor, uint64_t next_stamp);

#endif
