#include "meter/proc.h"

#include <stdlib.h>
#include <string.h>

#include "base/own_descriptor.h"

bool st_proc_numbers(const char *path, const char *label, uint64_t *numbers, size_t count)
{
    char text[2048];
    st_read_small_file(path, text, sizeof text);
    char *rest = strstr(text, label);
    if (!rest)
        return false;
    rest += strlen(label);
    for (size_t i = 0; i < count; i++) {
        const char *start = rest;
        numbers[i] = strtoull(start, &rest, 10);
        if (rest == start)
            return false;
    }
    return true;
}
