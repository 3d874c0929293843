/* Writing files so that a failure or a kill never leaves half of one. */
#ifndef ST_BASE_FILE_H
#define ST_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* False, with errno set, unless every byte was written. */
bool st_write_all(int fd, const char *bytes, size_t size);

/* The open descriptor that a path such as /dev/stdout names, or -1. */
int st_file_descriptor(const char *path);

/* Whether the path is a device, a pipe or an open descriptor's name: written to, never replaced. */
bool st_file_is_stream(const char *path);

/* Writes a temporary file and renames it over the file, or over the target of a link. */
int st_file_replace(const char *path, const char *bytes, size_t size, struct st_error *error);

/* Adds to a file, over its last `overlap` bytes. A failure leaves the file as it was. */
int st_file_extend(const char *path, const char *bytes, size_t size, size_t overlap,
                   struct st_error *error);

/* Whether a later replacement, or extension, can be expected to work. It leaves nothing behind. */
int st_file_check(const char *path, bool extending, struct st_error *error);

#endif
