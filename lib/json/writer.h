/* Writes JSON straight into a buffer, which alone can fail. Use it in the C locale.
 *
 *     struct st_json json = {.out = out};
 *     st_json_object(&json, NULL);
 *     st_json_integer(&json, "calls", 3);
 *     st_json_end(&json);
 *
 * The key is NULL for the outermost value and for an array's elements. */
#ifndef ST_JSON_WRITER_H
#define ST_JSON_WRITER_H

#include "base/buffer.h"
#include "text/number.h"

enum { ST_JSON_VERSION = 1, ST_JSON_DEPTH = 32 };

/* Every whole number up to this one is a double, and so survives any JSON tool. */
#define ST_JSON_MAX_EXACT (UINT64_C(1) << 53)

/* Picks one value out of what would be written. */
struct st_json_search {
    /* Set the first to a name such as "gpu.call_ns.min". The others are its rest at each depth. */
    const char *name[ST_JSON_DEPTH];
    enum { ST_JSON_ABSENT, ST_JSON_NULL, ST_JSON_NUMBER, ST_JSON_TEXT } found;
    double number;    /* a truth is 0 or 1 */
    const char *text; /* not copied */
};

struct st_json {
    struct st_buffer *out;
    struct st_json_search *search; /* in place of `out` */
    enum st_json_layout {
        ST_JSON_ONE_LINE, /* st_json_line does nothing */
        ST_JSON_LINES,
        ST_JSON_SPACED,  /* the same, with a space after each comma and colon */
        ST_JSON_INDENTED /* a line for each member of an object */
    } layout;
    bool (*escapes)(uint32_t code_point); /* further characters to spell as \uXXXX, or NULL */

    /* The rest is the writer's own. */
    unsigned depth;
    uint32_t arrays; /* a bit for each depth, the innermost lowest */
    bool needs_comma, needs_line;
    int indent;
};

void st_json_object(struct st_json *json, const char *key);
void st_json_array(struct st_json *json, const char *key);
void st_json_end(struct st_json *json);

/* Whatever comes next, an end too, starts a line after so many spaces. */
void st_json_line(struct st_json *json, int indent);

void st_json_null(struct st_json *json, const char *key);
void st_json_bool(struct st_json *json, const char *key, bool truth);

/* null unless it is finite. */
void st_json_number(struct st_json *json, const char *key, double number);

/* Past 2^53, an object also gets the digits as a string, under KEY_exact. */
void st_json_integer(struct st_json *json, const char *key, st_wide integer);
void st_json_integer_or_null(struct st_json *json, const char *key, bool known, st_wide integer);

/* Leaves out a 0. */
void st_json_nonzero(struct st_json *json, const char *key, st_wide integer);

/* "rank", unless it is -1. */
void st_json_rank(struct st_json *json, int64_t rank);

/* UTF-8, or NULL for null. */
void st_json_string(struct st_json *json, const char *key, const char *text);

/* A number that is spelt already. */
void st_json_digits(struct st_json *json, const char *key, const char *digits);

/* "path": the names from below the loop down to the row, so none for the root. */
void st_json_path(struct st_json *json, const struct st_loop *loop, uint32_t row);

/* Digits that read back as the same number, which must be finite. */
struct st_number st_json_number_text(double number);

#endif
