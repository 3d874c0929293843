#include "format/scale.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "arguments.h"
#include "base/keyword.h"
#include "commands.h"
#include "compare/paths.h"
#include "files.h"
#include "origins.h"

static const char help[] =
    "Usage: steptrace scale FILE... [OPTION...]\n"
    "Sets runs of different sizes side by side, with each step's speed-up and efficiency, and\n"
    "names the steps that stop scaling. Each FILE is one whole job, and runs of one size are\n"
    "pooled as repeats. A FILE of - is standard input.\n\n"
    "      --by ranks|KEY      a run's size: its ranks (the default), or a number in its meta\n"
    "      --weak              the problem grew with the size, so the ideal time is constant\n"
    "      --loop NAME         show only this loop; may be repeated\n"
    "  -f, --format FORMAT     text, markdown, csv, json or html (default: by OUT's extension, or\n"
    "                          else text)\n"
    "      --json              the same as -f json\n"
    "  -o, --output OUT        write to this file (default: -, standard output)\n"
    "  -h, --help              show this text\n";

enum { BY = 256, WEAK, LOOP, JSON };
enum { AS_TEXT, AS_MARKDOWN, AS_CSV, AS_JSON, AS_HTML, FORMATS };

static const char *const format_names[FORMATS] = {"text", "markdown", "csv", "json", "html"};
static const char *const extensions[FORMATS] = {".txt", ".md", ".csv", ".json", ".html"};
static st_scale_printer *const printers[FORMATS] = {st_print_scale_text, st_print_scale_markdown,
                                                    st_print_scale_csv, st_print_scale_json,
                                                    st_print_scale_html};

struct request {
    char **files, **loops;
    size_t file_count, loop_count;
    const char *output, *key;
    bool weak;
    int format; /* or -1 */
};

static bool take(void *context, int code, char *text)
{
    struct request *request = context;
    if (code == 'f')
        return st_read_choice("--format", text, format_names, FORMATS, &request->format);
    if (code == JSON)
        request->format = AS_JSON;
    else if (code == 'o')
        request->output = text;
    else if (code == BY)
        request->key = st_same_keyword(text, "ranks") ? NULL : st_trim(text);
    else if (code == WEAK)
        request->weak = true;
    else if (code == LOOP)
        request->loops[request->loop_count++] = text;
    else
        request->files[request->file_count++] = text;
    return true;
}

static int format_of(const struct request *request)
{
    const char *extension = strrchr(request->output, '.');
    if (request->format >= 0 || !extension)
        return ST_MAX(request->format, AS_TEXT);
    return ST_MAX(st_find_keyword(extension, extensions, FORMATS), AS_TEXT);
}

static const char *meta_of(const struct st_sized_run *run, const char *key)
{
    for (size_t i = 0; i < run->profile->run.meta_count; i++)
        if (strcmp(run->profile->run.meta[i].key, key) == 0)
            return run->profile->run.meta[i].value;
    return NULL;
}

/* NaN unless it can be a size. */
static double size_in(const char *text)
{
    char *end;
    double size = strtod(text, &end);
    return !end[strspn(end, ST_SPACES)] && size >= 1e-18 && size <= 1e18 ? size : NAN;
}

static bool read_size(struct st_sized_run *run, const char *key)
{
    const struct st_run *about = &run->profile->run;
    const char *text = key ? meta_of(run, key) : NULL;
    run->size = text ? size_in(text) : (double)st_job_size(about);
    if (key && !text) {
        char keys[512] = "";
        for (size_t i = 0; i < about->meta_count; i++)
            st_list_choice(keys, sizeof keys, about->meta[i].key);
        st_complain("%s has no \"%s\" in its meta%s%s; a run gets it from STEPTRACE_META=%s=N",
                    run->name, key, *keys ? ", only " : "", keys, key);
        return false;
    }
    if (isnan(run->size))
        st_complain("%s has %s=%s, and a size must be a number above 0", run->name, key, text);
    return !isnan(run->size);
}

static bool load(const struct request *request, const char *path, struct st_sized_run *run)
{
    *run = (struct st_sized_run){
        st_input_name(path), .profile = st_load_loops(path, request->loops, request->loop_count)};
    if (!run->profile)
        return false;
    const struct st_run *about = &run->profile->run;

    if (about->rank >= 0 && st_job_size(about) > 1) {
        st_complain("%s is only rank %" PRId64 " of %" PRIu64
                    "; make one file of each job with steptrace merge --ranks",
                    run->name, about->rank, st_job_size(about));
        return false;
    }
    if (about->ranks && about->ranks < about->world_size)
        st_complain("%s holds only %" PRIu64 " of its job's %" PRIu64 " ranks", run->name,
                    about->ranks, about->world_size);
    return read_size(run, request->key);
}

static int by_size(const void *left, const void *right)
{
    const struct st_sized_run *a = left, *b = right;
    return a->size == b->size ? strcmp(a->name, b->name) : a->size < b->size ? -1 : 1;
}

/* A key of the meta that could be the size, and in which the runs differ, or NULL. */
static const char *other_size(const struct st_sized_run *a, const struct st_sized_run *b)
{
    for (size_t i = 0; i < a->profile->run.meta_count; i++) {
        struct st_meta meta = a->profile->run.meta[i];
        const char *other = meta_of(b, meta.key);
        if (other && fabs(size_in(meta.value) - size_in(other)) > 0)
            return meta.key;
    }
    return NULL;
}

static bool check_sizes(const struct st_sized_run *runs, size_t count, const char *key)
{
    if (runs->size < runs[count - 1].size)
        return true;
    const char *other = NULL;
    for (size_t i = 1; i < count && !other; i++)
        other = other_size(runs, &runs[i]);
    if (key)
        st_complain("all runs have %s=%s, and scale needs two sizes or more", key,
                    meta_of(runs, key));
    else
        st_complain("all runs have %.0f rank%s, and scale needs two sizes or more; to take sizes "
                    "from the meta, use --by %s",
                    runs->size, runs->size > 1 ? "s" : "", other ? other : "KEY");
    return false;
}

static bool check_neighbours(const struct st_sized_run *a, const struct st_sized_run *b)
{
    const struct st_run *first = &a->profile->run, *second = &b->profile->run;
    bool is_own = st_run_has_callers_clock(first);
    if (first->clock && second->clock && is_own != st_run_has_callers_clock(second)) {
        st_complain("%s was timed by its program's own clock, and %s by a real one",
                    (is_own ? a : b)->name, (is_own ? b : a)->name);
        return false;
    }
    if (first->program && second->program && strcmp(first->program, second->program) != 0)
        st_complain("%s is a run of %s, and %s one of %s", a->name, first->program, b->name,
                    second->program);
    if (a->size != b->size)
        return true;
    const char *key = other_size(a, b);
    if (key || st_job_size(first) != st_job_size(second))
        st_complain("%s and %s count as repeats, but differ in %s", a->name, b->name,
                    key ? key : "ranks");
    st_check_runs((struct st_origin[]){st_origin_of(a->name, first), st_origin_of(b->name, second)},
                  2);
    return true;
}

static bool check_loops(const struct st_scaling *scaling, const struct st_sized_run *runs,
                        size_t count)
{
    for (size_t i = 0; i < scaling->tree->loop_count; i++) {
        const struct st_loop *paths = scaling->tree->loops[i];
        for (const struct st_sized_run *run = runs; run < runs + count; run++) {
            if (!st_match_paths(run->profile, paths, NULL)) {
                st_complain("%s has no iteration of the loop %s, which is left out", run->name,
                            paths->name);
                break;
            }
        }
    }
    if (!scaling->loop_count)
        st_complain("the runs have no loop in common");
    return scaling->loop_count > 0;
}

static int compare(const struct request *request, struct st_sized_run *runs)
{
    size_t count = request->file_count;
    qsort(runs, count, sizeof *runs, by_size);
    bool comparable = check_sizes(runs, count, request->key);
    for (size_t i = 1; comparable && i < count; i++)
        comparable = check_neighbours(&runs[i - 1], &runs[i]);
    if (!comparable)
        return ST_EXIT_ERROR;

    struct st_scaling scaling = {.key = request->key, .weak = request->weak};
    int status = ST_EXIT_ERROR;
    if (!st_scale(&scaling, runs, count)) {
        st_complain("out of memory");
    } else if (check_loops(&scaling, runs, count)) {
        struct st_print_options options = st_options_for(request->output);
        struct st_buffer report = {0};
        if (!printers[format_of(request)](&report, &scaling, &options))
            report.failed = true;
        status = st_deliver(&report, request->output);
    }
    st_scaling_free(&scaling);
    return status;
}

static int scale(const struct request *request)
{
    size_t count = request->file_count;
    if (count < 2)
        return st_complain("scale needs two files or more; try steptrace scale --help");
    struct st_sized_run *runs = calloc(count, sizeof *runs);
    if (!runs)
        return st_complain("out of memory");
    bool loaded = st_check_inputs(request->files, count);
    for (size_t i = 0; loaded && i < count; i++)
        loaded = load(request, request->files[i], &runs[i]);
    int status = loaded ? compare(request, runs) : ST_EXIT_ERROR;
    for (size_t i = 0; i < count; i++)
        st_profile_free(runs[i].profile);
    free(runs);
    return status;
}

int st_command_scale(int argc, char **argv)
{
    static const struct option options[] = {
        {"by", required_argument, NULL, BY},     {"weak", no_argument, NULL, WEAK},
        {"loop", required_argument, NULL, LOOP}, {"format", required_argument, NULL, 'f'},
        {"json", no_argument, NULL, JSON},       {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},        {0},
    };
    static const struct st_syntax syntax = {help, "-:hf:o:", options, take};
    struct request request = {.files = calloc(argc, sizeof *request.files),
                              .loops = calloc(argc, sizeof *request.loops),
                              .output = "-",
                              .format = -1};
    int status = request.files && request.loops ? st_read_arguments(&syntax, argc, argv, &request)
                                                : st_complain("out of memory");
    if (status == ST_ARGUMENTS_GOOD)
        status = scale(&request);
    free(request.files);
    free(request.loops);
    return status;
}
