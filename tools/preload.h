/* What `steptrace run --mpi` puts in the program's environment. */
#ifndef ST_TOOLS_PRELOAD_H
#define ST_TOOLS_PRELOAD_H

#include "connector.h"

/* It has said why when it returns false. */
bool st_preload_pmpi(const struct st_connector *connector);

#endif
