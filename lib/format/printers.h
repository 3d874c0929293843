/* The list of formats. A new one is a row here, and a file that defines its printer. */
#ifndef ST_FORMAT_PRINTERS_H
#define ST_FORMAT_PRINTERS_H

#include "base/buffer.h"
#include "profile/profile.h"

struct st_print_options {
    bool colour;
    const char *top_finding; /* found before rows were hidden, and empty for none; or NULL */
};

/* False without memory. The caller has set the C locale and masked floating-point traps, and it
 * checks whether the buffer failed. */
typedef bool st_printer(struct st_buffer *out, const struct steptrace_profile *profile,
                        const struct st_print_options *options);

extern const char st_csv_header[];

/* The name, the printer, and the rest of struct st_format. A longer extension stands before one
 * that it ends in. */
#define ST_FORMATS(ROW)                                                                   \
    ROW("table", st_print_table, ".txt", ST_FORMAT_WINDOW_THEN_WHOLE, .separator = "\n")  \
    ROW("trace", st_print_trace, NULL, ST_FORMAT_WINDOW, .separator = "\n")               \
    ROW("flat", st_print_flat, NULL, ST_FORMAT_WINDOW, .separator = "\n")                 \
    ROW("markdown", st_print_markdown, ".md", ST_FORMAT_WINDOW, .separator = "\n")        \
    ROW("csv", st_print_csv, ".csv", ST_FORMAT_WINDOW, .head = st_csv_header)             \
    ROW("sofa", st_print_sofa, NULL, .kind = ST_FORMAT_WINDOW)                            \
    ROW("sofa-ljson", st_print_sofa_ljson, NULL, ST_FORMAT_WINDOW, "{\n", ",\n", "\n}\n") \
    ROW("perfetto", st_print_perfetto, ".trace.json", .kind = ST_FORMAT_WHOLE)            \
    ROW("json", st_print_json, ".json", .kind = ST_FORMAT_WHOLE)                          \
    ROW("jsonl", st_print_jsonl, ".jsonl", .kind = ST_FORMAT_WINDOW)                      \
    ROW("explain", st_print_explain, NULL, .kind = ST_FORMAT_WHOLE)                       \
    ROW("html", st_print_html, ".html", .kind = ST_FORMAT_WHOLE)                          \
    ROW("folded", st_print_folded, ".folded", .kind = ST_FORMAT_WHOLE)                    \
    ROW("prometheus", st_print_prometheus, ".prom", .kind = ST_FORMAT_WHOLE)

#define ST_DECLARE_PRINTER(name, printer, ...) st_printer printer;
ST_FORMATS(ST_DECLARE_PRINTER)

#define ST_FORMAT_NAME(name, ...) name,
enum { ST_FORMAT_COUNT = sizeof((const char *[]){ST_FORMATS(ST_FORMAT_NAME)}) / sizeof(char *) };

#endif
