/* What makes the JSON a full copy of a profile, beyond the figures of fields.h. */
#ifndef ST_JSON_WRITE_DETAIL_H
#define ST_JSON_WRITE_DETAIL_H

#include "json/writer.h"

/* The `op` of each enum st_trace_op, and the `state` of each enum st_gpu_state. */
extern const char *const st_json_op_names[ST_TRACE_TIME + 1];
extern const char *const st_json_gpu_state_names[ST_GPU_UNMEASURED + 1];

/* These add `exact`, which is what a merge needs, and `history` to an object that is open. */
void st_json_loop_detail(struct st_json *json, const struct st_loop *loop);
void st_json_row_detail(struct st_json *json, const struct st_loop *loop, const struct st_row *row);
void st_json_value_detail(struct st_json *json, const struct st_loop *loop,
                          const struct st_value *value);

/* `history`, unless it has no points. */
void st_json_history_axis(struct st_json *json, const struct st_history *history);

void st_json_record_fields(struct st_json *json, const struct st_trace_record *record);

#endif
