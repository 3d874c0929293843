#include "arguments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/keyword.h"
#include "commands.h"

static int complain_of_option(char **argv, int at, int code)
{
    char letter[] = {'-', (char)optopt, '\0'};
    bool is_long = st_starts_with(argv[at], "--");
    const char *option = is_long ? argv[at] : letter;
    const char *fault = code == ':'         ? "needs a value"
                        : is_long && optopt ? "takes no value"
                                            : "is unknown";
    return st_complain("option %s %s; try steptrace %s --help", option, fault, argv[0]);
}

int st_read_arguments(const struct st_syntax *syntax, int argc, char **argv, void *request)
{
    for (int at = optind, code;
         (code = getopt_long(argc, argv, syntax->letters, syntax->options, NULL)) != -1;
         at = optind) {
        if (code == 'h') {
            fputs(syntax->help, stdout);
            return ST_EXIT_OK;
        }
        if (code == '?' || code == ':')
            return complain_of_option(argv, at, code);
        if (!syntax->take(request, code, optarg))
            return ST_EXIT_ERROR;
    }
    /* What follows "--". */
    for (; optind < argc; optind++)
        if (!syntax->take(request, ST_ARGUMENT_FILE, argv[optind]))
            return ST_EXIT_ERROR;
    return ST_ARGUMENTS_GOOD;
}

bool st_read_percent(const char *option, const char *text, double most, double *fraction)
{
    char *end;
    double percent = strtod(text, &end);
    if (end != text && (st_same_keyword(end, "") || st_same_keyword(end, "%")) && percent >= 0 &&
        percent <= most) {
        *fraction = percent / 100;
        return true;
    }
    st_complain("%s needs a percentage from 0 to %.0f, such as 5 or 2.5%%, not \"%s\"", option,
                most, text);
    return false;
}

bool st_read_seconds(const char *option, const char *text, double *seconds)
{
    enum { DAY_S = 86400 };
    char *end;
    *seconds = strtod(text, &end);
    *seconds *= strcmp(end, "ms") == 0 ? 1e-3 : 1;
    if (*seconds >= 0.01 && *seconds <= DAY_S &&
        (!*end || strcmp(end, "s") == 0 || strcmp(end, "ms") == 0))
        return true;
    st_complain("%s must be a number of seconds from 0.01 to %d, not \"%s\"", option, DAY_S, text);
    return false;
}

bool st_read_count(const char *option, const char *text, unsigned most, unsigned *count)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (end != text && st_same_keyword(end, "") && number >= 0) {
        *count = number < (long)most ? (unsigned)number : most;
        return true;
    }
    st_complain("%s needs a whole number of 0 or more, not \"%s\"", option, text);
    return false;
}

bool st_read_choice(const char *option, const char *text, const char *const *choices, size_t count,
                    int *choice)
{
    *choice = st_find_keyword(text, choices, count);
    if (*choice >= 0)
        return true;
    char list[200] = "";
    for (size_t i = 0; i < count; i++)
        st_list_choice(list, sizeof list, choices[i]);
    st_complain("%s needs one of %s, not \"%s\"", option, list, text);
    return false;
}

bool st_take_only_file(const char **file, const char *text)
{
    if (*file) {
        st_complain("one file at a time, not both %s and %s; steptrace merge pools several", *file,
                    text);
        return false;
    }
    *file = text;
    return true;
}
