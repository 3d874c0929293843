#include "runtime/pacing.h"

#include "base/array.h"

/* Nobody misses this much, whatever its share of a short run. */
enum { TRIFLE_NS = 250000000 };

uint64_t st_pacing_add_timed(struct st_pacing *pacing, uint64_t cost_ns, uint64_t end_ns,
                             bool callers_clock)
{
    pacing->timed_ns += cost_ns;
    pacing->latest_ns = cost_ns;
    if (callers_clock && pacing->timed_ns < TRIFLE_NS)
        return 0;
    /* A cheap past buys no burst of reports, and a report that overran is paid back. */
    uint64_t paid_ns = ST_MAX(end_ns, pacing->start_ns + ST_RUN_PER_REPORT * pacing->timed_ns);
    return paid_ns + (ST_RUN_PER_REPORT - 1) * cost_ns;
}

bool st_pacing_add_counted(struct st_pacing *pacing, uint64_t cost_ns, uint64_t end_ns)
{
    pacing->counted_ns += cost_ns;
    if (pacing->warned || pacing->counted_ns < TRIFLE_NS ||
        ST_RUN_PER_REPORT * pacing->counted_ns <= end_ns - pacing->start_ns)
        return false;
    return pacing->warned = true;
}
