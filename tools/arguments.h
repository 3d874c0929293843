/* Reads a subcommand's options and file names, in the order typed. */
#ifndef ST_TOOLS_ARGUMENTS_H
#define ST_TOOLS_ARGUMENTS_H

#include <getopt.h>
#include <stdbool.h>
#include <stddef.h>

enum { ST_ARGUMENT_FILE = 1, ST_ARGUMENTS_GOOD = -1 };

struct st_syntax {
    const char *help;
    const char *letters;          /* for getopt; starts with "-:h" */
    const struct option *options; /* includes "help" as 'h' */
    /* Gets an option's code, or ST_ARGUMENT_FILE. False once it has complained. */
    bool (*take)(void *request, int code, char *text);
};

/* ST_ARGUMENTS_GOOD, or the status to exit with after help or a complaint. */
int st_read_arguments(const struct st_syntax *syntax, int argc, char **argv, void *request);

/* These complain of a bad value, naming the option. A percentage may end in a percent sign. */
bool st_read_percent(const char *option, const char *text, double most, double *fraction);
bool st_read_seconds(const char *option, const char *text, double *seconds);
bool st_read_count(const char *option, const char *text, unsigned most, unsigned *count);
bool st_read_choice(const char *option, const char *text, const char *const *choices, size_t count,
                    int *choice);

/* For a command that takes exactly one. */
bool st_take_only_file(const char **file, const char *text);

#endif
