#include "base/keyword.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"

bool st_same_keyword(const char *typed, const char *keyword)
{
    /* Not strcasecmp: in a Turkish locale I is not a capital i. */
    for (typed += strspn(typed, ST_SPACES); *keyword; typed++, keyword++)
        if ((*typed >= 'A' && *typed <= 'Z' ? *typed - 'A' + 'a' : *typed) != *keyword)
            return false;
    return !typed[strspn(typed, ST_SPACES)];
}

bool st_means_none(const char *typed)
{
    return st_same_keyword(typed, "none") || st_same_keyword(typed, "off");
}

int st_find_keyword(const char *typed, const char *const *keywords, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (st_same_keyword(typed, keywords[i]))
            return (int)i;
    return -1;
}

int st_find_switch(const char *typed)
{
    static const char *const off_then_on[] = {"off", "on", "0", "1", "false", "true", "no", "yes"};
    int word = st_find_keyword(typed, off_then_on, ST_COUNT(off_then_on));
    return word < 0 ? -1 : word % 2;
}

void st_list_choice(char *list, size_t size, const char *choice)
{
    size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%s", used ? ", " : "", choice);
}

char *st_trim(char *text)
{
    text += strspn(text, ST_SPACES);
    for (size_t length = strlen(text); length && strchr(ST_SPACES, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

char *st_unquote(char *text)
{
    size_t length = strlen(text = st_trim(text));
    if (length < 2 || !strchr("\"'", text[0]) || strchr(text + 1, text[0]) != text + length - 1)
        return text;
    text[length - 1] = '\0';
    return st_trim(text + 1);
}

char *st_next_item(char **list)
{
    for (char *item; (item = strsep(list, ","));)
        if (*(item = st_trim(item)))
            return item;
    return NULL;
}

bool st_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}
