#include "profile/functions.h"

#include <string.h>

static bool comes_before(struct st_function a, struct st_function b)
{
    return a.ns != b.ns ? a.ns > b.ns : strcmp(a.name, b.name) < 0;
}

void st_functions_add(struct st_functions *functions, struct st_function function)
{
    struct st_function *items = functions->items;
    size_t at = 0;
    while (at < functions->count && items[at].name != function.name)
        at++;
    if (at < functions->count)
        function.ns += items[at].ns;
    else if (at < ST_FUNCTIONS)
        functions->count++;
    else if (!comes_before(function, items[--at]))
        return;
    for (; at > 0 && comes_before(function, items[at - 1]); at--)
        items[at] = items[at - 1];
    items[at] = function;
}

uint64_t st_functions_ns(const struct st_functions *functions, const char *name)
{
    for (size_t at = 0; functions && at < functions->count; at++)
        if (functions->items[at].name == name)
            return functions->items[at].ns;
    return 0;
}
