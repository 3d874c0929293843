/* A comparison of runs, for people and for programs. */
#ifndef ST_FORMAT_DIFF_H
#define ST_FORMAT_DIFF_H

#include "compare/compare.h"
#include "format/format.h"

enum st_diff_format { ST_DIFF_TEXT, ST_DIFF_MARKDOWN, ST_DIFF_JSON, ST_DIFF_FORMATS };

extern const char *const st_diff_format_names[ST_DIFF_FORMATS];

/* As in the JSON: "slower" and so on. */
extern const char *const st_verdict_names[ST_VERDICTS];
extern const char *const st_aspect_names[ST_ASPECTS];

/* As a printer in format.h. */
bool st_print_diff(struct st_buffer *out, const struct st_comparison *comparison,
                   enum st_diff_format format, const struct st_print_options *options);

/* The same for ST_DIFF_JSON alone. */
bool st_print_diff_json(struct st_buffer *out, const struct st_comparison *comparison);

#endif
