/* A loop's whole iterations. Each adds members to an object that is open, if there are any. */
#ifndef ST_JSON_WRITE_ITERATIONS_H
#define ST_JSON_WRITE_ITERATIONS_H

#include "json/writer.h"

/* `sampled`. Like history it is a column in each row and value, so that those can be filtered. */
void st_json_sample(struct st_json *json, const struct steptrace_profile *profile,
                    const struct st_loop *loop);
void st_json_sampled_row(struct st_json *json, const struct st_loop *loop, uint32_t row);
void st_json_sampled_value(struct st_json *json, const struct st_loop *loop, uint32_t value);

void st_json_outliers(struct st_json *json, const struct steptrace_profile *profile,
                      const struct st_loop *loop);

#endif
