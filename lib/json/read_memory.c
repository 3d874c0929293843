/* A loop's `memory`. */
#include <stdlib.h>

#include "json/read_parts.h"

void st_read_memory(const struct st_node *node, struct st_loop *loop)
{
    struct st_node object = st_read_object(node, "memory");
    struct st_node points = st_read_array(&object, "course");
    struct st_memory memory = {.rank = st_read_rank(&object)};
    ST_FOR_EACH (point, &points)
        st_memory_add(&memory, (struct st_memory_point){
                                   st_read_integer(&point, "iteration", ST_MAX_COUNT, 0),
                                   st_read_amount(&point, "resident_bytes", ST_MAX_COUNT, 0)});
    if (memory.count && !st_loop_set_memory(loop, &memory, memory.rank))
        st_read_no_memory(node);
}
