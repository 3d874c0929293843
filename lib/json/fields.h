/* The figures of each part of a profile under their JSON names: what the JSON formats print, and
 * what <steptrace/profile.h> looks up. Each adds members to an object that is open. */
#ifndef ST_JSON_FIELDS_H
#define ST_JSON_FIELDS_H

#include "json/writer.h"

void st_json_run_fields(struct st_json *json, const struct st_run *run);
void st_json_loop_fields(struct st_json *json, const struct st_loop *loop);
void st_json_row_fields(struct st_json *json, const struct steptrace_profile *profile,
                        const struct st_loop *loop, size_t index);
void st_json_value_fields(struct st_json *json, const struct st_value *value);
void st_json_problem_fields(struct st_json *json, const struct st_problem *problem);
void st_json_causes(struct st_json *json, const struct st_budget *budget);

/* Nothing if there are none. */
void st_json_functions(struct st_json *json, const struct st_function *functions, size_t count,
                       const char *time_key);

#endif
