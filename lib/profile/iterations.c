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

void st_iteration_average(struct st_iteration *iteration, uint64_t ranks)
{
    for (uint32_t i = 0; i < iteration->row_count; i++) {
        double ns = iteration->joined_rows[i].ns / (double)ranks;
        iteration->rows[i].ns = (float)ns;
        iteration->rows[i].self_ns = (float)(iteration->joined_rows[i].self_ns / (double)ranks);
        if (iteration->rows[i].row == 0)
            iteration->duration_ns = ns < 0x1p64 ? (uint64_t)round(ns) : UINT64_MAX;
    }
    for (uint32_t i = 0; i < iteration->tally_count; i++)
        iteration->tallies[i].sum = iteration->joined_tallies[i] / (double)ranks;
}

bool st_iteration_copy(struct st_iteration *into, const struct st_iteration *from)
{
    if (!ST_ASSIGN(into->rows, into->row_count, from->rows, from->row_count) ||
        !ST_ASSIGN(into->tallies, into->tally_count, from->tallies, from->tally_count)) {
        st_iteration_free(into);
        return false;
    }
    *into =
        (struct st_iteration){from->number,    from->duration_ns, into->rows,         into->tallies,
                              from->row_count, from->tally_count, .joined_rows = NULL};
    return true;
}

uint32_t st_renumbered(const uint32_t *places, uint32_t index)
{
    return places && index != ST_NONE ? places[index] : index;
}

void st_iteration_renumber(struct st_iteration *iteration, const struct st_renumbering *to)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < iteration->row_count; i++) {
        iteration->rows[kept] = iteration->rows[i];
        iteration->rows[kept].row = st_renumbered(to->rows, iteration->rows[i].row);
        if (iteration->joined_rows)
            iteration->joined_rows[kept] = iteration->joined_rows[i];
        kept += iteration->rows[kept].row != ST_NONE;
    }
    iteration->row_count = kept;

    kept = 0;
    for (uint32_t i = 0; i < iteration->tally_count; i++) {
        struct st_tally tally = iteration->tallies[i];
        tally.index = st_renumbered_tally(to, tally.index, tally.is_quantity);
        iteration->tallies[kept] = tally;
        if (iteration->joined_tallies)
            iteration->joined_tallies[kept] = iteration->joined_tallies[i];
        kept += tally.index != ST_NONE;
    }
    iteration->tally_count = kept;
}

static int by_number(const void *left, const void *right)
{
    const struct st_iteration *a = left, *b = right;
    return ST_COMPARE(a->number, b->number);
}

void st_iterations_sort(struct st_iteration *iterations, size_t count)
{
    qsort(iterations, count, sizeof *iterations, by_number);
}

void st_iteration_free(struct st_iteration *iteration)
{
    free(iteration->rows);
    free(iteration->tallies);
    free(iteration->joined_rows);
    free(iteration->joined_tallies);
    *iteration = (struct st_iteration){0};
}
