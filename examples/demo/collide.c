#include "collide.h"

#include <math.h>
#include <steptrace.h>
#include <string.h>

/* Pairs this far apart count as contacts too, since the solver may push them together. */
static const double margin = 0.2;

/* A cell is as wide as the reach of a contact, so partners are in neighbouring cells. */
static const double cell_size = 1.2;

/* Cells are numbered from 1, which leaves an empty border and so no edge cases. */
enum { COLUMNS = BOX_WIDTH + 2, ROWS = BOX_HEIGHT + 2, NONE = -1 };

/* Each cell's particles, as a linked list. */
struct grid {
    int first[ROWS][COLUMNS];
    int next[MAX_PARTICLES];
};

static int cell_of(double coordinate, double limit)
{
    return 1 + (int)(fmin(fmax(coordinate, 0), limit - 1) / cell_size);
}

static void pair_with_neighbours(const struct grid *grid, int row, int column, int particle,
                                 struct pairs *pairs)
{
    for (int r = row - 1; r <= row + 1; r++)
        for (int c = column - 1; c <= column + 1; c++)
            for (int other = grid->first[r][c]; other != NONE; other = grid->next[other])
                if (pairs->count < MAX_PAIRS)
                    pairs->items[pairs->count++] = (struct pair){other, particle};
}

/* A particle meets only those that entered the grid before it, so each pair is listed once. */
static void find_candidates(const struct world *world, struct pairs *pairs)
{
    struct grid grid;
    memset(grid.first, NONE, sizeof grid.first);
    pairs->count = 0;
    for (int i = 0; i < world->count; i++) {
        int row = cell_of(world->particles[i].position.y, BOX_HEIGHT);
        int column = cell_of(world->particles[i].position.x, BOX_WIDTH);
        pair_with_neighbours(&grid, row, column, i, pairs);
        grid.next[i] = grid.first[row][column];
        grid.first[row][column] = i;
    }
}

static void keep_contacts(const struct world *world, struct pairs *pairs)
{
    int kept = 0;
    for (int i = 0; i < pairs->count; i++) {
        const struct particle *a = &world->particles[pairs->items[i].a];
        const struct particle *b = &world->particles[pairs->items[i].b];
        double dx = b->position.x - a->position.x, dy = b->position.y - a->position.y;
        double reach = a->radius + b->radius + margin;
        if (dx * dx + dy * dy < reach * reach)
            pairs->items[kept++] = pairs->items[i];
    }
    pairs->count = kept;
}

void collide(const struct world *world, struct pairs *contacts)
{
    STEPTRACE_SCOPE("collide");

    STEPTRACE_BEGIN("broad phase");
    find_candidates(world, contacts);
    STEPTRACE_SET("candidates", contacts->count);

    STEPTRACE_NEXT("broad phase", "narrow phase");
    keep_contacts(world, contacts);
    STEPTRACE_SET("contacts", contacts->count);
    STEPTRACE_END("narrow phase");
}
