/* Questions about the history of one row or value. */
#ifndef ST_ANALYSE_SERIES_H
#define ST_ANALYSE_SERIES_H

#include "profile/profile.h"

static inline double st_point_mean(const struct st_point *point)
{
    return point->sum / (double)point->count;
}

/* N for a row that runs every Nth iteration, where N is above 1; else 0. */
uint64_t st_row_period(const struct st_loop *loop, const struct st_row *row);

/* What the points on either side of one point say that it should be. */
struct st_usual {
    size_t points;   /* that say so; the rest is undefined if there are none */
    double presence; /* the share of their iterations in which the row or value occurred */
    double typical;  /* the median of their means */
    /* These two are of the higher side, so that neither a trend nor a lasting change is a spike. */
    double level;  /* the median mean */
    double peak;   /* the median maximum */
    double spread; /* how far one maximum in ten lies above its side's median */
};

/* With a `sign` of -1, all figures are those of the negated series. */
struct st_usual st_usual_around(const struct st_loop *loop, const struct st_series *series,
                                uint32_t point, double sign);

/* A time stands out if it lies this many spreads above the usual: 7.7 deviations of normal noise.
 */
#define ST_SPREADS 6

/* And a slow iteration is only worth a word if it is slower by this share. */
#define ST_LEAST_EXCESS 0.25

/* By how much a time must exceed the row's median to stand out from the whole run. */
double st_run_margin(const struct st_row *row);

/* By how much a point's maximum must exceed the usual level to stand out; `least` or more. */
double st_point_margin(const struct st_row *row, const struct st_usual *usual, double least);

#endif
