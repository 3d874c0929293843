/* Puts histograms, history and whole iterations into the live file, a little at a time. */
#ifndef ST_RUNTIME_LIVE_DETAILS_H
#define ST_RUNTIME_LIVE_DETAILS_H

#include "runtime/live_file.h"

/* While stopped: goes on with the rounds until that time by CLOCK_MONOTONIC. False once all are
 * over. */
bool st_live_details_store(struct st_live_file *file, uint64_t until_ns);

#endif
