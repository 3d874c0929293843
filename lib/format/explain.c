/* The `explain` format: each loop's findings, a sentence to a line. */
#include <inttypes.h>
#include <stdlib.h>

#include "format/findings.h"
#include "format/printers.h"
#include "text/grid.h"
#include "text/number.h"
#include "text/path.h"
#include "text/wording.h"
#include "view/efficiency.h"

enum { SHOWN_OF_A_KIND = 5 };

static const char *const plurals[ST_FINDING_KINDS] = {
    [ST_FINDING_NON_FINITE] = "values that stopped being finite",
    [ST_FINDING_STUTTER] = "stutters",
    [ST_FINDING_SPIKE] = "spikes",
    [ST_FINDING_DRIFT] = "drifts",
    [ST_FINDING_PHASE] = "slow phases",
    [ST_FINDING_RANK_IMBALANCE] = "rank imbalances",
    [ST_FINDING_THREAD_IMBALANCE] = "thread imbalances",
    [ST_FINDING_COST] = "costs",
    [ST_FINDING_OCCASIONAL] = "occasional steps",
    [ST_FINDING_OBJECT] = "costly objects",
    [ST_FINDING_PERIODIC] = "periodic steps",
    [ST_FINDING_FUNCTIONS] = "steps' functions",
};

static void print_heading(struct st_buffer *out, const struct st_loop *loop,
                          struct st_labels *labels, const struct st_print_options *options)
{
    st_style_begin(out, ST_STYLE_BOLD, options->colour);
    st_path_write(out, loop, 0, labels);
    st_style_end(out, ST_STYLE_BOLD, options->colour);

    const struct st_row *root = &loop->rows[0];
    uint64_t ranks = root->ranks.total_ns.count, iterations = st_loop_iterations(loop);
    if (loop->implicit)
        st_put(out, " (outside any loop)");
    else if (ranks > 1)
        st_putf(out, " (%s iteration%s on %s of %" PRIu64 " ranks)",
                st_count_text((double)iterations / (double)ranks).text,
                iterations == ranks ? "" : "s", loop->common_iterations ? "the mean" : "each",
                ranks);
    else
        st_putf(out, " (%" PRIu64 " iteration%s)", iterations, st_plural(iterations));
}

static void print_rest(struct st_buffer *out, const struct st_findings *findings,
                       const size_t *counts)
{
    if (findings->spike_spacing)
        st_putf(out,
                "  The spikes lie multiples of %" PRIu64 " iterations apart, like periodic work.\n",
                findings->spike_spacing);
    for (int kind = 0; kind < ST_FINDING_KINDS; kind++) {
        size_t unlisted = kind == ST_FINDING_SPIKE ? findings->more_spikes : 0;
        if (counts[kind] > SHOWN_OF_A_KIND)
            st_putf(out, "  Lesser %s not shown: %s%zu.\n", plurals[kind],
                    unlisted ? "at least " : "", counts[kind] - SHOWN_OF_A_KIND + unlisted);
    }
}

static bool print_findings(struct st_buffer *out, const struct steptrace_profile *profile,
                           const struct st_loop *loop, const struct st_findings *findings)
{
    size_t counts[ST_FINDING_KINDS] = {0};
    st_put(out, st_findings_unusual(findings) ? ":\n" : ": nothing unusual.\n");
    for (size_t i = 0; i < findings->count; i++) {
        if (++counts[findings->items[i].kind] > SHOWN_OF_A_KIND)
            continue;
        char *sentence = st_finding_sentence(profile, loop, &findings->items[i]);
        if (!sentence)
            return false;
        st_putf(out, "  - %s\n", sentence);
        free(sentence);
    }
    print_rest(out, findings, counts);
    struct st_efficiency efficiency;
    if (st_view_efficiency(profile, loop, &efficiency)) {
        st_put(out, "  ");
        st_write_efficiency(out, &efficiency);
        st_put_char(out, '\n');
    }
    if (!loop->implicit && !loop->history.points && st_loop_iterations(loop))
        st_putf(out, "  Costs, drift and periods need a history, which %s.\n",
                profile->run.sources > 1 ? "merged runs do not keep" : "this profile lacks");
    else if (!loop->implicit && !loop->outliers.judged && !loop->sampled_count &&
             st_loop_iterations(loop))
        st_put(out,
               "  Stutters and some spikes need whole iterations, which this profile lacks.\n");
    else if (!loop->outliers.judged && loop->sampled_count)
        st_put(out, "  These are too few iterations to tell which were slow.\n");
    return true;
}

static bool print_loop(struct st_buffer *out, const struct steptrace_profile *profile,
                       const struct st_loop *loop, struct st_labels *labels,
                       const struct st_print_options *options)
{
    struct st_findings findings;
    if (!st_explain(profile, loop, &findings))
        return false;
    /* Set-up has no iterations to compare, so to call it usual would only distract. */
    bool ok = true;
    if (findings.count || !loop->implicit || profile->loop_count == 1) {
        print_heading(out, loop, labels, options);
        ok = print_findings(out, profile, loop, &findings);
    }
    st_findings_free(&findings);
    return ok;
}

bool st_print_explain(struct st_buffer *out, const struct steptrace_profile *profile,
                      const struct st_print_options *options)
{
    struct st_labels labels = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < profile->loop_count; i++)
        ok = print_loop(out, profile, profile->loops[i], &labels, options);
    if (!profile->loop_count)
        st_put(out, "Nothing was recorded, so there is nothing unusual.\n");
    return st_labels_free(&labels) && ok;
}
