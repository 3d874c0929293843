#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "commands.h"
#include "text/text.h"

static st_command help;

static const struct {
    const char *name;
    st_command *run;
    const char *summary;
} commands[] = {
    {"report", st_command_report, "print a saved run in any format"},
    {"explain", st_command_explain, "say why slow iterations were slow, and what else stands out"},
    {"diff", st_command_diff, "compare runs step by step, and fail on a regression"},
    {"scale", st_command_scale, "show how each step speeds up with more ranks or threads"},
    {"merge", st_command_merge, "pool runs, or the ranks of one run"},
    {"run", st_command_run, "profile an unmodified MPI, Kokkos or NVTX program"},
    {"top", st_command_top, "watch a running job"},
    {"where", st_command_where, "say where each rank of a running, hung or dead job is"},
    {"help", help, "describe a command"},
};

int st_complain(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct st_buffer shown = {0};
    st_text_write(&shown, message);
    char *text = st_buffer_take(&shown, NULL);
    fprintf(stderr, "steptrace: %s\n", text ? text : strerror(ENOMEM));
    free(text);
    return ST_EXIT_ERROR;
}

static void print_usage(FILE *out)
{
    fputs("Usage: steptrace COMMAND [ARGUMENT...]\n"
          "Shows, explains and compares the profiles that STEPTRACE_OUTPUT=run.json saves.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < ST_COUNT(commands); i++)
        fprintf(out, "  %-9s%s\n", commands[i].name, commands[i].summary);
    fputs("\nOptions:\n"
          "  -h, --help     show this text, or after a command its own\n"
          "  -V, --version  show the version\n\n"
          "Exit status: 0, 1 if diff finds a regression, 2 for an error.\n",
          out);
}

static int dispatch(int argc, char **argv)
{
    for (size_t i = 0; i < ST_COUNT(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
    return st_complain("unknown %s \"%s\"; try steptrace --help",
                       argv[0][0] == '-' ? "option" : "command", argv[0]);
}

static int help(int argc, char **argv)
{
    if (argc > 1 && argv[1][0] != '-')
        return dispatch(2, (char *[]){argv[1], "--help", NULL});
    print_usage(stdout);
    return ST_EXIT_OK;
}

static int run(int argc, char **argv)
{
    if (argc < 1) {
        print_usage(stderr);
        return ST_EXIT_ERROR;
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0)
        return help(argc, argv);
    if (strcmp(argv[0], "--version") == 0 || strcmp(argv[0], "-V") == 0) {
        puts(PACKAGE_STRING);
        return ST_EXIT_OK;
    }
    return dispatch(argc, argv);
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, 0);
    int status = run(argc - 1, argv + 1);
    errno = EIO;
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != ST_EXIT_ERROR)
        return st_complain("cannot write to standard output: %s", strerror(errno));
    return status;
}
