/* Reports for the cases to look at. Each text lives until the next is made. */
#ifndef ST_TESTS_PICTURES_RENDER_H
#define ST_TESTS_PICTURES_RENDER_H

#include "pictures/scenes.h"
#include "support/script.h"
#include "support/test.h"

/* Frees the profile. */
const char *render(struct steptrace_profile *profile, const char *format);

int count_occurrences(const char *text, const char *part);

/* Fails if two lines are the same up to their last space. Lines of comment are left out. */
void assert_lines_distinct(const char *text);

#endif
