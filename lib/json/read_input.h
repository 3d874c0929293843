/* Brings the text of a profile into memory. */
#ifndef ST_JSON_READ_INPUT_H
#define ST_JSON_READ_INPUT_H

#include <stdio.h>

#include "base/error.h"

/* A caller's stream, or else a descriptor. We open no stream: see base/buffer.h. */
struct st_input {
    FILE *stream;
    int fd;
};

/* The rest of the input, for the caller to free, or NULL. */
char *st_read_input(struct st_input input, size_t *size, struct st_error *error);

#endif
