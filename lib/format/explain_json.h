/* Findings for programs to read: `steptrace explain --json`. */
#ifndef ST_FORMAT_EXPLAIN_JSON_H
#define ST_FORMAT_EXPLAIN_JSON_H

#include "format/format.h"

st_printer st_print_explain_json;

#endif
