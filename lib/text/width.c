#include "text/width.h"

#include <stdlib.h>

#include "base/array.h"

struct range {
    uint32_t first, last;
};

#include "text/width_ranges.h"

static int compare(const void *key, const void *entry)
{
    uint32_t code_point = *(const uint32_t *)key;
    const struct range *range = entry;
    return code_point < range->first ? -1 : code_point > range->last;
}

#define AMONG(ranges, code_point) \
    bsearch(&(code_point), ranges, ST_COUNT(ranges), sizeof *(ranges), compare)

int st_character_width(uint32_t code_point)
{
    if (code_point >= ' ' && code_point <= '~')
        return 1;
    if (AMONG(controls, code_point))
        return -1;
    if (AMONG(combining, code_point))
        return 0;
    return AMONG(wide, code_point) ? 2 : 1;
}
