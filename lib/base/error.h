/* A failure's errno value and a sentence for the user. */
#ifndef ST_BASE_ERROR_H
#define ST_BASE_ERROR_H

#define ST_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

struct st_error {
    int code;
    char message[512];
};

/* Fills `error` and returns -1. Control characters in the message become '?'. */
int st_fail(struct st_error *error, int code, const char *format, ...) ST_PRINTF(3);

#endif
