/* Writing files so that a failure or a kill never leaves half of one. */
#ifndef ST_BASE_FILE_H
#define ST_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "base/claim.h"
#include "base/error.h"

/* The open descriptor that a path such as /dev/stdout names, or -1. */
int st_file_descriptor(const char *path);

/* Whether the path is a device, a pipe or an open descriptor's name: written to, never replaced. */
bool st_file_is_stream(const char *path);

/* Writes a temporary file and renames it over the file, or over the target of a link. For the
 * command: it also writes to a stream, and then waits for the reader. */
int st_file_replace(const char *path, const char *bytes, size_t size, struct st_error *error);

struct st_file_text {
    const char *bytes;
    size_t size;
    size_t head_size; /* its start, which is left out unless the file is empty */
    size_t overlap;   /* the file's last bytes, which it goes over */

    /* For a replacement, in place of `bytes`: prints the text, which is then never whole in memory.
     */
    void (*print)(struct st_buffer *out, const void *argument);
    const void *argument;
};

enum st_file_mode {
    ST_FILE_REPLACE,
    ST_FILE_EXTEND,
    ST_FILE_SHARE /* extend one that others may be extending too */
};

/* Not for streams. A failure leaves the file as it was; EEXIST means that it is another writer's.
 */
int st_file_write(struct st_claims *claims, const char *path, enum st_file_mode mode,
                  struct st_file_text text, struct st_error *error);

/* Whether a later replacement, or extension, can be expected to work. It leaves nothing behind. */
int st_file_check(const char *path, bool extending, struct st_error *error);

#endif
