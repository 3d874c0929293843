/* The stamps of several iterations of one shape, side by side, so that vector instructions work
 * out a call's figures for all of them at once. All of it is integer arithmetic, and exact. */
#ifndef ST_PROCESS_COLUMNS_H
#define ST_PROCESS_COLUMNS_H

#include "process/shape.h"

enum {
    ST_COLUMNS = 32,
    ST_VECTOR_WIDTH = 8,
    /* Below this a duration is exact as a float, which gives its bucket, and sums fit 32 bits. A
     * longer iteration, of over 16 ms, has nothing to gain. */
    ST_COLUMNS_LONGEST = 1 << 24,
    ST_COLUMNS_MOST_TICKS = 1 << 28
};

/* One number for each iteration. */
struct st_column_set {
    _Alignas(64) uint32_t of[ST_COLUMNS];
};

struct st_column_row {
    struct st_column_set ns;
    uint32_t min, max, sum; /* of `ns` */
};

struct st_columns {
    size_t count, stride;
    uint32_t *stamps;      /* each iteration's low 32 bits, `stride` apart */
    uint32_t scale, shift; /* ns = ((ticks << shift) * scale) >> 32 */

    struct st_column_set *offsets_ns; /* for each record */
    struct st_column_row *rows;       /* for each of the shape's rows */
    struct st_column_set *buckets;    /* for each call and row */
    uint64_t **histograms;            /* that those go to */
};

struct st_column_kernels {
    /* Whether the records have the shape and their stamps never go back; it copies the stamps. */
    bool (*capture)(const struct st_shape *shape, const st_record *records, uint32_t *stamps);

    /* Fills in offsets_ns and rows, and adds the iterations to each row's figures. */
    void (*measure)(const struct st_shape *shape, struct st_columns *columns);
};

extern const struct st_column_kernels st_portable_kernels;
#ifdef __x86_64__
extern const struct st_column_kernels st_avx2_kernels;
#endif

/* The fastest that this CPU can run. */
const struct st_column_kernels *st_column_kernels(void);

#endif
