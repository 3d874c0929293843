#include "format/table_problems.h"

#include <inttypes.h>

static const char *const limit_phrases[ST_LIMITS] = {
    [ST_LIMIT_NULL_NAME] = "a name was NULL",
    [ST_LIMIT_NAME_LENGTH] = "a name was longer than 64 KiB",
    [ST_LIMIT_NAMES] = "there were more than 65,536 names",
    [ST_LIMIT_MEMORY] = "memory ran out",
    [ST_LIMIT_ROWS] = "the loop had more than 16,384 rows, values or problems",
    [ST_LIMIT_DEPTH] = "nesting passed 256 levels",
};

/* `what` follows the problem's name, or `nameless`. `late_end` does for an `unmatched_end`. */
static const struct {
    const char *nameless, *what, *late_end, *remedy;
} causes[ST_CAUSES] = {
    [ST_CAUSE_OTHER_THREAD] = {"a step", "was left open on one thread and ended on another",
                               "was ended on another thread than it began on, which was ignored",
                               "Use a span (steptrace_span_begin) for work that changes threads."},
    [ST_CAUSE_OVERLAP] = {"a step",
                          "was still open when what it began in ended, so steptrace ended it",
                          "was ended after steptrace had ended it, which was ignored",
                          "Steps must nest. Use a span (steptrace_span_begin) for work that "
                          "overlaps, as in fibers."},
    [ST_CAUSE_REENTERED] = {"a loop",
                            "was cut short when a loop was entered again inside its own iteration",
                            "was ended after a re-entered loop had cut it short, which was ignored",
                            "A loop cannot be recursive: give the inner one another name."},
    [ST_CAUSE_WARMUP_PARENT] = {"work", "was not counted, because its parent is from warm-up",
                                .remedy =
                                    "Give workers a fresh steptrace_here() in each iteration."},
    [ST_CAUSE_SPAN_NEVER_ENDED] = {"a span",
                                   .what = "never had its steptrace_span_end, and is not counted"},
    [ST_CAUSE_HISTORY_FULL] =
        {"a row or value",
         .what = "has statistics and no history, because there were over 4,096 series"},
    [ST_CAUSE_FIGURES_ONLY] =
        {"this report",
         .what = "has statistics and no traces or history, because memory ran short"},
    [ST_CAUSE_QUANTITY_LEFT_OUT] =
        {"a quantity",
         .what = "was left out, because a profile holds 16 quantities, each in one unit"},
    [ST_CAUSE_BUDGETS_DIFFER] = {"this merge",
                                 .what = "has no budget, because its inputs' budgets differ"},
    [ST_CAUSE_NUMBERS_DIFFER] = {"this merge",
                                 "has no history or sampled iterations, because its ranks "
                                 "number their iterations differently",
                                 .remedy = "Give all ranks the same first_iteration."},
};

static void write_limits(struct st_buffer *out, uint32_t limits)
{
    const char *separator = " because ";
    for (int limit = 0; limit < ST_LIMITS; limit++) {
        if (limits >> limit & 1) {
            st_putf(out, "%s%s", separator, limit_phrases[limit]);
            separator = ", or ";
        }
    }
}

static void write_what_happened(struct st_table *table, const struct st_problem *problem)
{
    struct st_buffer *out = &table->prose;
    struct st_label name = {"a step"};
    if (problem->name)
        name = st_label(&table->labels, problem->name, ST_TABLE_MENTION_WIDTH);
    const char *what = problem->kind == ST_PROBLEM_UNMATCHED_END ? causes[problem->cause].late_end
                                                                 : causes[problem->cause].what;
    if (what) {
        st_putf(out, "%s %s", problem->name ? name.text : causes[problem->cause].nameless, what);
        return;
    }
    switch (problem->kind) {
    case ST_PROBLEM_UNCLOSED:
        st_putf(out, "%s was left open, so steptrace ended it", name.text);
        break;
    case ST_PROBLEM_UNMATCHED_END:
        st_putf(out, "%s was ended while not open, which was ignored", name.text);
        break;
    case ST_PROBLEM_CLOCK_BACKWARDS:
        st_put(out, "the clock went back, so time stood still for a while");
        break;
    default:
        st_putf(out, "records%s%s were dropped", problem->name ? " of " : "",
                problem->name ? name.text : "");
        write_limits(out, problem->limits);
    }
}

static void write_when(struct st_buffer *out, const struct st_problem *problem, bool in_loop)
{
    if (problem->count == 1)
        st_put(out, " (once");
    else
        st_putf(out, " (%" PRIu64 " times", problem->count);
    if (in_loop)
        st_putf(out, ", %sin iteration %" PRIu64 "%s", problem->count == 1 ? "" : "first ",
                problem->first_iteration,
                problem->cause == ST_CAUSE_SPAN_NEVER_ENDED ? " or later" : "");
    st_put_char(out, ')');
}

void st_table_problems(struct st_table *table, const struct st_problems *problems, bool in_loop)
{
    struct st_buffer *out = &table->prose;
    if (!problems->count)
        return;
    st_put_char(table->out, '\n');
    st_put(out, in_loop ? "Problems:" : "Problems outside loops:");
    st_table_paragraph(table, ST_STYLE_BAD);

    bool met[ST_CAUSES] = {0};
    for (size_t i = 0; i < problems->count; i++) {
        const struct st_problem *problem = &problems->items[i];
        met[problem->cause] = true;
        st_putf(out, "  %s: ", st_problem_names[problem->kind]);
        write_what_happened(table, problem);
        write_when(out, problem, in_loop);
        st_table_paragraph(table, ST_STYLE_PLAIN);
    }
    for (int cause = 0; cause < ST_CAUSES; cause++) {
        if (met[cause] && causes[cause].remedy) {
            st_putf(out, "  %s", causes[cause].remedy);
            st_table_paragraph(table, ST_STYLE_PLAIN);
        }
    }
}
