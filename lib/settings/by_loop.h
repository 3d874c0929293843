/* A setting that has one value for all loops, values for some by name, or both: 100,init=1. */
#ifndef ST_SETTINGS_BY_LOOP_H
#define ST_SETTINGS_BY_LOOP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Takes trimmed text, which it may change. A failure may give its reason in `why`. */
typedef bool st_parser(char *text, void *field, struct st_error *why);

/* All zeros is 0 for every loop. */
struct st_by_loop {
    uint64_t plain; /* first, so that a parser of one value can take the whole as its field */
    struct st_named_loop {
        char *name;
        uint64_t value;
        bool has_run;
    } * items;
    size_t count, capacity;
};

/* `field` starts with a struct st_by_loop. `plain` gets that field, and `named` a uint64_t.
 * "none" and "off" leave it empty. */
bool st_by_loop_parse(char *text, void *field, st_parser *plain, st_parser *named,
                      struct st_error *why);

bool st_by_loop_add(struct st_by_loop *setting, const char *loop, uint64_t value,
                    struct st_error *why);

/* The value for a loop that has appeared, which is noted if the setting names it. */
uint64_t st_by_loop_meet(struct st_by_loop *setting, const char *loop);

void st_by_loop_release(void *field);

#endif
