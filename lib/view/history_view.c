#include "view/history_view.h"

#include <math.h>

bool st_history_is_whole(const struct st_loop *loop, uint32_t row)
{
    const struct st_row *root = loop->rows, *own = &loop->rows[row];
    if (!root->history || !own->history)
        return false;
    struct st_point all = st_series_pool(own->history, 0, loop->history.points);
    double total_ns = (double)own->figures.call.sum;
    /* A running job's history stops short of its totals. */
    double later = (double)root->figures.iteration.count -
                   (double)st_series_pool(root->history, 0, loop->history.points).count;
    if (later > 0)
        return (double)all.count + later >= (double)own->figures.iteration.count;
    return fabs(all.sum - total_ns) <= 1e-6 * total_ns;
}

bool st_view_self_history(const struct st_loop *loop, uint32_t row,
                          double self_ns[ST_HISTORY_POINTS])
{
    const struct st_row *own = &loop->rows[row];
    if (!st_history_is_whole(loop, row))
        return false;
    for (uint32_t i = 0; i < loop->history.points; i++)
        self_ns[i] = own->history->points[i].sum;
    st_wide accounted_ns = own->figures.self_ns;
    for (uint32_t at = row + 1; at < own->end; at = loop->rows[at].end) {
        const struct st_row *child = &loop->rows[at];
        st_wide within_ns = st_ns_within_parent(&child->figures);
        if (!within_ns)
            continue;
        /* History does not say when a child ran beside its parent, and when inside it. */
        if (within_ns != child->figures.call.sum || !st_history_is_whole(loop, at))
            return false;
        accounted_ns += within_ns;
        for (uint32_t i = 0; i < loop->history.points; i++)
            self_ns[i] = fmax(self_ns[i] - child->history->points[i].sum, 0);
    }
    return accounted_ns == own->figures.call.sum;
}
