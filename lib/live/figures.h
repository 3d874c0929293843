/* Makes a profile of a live file's pieces. */
#ifndef ST_LIVE_FIGURES_H
#define ST_LIVE_FIGURES_H

#include "live/pieces.h"
#include "live/process.h"

enum st_live_extent {
    ST_LIVE_WHOLE,
    ST_LIVE_EARLIER_TOTALS /* of the publication before, with no histograms: only good for sums */
};

/* For the caller to free. NULL with ENODATA if it has published none yet. */
struct steptrace_profile *st_live_profile(const struct st_process *process,
                                          const struct st_pieces *pieces,
                                          enum st_live_extent extent, struct st_error *error);

#endif
