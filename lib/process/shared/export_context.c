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

const char *st_export_function(struct st_export *export, uint64_t address)
{
    if (!export->symbols.profile) {
        export->symbols.profile = export->profile;
        export->symbols.demangle = export->run_state->rules.demangle;
        if (!st_mappings_add_own(&export->mappings, &export->symbols))
            return NULL;
    }
    uint32_t file = st_mappings_find(&export->mappings, &address);
    return st_symbols_name(&export->symbols, file, address);
}

void st_export_free(struct st_export *export)
{
    free(export->names);
    free(export->mappings.items);
    st_symbols_free(&export->symbols);
}
