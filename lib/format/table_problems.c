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

static void write_limits(FILE *out, uint32_t limits)
{
    const char *separator = " because ";
    for (int limit = 0; limit < ST_LIMITS; limit++) {
        if (limits >> limit & 1) {
            fprintf(out, "%s%s", separator, limit_phrases[limit]);
            separator = ", or ";
        }
    }
}

static void write_what_happened(struct st_table *table, const struct st_problem *problem)
{
    FILE *out = table->prose.file;
    struct st_label name = {"a step"};
    if (problem->name)
        name = st_label(&table->labels, problem->name, ST_TABLE_MENTION_WIDTH);
    switch (problem->kind) {
    case ST_PROBLEM_UNCLOSED:
        fprintf(out, "%s was left open, so steptrace ended it", name.text);
        break;
    case ST_PROBLEM_UNMATCHED_END:
        fprintf(out, "%s was ended while not open, which was ignored", name.text);
        break;
    case ST_PROBLEM_CLOCK_BACKWARDS:
        fputs("the clock went back, so time stood still for a while", out);
        break;
    default:
        fprintf(out, "records%s%s were dropped", problem->name ? " of " : "",
                problem->name ? name.text : "");
        write_limits(out, problem->limits);
    }
}

void st_table_problems(struct st_table *table, const struct st_problems *problems, bool in_loop)
{
    FILE *out = table->prose.file;
    if (!problems->count)
        return;
    fputc('\n', table->out);
    fputs(in_loop ? "Problems:" : "Problems outside loops:", out);
    st_table_paragraph(table, ST_STYLE_BAD);

    for (size_t i = 0; i < problems->count; i++) {
        const struct st_problem *problem = &problems->items[i];
        fprintf(out, "  %s: ", st_problem_names[problem->kind]);
        write_what_happened(table, problem);
        if (problem->count == 1)
            fputs(" (once", out);
        else
            fprintf(out, " (%" PRIu64 " times", problem->count);
        if (in_loop)
            fprintf(out, ", %sin iteration %" PRIu64, problem->count == 1 ? "" : "first ",
                    problem->first_iteration);
        fputc(')', out);
        st_table_paragraph(table, ST_STYLE_PLAIN);
    }
}
