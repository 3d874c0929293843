/* An output that has a reader, who may be slow, absent or gone for good: a pipe, a socket, a
 * terminal.
 *
 * We wait for the reader one second in all during the run, and two more at its end. What it takes
 * earns that time back, at a rate that only a reader as fast as a disk keeps up. What it does not
 * take is kept for the next write, up to a limit, and beyond that whole texts are dropped. */
#ifndef ST_RUNTIME_STREAM_H
#define ST_RUNTIME_STREAM_H

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/lock.h"

enum st_text_kind { ST_TEXT_LINE, ST_TEXT_REPORT, ST_TEXT_KINDS };

struct st_stream_text {
    const char *bytes;
    size_t size;
    enum st_text_kind kind;
    bool is_last; /* of the run, so it is never refused */
};

/* All zeros is ready, for a stream of the host's. */
struct st_stream {
    struct st_lock lock;
    const char *path; /* or NULL */
    bool is_open;     /* by us, as `fd`, which the host may since have closed and reused */
    bool stays_open;  /* between reports, so that the reader sees no end of file */
    int fd;
    dev_t device;
    ino_t inode;

    struct st_kept_text *first, *last;
    size_t kept_bytes;
    _Atomic uint64_t waited_ns[2]; /* during the run and at its end, less what was earned back */
    uint64_t dropped[ST_TEXT_KINDS];
};

enum st_delivery { ST_SENT, ST_KEPT, ST_NOT_SENT };

/* Writes to the path, or else to `host` after what that has buffered, without touching its error
 * flag or orientation. Unless the text is sent, errno is EAGAIN for a slow reader, or says why. */
enum st_delivery st_stream_write(struct st_stream *stream, FILE *host, struct st_stream_text text);

/* Gives the reader its last chance, drops the rest, and takes the counts of all that was dropped.
 */
void st_stream_finish(struct st_stream *stream, FILE *host, uint64_t dropped[ST_TEXT_KINDS]);

/* Closes what we have opened, with no lock. A forked child does, or the reader would wait for it.
 */
void st_stream_close(struct st_stream *stream);

/* Whether this thread holds a stream's lock. */
bool st_stream_is_writing(void);

#endif
