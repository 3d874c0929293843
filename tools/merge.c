#include "profile/merge.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "arguments.h"
#include "commands.h"
#include "files.h"
#include "profile/keep.h"

static const char help[] =
    "Usage: steptrace merge [--ranks] FILE... -o OUT\n"
    "Pools saved runs into one JSON profile. A FILE of - is standard input.\n\n"
    "      --ranks             the files are the ranks of one run: keep the history, and each\n"
    "                          step's spread over the ranks\n"
    "  -o, --output OUT        write to this file, which may be an input; - is standard output\n"
    "  -h, --help              show this text\n";

enum { RANKS = 256 };

struct request {
    char **files;
    size_t file_count;
    const char *output;
    enum st_merge mode;
};

static bool take(void *context, int code, char *text)
{
    struct request *request = context;
    if (code == RANKS)
        request->mode = ST_MERGE_RANKS;
    else if (code == 'o')
        request->output = text;
    else
        request->files[request->file_count++] = text;
    return true;
}

static int add_file(struct steptrace_profile *pool, const char *path, enum st_merge mode)
{
    struct st_error error;
    struct steptrace_profile *profile = st_load(path, ST_TO_SAVE);
    if (!profile)
        return ST_EXIT_ERROR;
    /* Before the merge copies its traces. */
    int failed = st_keep_trace_budget(profile) ? st_profile_merge(pool, profile, mode, &error)
                                               : st_fail(&error, ENOMEM, "out of memory");
    st_profile_free(profile);
    return failed ? st_complain("%s: %s", st_input_name(path), error.message) : ST_EXIT_OK;
}

static int merge(const struct request *request)
{
    if (!request->file_count || !request->output)
        return st_complain("merge needs %s; try steptrace merge --help",
                           request->file_count ? "-o OUT" : "files");
    if (!st_check_inputs(request->files, request->file_count))
        return ST_EXIT_ERROR;
    struct steptrace_profile *pool = st_profile_new();
    int status = pool ? ST_EXIT_OK : st_complain("out of memory");
    for (size_t i = 0; status == ST_EXIT_OK && i < request->file_count; i++)
        status = add_file(pool, request->files[i], request->mode);

    if (status == ST_EXIT_OK && pool->cut_records)
        st_complain("dropping %" PRIu64 " records from the ends of the largest traces, to keep all "
                    "traces within %d MiB; the figures are whole",
                    pool->cut_records, ST_TRACE_BUDGET >> 20);

    struct st_error error;
    if (status == ST_EXIT_OK)
        status = st_save(st_format_by_name("json", &error), pool, &(struct st_print_options){0},
                         request->output);
    st_profile_free(pool);
    return status;
}

int st_command_merge(int argc, char **argv)
{
    static const struct option options[] = {
        {"ranks", no_argument, NULL, RANKS},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const struct st_syntax syntax = {help, "-:ho:", options, take};
    struct request request = {.files = calloc(argc, sizeof *request.files), .mode = ST_MERGE_RUNS};
    int status = request.files ? st_read_arguments(&syntax, argc, argv, &request)
                               : st_complain("out of memory");
    if (status == ST_ARGUMENTS_GOOD)
        status = merge(&request);
    free(request.files);
    return status;
}
