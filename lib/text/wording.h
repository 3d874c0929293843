/* Phrases that the text formats share. None holds any text of the user's. */
#ifndef ST_TEXT_WORDING_H
#define ST_TEXT_WORDING_H

#include "base/buffer.h"
#include "profile/profile.h"

/* "s" unless the count is 1. */
const char *st_plural(double count);

/* What a profile covers: "window 3", "whole run, mean of 4 ranks". */
void st_write_scope(struct st_buffer *out, const struct st_run *run);

/* What a loop's figures cover: "99 iterations in 1.20 s, after 1 warm-up iteration of 20.0 ms". */
void st_write_iterations(struct st_buffer *out, const struct st_run *run,
                         const struct st_loop *loop);

/* "1 unfinished iteration is left out." */
void st_write_unfinished(struct st_buffer *out, const struct st_loop *loop);

/* "2 calls are still open, and count so far." Nothing, and false, if the loop has none. */
bool st_write_open_calls(struct st_buffer *out, const struct st_loop *loop);

/* The name of the time in loops that no counted iteration has. */
#define ST_UNCOUNTED_NAME "warm-up and unfinished"

/* Completes "unmeasured: ". */
extern const char *const st_gpu_reason_phrases[ST_GPU_REASONS];

#endif
