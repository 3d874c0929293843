/* How runs scale, for people and for programs. */
#ifndef ST_FORMAT_SCALE_H
#define ST_FORMAT_SCALE_H

#include "compare/scaling.h"
#include "format/format.h"
#include "text/labels.h"

/* As a printer in format.h. */
typedef bool st_scale_printer(struct st_buffer *out, const struct st_scaling *scaling,
                              const struct st_print_options *options);

st_scale_printer st_print_scale_text, st_print_scale_markdown, st_print_scale_csv,
    st_print_scale_json, st_print_scale_html;

/* The wording that they share, all of it safe text. */

/* "4 ranks" or "threads=4". */
struct st_label st_size_text(const struct st_scaling *scaling, size_t size);

/* A row's name, with its kind if that is not plain. */
struct st_label st_scaled_name(const struct st_loop *paths, uint32_t row, struct st_labels *labels);

/* These are for the caller to free, or NULL without memory. */
char *st_scaling_heading(const struct st_scaling *scaling);
char *st_scaling_summary(const struct st_scaling *scaling, const struct st_scaled_loop *loop,
                         struct st_labels *labels);
char *st_bottleneck_sentence(const struct st_scaling *scaling, const struct st_scaled_loop *loop,
                             const struct st_bottleneck *bottleneck, struct st_labels *labels);

#endif
