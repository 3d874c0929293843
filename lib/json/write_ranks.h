/* A merge's detail by rank. Each adds a member to an object that is open, if there is any. */
#ifndef ST_JSON_WRITE_RANKS_H
#define ST_JSON_WRITE_RANKS_H

#include "json/writer.h"

void st_json_bands(struct st_json *json, const struct st_bands *bands);
void st_json_row_bands(struct st_json *json, const struct st_loop *loop, const struct st_row *row);
void st_json_hosts(struct st_json *json, const struct steptrace_profile *profile);

#endif
