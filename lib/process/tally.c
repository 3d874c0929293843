#include "process/tally.h"

#include <stdlib.h>
#include <string.h>

/* A call of over four seconds can afford an allocation. */
#define USUAL_NS UINT32_MAX

struct st_figures *st_tally_row(struct st_tally *tally, uint32_t row, bool per_iteration,
                                unsigned *roomy)
{
    if (!ST_RESERVE(tally->rows, tally->capacity, row + 1))
        return NULL;
    if (tally->rows[row])
        return tally->rows[row];
    struct st_figures *figures = tally->rows[row] = calloc(1, sizeof *figures);
    if (figures && *roomy) {
        --*roomy;
        st_distribution_cover(&figures->call, 0, st_bucket_of(USUAL_NS));
        if (per_iteration)
            st_distribution_cover(&figures->iteration, 0, st_bucket_of(USUAL_NS));
    }
    return figures;
}

void st_figures_add_sums(struct st_figures *figures, const struct st_sums *sums)
{
    figures->self_ns += sums->self_ns;
    if (!(sums->added_ns | sums->worker_ns | sums->has_bytes | sums->has_cpu))
        return;
    figures->added_ns += sums->added_ns;
    figures->worker_ns += sums->worker_ns;
    figures->bytes += sums->bytes;
    figures->cpu_ns += sums->cpu_ns;
    figures->has_bytes |= sums->has_bytes;
    figures->has_cpu |= sums->has_cpu;
}

/* A view of the buckets that are in use. */
static struct st_distribution occupied(const struct st_distribution *distribution)
{
    if (!distribution->count)
        return (struct st_distribution){0};
    struct st_distribution view = *distribution;
    view.first_bucket = st_bucket_of(view.min);
    view.bucket_count = st_bucket_of(view.max) - view.first_bucket + 1;
    view.buckets += view.first_bucket - distribution->first_bucket;
    return view;
}

static struct st_distribution emptied(const struct st_distribution *distribution)
{
    struct st_distribution view = occupied(distribution);
    if (view.count)
        memset(view.buckets, 0, view.bucket_count * sizeof *view.buckets);
    return (struct st_distribution){.first_bucket = distribution->first_bucket,
                                    .bucket_count = distribution->bucket_count,
                                    .buckets = distribution->buckets};
}

bool st_figures_move(struct st_figures *into, struct st_figures *from)
{
    struct st_figures view = *from;
    view.call = occupied(&from->call);
    view.iteration = occupied(&from->iteration);
    bool moved = into && st_figures_merge(into, &view);
    *from =
        (struct st_figures){.call = emptied(&from->call), .iteration = emptied(&from->iteration)};
    return moved;
}

bool st_tally_move(struct st_tally *into, struct st_tally *from)
{
    bool whole = true;
    for (uint32_t row = 0; row < from->capacity; row++)
        if (from->rows[row] && from->rows[row]->call.count)
            whole &= st_figures_move(st_tally_find(into, row), from->rows[row]);
    return whole;
}

void st_tally_free(struct st_tally *tally)
{
    for (size_t row = 0; row < tally->capacity; row++) {
        if (tally->rows[row])
            st_figures_free(tally->rows[row]);
        free(tally->rows[row]);
    }
    free(tally->rows);
    *tally = (struct st_tally){0};
}
