#include "pictures/render.h"

#include <stdlib.h>

#include "format/format.h"

const char *render(struct steptrace_profile *profile, const char *format)
{
    static char *text;
    struct st_error error;
    ck_assert_ptr_nonnull(profile);
    free(text);
    text = st_format_render(st_format_by_name(format, &error), profile,
                            &(struct st_print_options){0}, NULL);
    st_profile_free(profile);
    ck_assert_ptr_nonnull(text);
    return text;
}

int count_occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

void assert_lines_distinct(const char *text)
{
    struct steptrace_profile *seen = st_profile_new();
    char *lines = strdup(text), *rest = NULL;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (*line == '#')
            continue;
        *strrchr(line, ' ') = '\0';
        ck_assert_msg(!st_profile_find_string(seen, line), "twice: %.300s", line);
        st_profile_string(seen, line);
    }
    free(lines);
    st_profile_free(seen);
}
