/* Problems in plain words. Each line starts with the kind's name in the JSON, to search for. */
#include <inttypes.h>

#include "format/table.h"

static const char *const limit_phrases[ST_LIMITS] = {
    [ST_LIMIT_NULL_NAME] = "a name was NULL",
    [ST_LIMIT_NAME_LENGTH] = "a name was longer than 64 KiB",
    [ST_LIMIT_NAMES] = "there were more than 65,536 names",
    [ST_LIMIT_MEMORY] = "memory ran out",
    [ST_LIMIT_ROWS] = "the loop had more than 16,384 rows, values or problems",
    [ST_LIMIT_DEPTH] = "nesting passed 256 levels",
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

void st_table_problems(struct st_table *table, const struct st_problems *problems, bool in_loop)
{
    struct st_buffer *out = &table->prose;
    if (!problems->count)
        return;
    st_put_char(table->out, '\n');
    st_put(out, in_loop ? "Problems:" : "Problems outside loops:");
    st_table_paragraph(table, ST_STYLE_BAD);

    for (size_t i = 0; i < problems->count; i++) {
        const struct st_problem *problem = &problems->items[i];
        st_putf(out, "  %s: ", st_problem_names[problem->kind]);
        write_what_happened(table, problem);
        if (problem->count == 1)
            st_put(out, " (once");
        else
            st_putf(out, " (%" PRIu64 " times", problem->count);
        if (in_loop)
            st_putf(out, ", %sin iteration %" PRIu64, problem->count == 1 ? "" : "first ",
                    problem->first_iteration);
        st_put_char(out, ')');
        st_table_paragraph(table, ST_STYLE_PLAIN);
    }
}
