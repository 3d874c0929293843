/* STEPTRACE_SCOPE_NAMED keeps the code of its end, since the name may be gone by then. */
#include "runtime/append.h"

uint32_t steptrace_named_scope_v1(const char *step)
{
    uint32_t begin = 0;
    steptrace_event_v1(1, ST_OP_BEGIN, &begin, step);
    if (!st_level_is_on(1))
        return 0;
    /* A site stays empty if there was no memory for its name. */
    return (uint32_t)st_code(ST_OP_END, begin ? st_code_name(begin) : ST_NAME_NO_MEMORY, 0);
}
