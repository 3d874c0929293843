/* Copies of users' names, numbered. Only adding one takes a lock. Names are never forgotten,
 * because macros keep their numbers. */
#ifndef ST_RECORD_NAMES_H
#define ST_RECORD_NAMES_H

#include <stdint.h>

#include "base/lock.h"

enum { ST_MAX_NAMES = 65536, ST_MAX_NAME_LENGTH = 65536 };

/* Numbers below ST_NAME_FIRST say why there is no name. */
enum { ST_NAME_NULL, ST_NAME_TOO_LONG, ST_NAME_TABLE_FULL, ST_NAME_NO_MEMORY, ST_NAME_FIRST };

/* What is known of the steps of a name. */
enum {
    ST_NAME_DECLARED_WAIT = 1,
    ST_NAME_LISTED_WAIT = 2,
    ST_NAME_WAITS = 3,
    ST_NAME_SEEN = 4,
    ST_NAME_MEASURED = 8, /* it is in `measure_steps` */
    ST_NAME_IN_SITE = 16  /* a macro holds the code of its begin or end */
};

typedef void st_names_listener(void *context, uint32_t number, const char *text);

/* All zeros is empty. The arrays never move, and only the pages in use take memory. */
struct st_names {
    struct st_lock lock;
    st_names_listener *listener; /* or NULL */
    void *context;
    _Atomic uint32_t count;
    _Atomic uint32_t by_address[4096]; /* what was last found there: a guess that saves hashing */
    _Atomic uint32_t slots[2 * ST_MAX_NAMES];
    _Atomic(struct st_name *) entries[ST_NAME_FIRST + ST_MAX_NAMES];
    _Atomic uint8_t flags[ST_NAME_FIRST + ST_MAX_NAMES];
};

/* Finds or adds. It keeps errno. */
uint32_t st_names_number(struct st_names *names, const char *text);

/* Tells the listener, which may be NULL, of every name so far, and of each later one before it is
 * used. */
void st_names_listen(struct st_names *names, st_names_listener *listener, void *context);

/* ST_NAME_NULL if the name was never added. */
uint32_t st_names_find(struct st_names *names, const char *text);

/* NULL for a number below ST_NAME_FIRST. */
const char *st_names_text(const struct st_names *names, uint32_t number);

#endif
