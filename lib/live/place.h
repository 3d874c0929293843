/* Where a thread is: what was open at its last fold, brought up to date by its later records. */
#ifndef ST_LIVE_PLACE_H
#define ST_LIVE_PLACE_H

#include "live/layout.h"

enum { ST_LAST_RECORDS = 12 };

/* Times are in nanoseconds before the thread's last record. */
struct st_place {
    uint32_t thread, tid;
    bool has_ended;
    bool is_blurred; /* it folds faster than it can be read, so only `latest` is known */
    bool has_stamp;  /* of its last record, by the process's present clock */
    uint64_t stamp;
    struct st_live_frame *frames; /* the outermost first */
    size_t frame_count;
    uint64_t deeper_frames;
    struct {
        uint32_t name; /* 0 for none */
        uint64_t iteration;
    } latest; /* the iteration that ended last */
    struct st_last_record {
        enum st_op op;
        uint32_t name;
        uint64_t age_ns;
        double value;
    } records[ST_LAST_RECORDS]; /* the oldest first */
    size_t record_count;
};

/* What the process as a whole knows of its loops and its clock. */
struct st_place_context {
    const struct st_live_header *header;
    uint64_t rate;
    struct st_live_loop loops[4 * ST_LIVE_LOOPS];
    size_t loop_count;
    bool lacks_loops;
};

/* Call it for each thread's bank before replaying any. */
void st_place_note_loops(struct st_place_context *context, const struct st_live_bank *bank);

/* `earlier` is the bank of the turn before, or NULL. False without memory. */
bool st_place_replay(struct st_place *place, const struct st_place_context *context,
                     const struct st_live_bank *bank, const struct st_live_bank *earlier);

/* For a bank that changed while it was read. */
void st_place_blur(struct st_place *place, const struct st_live_bank *bank);

/* The innermost open iteration or task of a loop, or NULL. */
const struct st_live_frame *st_place_loop_frame(const struct st_place *place);

#endif
