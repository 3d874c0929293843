#include "settings/setting_values.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "base/keyword.h"
#include "record/clock.h"
#include "settings/settings.h"

#define LARGEST_COUNT 1e18

bool st_read_switch(char *text, void *field, struct st_error *why)
{
    static const char *const words[] = {"off", "on", "0", "1", "false", "true", "no", "yes"};
    (void)why;
    int word = st_find_keyword(text, words, ST_COUNT(words));
    *(bool *)field = word % 2 == 1;
    return word >= 0;
}

/* A decimal number that is not negative, such as 100, 2.5 or 1e6. Returns what follows it. */
static char *read_number(char *text, double *number)
{
    char *rest = text;
    *number = strtod(text, &rest);
    bool decimal = (size_t)(rest - text) <= strspn(text, "0123456789.+-eE");
    return rest != text && decimal && *number >= 0 && *number <= LARGEST_COUNT ? rest : NULL;
}

bool st_read_count(char *text, void *field, struct st_error *why)
{
    (void)why;
    double number;
    const char *rest = read_number(text, &number);
    if (!rest || *rest || number != floor(number))
        return false;
    *(uint64_t *)field = (uint64_t)number;
    return true;
}

bool st_read_unit(char *text, void *field, struct st_error *why)
{
    static const char *const micro[] = {"\u00b5s", "\u03bcs"};
    (void)why;
    bool is_micro = st_find_keyword(text, micro, ST_COUNT(micro)) >= 0;
    *(int *)field = is_micro ? ST_UNIT_US : st_find_keyword(text, st_unit_names, ST_UNITS);
    return *(int *)field >= 0;
}

bool st_read_clock(char *text, void *field, struct st_error *why)
{
    static const char *const words[] = {"auto", "counter", "monotonic"};
    int choice = *(int *)field = st_find_keyword(text, words, ST_COUNT(words));
    if (choice == ST_CHOOSE_COUNTER && !st_counter_exists())
        return !st_fail(why, ENOTSUP, "steptrace can read no counter on this CPU");
    return choice >= 0;
}

bool st_read_rank(char *text, void *field, struct st_error *why)
{
    static const char *const words[] = {"auto", "none", "off"};
    int word = st_find_keyword(text, words, ST_COUNT(words));
    uint64_t rank = 0;
    if (word < 0 && (!st_read_count(text, &rank, why) || rank > INT_MAX))
        return false;
    *(struct st_rank_choice *)field = (struct st_rank_choice){word != 0, word < 0 ? (int)rank : -1};
    return true;
}

static bool add_loop(struct st_loop_list *list, const char *name, uint64_t iterations,
                     struct st_error *why)
{
    char *copy = ST_RESERVE(list->items, list->capacity, list->count + 1) ? strdup(name) : NULL;
    if (!copy)
        return !st_fail(why, ENOMEM, "there is no memory for it");
    list->items[list->count++] = (struct st_named_loop){.name = copy, .iterations = iterations};
    return true;
}

static void release_loops(struct st_loop_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].name);
    free(list->items);
}

bool st_read_enable(char *text, void *field, struct st_error *why)
{
    struct st_enable *enable = field;
    if (st_read_switch(text, &enable->on, why))
        return true;
    enable->on = true;
    for (const char *name; (name = st_next_item(&text));)
        if (!add_loop(&enable->only, name, 0, why))
            return false;
    return enable->only.count > 0;
}

void st_release_enable(void *field)
{
    release_loops(&((struct st_enable *)field)->only);
}

static bool read_time(char *text, uint64_t *ns)
{
    static const char *const units[] = {"ms", "s", "sec", "m", "min", "h"};
    static const double unit_ns[] = {1e6, 1e9, 1e9, 60e9, 60e9, 3600e9};
    double number;
    const char *rest = read_number(text, &number);
    int unit = rest ? st_find_keyword(rest, units, ST_COUNT(units)) : -1;
    if (unit < 0 || number * unit_ns[unit] > LARGEST_COUNT)
        return false;
    *ns = (uint64_t)llround(number * unit_ns[unit]);
    return true;
}

static bool read_interval_item(char *item, struct st_interval *interval, struct st_error *why)
{
    char *equals = strrchr(item, '=');
    if (!equals)
        return read_time(item, &interval->ns) || st_read_count(item, &interval->iterations, why);
    uint64_t iterations;
    *equals = '\0';
    return st_read_count(st_trim(equals + 1), &iterations, why) && *st_trim(item) &&
           add_loop(&interval->by_loop, st_trim(item), iterations, why);
}

bool st_read_interval(char *text, void *field, struct st_error *why)
{
    if (st_same_keyword(text, "none") || st_same_keyword(text, "off"))
        return true;
    /* Only the first may be a bare number, so that 1,000 and 0,5s are never read as lists. */
    size_t items = 0;
    for (char *item; (item = st_next_item(&text)); items++)
        if ((items > 0 && !strchr(item, '=')) || !read_interval_item(item, field, why))
            return false;
    return items > 0;
}

void st_release_interval(void *field)
{
    release_loops(&((struct st_interval *)field)->by_loop);
}
