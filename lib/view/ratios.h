/* Ratios of two counters, such as instructions per cycle. */
#ifndef ST_VIEW_RATIOS_H
#define ST_VIEW_RATIOS_H

#include "text/number.h"

enum { ST_RATIOS = 6 };

extern const struct st_counter_ratio {
    const char *title, *of, *over;
    bool is_share;
} st_counter_ratios[ST_RATIOS];

/* NaN unless the row has both counters. */
double st_view_ratio(const struct steptrace_profile *profile, const struct st_row *row,
                     const struct st_counter_ratio *ratio);

static inline struct st_number st_ratio_text(const struct st_counter_ratio *ratio, double value)
{
    return ratio->is_share ? st_percent_text(value) : st_decimal_text(value, 2);
}

#endif
