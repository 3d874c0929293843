/* Findings for programs to read: `steptrace explain --json`. */
#ifndef ST_FORMAT_EXPLAIN_JSON_H
#define ST_FORMAT_EXPLAIN_JSON_H

#include "format/format.h"
#include "view/efficiency.h"
#include "json/fields.h"

st_printer st_print_explain_json;

/* A loop's `efficiency`, which the page has too. */
void st_json_efficiency(struct st_json *json, const struct st_efficiency *view);

#endif
