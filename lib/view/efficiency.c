#include "view/efficiency.h"

#include <math.h>

#include "base/array.h"
#include "profile/work.h"
#include "text/number.h"

enum { FEWEST_SAMPLED = 16 };

struct transfers {
    const struct steptrace_profile *profile;
    unsigned loops_left; /* to look into, since loops may hold each other */
    bool from_totals;
};

/* The last rank to arrive waits for nobody, so its time in a waiting step is the communication's
 * own. Returns that, summed over the iterations. */
static double least_wait_ns(struct transfers *transfers, const struct st_loop *loop, uint32_t row)
{
    uint64_t ranks = st_loop_merged_ranks(loop);
    const struct st_moments *totals = &loop->rows[row].ranks.total_ns;
    if (totals->count < ranks)
        return 0;
    double ns = 0;
    size_t seen = 0;
    for (size_t i = 0; i < loop->sampled_count; i++) {
        struct st_joined_row joined = st_joined(&loop->sampled[i], row);
        ns += joined.least_ns;
        seen += joined.ns > 0;
    }
    double iterations = (double)st_loop_iterations(loop) / (double)ranks;
    double sampled = (double)loop->sampled_count;
    if (!loop->common_iterations && seen && (seen >= FEWEST_SAMPLED || sampled >= iterations))
        return fmin(ns * iterations / sampled, totals->min);
    transfers->from_totals |= totals->min > 0.001 * loop->rows->ranks.total_ns.max;
    return totals->min;
}

static double transfer_share(struct transfers *transfers, const struct st_loop *loop)
{
    double ns = 0, ranks = (double)st_loop_merged_ranks(loop);
    for (uint32_t i = 1; ranks > 0 && i < loop->row_count;) {
        const struct st_row *row = &loop->rows[i];
        const struct st_loop *inner = st_inner_loop(transfers->profile, row);
        double within = (double)st_ns_within_parent(&row->figures);
        if (row->is_wait && within > 0) {
            ns +=
                ranks * least_wait_ns(transfers, loop, i) * within / (double)row->figures.call.sum;
        } else if (inner && transfers->loops_left) {
            transfers->loops_left--;
            ns += within * transfer_share(transfers, inner);
        }
        i = row->is_wait || !within ? row->end : i + 1;
    }
    return ns / (double)ST_MAX(loop->rows->figures.call.sum, 1);
}

bool st_view_efficiency(const struct steptrace_profile *profile, const struct st_loop *loop,
                        struct st_efficiency *view)
{
    enum { MOST_INNER_LOOPS = 64 };
    double work_ns = 0, wait_ns = 0, most_ns = 0, ranks = (double)st_loop_merged_ranks(loop);
    for (size_t i = 0; i < loop->bands.count; i++) {
        const struct st_load *load = &loop->bands.items[i].whole;
        work_ns += load->work_ns;
        wait_ns += load->wait_ns;
        most_ns = fmax(most_ns, load->most_ns);
    }
    if (ranks < 2 || loop->compares_common || !(wait_ns > 0 && most_ns > 0))
        return false;
    struct transfers transfers = {profile, .loops_left = MOST_INNER_LOOPS};
    view->load_balance = work_ns / ranks / most_ns;
    view->communication = most_ns / fmax(loop->rows->ranks.total_ns.max, most_ns);
    view->parallel = view->load_balance * view->communication;
    view->wait_share = wait_ns / (work_ns + wait_ns);
    view->transfer_share = fmin(transfer_share(&transfers, loop), view->wait_share);
    view->is_upper_bound = transfers.from_totals;
    return true;
}

void st_write_efficiency(struct st_buffer *out, const struct st_efficiency *view)
{
    st_putf(out, "Parallel efficiency %s: load balance %s, communication %s. ",
            st_percent_text(view->parallel).text, st_percent_text(view->load_balance).text,
            st_percent_text(view->communication).text);
    st_write_waiting(out, view);
}

void st_write_waiting(struct st_buffer *out, const struct st_efficiency *view)
{
    st_putf(out,
            "Waiting takes %s of the time: %s %s for other ranks, and %s %s for communication "
            "itself.",
            st_percent_text(view->wait_share).text, view->is_upper_bound ? "at least" : "about",
            st_percent_text(view->wait_share - view->transfer_share).text,
            view->is_upper_bound ? "at most" : "about", st_percent_text(view->transfer_share).text);
}
