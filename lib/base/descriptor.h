/* Writing to a descriptor without waiting for its reader. It may be the host's, so its flags stay
 * as they are, and the end of a pipe is left free: the host's next line must not block because of
 * ours.
 */
#ifndef ST_BASE_DESCRIPTOR_H
#define ST_BASE_DESCRIPTOR_H

#include <stdbool.h>
#include <sys/types.h>

/* Like write(), with EAGAIN where that would wait. `may_fill` takes the end of a pipe too. */
ssize_t st_descriptor_write(int fd, const char *bytes, size_t size, bool may_fill);

/* Whether a plain write() of so many bytes would return at once. If not, errno is EAGAIN, or EFBIG
 * where no reader could make enough room. */
bool st_descriptor_has_room(int fd, size_t size);

/* The exception, for files and for the command: it waits for a pipe's reader. False, with errno
 * set, unless every byte was written. */
bool st_write_all(int fd, const char *bytes, size_t size);

#endif
