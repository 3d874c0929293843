/* The subcommands, each in the file of its name and on one line of the table in main.c. */
#ifndef ST_TOOLS_COMMANDS_H
#define ST_TOOLS_COMMANDS_H

#include "base/error.h"

enum { ST_EXIT_OK, ST_EXIT_REGRESSION, ST_EXIT_ERROR };

/* argv[0] is the subcommand's name. It answers -h and --help itself, on standard output, which
 * main then checks for write errors. Returns the exit status. */
typedef int st_command(int argc, char **argv);

st_command st_command_report, st_command_explain, st_command_diff, st_command_merge, st_command_run;
st_command st_command_top, st_command_where;
st_command st_command_scale;

/* Prints "steptrace: ", the message and a newline on standard error. Returns ST_EXIT_ERROR. */
int st_complain(const char *format, ...) ST_PRINTF(1);

#endif
