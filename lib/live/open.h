/* Opens a live file for reading, and checks its header. */
#ifndef ST_LIVE_OPEN_H
#define ST_LIVE_OPEN_H

#include "base/error.h"
#include "live/layout.h"

/* Reads the header up to the names. Returns the descriptor, or -1. */
int st_live_open(const char *path, struct st_live_header *header, struct st_error *error);

/* False unless it is all there. */
bool st_live_read_at(int fd, void *bytes, size_t size, uint64_t offset);

#endif
