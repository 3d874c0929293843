#include "profile/iterations.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/map.h"

const struct st_row_time *st_iteration_row(const struct st_iteration *iteration, uint32_t row)
{
    for (uint32_t i = 0; i < iteration->row_count; i++)
        if (iteration->rows[i].row == row)
            return &iteration->rows[i];
    return NULL;
}

double st_iteration_tally(const struct st_iteration *iteration, uint32_t index, bool is_quantity)
{
    for (uint32_t i = 0; i < iteration->tally_count; i++)
        if (iteration->tallies[i].index == index &&
            iteration->tallies[i].is_quantity == is_quantity)
            return iteration->tallies[i].sum;
    return NAN;
}

bool st_iteration_copy(struct st_iteration *into, const struct st_iteration *from)
{
    if (!ST_ASSIGN(into->rows, into->row_count, from->rows, from->row_count) ||
        !ST_ASSIGN(into->tallies, into->tally_count, from->tallies, from->tally_count)) {
        st_iteration_free(into);
        return false;
    }
    *into = (struct st_iteration){from->number,  from->duration_ns, into->rows,
                                  into->tallies, from->row_count,   from->tally_count};
    return true;
}

uint32_t st_renumbered(const uint32_t *places, uint32_t index)
{
    return places && index != ST_NONE ? places[index] : index;
}

void st_iteration_renumber(struct st_iteration *iteration, const struct st_renumbering *to)
{
    for (uint32_t i = 0; i < iteration->row_count; i++)
        iteration->rows[i].row = st_renumbered(to->rows, iteration->rows[i].row);
    for (struct st_tally *tally = iteration->tallies;
         tally < iteration->tallies + iteration->tally_count; tally++)
        tally->index = st_renumbered(tally->is_quantity ? NULL : to->values, tally->index);
}

void st_iteration_free(struct st_iteration *iteration)
{
    free(iteration->rows);
    free(iteration->tallies);
    *iteration = (struct st_iteration){0};
}
