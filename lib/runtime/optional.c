#include "runtime/optional.h"

#include <steptrace/profile.h>
#include <string.h>

#include <steptrace/optional.h>

#include "base/array.h"

static struct steptrace_buffer_v1 *own_buffer(void)
{
    return steptrace_thread_v1;
}

#define NAMED(function)                              \
    {                                                \
#function, (steptrace_function_v1)(function) \
    }

static steptrace_function_v1 find(const char *name)
{
    static const struct {
        const char *name;
        steptrace_function_v1 function;
    } functions[] = {
        NAMED(steptrace_now_ns),
        NAMED(steptrace_last_ns),
        NAMED(steptrace_last_iteration),
        NAMED(steptrace_configure),
        NAMED(steptrace_parse_args),
        NAMED(steptrace_help),
        NAMED(steptrace_set_clock),
        NAMED(steptrace_write),
        NAMED(steptrace_flush),
        NAMED(steptrace_reset),
        NAMED(steptrace_error),
        NAMED(steptrace_version),
        NAMED(steptrace_profile_snapshot),
        NAMED(steptrace_profile_load),
        NAMED(steptrace_profile_read),
        NAMED(steptrace_profile_free),
        NAMED(steptrace_profile_merge),
        NAMED(steptrace_profile_write),
        NAMED(steptrace_profile_run),
        NAMED(steptrace_profile_loop),
        NAMED(steptrace_profile_row),
        NAMED(steptrace_profile_value),
        NAMED(steptrace_profile_problem),
        NAMED(steptrace_profile_find_loop),
        NAMED(steptrace_profile_find_row),
        NAMED(steptrace_profile_find_value),
        NAMED(steptrace_profile_get),
        NAMED(steptrace_profile_text),
    };
    for (size_t i = 0; i < ST_COUNT(functions); i++)
        if (strcmp(name, functions[i].name) == 0)
            return functions[i].function;
    return NULL;
}

static const struct steptrace_core_v1 core = {
    &steptrace_level_v1,
    own_buffer,
    find,
    steptrace_event_v1,
    steptrace_value_v1,
    steptrace_next_v1,
    steptrace_iteration_begin_v1,
    steptrace_iteration_end_v1,
    steptrace_named_scope_v1,
    steptrace_iteration_begin,
    steptrace_iteration_end,
    steptrace_begin,
    steptrace_end,
    steptrace_next,
    steptrace_begin_at,
    steptrace_end_at,
    steptrace_begin_on,
    steptrace_pop,
    steptrace_mark,
    steptrace_mark_on,
    steptrace_set,
    steptrace_add,
    steptrace_bytes,
    steptrace_add_time,
    steptrace_here,
    steptrace_begin_under,
    steptrace_span_begin,
    steptrace_span_end,
    steptrace_declare_wait,
    steptrace_active,
    steptrace_meta,
};

void st_optional_offer(void)
{
    STEPTRACE_DEFINE_SLOT_();
    /* The mention of our slot keeps it, and its note, from a linker's --gc-sections. */
    if (!STEPTRACE_LOAD_(steptrace_own_slot_v1.steptrace_core_))
        steptrace_each_module_(steptrace_visit_v1, &(const struct steptrace_core_v1 *){&core});
}
