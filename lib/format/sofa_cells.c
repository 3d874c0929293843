#include "format/sofa_cells.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "view/loop_view.h"

/* SOFA adds half of the last digit in two steps and cuts the rest off. That is not how printf
 * rounds, and the number of decimals is chosen between the steps. */
struct st_number st_sofa_cell(double x)
{
    struct st_number cell;
    if (isnan(x) || fabs(x) >= 0x1p63) {
        snprintf(cell.text, sizeof cell.text, "%7g", isnan(x) ? NAN : x);
        return cell;
    }
    double magnitude = fabs(x) + 0.005;
    double one_decimal_from = x < 0 ? 1000 : 10000;
    int decimals = magnitude < one_decimal_from ? 2 : magnitude < 10 * one_decimal_from ? 1 : 0;
    magnitude += decimals == 2 ? 0 : decimals == 1 ? 0.045 : 0.495;
    int fraction = (int)floor((magnitude - floor(magnitude)) * (decimals == 2 ? 100 : 10));

    char whole[24], rest[16];
    int length = snprintf(whole, sizeof whole, "%s%" PRIu64, x < 0 ? "-" : "", (uint64_t)magnitude);
    if (decimals && fraction)
        snprintf(rest, sizeof rest, ".%0*d", decimals, fraction);
    else
        snprintf(rest, sizeof rest, "%*s", decimals ? decimals + 1 : length < 7, "");
    snprintf(cell.text, sizeof cell.text, "%4s%s", whole, rest);
    return cell;
}

double st_sofa_milliseconds(st_wide ns, uint64_t count)
{
    st_wide microseconds = ns / 1000;
    return count ? 1000.0 * (double)microseconds / ((double)count * 1000000) : 0;
}

void st_sofa_figures(const struct st_loop *loop, const struct st_row *row,
                     double figures[ST_SOFA_FIGURES])
{
    const struct st_distribution *calls = &row->figures.call;
    uint64_t divisor = row->depth ? st_iteration_divisor(loop) : st_rank_count(loop);
    const double all[ST_SOFA_FIGURES] = {
        row->depth,
        st_sofa_milliseconds(row->figures.start_sum_ns, row->figures.iteration.count),
        (double)calls->count / divisor,
        st_sofa_milliseconds(calls->min, 1),
        st_sofa_milliseconds(calls->max, 1),
        calls->count ? st_sofa_milliseconds(calls->sum / calls->count, 1) : 0,
        calls->count ? st_sofa_milliseconds((st_wide)st_distribution_stddev(calls), 1) : 0,
        st_sofa_milliseconds(calls->sum, divisor),
        st_loop_iterations(loop) ? 100.0 * calls->sum / loop->rows[0].figures.call.sum : 0,
    };
    memcpy(figures, all, sizeof all);
}
