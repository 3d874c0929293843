/* Each format's printer, in the file of its name. */
#ifndef ST_FORMAT_PRINTERS_H
#define ST_FORMAT_PRINTERS_H

#include "format/format.h"

st_printer st_print_table, st_print_trace, st_print_flat, st_print_markdown, st_print_csv;
st_printer st_print_sofa, st_print_sofa_ljson;
st_printer st_print_explain;
st_printer st_print_json, st_print_jsonl;
st_printer st_print_html, st_print_perfetto, st_print_folded, st_print_prometheus;

extern const char st_csv_header[];

#endif
