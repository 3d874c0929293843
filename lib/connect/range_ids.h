/* NVTX's start/end ranges and Kokkos's sections are the core's spans. The program knows each by a
 * number, which is too small to hold one.
 *
 * Any thread may call these, with any number. */
#ifndef ST_CONNECT_RANGE_IDS_H
#define ST_CONNECT_RANGE_IDS_H

#include <stdint.h>

#include "connect/ranges.h"

/* Never 0, unless too many exist; the report then shows a limit. */
uint32_t st_range_id_create(const struct st_range *range);

/* A range may run many times. Starting one that runs, or stopping one that does not, is ignored. */
void st_range_id_start(uint32_t id);
void st_range_id_stop(uint32_t id);

/* Stops it first. */
void st_range_id_destroy(uint32_t id);

#endif
