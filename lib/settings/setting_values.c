#include "settings/setting_values.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/keyword.h"
#include "meter/counters.h"
#include "profile/profile.h"
#include "record/clock.h"

#define LARGEST_COUNT 1e18

static bool parse_switch(char *text, void *field, struct st_error *why)
{
    (void)why;
    int is_on = st_find_switch(text);
    *(bool *)field = is_on > 0;
    return is_on >= 0;
}

/* A decimal number that is not negative, such as 100, 2.5 or 1e6. Returns what follows it. */
static char *parse_number(char *text, double *number)
{
    char *rest = text;
    *number = strtod(text, &rest);
    bool decimal = (size_t)(rest - text) <= strspn(text, "0123456789.+-eE");
    return rest != text && decimal && *number >= 0 && *number <= LARGEST_COUNT ? rest : NULL;
}

static bool parse_count(char *text, void *field, struct st_error *why)
{
    (void)why;
    double number;
    const char *rest = parse_number(text, &number);
    if (!rest || *rest || number != floor(number))
        return false;
    *(uint64_t *)field = (uint64_t)number;
    return true;
}

static bool parse_unit(char *text, void *field, struct st_error *why)
{
    static const char *const micro[] = {"\u00b5s", "\u03bcs"};
    (void)why;
    bool is_micro = st_find_keyword(text, micro, ST_COUNT(micro)) >= 0;
    *(int *)field = is_micro ? ST_UNIT_US : st_find_keyword(text, st_unit_names, ST_UNITS);
    return *(int *)field >= 0;
}

static bool parse_clock(char *text, void *field, struct st_error *why)
{
    static const char *const words[] = {"auto", "counter", "monotonic"};
    int choice = *(int *)field = st_find_keyword(text, words, ST_COUNT(words));
    if (choice == ST_CHOOSE_COUNTER && !st_counter_exists())
        return !st_fail(why, ENOTSUP, "steptrace can read no counter on this CPU");
    return choice >= 0;
}

static bool parse_mpi_report(char *text, void *field, struct st_error *why)
{
    static const char *const words[] = {"finalize", "finalise", "none", "off"};
    (void)why;
    int word = st_find_keyword(text, words, ST_COUNT(words));
    *(bool *)field = word < 2;
    return word >= 0;
}

static bool parse_rank(char *text, void *field, struct st_error *why)
{
    static const char *const words[] = {"auto", "none", "off"};
    int word = st_find_keyword(text, words, ST_COUNT(words));
    uint64_t rank = 0;
    if (word < 0 && (!parse_count(text, &rank, why) || rank > INT_MAX))
        return false;
    *(struct st_rank_choice *)field = (struct st_rank_choice){word != 0, word < 0 ? (int)rank : -1};
    return true;
}

/* Cuts the text at the first of `ends` that is not within quotes, which only its start can open. */
static char *next_field(char **text, const char *ends, char *found)
{
    char *start = *text + strspn(*text, ST_SPACES);
    char *end = *start && strchr("\"'", *start) ? strchr(start + 1, *start) : NULL;
    end = end ? end : start;
    end += strcspn(end, ends);
    *found = *end;
    *text = end + (*end != '\0');
    *end = '\0';
    return st_unquote(start);
}

static bool parse_names(char *text, void *field, struct st_error *why)
{
    struct st_by_loop *names = field;
    if (st_means_none(text))
        return true;
    for (char end; *text;) {
        const char *name = next_field(&text, ",", &end);
        if (*name && !st_by_loop_add(names, name, 1, why))
            return false;
    }
    return names->count > 0;
}

static bool parse_pairs(char *text, void *field, struct st_error *why)
{
    struct st_by_loop *pairs = field;
    if (st_means_none(text))
        return true;
    for (char end; *text;) {
        char *key = next_field(&text, ",=", &end);
        if (!*key && end != '=')
            continue;
        if (!*key || end != '=' || strchr(key, '='))
            return false;
        const char *value = next_field(&text, ",", &end);
        /* The value lies further on in the same text. */
        size_t length = strlen(key);
        key[length] = '=';
        memmove(key + length + 1, value, strlen(value) + 1);
        if (!st_by_loop_add(pairs, key, 1, why))
            return false;
    }
    return pairs->count > 0;
}

/* In any letter case, and with '_' for '-'. */
static bool add_event(char *item, uint32_t *events, struct st_error *why)
{
    for (char *underscore = item; (underscore = strchr(underscore, '_'));)
        *underscore = '-';
    char known[400] = "";
    for (size_t i = 0; i < ST_EVENTS; i++) {
        const struct st_event *event = &st_events[i];
        if (strcasecmp(item, event->quantity.name) == 0 ||
            (event->alias && st_same_keyword(item, event->alias))) {
            *events |= 1U << i;
            return true;
        }
        st_list_choice(known, sizeof known, event->quantity.name);
    }
    return !st_fail(why, EINVAL, "\"%.30s\" is none of os, samples, none, %s", item, known);
}

static bool parse_measure(char *text, void *field, struct st_error *why)
{
    enum { MOST_EVENTS = ST_MOST_QUANTITIES - ST_FIXED_QUANTITIES - ST_OS_QUANTITIES };
    struct st_measure *measure = field;
    bool has_none = false, has_any = false;
    for (char *item; (item = st_next_item(&text)); has_any = true) {
        if (st_same_keyword(item, "os"))
            measure->os = true;
        else if (st_same_keyword(item, "samples"))
            measure->samples = true;
        else if (st_means_none(item))
            has_none = true;
        else if (!add_event(item, &measure->events, why))
            return false;
    }
    measure->os |= !has_none;
    if (__builtin_popcount(measure->events) > MOST_EVENTS)
        return !st_fail(why, EINVAL, "at most %d events can be counted", MOST_EVENTS);
    return has_any;
}

static bool parse_enable(char *text, void *field, struct st_error *why)
{
    struct st_enable *enable = field;
    if (parse_switch(text, &enable->on, why))
        return true;
    enable->on = true;
    for (const char *name; (name = st_next_item(&text));)
        if (!st_by_loop_add(&enable->only, name, 1, why))
            return false;
    return enable->only.count > 0;
}

static bool parse_time(char *text, uint64_t *ns)
{
    static const char *const units[] = {"ns",   "us", "\u00b5s", "\u03bcs", "usec", "ms",
                                        "msec", "s",  "sec",     "m",       "min",  "h"};
    static const double unit_ns[] = {1, 1e3, 1e3, 1e3, 1e3, 1e6, 1e6, 1e9, 1e9, 60e9, 60e9, 3600e9};
    double number;
    const char *rest = parse_number(text, &number);
    int unit = rest ? st_find_keyword(rest, units, ST_COUNT(units)) : -1;
    if (unit < 0 || number * unit_ns[unit] > LARGEST_COUNT)
        return false;
    *ns = (uint64_t)llround(number * unit_ns[unit]);
    return true;
}

static bool parse_time_or_count(char *text, void *field, struct st_error *why)
{
    struct st_interval *interval = field;
    return parse_time(text, &interval->ns) || parse_count(text, &interval->iterations.plain, why);
}

static bool parse_interval(char *text, void *field, struct st_error *why)
{
    return st_by_loop_parse(text, field, parse_time_or_count, parse_count, why);
}

static bool parse_count_by_loop(char *text, void *field, struct st_error *why)
{
    return st_by_loop_parse(text, field, parse_count, parse_count, why);
}

static bool parse_time_or_rate(char *text, void *field, struct st_error *why)
{
    static const char *const units[] = {"hz", "fps", "khz"};
    uint64_t *ns = field;
    double rate;
    const char *rest = parse_number(text, &rate);
    int unit = rest ? st_find_keyword(rest, units, ST_COUNT(units)) : -1;
    if (rest && !*rest && rate > 0)
        return !st_fail(why, EINVAL,
                        "%.30s needs a unit, as in %.30sms for a time or %.30sHz for a rate", text,
                        text, text);
    if (unit >= 0 && rate >= 1e9 / LARGEST_COUNT)
        *ns = (uint64_t)llround((unit == 2 ? 1e6 : 1e9) / rate);
    else if (!parse_time(text, ns))
        return st_means_none(text) || (rest && !*rest);
    return *ns > 0;
}

static bool parse_budget(char *text, void *field, struct st_error *why)
{
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ','))
        if (comma > text && isdigit((unsigned char)comma[-1]) && isdigit((unsigned char)comma[1]))
            return !st_fail(why, EINVAL, "write \"%.100s\" with a decimal point, as in 16.7ms",
                            text);
    return st_by_loop_parse(text, field, parse_time_or_rate, parse_time_or_rate, why);
}

static bool parse_folder(char *text, void *field, struct st_error *why)
{
    bool is_on;
    if (st_means_none(text))
        return true;
    if (parse_switch(text, &is_on, why))
        return !is_on;
    if (*text && !(*(char **)field = strdup(text)))
        st_fail(why, ENOMEM, "there is no memory for it");
    return *(char **)field != NULL;
}

static void release_folder(void *field)
{
    free(*(char **)field);
    *(char **)field = NULL;
}

bool st_folder_anchor(char **folder, const char *directory)
{
    if (!*folder || **folder == '/')
        return true;
    /* A shell leaves a tilde alone in quotes, and in an option. */
    const char *home = st_starts_with(*folder, "~/") ? getenv("HOME") : NULL;
    char *current = home || directory ? NULL : getcwd(NULL, 0), *whole;
    const char *base = home ? home : directory ? directory : current;
    bool is_made = base && asprintf(&whole, "%s/%s", base, *folder + (home ? 2 : 0)) >= 0;
    if (is_made) {
        free(*folder);
        *folder = whole;
    }
    free(current);
    return is_made;
}

const struct st_setting_kind st_folder_setting = {parse_folder, .release = release_folder};
const struct st_setting_kind st_switch_setting = {parse_switch, .is_switch = true};
const struct st_setting_kind st_count_setting = {.parse = parse_count};
const struct st_setting_kind st_measure_setting = {.parse = parse_measure};
const struct st_setting_kind st_unit_setting = {.parse = parse_unit};
const struct st_setting_kind st_clock_setting = {.parse = parse_clock};
const struct st_setting_kind st_mpi_report_setting = {.parse = parse_mpi_report};
const struct st_setting_kind st_rank_setting = {.parse = parse_rank};
const struct st_setting_kind st_enable_setting = {parse_enable, st_by_loop_release,
                                                  .is_switch = true, .is_by_loop = true};
const struct st_setting_kind st_interval_setting = {parse_interval, st_by_loop_release,
                                                    .is_by_loop = true};
const struct st_setting_kind st_count_by_loop_setting = {parse_count_by_loop, st_by_loop_release,
                                                         .is_by_loop = true};
const struct st_setting_kind st_budget_setting = {parse_budget, st_by_loop_release,
                                                  .is_by_loop = true};
const struct st_setting_kind st_names_setting = {parse_names, .release = st_by_loop_release};
const struct st_setting_kind st_pairs_setting = {parse_pairs, .release = st_by_loop_release};
