/* Sentences about iterations that were slow or late. */
#include <inttypes.h>

#include "format/speaker.h"
#include "profile/work.h"
#include "text/wording.h"
#include "view/machine_view.h"

static const struct {
    const char *verb, *manner;
} causes[ST_SLOWDOWNS] = {
    [ST_SLOW_UNKNOWN] = {"took", ""},
    [ST_SLOW_WORK] = {"worked", ""},
    [ST_SLOW_PREEMPTED] = {"took", "lost the CPU to other programs or threads"},
    [ST_SLOW_BLOCKED] = {"took", "asleep or blocked"},
    [ST_SLOW_PAGE_FAULTS] = {"took", "in page faults"},
    [ST_SLOW_WAITING] = {"waited", ""},
    [ST_SLOW_STEPTRACE] = {"took", "waited for steptrace's own report"},
};

/* Where the loop waited for workers, their step is to blame, and did not itself wait. */
static const char *verb_for(const struct speaker *speaker, uint32_t row, enum st_slowdown cause)
{
    return cause == ST_SLOW_WAITING && !st_row_waits(speaker->loop, row) ? "took"
                                                                         : causes[cause].verb;
}

static void say_step(struct speaker *speaker, const struct st_loop *loop, uint32_t row)
{
    if (row)
        st_path_write(speaker->out, loop, row, &speaker->labels);
    else
        st_put(speaker->out, "code outside any step");
}

static void say_rank(struct speaker *speaker, int64_t rank)
{
    if (rank < 0)
        return;
    st_put(speaker->out, " on ");
    st_say_rank(speaker, rank);
}

static void say_excess(struct speaker *speaker, uint32_t row, const char *verb, double excess_ns)
{
    st_put(speaker->out, "; ");
    say_step(speaker, speaker->loop, row);
    st_putf(speaker->out, " %s %s more", verb, duration(speaker, excess_ns).text);
}

static void say_rivals(struct speaker *speaker, const struct st_finding *finding)
{
    st_put(speaker->out, "; either ");
    say_step(speaker, speaker->loop, finding->row < finding->rival ? finding->row : finding->rival);
    st_put(speaker->out, " or ");
    say_step(speaker, speaker->loop, finding->row < finding->rival ? finding->rival : finding->row);
    st_put(speaker->out,
           " was slow, and ranks waited in the other (name that one in the setting waits)");
}

static void say_machine(struct speaker *speaker, enum st_slowdown cause)
{
    st_putf(speaker->out, " %s%s", causes[cause].manner,
            cause == ST_SLOW_PREEMPTED ? ". That is the machine, not your steps" : "");
}

/* A cause is that of the whole iteration's excess, not of one step's. */
static void say_cause(struct speaker *speaker, enum st_slowdown cause, const char *subject)
{
    if (cause == ST_SLOW_PREEMPTED || cause == ST_SLOW_STEPTRACE) {
        st_putf(speaker->out, "; %s", subject);
        say_machine(speaker, cause);
    } else if (*causes[cause].manner) {
        st_putf(speaker->out, "; most of the excess was spent %s", causes[cause].manner);
    }
}

static void say_possible_loss(struct speaker *speaker, double ns)
{
    if (ns > 0)
        st_putf(speaker->out, "; up to %s of the excess may be CPU time lost to other programs",
                duration(speaker, ns).text);
}

static void say_functions(struct speaker *speaker, const struct st_odd_functions *functions)
{
    for (size_t i = 0; i < functions->count; i++) {
        st_putf(speaker->out, "%s%s%s in ", i ? " and " : "; about ",
                duration(speaker, (double)functions->items[i].ns).text,
                i ? "" : " of the excess was");
        st_path_write_name(speaker->out, functions->items[i].name, &speaker->labels);
    }
}

static void say_odd(struct speaker *speaker, const struct st_odd_tallies *odd, bool are_means)
{
    for (const struct st_odd_tally *tally = odd->items; tally < odd->items + odd->count; tally++) {
        struct st_number sum = are_means ? roughly(tally->sum) : st_scalar_text(tally->sum);
        struct st_number typical = roughly(tally->typical);
        const char *verb = "was";
        st_put(speaker->out, "; ");
        if (tally->is_quantity) {
            const struct st_quantity *quantity = &speaker->profile->quantities[tally->index];
            st_path_write_name(speaker->out, quantity->name, &speaker->labels);
            sum = st_amount_text(tally->sum, quantity->unit, speaker->run->unit);
            typical = st_amount_text(tally->typical, quantity->unit, speaker->run->unit);
        } else {
            say_value(speaker, tally->index);
            verb = is_summed(speaker, tally->index) ? "added up to" : verb;
        }
        st_putf(speaker->out, " %s %s", are_means ? "averaged" : verb, sum.text);
        if (isnan(tally->typical))
            st_put(speaker->out, ", and occurred in no other iteration");
        else
            st_putf(speaker->out, ", typically %s", typical.text);
    }
}

static void say_inner(struct speaker *speaker, const struct st_spike_step *step)
{
    const struct st_outlier *inner = step->inner;
    st_putf(speaker->out, " (its iteration %" PRIu64 " took %s, typically %s", inner->whole.number,
            duration(speaker, (double)inner->whole.duration_ns).text,
            duration(speaker, inner->typical_ns).text);
    if (inner->blamed_count && inner->blamed->row) {
        st_putf(speaker->out, ", with %s more in ",
                duration(speaker, inner->blamed->excess_ns).text);
        say_step(speaker, step->inner_loop, inner->blamed->row);
    }
    st_put_char(speaker->out, ')');
}

static void say_blame(struct speaker *speaker, const struct st_spike_step *step, const char *verb)
{
    const struct st_blame *blame = &step->blame;
    const struct st_row *row = &speaker->loop->rows[blame->row];
    if (blame->is_first_call) {
        st_put(speaker->out, "; ");
        say_step(speaker, speaker->loop, blame->row);
        st_putf(speaker->out, " ran for the %s time and took %s",
                row->figures.iteration.count > 1 ? "first" : "only",
                duration(speaker, blame->excess_ns).text);
    } else {
        say_excess(speaker, blame->row, verb, blame->excess_ns);
    }
    if (blame->object) {
        st_put(speaker->out, ", mostly on ");
        st_path_write_name(speaker->out, blame->object, &speaker->labels);
    }
    if (step->inner)
        say_inner(speaker, step);
    else if (step->mean_calls > 0)
        st_putf(speaker->out, " (%" PRIu64 " %s, %s on average)", blame->calls,
                row->kind == ST_KIND_LOOP ? "iterations" : "calls", roughly(step->mean_calls).text);
}

void st_say_spike(struct speaker *speaker, const struct st_finding *finding)
{
    const struct st_spike *spike = &finding->spike;
    struct st_buffer *out = speaker->out;
    st_putf(out, "Iteration %" PRIu64, spike->iteration);
    if (spike->trace && !speaker->run->ranks && speaker->run->sources > 1)
        st_putf(out, " of run %" PRIu64, spike->trace->source + 1);
    st_putf(out, " took %s", duration(speaker, spike->duration_ns).text);
    say_rank(speaker, spike->rank);
    st_putf(out, ", typically %s", duration(speaker, spike->typical_ns).text);
    if (spike->occasional_row != ST_NONE) {
        st_put(out, " with ");
        say_step(speaker, speaker->loop, spike->occasional_row);
    }
    for (size_t i = 0; i < spike->step_count; i++)
        say_blame(speaker, &spike->steps[i],
                  i || spike->is_partly_work
                      ? "took"
                      : verb_for(speaker, spike->steps->blame.row, spike->cause));
    if (finding->rival)
        say_rivals(speaker, finding);
    say_cause(speaker, spike->cause, "it");
    st_put(out, spike->is_partly_work ? "; most of the excess was spent working" : "");
    say_possible_loss(speaker, spike->lost_ns);
    say_functions(speaker, &spike->functions);
    say_odd(speaker, &spike->odd, false);
    if (spike->other_ranks && spike->step_count) {
        st_put(out, "; ");
        say_step(speaker, speaker->loop, finding->row);
        st_putf(out, " leapt on %" PRIu64 " other rank%s too", spike->other_ranks,
                st_plural(spike->other_ranks));
    }
}

void st_say_stutter(struct speaker *speaker, const struct st_finding *finding)
{
    const struct st_slow_group *stutter = &finding->stutter;
    struct st_buffer *out = speaker->out;
    if (!stutter->count) {
        st_putf(out, "For %s%% of its time the loop", whole_percent(stutter->share).text);
        say_machine(speaker, stutter->cause);
        return;
    }
    st_putf(out, "%s%" PRIu64 " iterations",
            stutter->is_estimate  ? "An estimated "
            : stutter->is_partial ? "At least "
                                  : "",
            stutter->count);
    if (stutter->cause == ST_SLOW_PREEMPTED) {
        say_rank(speaker, stutter->rank);
        st_putf(
            out,
            " lost the CPU to other programs or threads, %s in all, %s%% of the loop's time. "
            "That is the machine, not your steps",
            duration(speaker, (double)stutter->count * (stutter->duration_ns - stutter->typical_ns))
                .text,
            whole_percent(stutter->share).text);
        return;
    }
    if (stutter->every)
        st_putf(out, ", one in every %" PRIu64 ",", stutter->every);
    st_putf(out, " from %" PRIu64 " to %" PRIu64 " took %s on average", stutter->first_iteration,
            stutter->last_iteration, duration(speaker, stutter->duration_ns).text);
    say_rank(speaker, stutter->rank);
    st_putf(out, ", %s %s, which cost %s, %s%% of the loop's time",
            stutter->is_partial ? "and the fast ones around them" : "typically",
            duration(speaker, stutter->typical_ns).text,
            duration(speaker, (double)stutter->count * (stutter->duration_ns - stutter->typical_ns))
                .text,
            whole_percent(stutter->share).text);
    if (finding->rival) {
        say_rivals(speaker, finding);
    } else if (finding->row != ST_NONE) {
        st_put(out, "; ");
        say_step(speaker, speaker->loop, finding->row);
        st_putf(out, " %s longer", verb_for(speaker, finding->row, stutter->cause));
        if (stutter->object) {
            st_put(out, ", in the slowest of them mostly on ");
            st_path_write_name(out, stutter->object, &speaker->labels);
        }
        for (size_t i = 0; i < stutter->companion_count; i++) {
            st_put(out, i ? " and " : ", along with ");
            say_step(speaker, speaker->loop, stutter->companions[i]);
        }
    }
    say_cause(speaker, stutter->cause, "they");
    say_possible_loss(speaker, stutter->lost_ns);
    say_functions(speaker, &stutter->functions);
    say_odd(speaker, &stutter->odd, true);
    if (stutter->other_ranks && !finding->rival)
        st_putf(out, "; %" PRIu64 " other rank%s lost less to the same", stutter->other_ranks,
                st_plural(stutter->other_ranks));
}

void st_say_phase(struct speaker *speaker, const struct st_finding *finding)
{
    const struct st_phase *phase = &finding->phase;
    st_putf(speaker->out, "Iterations %s%" PRIu64 " to %s%" PRIu64 " took about %s each",
            phase->rough_start ? "from about " : "", phase->first_iteration,
            phase->open_ended  ? "at least "
            : phase->rough_end ? "about "
                               : "",
            phase->last_iteration, duration(speaker, phase->duration_ns).text);
    say_rank(speaker, phase->rank_is_rows ? -1 : phase->rank);
    st_putf(speaker->out, ", typically %s%s", duration(speaker, phase->typical_ns).text,
            phase->less_occasional ? ", occasional steps aside" : "");
    if (finding->rival)
        say_rivals(speaker, finding);
    else if (finding->row != ST_NONE)
        say_excess(speaker, finding->row, verb_for(speaker, finding->row, phase->cause),
                   phase->excess_ns);
    int64_t rank = phase->rank_is_rows && !finding->rival ? phase->rank : -1;
    if (rank >= 0 && phase->cause == ST_SLOW_PREEMPTED) {
        st_put(speaker->out, "; ");
        st_say_rank(speaker, rank);
        say_machine(speaker, phase->cause);
    } else {
        say_rank(speaker, rank);
        say_cause(speaker, phase->cause, "they");
    }
}

void st_say_budget(struct speaker *speaker, const struct st_finding *finding)
{
    const struct st_loop *loop = speaker->loop;
    const struct st_budget *budget = &loop->pace.budget;
    const struct st_miss *longest = finding->budget.longest;
    struct st_buffer *out = speaker->out;
    uint64_t iterations = st_loop_iterations(loop);
    st_putf(out, "%" PRIu64 " of %" PRIu64 " iterations%s (%s%%) missed the budget of %s",
            budget->misses, iterations, speaker->run->ranks > 1 ? " of all ranks" : "",
            whole_percent((double)budget->misses / (double)iterations).text,
            duration(speaker, (double)budget->budget_ns).text);
    if (budget->longest_streak > 1)
        st_putf(out, ", %" PRIu64 " in a row from iteration %" PRIu64, budget->longest_streak,
                budget->streak_start);
    if (longest) {
        st_putf(out, "; the longest, iteration %" PRIu64 ", took %s", longest->iteration,
                duration(speaker, (double)longest->duration_ns).text);
        say_rank(speaker, speaker->run->ranks > 1 ? longest->rank : -1);
    }
    for (size_t i = 0; i < finding->budget.row_count; i++) {
        uint32_t row = finding->budget.rows[i];
        st_put(out, i ? ", " : "; to blame: ");
        say_step(speaker, loop, row);
        st_putf(out, " in %" PRIu64, loop->rows[row].misses.count);
    }
    st_write_miss_causes(out, budget);
}

void st_say_late_start(struct speaker *speaker, const struct st_finding *finding)
{
    const struct st_late_start *late = &finding->late;
    struct st_buffer *out = speaker->out;
    st_putf(out, "Iteration %" PRIu64 " began late", late->gap->iteration);
    say_rank(speaker, speaker->run->ranks > 1 ? late->gap->rank : -1);
    st_putf(out, ", %s after the one before began, typically %s; %s went by between the two",
            duration(speaker, (double)late->gap->period_ns).text,
            duration(speaker, late->typical_period_ns).text,
            duration(speaker, (double)late->gap->gap_ns).text);
    if (late->gap->ours_ns > late->gap->gap_ns / 20)
        st_putf(out, ", %s of it in steptrace", duration(speaker, (double)late->gap->ours_ns).text);
    if (late->count > 1)
        st_putf(out, "; %s%zu more began late", late->count == ST_LATE_STARTS ? "at least " : "",
                late->count - 1);
}
