/* When reports are made. */
#ifndef ST_RUNTIME_REPORTS_H
#define ST_RUNTIME_REPORTS_H

#include "runtime/snapshot.h"

#define ST_NO_STAMP UINT64_MAX

/* Reports if a loop has reached its interval or, given the thread's latest stamp, if it is time. */
void st_report_if_due(bool loop_is_due, uint64_t stamp);

/* Ends the run. */
void st_report_at_exit(void);

#endif
