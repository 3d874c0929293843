/* The kernel's small files of numbers. No descriptor stays open, since the host may close any. */
#ifndef ST_METER_PROC_H
#define ST_METER_PROC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first `count` numbers after the label. It is no cancellation point. */
bool st_proc_numbers(const char *path, const char *label, uint64_t *numbers, size_t count);

#endif
