/* Users' text as quoted cells, which no spreadsheet takes for formulas. */
#ifndef ST_FORMAT_CSV_H
#define ST_FORMAT_CSV_H

#include "base/buffer.h"
#include "profile/profile.h"

void st_csv_text(struct st_buffer *out, const char *text);

/* The loop's name and those below it, with slashes between. */
void st_csv_path(struct st_buffer *out, const struct st_loop *loop, const char *const *names,
                 uint32_t depth);

#endif
