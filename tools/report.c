#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arguments.h"
#include "base/file.h"
#include "commands.h"
#include "files.h"
#include "format/findings.h"
#include "job_input.h"
#include "view/selection.h"

static const char options_help[] =
    "Usage: steptrace report FILE [OPTION...]\n"
    "Prints a saved run in any format, as the run itself would have. FILE may be - for standard\n"
    "input, or the folder of a job that runs with STEPTRACE_LIVE.\n\n"
    "  -f, --format FORMAT     one of those below (default: by OUT's extension, or else table)\n"
    "  -o, --output OUT        write to this file (default: -, standard output)\n"
    "      --follow SECONDS    write it again so often, until a live job has ended\n"
    "      --loop NAME         show only this loop; may be repeated\n"
    "      --depth N           hide steps nested deeper; 1 shows the outermost steps\n"
    "      --min-percent P     hide steps with less than this share of their loop's time\n"
    "      --sort KEY          put siblings in order of total, self, calls, max or name\n"
    "  -h, --help              show this text\n\n";

enum { LOOP = 256, DEPTH, MIN_PERCENT, SORT, FOLLOW };

struct request {
    const char *file, *output;
    const struct st_format *format;
    char **loops;
    size_t loop_count;
    struct st_selection selection;
    bool selects_rows;
    double follow_s; /* or 0 */
};

static bool take(void *context, int code, char *text)
{
    struct request *request = context;
    struct st_error error;
    int sort;
    request->selects_rows |= code == DEPTH || code == MIN_PERCENT || code == SORT;
    switch (code) {
    case 'f':
        if (!(request->format = st_format_by_name(text, &error)))
            st_complain("%s", error.message);
        return request->format != NULL;
    case 'o':
        request->output = text;
        return true;
    case FOLLOW:
        return st_read_seconds("--follow", text, &request->follow_s);
    case LOOP:
        request->loops[request->loop_count++] = text;
        return true;
    case DEPTH:
        return st_read_count("--depth", text, ST_MAX_DEPTH, &request->selection.depth);
    case MIN_PERCENT:
        return st_read_percent("--min-percent", text, 100, &request->selection.min_share);
    case SORT:
        if (!st_read_choice("--sort", text, st_sort_names, ST_SORTS, &sort))
            return false;
        request->selection.sort = sort;
        return true;
    default:
        return st_take_only_file(&request->file, text);
    }
}

static int print(struct request *request, struct steptrace_profile *profile)
{
    struct st_error error;
    if (st_select_loops(profile, request->loops, request->loop_count, &error) != 0)
        return st_complain("%s: %s", st_input_name(request->file), error.message);
    struct st_print_options options = st_options_for(request->output);
    if (!request->selects_rows || strcmp(request->format->name, "explain") == 0)
        return st_save(request->format, profile, &options, request->output);

    /* The cause of a finding may be a row that is about to be hidden. */
    char *finding;
    if (!st_top_finding(profile, &finding))
        return st_complain("no memory to print the report");
    options.top_finding = finding ? finding : "";
    request->selection.absorb_hidden = strcmp(request->format->name, "folded") == 0;
    int status = st_select_rows(profile, &request->selection, &error) == 0
                     ? st_save(request->format, profile, &options, request->output)
                     : st_complain("%s", error.message);
    free(finding);
    return status;
}

/* It may be started before the job, and then waits for it. */
static int follow(struct request *request)
{
    struct st_follower follower = {.path = request->file};
    int status = ST_EXIT_OK;
    while (status == ST_EXIT_OK) {
        struct steptrace_profile *profile;
        status = st_follow_job(&follower, &profile);
        if (profile)
            status = print(request, profile);
        st_profile_free(profile);
        if (follower.has_ended || status != ST_EXIT_OK)
            break;
        usleep((useconds_t)(fmod(request->follow_s, 1) * 1e6));
        sleep((unsigned)request->follow_s);
    }
    return status;
}

static int report(struct request *request)
{
    if (!request->file)
        return st_complain("report needs a file; try steptrace report --help");
    struct st_error error;
    if (!request->format)
        request->format = strcmp(request->output, "-") == 0 || st_file_is_stream(request->output)
                              ? st_format_by_name("table", &error)
                              : st_format_by_extension(request->output, &error);
    if (!request->format)
        return st_complain("%s, or name one with -f", error.message);

    if (request->follow_s)
        return follow(request);

    const char *format = request->format->name;
    bool saves = strcmp(format, "json") == 0 || strcmp(format, "jsonl") == 0;
    struct steptrace_profile *profile = st_load(request->file, saves ? ST_TO_SAVE : ST_TO_SHOW);
    int status = profile ? print(request, profile) : ST_EXIT_ERROR;
    st_profile_free(profile);
    return status;
}

int st_command_report(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"follow", required_argument, NULL, FOLLOW},
        {"loop", required_argument, NULL, LOOP},
        {"depth", required_argument, NULL, DEPTH},
        {"min-percent", required_argument, NULL, MIN_PERCENT},
        {"sort", required_argument, NULL, SORT},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    char help[2 * sizeof options_help];
    memcpy(help, options_help, sizeof options_help);
    st_format_help(help, sizeof help);
    const struct st_syntax syntax = {help, "-:hf:o:", options, take};
    struct request request = {.output = "-",
                              .loops = calloc(argc, sizeof *request.loops),
                              .selection.depth = ST_MAX_DEPTH};
    int status = request.loops ? st_read_arguments(&syntax, argc, argv, &request)
                               : st_complain("out of memory");
    if (status == ST_ARGUMENTS_GOOD)
        status = report(&request);
    free(request.loops);
    return status;
}
