#include "compare/exemptions.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "profile/work.h"

enum { FEWEST_TO_SHOW_PACE = 20 };

bool st_names_row(const char *pattern, const struct st_loop *loop, uint32_t row)
{
    if (fnmatch(pattern, loop->rows[row].name, 0) == 0)
        return true;
    for (size_t end = strlen(pattern); row != ST_NONE; row = loop->rows[row].parent, end--) {
        size_t length = strlen(loop->rows[row].name);
        if (length > end || memcmp(pattern + end - length, loop->rows[row].name, length) != 0)
            return false;
        end -= length;
        if (!end || pattern[end - 1] != '/')
            return !end;
    }
    return false;
}

static uint8_t own_exemptions(const struct st_compare_options *options, const struct st_loop *loop,
                              uint32_t row)
{
    for (size_t i = 0; i < options->ignored_count; i++)
        if (st_names_row(options->ignored[i], loop, row))
            return ST_IGNORED;
    return loop->rows[row].is_wait ? ST_WAITING : 0;
}

/* An inner loop's row does not show what is exempt within it, so that loop is left to itself. */
static uint8_t exemptions_within(const struct st_comparison *comparison, const char *name)
{
    const struct st_loop *inner = st_profile_find_loop(comparison->tree, name, false);
    uint8_t within = 0;
    for (uint32_t i = 0; inner && i < inner->row_count; i++)
        within |= own_exemptions(&comparison->options, inner, i);
    return within;
}

uint8_t *st_exemptions_of(const struct st_comparison *comparison, const struct st_loop *loop,
                          uint32_t pacer)
{
    uint8_t *exemptions = calloc(loop->row_count, sizeof *exemptions);
    for (uint32_t i = 0; exemptions && i < loop->row_count; i++) {
        const struct st_row *row = &loop->rows[i];
        exemptions[i] = own_exemptions(&comparison->options, loop, i) |
                        (i == pacer ? ST_WAITING : 0) | (i ? exemptions[row->parent] : 0);
        if (row->kind == ST_KIND_LOOP)
            exemptions[i] |=
                loop->implicit ? ST_INNER_LOOP : exemptions_within(comparison, row->name);
    }
    return exemptions;
}

/* Between the quartiles of the sampled iterations. */
static double spread_of(const struct st_loop *loop, uint32_t row, bool self)
{
    double ns[ST_SAMPLED];
    size_t count = row != ST_NONE && loop->rows[row].history ? loop->sampled_count : 0;
    count = ST_MIN(count, ST_SAMPLED);
    for (size_t i = 0; i < count; i++) {
        const struct st_row_time *time = st_iteration_row(&loop->sampled[i], row);
        ns[i] = !time ? 0 : self ? time->self_ns : time->ns;
    }
    return count ? st_quantile(ns, count, 0.75) - st_quantile(ns, count, 0.25) : 0;
}

/* It varies as much as all the work does, and the iteration hardly at all. One step of work may
 * vary as much, but comes before it. Time outside the innermost steps may be the waiting instead.
 */
static uint32_t pacer_in(const struct st_loop *tree, const struct st_compared_run *run)
{
    if (!run->loop || run->loop->sampled_count < FEWEST_TO_SHOW_PACE)
        return ST_NONE;
    double widest = 0;
    for (uint32_t i = 0; i < tree->row_count; i++)
        widest = fmax(widest, spread_of(run->loop, run->rows[i], true));
    if (spread_of(run->loop, 0, false) >= widest / 4)
        return ST_NONE;
    uint32_t pacer = ST_NONE;
    for (uint32_t i = 0; i < tree->row_count; i++) {
        if (spread_of(run->loop, run->rows[i], true) < 0.75 * widest)
            continue;
        if (!i || tree->rows[i].end > i + 1)
            return ST_NONE;
        pacer = pacer == ST_NONE || run->rows[i] > run->rows[pacer] ? i : pacer;
    }
    return pacer;
}

uint32_t st_find_pacer(const struct st_loop *loop, const struct st_compared_run *runs, size_t count,
                       double threshold)
{
    if (st_loop_has_waits(loop))
        return ST_NONE;
    struct st_moments lengths[ST_SIDES] = {0};
    uint32_t pacer = ST_NONE;
    for (const struct st_compared_run *run = runs; run < runs + count; run++) {
        if (run->side == ST_NEW) {
            uint32_t found = pacer_in(loop, run);
            if (found == ST_NONE || (pacer != ST_NONE && found != pacer))
                return ST_NONE;
            pacer = found;
        }
        if (run->loop)
            st_moments_add(&lengths[run->side],
                           st_distribution_percentile(&run->loop->rows[0].figures.call, 50));
    }
    double longest = (1 + threshold) * st_moments_mean(&lengths[ST_OLD]);
    return st_moments_mean(&lengths[ST_NEW]) <= longest ? pacer : ST_NONE;
}
