/* The order of two numbers. These evaluate their arguments more than once. */
#ifndef ST_BASE_ORDER_H
#define ST_BASE_ORDER_H

#define ST_MIN(a, b) ((a) < (b) ? (a) : (b))
#define ST_MAX(a, b) ((a) > (b) ? (a) : (b))

/* -1, 0 or 1, for a qsort into rising order. */
#define ST_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For unsigned numbers, whose difference would wrap around. */
#define ST_MINUS_OR_0(a, b) ((a)-ST_MIN(a, b))

#endif
