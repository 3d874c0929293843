/* Words as people type them. */
#ifndef ST_BASE_KEYWORD_H
#define ST_BASE_KEYWORD_H

#include <stdbool.h>
#include <stddef.h>

#define ST_SPACES " \t\r\n"

/* Ignores spaces around `typed` and ASCII letter case, in any locale. `keyword` is lower case. */
bool st_same_keyword(const char *typed, const char *keyword);

/* "none" or "off". */
bool st_means_none(const char *typed);

/* 1 for "on", "yes" and the like, 0 for their opposites, and else -1. */
int st_find_switch(const char *typed);

/* The index of the keyword that was typed, or -1. */
int st_find_keyword(const char *typed, const char *const *keywords, size_t count);

/* Adds to a message's list of what could have been typed, with a comma, as much as fits. */
void st_list_choice(char *list, size_t size, const char *choice);

/* Cuts spaces off both ends, in place. */
char *st_trim(char *text);

/* Trims it, and takes off quotes around the whole, in place. Files of variables, such as Docker's,
 * keep those that a shell would have removed. */
char *st_unquote(char *text);

/* The next item of a comma list, trimmed in place, or NULL. It passes over empty ones. */
char *st_next_item(char **list);

bool st_starts_with(const char *text, const char *prefix);

#endif
