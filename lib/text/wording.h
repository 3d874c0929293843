/* Phrases that the text formats share. None holds any text of the user's. */
#ifndef ST_TEXT_WORDING_H
#define ST_TEXT_WORDING_H

#include "base/buffer.h"
#include "profile/profile.h"

/* "s" unless the count is 1. */
const char *st_plural(double count);

/* What a profile covers: "window 3", "whole run, mean of 4 ranks". */
void st_write_scope(struct st_buffer *out, const struct st_run *run);

/* "1 unfinished iteration is left out." */
void st_write_unfinished(struct st_buffer *out, const struct st_loop *loop);

/* "2 calls are still open, and count so far." Nothing, and false, for none. */
bool st_write_open_calls(struct st_buffer *out, uint64_t open);

/* What follows a row's kind: ", wait", ", open", both or nothing. */
const char *st_row_notes(const struct st_row *row);

/* Our own cost, and our worst pause where that is known. */
void st_write_overhead(struct st_buffer *out, const struct st_run *run);

/* The name of the time in loops that no counted iteration has. */
#define ST_UNCOUNTED_NAME "warm-up and unfinished"

/* Completes "unmeasured: ". */
extern const char *const st_gpu_reason_phrases[ST_GPU_REASONS];

#endif
