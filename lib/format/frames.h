/* What the Python package makes its data frames of. */
#ifndef ST_FORMAT_FRAMES_H
#define ST_FORMAT_FRAMES_H

#include "format/format.h"

/* JSON: {"figures": {"loops": [...]}, "findings": as in `explain --json`}. The package may be of an
 * earlier release, so fields are only added. */
st_printer st_print_frames;

#endif
