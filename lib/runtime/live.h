/* The setting `live`: when the file is made, and when figures go into it. */
#ifndef ST_RUNTIME_LIVE_H
#define ST_RUNTIME_LIVE_H

#include "runtime/recorder.h"

/* The caller of these holds `control`, and stops no thread. */

/* After any change to the settings, the rank, the clock or the generation. A failure is said. */
int st_live_apply(struct st_error *error);
void st_live_finish(void);

/* For a thread that is inside, and holds no lock. */

/* Before its first record. That of a forked child gives the child a file of its own. */
void st_live_join(void);

/* After a fold, whose pause began at `since`. */
void st_live_publish_if_due(struct st_recorder *recorder, uint64_t since);

void st_live_leave_to_parent(void);

#endif
