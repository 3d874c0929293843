#include "view/ratios.h"

const struct st_counter_ratio st_counter_ratios[ST_RATIOS] = {
    {"IPC", "instructions", "cycles", false},
    {"cache misses", "cache-misses", "cache-references", true},
    {"branch misses", "branch-misses", "branches", true},
    {"L1 misses", "L1-dcache-load-misses", "L1-dcache-loads", true},
    {"LLC misses", "LLC-load-misses", "LLC-loads", true},
    {"dTLB misses", "dTLB-load-misses", "dTLB-loads", true},
};

double st_view_ratio(const struct steptrace_profile *profile, const struct st_row *row,
                     const struct st_counter_ratio *ratio)
{
    double over = st_row_amount(profile, row, ratio->over);
    return over > 0 ? st_row_amount(profile, row, ratio->of) / over : NAN;
}
