#include "arguments.h"
#include "commands.h"
#include "files.h"
#include "format/explain_json.h"
#include "format/printers.h"

static const char help[] =
    "Usage: steptrace explain FILE [OPTION...]\n"
    "Says what stands out in a saved run: spikes and their causes, drift, imbalance, how steps'\n"
    "costs follow values, and values that stopped being finite. A FILE of - is standard input.\n\n"
    "      --json              print JSON instead of sentences\n"
    "  -o, --output OUT        write to this file (default: -, standard output)\n"
    "  -h, --help              show this text\n";

enum { JSON = 256 };

struct request {
    const char *file, *output;
    struct st_format format;
};

static bool take(void *context, int code, char *text)
{
    struct request *request = context;
    if (code == JSON)
        request->format.print_body = st_print_explain_json;
    else if (code == 'o')
        request->output = text;
    else
        return st_take_only_file(&request->file, text);
    return true;
}

int st_command_explain(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, JSON},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const struct st_syntax syntax = {help, "-:ho:", options, take};
    struct request request = {.output = "-", .format = {"explain", .print_body = st_print_explain}};
    int status = st_read_arguments(&syntax, argc, argv, &request);
    if (status != ST_ARGUMENTS_GOOD)
        return status;
    if (!request.file)
        return st_complain("explain needs a file; try steptrace explain --help");

    struct steptrace_profile *profile = st_load(request.file, ST_TO_SHOW);
    struct st_print_options print_options = st_options_for(request.output);
    status =
        profile ? st_save(&request.format, profile, &print_options, request.output) : ST_EXIT_ERROR;
    st_profile_free(profile);
    return status;
}
