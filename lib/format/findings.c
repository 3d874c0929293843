#include "format/findings.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/buffer.h"
#include "format/speaker.h"
#include "view/function_view.h"

static void say_row(struct speaker *speaker, uint32_t row)
{
    if (row)
        st_path_write(speaker->out, speaker->loop, row, &speaker->labels);
    else
        st_put(speaker->out, speaker->loop->implicit ? "The whole program" : "An iteration");
}

static void say_non_finite(struct speaker *speaker, const struct st_finding *finding)
{
    const struct st_value *value = &speaker->loop->values[finding->value];
    say_value(speaker, finding->value);
    st_put(speaker->out, " stopped being finite");
    if (!speaker->loop->implicit)
        st_putf(speaker->out, " in iteration %" PRIu64, value->first_non_finite_iteration);
    st_putf(speaker->out, " (NaN or infinite in %" PRIu64 " of %" PRIu64 " samples)",
            value->non_finite, value->non_finite + value->samples.count);
}

static void say_drift(struct speaker *speaker, const struct st_finding *finding)
{
    const struct st_drift *drift = &finding->drift;
    struct st_buffer *out = speaker->out;
    if (finding->row)
        say_row(speaker, finding->row);
    else
        st_put(out, "The time of an iteration");
    /* Growth from next to nothing has no exact factor. */
    if (drift->change >= 9)
        st_put(out, " grew more than tenfold");
    else if (drift->change >= 2)
        st_putf(out, " grew %s-fold", st_decimal_text(1 + drift->change, 1).text);
    else
        st_putf(out, " %s %s%%", drift->change > 0 ? "grew" : "shrank",
                whole_percent(fabs(drift->change)).text);
    st_putf(out, " over the run, from %s to %s", duration(speaker, drift->first_ns).text,
            duration(speaker, drift->last_ns).text);
    if (speaker->loop->rows[finding->row].figures.threads.count > 1)
        st_put(out, " for all threads together");
    if (st_loop_merged_ranks(speaker->loop) > 1)
        st_put(out, " on the mean rank");
    if (drift->newcomer) {
        st_put(out, ", mostly as ");
        say_row(speaker, drift->newcomer);
        st_putf(out, " began to run in iteration %" PRIu64,
                speaker->loop->rows[drift->newcomer].history->first_iteration);
    } else if (drift->jump)
        st_putf(out, ", mostly at iteration %" PRIu64, drift->jump->first_iteration);
    if (finding->value != ST_NONE) {
        st_put(out, ", as ");
        say_value(speaker, finding->value);
        st_putf(out, " went from %s to %s", roughly(drift->first_value).text,
                roughly(drift->last_value).text);
    }
}

static void say_growth(struct speaker *speaker, const struct st_finding *finding)
{
    struct st_memory_point from = finding->growth.from, to = finding->growth.to;
    st_put(speaker->out, "Resident memory grew steadily");
    if (finding->growth.rank >= 0) {
        st_put(speaker->out, " on ");
        st_say_rank(speaker, finding->growth.rank);
    }
    st_putf(speaker->out,
            ", from %s at iteration %" PRIu64 " to %s at iteration %" PRIu64
            ": %s for every 1000 iterations",
            st_bytes_text((double)from.bytes).text, from.iteration,
            st_bytes_text((double)to.bytes).text, to.iteration,
            st_bytes_text(1000 * (double)(to.bytes - from.bytes) /
                          (double)(to.iteration - from.iteration))
                .text);
}

static void say_cost(struct speaker *speaker, const struct st_finding *finding)
{
    const struct st_cost *cost = &finding->cost;
    struct st_buffer *out = speaker->out;
    /* A fixed unit, or even nanoseconds to two places, would round a small slope to nothing. */
    double slope = fabs(cost->ns_per_unit);
    say_row(speaker, finding->row);
    st_put(out, " takes ");
    if (cost->base_ns > 0)
        st_putf(out, "%s %c ", duration(speaker, cost->base_ns).text,
                cost->ns_per_unit < 0 ? '-' : '+');
    if (slope < 1)
        st_putf(out, "%.3g ns", slope);
    else
        st_put(out, st_duration_text(slope, ST_UNIT_AUTO).text);
    /* A line that would go below zero holds only for the values that occurred. */
    if (cost->base_ns < 0)
        st_putf(out, " %s for each unit of ", cost->ns_per_unit < 0 ? "less" : "more");
    else
        st_put(out, " × ");
    st_put(out, is_summed(speaker, finding->value) ? "the sum of " : "");
    say_value(speaker, finding->value);
    if (cost->base_ns < 0)
        st_putf(out, " between %s and %s", roughly(cost->least_value).text,
                roughly(cost->most_value).text);
    st_putf(out, " (R² %s", st_decimal_text(cost->r2, 2).text);
    if (cost->pooled > 1)
        st_putf(out, ", over means of %" PRIu64 " iterations", cost->pooled);
    st_put_char(out, ')');
}

static void say_occasional(struct speaker *speaker, const struct st_finding *finding)
{
    const struct st_row *row = &speaker->loop->rows[finding->row];
    const struct st_period *period = &finding->period;
    uint64_t times = row->figures.iteration.count;
    say_row(speaker, finding->row);
    if (row->history && row->history->first_iteration == row->history->last_iteration)
        st_putf(speaker->out, " ran only in iteration %" PRIu64 " and took ",
                period->first_iteration);
    else
        st_putf(speaker->out, " ran in %" PRIu64 " of %" PRIu64 " iterations%s and took %s", times,
                st_loop_iterations(speaker->loop),
                st_loop_merged_ranks(speaker->loop) > 1 ? ", summed over the ranks," : "",
                times > 1 ? "on average " : "");
    st_putf(speaker->out, "%s, %s%% of the loop's time", duration(speaker, period->mean_ns).text,
            whole_percent(period->share).text);
}

static void say_object(struct speaker *speaker, const struct st_finding *finding)
{
    const struct st_object *object = finding->object;
    double total_ns = (double)speaker->loop->rows[finding->row].figures.call.sum;
    say_row(speaker, finding->row);
    st_putf(speaker->out, " spends %s%s%% of its time on ", object->doubt_ns ? "at least " : "",
            whole_percent((double)object->ns / total_ns).text);
    st_path_write_name(speaker->out, object->name, &speaker->labels);
    st_putf(speaker->out, ", %s a call",
            duration(speaker, (double)object->ns / (double)object->calls).text);
}

static void say_periodic(struct speaker *speaker, const struct st_finding *finding)
{
    const struct st_period *period = &finding->period;
    say_row(speaker, finding->row);
    st_putf(speaker->out, " is periodic: it runs every %" PRIu64 " iterations", period->every);
    const struct st_series *own = speaker->loop->rows[finding->row].history;
    const struct st_series *all = speaker->loop->rows->history;
    if (all && own->first_iteration > all->first_iteration + period->every)
        st_putf(speaker->out, " from iteration %" PRIu64, own->first_iteration);
    if (all && own->last_iteration + period->every < all->last_iteration)
        st_putf(speaker->out, " until iteration %" PRIu64, own->last_iteration);
    st_putf(speaker->out, " and takes %s, %s%% of the loop's time",
            duration(speaker, period->mean_ns).text, whole_percent(period->share).text);
}

static void say_functions(struct speaker *speaker, const struct st_finding *finding)
{
    const struct st_row *row = &speaker->loop->rows[finding->row];
    struct st_function_view view = st_view_functions(speaker->loop, row);
    bool has_children = row->end > finding->row + 1;
    say_row(speaker, finding->row);
    st_put(speaker->out, has_children ? ", outside the steps within it, spends " : " spends ");
    for (size_t i = 0; i < ST_MIN(view.count, ST_NAMED) && view.parts[i].is_notable; i++) {
        st_putf(speaker->out, "%s%s%%%s %s", i ? ", " : "", whole_percent(view.parts[i].share).text,
                i ? "" : " of its time", view.parts[i].name ? "in " : ST_OFF_CPU_NAME);
        if (view.parts[i].name)
            st_path_write_name(speaker->out, view.parts[i].name, &speaker->labels);
    }
}

enum manner { PLAIN, NAMING_LOOP, FOR_PAGE };

static char *compose(const struct steptrace_profile *profile, const struct st_loop *loop,
                     const struct st_finding *finding, enum manner manner)
{
    static void (*const say[ST_FINDING_KINDS])(struct speaker *, const struct st_finding *) = {
        [ST_FINDING_NON_FINITE] = say_non_finite,
        [ST_FINDING_BUDGET] = st_say_budget,
        [ST_FINDING_STUTTER] = st_say_stutter,
        [ST_FINDING_SPIKE] = st_say_spike,
        [ST_FINDING_LATE_START] = st_say_late_start,
        [ST_FINDING_DRIFT] = say_drift,
        [ST_FINDING_MEMORY] = say_growth,
        [ST_FINDING_PHASE] = st_say_phase,
        [ST_FINDING_RANK_IMBALANCE] = st_say_rank_imbalance,
        [ST_FINDING_THREAD_IMBALANCE] = st_say_thread_imbalance,
        [ST_FINDING_COST] = say_cost,
        [ST_FINDING_OCCASIONAL] = say_occasional,
        [ST_FINDING_OBJECT] = say_object,
        [ST_FINDING_PERIODIC] = say_periodic,
        [ST_FINDING_FUNCTIONS] = say_functions,
    };
    struct st_buffer sentence = {0};
    struct st_run run = manner == FOR_PAGE ? st_run_for_page(&profile->run) : profile->run;
    struct speaker speaker = {&sentence, profile, &run, loop, {.for_page = manner == FOR_PAGE}};
    if (manner == NAMING_LOOP) {
        st_path_write(speaker.out, loop, 0, &speaker.labels);
        st_put(speaker.out, ": ");
    }
    say[finding->kind](&speaker, finding);
    st_put_char(speaker.out, '.');
    sentence.failed |= !st_labels_free(&speaker.labels);
    return st_buffer_take(&sentence, NULL);
}

char *st_finding_sentence(const struct steptrace_profile *profile, const struct st_loop *loop,
                          const struct st_finding *finding)
{
    return compose(profile, loop, finding, PLAIN);
}

char *st_finding_for_page(const struct steptrace_profile *profile, const struct st_loop *loop,
                          const struct st_finding *finding)
{
    return compose(profile, loop, finding, FOR_PAGE);
}

bool st_top_finding(const struct steptrace_profile *profile, char **sentence)
{
    const struct st_loop *loop;
    struct st_finding top;
    *sentence = NULL;
    if (!st_explain_top(profile, &loop, &top))
        return false;
    return !loop || (*sentence = compose(profile, loop, &top,
                                         profile->loop_count > 1 ? NAMING_LOOP : PLAIN));
}
