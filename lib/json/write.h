/* A whole profile as JSON. */
#ifndef ST_JSON_WRITE_H
#define ST_JSON_WRITE_H

#include "json/writer.h"

/* Ends in a newline. Only a `full` one has histograms, history, whole iterations and traces. */
void st_json_profile(struct st_json *json, const struct steptrace_profile *profile, bool full);

#endif
