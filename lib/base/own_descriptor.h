/* Descriptors of our own, in a host that may close, reuse or print to any. Nothing here is a
 * cancellation point. */
#ifndef ST_BASE_OWN_DESCRIPTOR_H
#define ST_BASE_OWN_DESCRIPTOR_H

#include <stddef.h>

/* Keeps errno. */
void st_close(int fd);

/* A host that has closed a standard descriptor may still print to it. So this moves a new `fd`
 * above those, and returns where it is, or -1 with errno. -1 stays so. */
int st_above_standard(int fd);

/* The start of one of the kernel's small files, terminated. Empty if it cannot be read. */
void st_read_small_file(const char *path, char *text, size_t size);

#endif
