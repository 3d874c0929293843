/* What the parts of an export share. */
#ifndef ST_PROCESS_SHARED_EXPORT_CONTEXT_H
#define ST_PROCESS_SHARED_EXPORT_CONTEXT_H

#include "perf/mappings.h"
#include "process/shared/run_state.h"

struct st_export {
    const struct st_run_state *run_state;
    struct steptrace_profile *profile;
    bool figures_only;
    const char **names; /* the profile's copies, by number, once they are made */
    size_t name_capacity;
    const uint32_t *places; /* of the loop's rows in the loop; ST_NONE for those left out */
    struct st_symbols symbols;
    struct st_mappings mappings;
};

/* Both are NULL without memory. */
const char *st_export_name(struct st_export *export, uint32_t name);
const char *st_export_function(struct st_export *export, uint64_t address);

void st_export_free(struct st_export *export);

#endif
