#include "profile/merge.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "arguments.h"
#include "base/array.h"
#include "commands.h"
#include "files.h"
#include "origins.h"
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

struct pool {
    struct steptrace_profile *profile;
    struct st_origin *origins; /* of each file */
    uint64_t *iterations;      /* of one rank: for each of the profile's loops, in each file */
    size_t iteration_capacity;
};

static bool note_iterations(struct pool *pool, const struct steptrace_profile *input, size_t file,
                            size_t file_count)
{
    const struct steptrace_profile *all = pool->profile;
    if (!ST_RESERVE(pool->iterations, pool->iteration_capacity, all->loop_count * file_count))
        return false;
    for (size_t i = 0; pool->iterations && i < all->loop_count; i++) {
        const struct st_loop *loop = st_same_loop(input, all->loops[i]);
        if (loop)
            pool->iterations[i * file_count + file] =
                st_loop_iterations(loop) / st_rank_count(loop);
    }
    return true;
}

static int add_file(const struct request *request, size_t file, struct pool *pool,
                    const struct steptrace_profile *first_pass)
{
    const char *path = request->files[file];
    struct steptrace_profile *input = st_load(path, first_pass ? ST_TO_SAVE_AGAIN : ST_TO_SAVE);
    if (!input)
        return ST_EXIT_ERROR;
    pool->origins[file] = st_origin_of(path, &input->run);
    struct st_error error = {ENOMEM, "no memory to merge the profiles"};
    /* The input keeps to the budget first, so that the merge need not copy what it would drop. */
    bool merged =
        st_keep_trace_budget(input) &&
        (first_pass ? st_profile_merge_again(pool->profile, input, first_pass, &error)
                    : st_profile_merge(pool->profile, input, request->mode, &error)) == 0 &&
        (request->mode == ST_MERGE_RUNS || note_iterations(pool, input, file, request->file_count));
    st_profile_free(input);
    return merged ? ST_EXIT_OK : st_complain("%s: %s", st_input_name(path), error.message);
}

/* If the pool has a profile, that was the first pass. */
static int add_files(const struct request *request, struct pool *pool)
{
    struct steptrace_profile *first_pass = pool->profile;
    pool->profile = st_profile_new();
    int status = pool->profile && pool->origins ? ST_EXIT_OK : ST_EXIT_ERROR;
    if (status != ST_EXIT_OK)
        st_complain("out of memory");
    for (size_t i = 0; status == ST_EXIT_OK && i < request->file_count; i++)
        status = add_file(request, i, pool, first_pass);
    st_profile_free(first_pass);
    return status;
}

static int settle_ranks(const struct request *request, struct pool *pool)
{
    size_t count = request->file_count;
    if (!st_check_ranks(pool->origins, count))
        return ST_EXIT_ERROR;
    bool again = false;
    for (size_t i = 0; i < pool->profile->loop_count; i++) {
        const struct st_loop *loop = pool->profile->loops[i];
        if (loop->compares_common)
            st_check_iterations(loop, request->files, pool->iterations + i * count, count);
        again |= loop->common_iterations > 0;
    }
    for (size_t i = 0; i < count; i++)
        again &= st_can_read_again(request->files[i]);
    return again ? add_files(request, pool) : ST_EXIT_OK;
}

static int save(const struct steptrace_profile *profile, const char *path)
{
    if (profile->cut_records)
        st_complain("dropping %" PRIu64 " records from the ends of the largest traces, to keep all "
                    "traces within %d MiB; the figures are whole",
                    profile->cut_records, ST_TRACE_BUDGET >> 20);
    struct st_error error;
    return st_save(st_format_by_name("json", &error), profile, &(struct st_print_options){0}, path);
}

static int merge(const struct request *request)
{
    if (!request->file_count || !request->output)
        return st_complain("merge needs %s; try steptrace merge --help",
                           request->file_count ? "-o OUT" : "files");
    if (!st_check_inputs(request->files, request->file_count))
        return ST_EXIT_ERROR;
    struct pool pool = {.origins = calloc(request->file_count, sizeof *pool.origins)};
    int status = add_files(request, &pool);
    if (status == ST_EXIT_OK && request->mode == ST_MERGE_RUNS)
        st_check_runs(pool.origins, request->file_count);
    else if (status == ST_EXIT_OK)
        status = settle_ranks(request, &pool);
    if (status == ST_EXIT_OK)
        status = save(pool.profile, request->output);
    st_profile_free(pool.profile);
    free(pool.origins);
    free(pool.iterations);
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
