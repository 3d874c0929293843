/* The numbers of SOFA's AdvancedTimer reports, in its own layout and rounding. */
#ifndef ST_FORMAT_SOFA_CELLS_H
#define ST_FORMAT_SOFA_CELLS_H

#include "text/number.h"

/* Padded with spaces to about seven columns. */
struct st_number st_sofa_cell(double x);

/* The milliseconds in `ns`, cut down to whole microseconds and then divided by `count`. */
double st_sofa_milliseconds(st_wide ns, uint64_t count);

enum { ST_SOFA_FIGURES = 9 };

/* Level, start, number, minimum, maximum, mean, deviation, total and percentage. */
void st_sofa_figures(const struct st_loop *loop, const struct st_row *row,
                     double figures[ST_SOFA_FIGURES]);

#endif
