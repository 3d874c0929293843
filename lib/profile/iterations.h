/* Whole iterations: all that one iteration measured, kept together. History mixes iterations, so
 * whatever is said about a single one comes from here. */
#ifndef ST_PROFILE_ITERATIONS_H
#define ST_PROFILE_ITERATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ST_SAMPLED = 512 };

/* Floats keep seven digits, and a loop's iterations within their memory. */
struct st_row_time {
    uint32_t row;
    float ns, self_ns;
};

/* A value's sum of finite samples, or the amount of a quantity in the iteration's own row. */
struct st_tally {
    uint32_t index;
    bool is_quantity;
    double sum;
};

/* A row over the ranks of a merge. One that did not run it has 0. The times are whole numbers, so
 * the order of merging changes no digit. For work, see profile/work.h. */
struct st_joined_row {
    double ns, self_ns, work_ns; /* summed */
    double least_ns, most_ns;    /* of work */
    uint32_t slowest_rank;       /* the lowest with the most */
};

/* The rank that was preempted longest in its work, which is taken to have its share of that.
 * 0 ns for none. */
struct st_lost_cpu {
    double ns;
    uint32_t rank;
};

/* It lists the rows and values that have history and occurred, in no order. Row 0 is among them.
 * The self time of a row without history counts as that of its nearest ancestor with one. */
struct st_iteration {
    uint64_t number, duration_ns;
    struct st_row_time *rows;
    struct st_tally *tallies;
    uint32_t row_count, tally_count;
    /* NULL but in the sample of a merge of ranks, where all of the above is the mean rank's. */
    struct st_joined_row *joined_rows; /* beside `rows` */
    double *joined_tallies;            /* beside `tallies`: their sums */
    struct st_lost_cpu lost;
};

/* The sample of a loop is the ST_SAMPLED counted iterations whose numbers have the lowest keys. So
 * all ranks and runs choose alike, and out of step with any period. Saved profiles rely on this. */
static inline uint64_t st_sample_key(uint64_t number)
{
    uint64_t key = (number + 1) * UINT64_C(0x9e3779b97f4a7c15);
    key = (key ^ key >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return key ^ key >> 32;
}

/* NULL if the row did not run. */
const struct st_row_time *st_iteration_row(const struct st_iteration *iteration, uint32_t row);

/* All zeros if no rank ran the row, or the iteration is not joined. */
static inline struct st_joined_row st_joined(const struct st_iteration *iteration, uint32_t row)
{
    const struct st_row_time *listed = st_iteration_row(iteration, row);
    return listed && iteration->joined_rows ? iteration->joined_rows[listed - iteration->rows]
                                            : (struct st_joined_row){0};
}

/* NaN if it did not occur. */
double st_iteration_tally(const struct st_iteration *iteration, uint32_t index, bool is_quantity);

/* Sets the mean rank's figures from the joined ones. */
void st_iteration_average(struct st_iteration *iteration, uint64_t ranks);

/* Replaces `into`, which may be all zeros. The copy is not joined. Without memory, false, and it is
 * left empty. */
bool st_iteration_copy(struct st_iteration *into, const struct st_iteration *from);

/* Where a loop's rows, values and quantities go, or ST_NONE. Any may be NULL for no change. */
struct st_renumbering {
    const uint32_t *rows, *values, *quantities;
};

/* ST_NONE stays so. */
uint32_t st_renumbered(const uint32_t *places, uint32_t index);

static inline uint32_t st_renumbered_tally(const struct st_renumbering *to, uint32_t index,
                                           bool is_quantity)
{
    return st_renumbered(is_quantity ? to->quantities : to->values, index);
}

/* Leaves out what has no place. */
void st_iteration_renumber(struct st_iteration *iteration, const struct st_renumbering *to);

/* By their numbers. */
void st_iterations_sort(struct st_iteration *iterations, size_t count);

void st_iteration_free(struct st_iteration *iteration);

#endif
