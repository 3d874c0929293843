/* The figures of each part of a profile under their JSON names: what the JSON formats print, and
 * what <steptrace/profile.h> looks up. */
#ifndef ST_JSON_FIELDS_H
#define ST_JSON_FIELDS_H

#include "profile/profile.h"

/* Fields past the limit are lost. A test holds a row that has every field below it. */
enum { ST_FIELD_DEPTH = 3, ST_MAX_FIELDS = 96 };

enum st_field_type {
    ST_FIELD_NULL,
    ST_FIELD_BOOL,
    ST_FIELD_INTEGER,
    ST_FIELD_NUMBER,
    ST_FIELD_TEXT
};

struct st_field {
    const char *path[ST_FIELD_DEPTH]; /* as {"gpu", "call_ns", "min"} or {"calls"} */
    enum st_field_type type;
    union {
        st_wide integer; /* a bool too */
        double number;   /* finite */
        const char *text;
    };
};

/* Fields that do not apply are left out. Those of one group are neighbours. */
struct st_fields {
    size_t count;
    struct st_field items[ST_MAX_FIELDS];
};

void st_run_fields(struct st_fields *fields, const struct st_run *run);
void st_loop_fields(struct st_fields *fields, const struct st_loop *loop);
void st_row_fields(struct st_fields *fields, const struct st_loop *loop, size_t index);
void st_value_fields(struct st_fields *fields, const struct st_value *value);
void st_problem_fields(struct st_fields *fields, const struct st_problem *problem);

/* By a name such as "gpu.call_ns.min". NULL if there is none. */
const struct st_field *st_find_field(const struct st_fields *fields, const char *name);

#endif
