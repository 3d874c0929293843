/* Sentences about uneven ranks and threads. */
#include <inttypes.h>

#include "format/speaker.h"
#include "profile/hosts.h"
#include "text/wording.h"

void st_say_rank(struct speaker *speaker, int64_t rank)
{
    const char *host = st_host_of(&speaker->profile->hosts, rank);
    st_putf(speaker->out, "rank %" PRId64, rank);
    const char *fence = speaker->labels.for_page ? ST_NAME_FENCE : "";
    if (host)
        st_putf(speaker->out, " (%s%s%s)", fence, st_name_text(host, ST_LABEL_MAX_WIDTH).text,
                fence);
}

static void say_place(struct speaker *speaker, uint32_t row)
{
    if (row)
        st_path_write(speaker->out, speaker->loop, row, &speaker->labels);
    else
        st_put(speaker->out, speaker->loop->implicit ? "the whole program" : "the whole iteration");
}

static void say_cost(struct speaker *speaker, const struct st_imbalance_figures *figures,
                     double share)
{
    st_putf(speaker->out, " costs %s %s, %s%% of the %s",
            figures->is_lower_bound ? "at least" : "about",
            duration(speaker, figures->cost_ns).text, whole_percent(share).text,
            speaker->loop->implicit ? "run" : "loop's time");
}

static void say_slowest(struct speaker *speaker, uint32_t row,
                        const struct st_imbalance_figures *figures)
{
    const struct st_loop *loop = speaker->loop;
    struct st_buffer *out = speaker->out;
    uint64_t ranks = loop->rows[row].ranks.total_ns.count;
    say_place(speaker, row);
    if (ranks < st_loop_merged_ranks(loop))
        st_putf(out, ", which runs on %" PRIu64 " of %" PRIu64 " ranks,", ranks,
                st_loop_merged_ranks(loop));
    if (st_is_moving(figures)) {
        st_put(out, " the slowest rank varies, with ");
        st_say_rank(speaker, figures->slowest_rank);
        st_putf(out, " for %s%% of the loss, and", whole_percent(figures->its_part).text);
    } else {
        st_putf(out, " the slowest rank, %s", figures->its_part < 0.95 ? "mostly " : "");
        st_say_rank(speaker, figures->slowest_rank);
        st_put_char(out, ',');
    }
    st_putf(out, " works %s times as long as the mean one",
            st_decimal_text(figures->ratio, 2).text);
    if (loop->compares_common)
        st_putf(out, " over the first %" PRIu64 " iteration%s", loop->common_iterations,
                st_plural(loop->common_iterations));
}

static void say_reading(struct speaker *speaker, uint32_t row,
                        const struct st_imbalance_figures *figures)
{
    say_slowest(speaker, row, figures);
    st_put(speaker->out, ", which");
    say_cost(speaker, figures, figures->share);
}

static void say_both_readings(struct speaker *speaker, const struct st_finding *finding)
{
    const struct st_imbalance *imbalance = &finding->imbalance;
    struct st_buffer *out = speaker->out;
    if (imbalance->waiting_row == ST_NONE) {
        st_put(out, "The ranks are uneven, and nothing tells work from waiting. Either in ");
        say_reading(speaker, finding->row, &imbalance->figures);
        st_put(out, "; or it waits there for work that the others do elsewhere");
    } else {
        st_put(out, "The ranks are uneven in ");
        say_place(speaker, finding->row);
        st_put(out, " and in ");
        say_place(speaker, imbalance->waiting_row);
        st_put(out, ", and nothing tells which is waiting. Either in ");
        say_reading(speaker, finding->row, &imbalance->figures);
        st_put(out, "; or in ");
        say_reading(speaker, imbalance->waiting_row, &imbalance->other);
        st_put(out, ". If both are work, they may make up for each other");
    }
    st_put(out, ". To find out, name the steps that wait in the setting waits");
}

static void say_lost_cpu(struct speaker *speaker, const struct st_imbalance_figures *figures)
{
    bool moves = st_is_moving(figures);
    st_put(speaker->out, moves ? "The slowest rank varies, with " : "The slowest rank, ");
    st_say_rank(speaker, figures->slowest_rank);
    if (moves)
        st_putf(speaker->out, " for %s%% of the loss", whole_percent(figures->its_part).text);
    st_putf(speaker->out, ", %sis late mostly because it lost the CPU to other programs or threads",
            moves ? "and " : "");
}

void st_say_rank_imbalance(struct speaker *speaker, const struct st_finding *finding)
{
    const struct st_imbalance *imbalance = &finding->imbalance;
    if (!imbalance->certain) {
        say_both_readings(speaker, finding);
        return;
    }
    if (imbalance->is_preempted) {
        say_lost_cpu(speaker, &imbalance->figures);
    } else {
        st_put(speaker->out, "In ");
        say_slowest(speaker, finding->row, &imbalance->figures);
    }
    st_put(speaker->out, "; this imbalance");
    say_cost(speaker, &imbalance->figures, finding->importance);
    if (!imbalance->is_preempted && imbalance->preempted_part >= 0.25)
        st_putf(speaker->out, "; about %s%% of that is from losing the CPU",
                whole_percent(imbalance->preempted_part).text);
    if (imbalance->waiting_row != ST_NONE) {
        st_put(speaker->out, "; the others wait in ");
        say_place(speaker, imbalance->waiting_row);
        st_put(speaker->out, imbalance->waits_in_others ? " and elsewhere" : "");
    }
    st_put(speaker->out, imbalance->is_preempted ? ". That is the machine, not your steps" : "");
}

void st_say_thread_imbalance(struct speaker *speaker, const struct st_finding *finding)
{
    st_put(speaker->out, "In ");
    say_place(speaker, finding->row);
    st_putf(speaker->out,
            " the busiest of %" PRIu64
            " threads works %s times as long as their mean; this imbalance",
            speaker->loop->rows[finding->row].figures.threads.count,
            st_decimal_text(finding->imbalance.figures.ratio, 2).text);
    say_cost(speaker, &finding->imbalance.figures, finding->importance);
}
