#include "process/shared/export_context.h"

const char *st_export_name(struct st_export *export, uint32_t name)
{
    if (!ST_RESERVE(export->names, export->name_capacity, (size_t)name + 1))
        return NULL;
    if (!export->names[name])
        export->names[name] =
            st_profile_string(export->profile, st_run_state_loop_name(export->run_state, name));
    return export->names[name];
}
