/* The parts of a finding's sentence. */
#ifndef ST_FORMAT_SPEAKER_H
#define ST_FORMAT_SPEAKER_H

#include <math.h>

#include "analyse/finding.h"
#include "text/number.h"
#include "text/path.h"

struct speaker {
    struct st_buffer *out;
    const struct steptrace_profile *profile;
    const struct st_run *run;
    const struct st_loop *loop;
    struct st_labels labels;
};

static inline struct st_number duration(const struct speaker *speaker, double ns)
{
    return st_duration_text(ns, speaker->run->unit);
}

/* An estimate has no use for more than about three digits. */
static inline struct st_number roughly(double x)
{
    return fabs(x) >= 1e-3 && fabs(x) < 1e9 ? st_count_text(x) : st_scalar_text(x);
}

static inline struct st_number whole_percent(double fraction)
{
    if (fraction > 0 && fraction < 0.0001)
        return (struct st_number){"under 0.01"};
    return st_decimal_text(100 * fraction, fabs(fraction) < 0.0095 ? 2 : 0);
}

static inline void say_value(struct speaker *speaker, uint32_t value)
{
    st_path_write_name(speaker->out, speaker->loop->values[value].name, &speaker->labels);
}

/* Findings go by the sum of a value's samples in each iteration. */
static inline bool is_summed(const struct speaker *speaker, uint32_t value)
{
    return speaker->loop->values[value].samples.count > st_loop_iterations(speaker->loop);
}

/* "rank 2 (node17)". In findings_ranks.c. */
void st_say_rank(struct speaker *speaker, int64_t rank);

/* In findings_slow.c. */
void st_say_spike(struct speaker *speaker, const struct st_finding *finding);
void st_say_stutter(struct speaker *speaker, const struct st_finding *finding);
void st_say_phase(struct speaker *speaker, const struct st_finding *finding);
void st_say_budget(struct speaker *speaker, const struct st_finding *finding);
void st_say_late_start(struct speaker *speaker, const struct st_finding *finding);

/* In findings_ranks.c. */
void st_say_rank_imbalance(struct speaker *speaker, const struct st_finding *finding);
void st_say_thread_imbalance(struct speaker *speaker, const struct st_finding *finding);

#endif
