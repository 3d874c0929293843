/* Turns a raw trace into a profile's. */
#ifndef ST_PROCESS_SHARED_EXPORT_TRACE_H
#define ST_PROCESS_SHARED_EXPORT_TRACE_H

#include "process/shared/export_context.h"

bool st_export_trace(struct st_export *export, const struct st_kept_trace *kept,
                     struct st_trace *trace);

#endif
