#include "process/shared/export_functions.h"

#include <stdlib.h>

#include "base/array.h"

/* A function explains an outlier only with so many samples more than usual, and so much of the
 * excess. */
static const double least_samples = 1.5, least_part = 0.15;

/* Gives the hits the profile's rows, and their functions' names for addresses. */
static bool name(struct st_export *export, struct st_hits *hits)
{
    for (struct st_hit *hit = hits->items; hit < ST_END(hits->items, hits->count); hit++) {
        hit->row = export->places[hit->row];
        if (hit->address >= ST_HIT_FIRST_CODE &&
            !(hit->address = (uintptr_t)st_export_function(export, hit->address)))
            return false;
    }
    st_hits_compact(hits, SIZE_MAX);
    return true;
}

static bool is_blamed(const struct st_outlier *outlier, uint32_t row)
{
    for (size_t i = 0; i < outlier->blamed_count; i++)
        if (outlier->blamed[i].row == row)
            return true;
    return !outlier->blamed_count && row != ST_NONE && outlier->cause != ST_SLOW_PREEMPTED;
}

/* What is usual for a function is its mean in the row's other iterations. */
static void find_excess(const struct st_loop *loop, struct st_outlier *outlier)
{
    struct st_functions found = {0};
    for (size_t i = 0; i < outlier->hits.count; i++) {
        const struct st_hit *hit = &outlier->hits.items[i];
        if (hit->address < ST_HIT_FIRST_CODE || !is_blamed(outlier, hit->row))
            continue;
        const struct st_row *row = &loop->rows[hit->row];
        uint64_t all_ns = ST_MAX(st_functions_ns(row->functions, st_hit_name(hit)), hit->ns);
        uint64_t usual_ns = (all_ns - hit->ns) / (ST_MAX(row->figures.iteration.count, 2) - 1);
        if (hit->ns > usual_ns)
            st_functions_add(&found, (struct st_function){st_hit_name(hit), hit->ns - usual_ns});
    }
    double left_ns = st_outlier_excess_ns(outlier);
    double least_ns = ST_MAX(least_samples * ST_SAMPLE_PERIOD_NS, least_part * left_ns);
    for (size_t i = 0; i < ST_MIN(found.count, ST_BLAMED); i++) {
        double ns = ST_MIN((double)found.items[i].ns, left_ns);
        if (ns >= least_ns)
            outlier->functions[outlier->function_count++] =
                (struct st_function){found.items[i].name, (uint64_t)ns};
        left_ns -= ns;
    }
}

bool st_export_functions(struct st_export *export, const struct st_loop_state *loop_state,
                         struct st_loop *loop)
{
    struct st_hits hits = {0};
    bool ok = st_hits_copy(&hits, &loop_state->hits) && name(export, &hits) &&
              st_loop_add_functions(loop, &hits);
    st_hits_free(&hits);
    for (size_t i = 0; ok && i < loop->outliers.kept_count; i++) {
        struct st_outlier *outlier = &loop->outliers.kept[i];
        if (outlier->hits.count && (ok = name(export, &outlier->hits)))
            find_excess(loop, outlier);
        st_hits_free(&outlier->hits);
    }
    return ok;
}
