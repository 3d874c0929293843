/* Ranges that are known by a number and not by a stack: NVTX's start and end, and Kokkos's
 * sections. They may overlap and cross threads, so they stay out of the nesting. Each is one call,
 * timed here and added beneath whatever is open where it stops.
 *
 * Any thread may call these, with any number. */
#ifndef ST_CONNECT_SPANS_H
#define ST_CONNECT_SPANS_H

#include <stdint.h>

#include "connect/ranges.h"

/* Never 0, unless too many exist; the report then shows a limit. */
uint32_t st_span_create(const struct st_range *range);

/* A span may run many times. Starting one that runs, or stopping one that does not, is ignored. */
void st_span_start(uint32_t id);
void st_span_stop(uint32_t id);

/* Stops it first. */
void st_span_destroy(uint32_t id);

#endif
