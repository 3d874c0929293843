#include "format/diff.h"

#include <stdlib.h>
#include <string.h>

#include "arguments.h"
#include "base/array.h"
#include "base/keyword.h"
#include "commands.h"
#include "compare/exemptions.h"
#include "files.h"
#include "origins.h"

static const char help[] =
    "Usage: steptrace diff OLD NEW [OPTION...]\n"
    "       steptrace diff --old FILE... --new FILE... [OPTION...]\n"
    "Compares saved runs step by step: the typical iteration, the slowest ones, and the total. A\n"
    "step has regressed if one of them grew by more than the threshold, and by more than noise\n"
    "explains. With repeats, three or more a side, the noise is that between runs. Waiting steps\n"
    "are not judged. A FILE of - is standard input.\n\n"
    "      --old, --new        the files that follow are repeated runs of that side\n"
    "      --threshold P       the slowdown to tolerate, in percent (default: 5)\n"
    "      --min-percent P     do not judge steps with less than this share of their loop's time\n"
    "                          (default: 0.1)\n"
    "      --loop NAME         compare only this loop; may be repeated\n"
    "      --ignore STEP       do not judge this name, pattern or path, nor count it in its\n"
    "                          parents; may be repeated\n"
    "      --metric NAME       wall (the default), or a quantity such as cpu_ns or bytes\n"
    "      --fail-unsure       also exit with 1 if the runs cannot tell\n"
    "  -f, --format FORMAT     text, markdown or json (default: by OUT's extension, or else text)\n"
    "      --json              the same as -f json\n"
    "  -o, --output OUT        write to this file (default: -, standard output)\n"
    "  -h, --help              show this text\n\n"
    "Exit status: 0 without a regression, 1 with one, 2 for an error.\n";

enum { OLD = 256, NEW, THRESHOLD, MIN_PERCENT, LOOP, IGNORE, METRIC, FAIL_UNSURE, JSON };

struct request {
    char **files, **loops, **ignored;
    enum st_side *sides; /* of each file; ST_SIDES before any --old or --new */
    size_t file_count, loop_count;
    enum st_side side;
    const char *output;
    int format; /* or -1 */
    bool fail_unsure;
    struct st_compare_options options;
};

static bool take(void *context, int code, char *text)
{
    static const char *const wall_names[] = {ST_WALL_METRIC, "wall_ns", "time"};
    struct request *request = context;
    switch (code) {
    case 'f':
        return st_read_choice("--format", text, st_diff_format_names, ST_DIFF_FORMATS,
                              &request->format);
    case THRESHOLD:
        return st_read_percent("--threshold", text, 1e6, &request->options.threshold);
    case MIN_PERCENT:
        return st_read_percent("--min-percent", text, 100, &request->options.min_share);
    case JSON:
        request->format = ST_DIFF_JSON;
        return true;
    case 'o':
        request->output = text;
        return true;
    case LOOP:
        request->loops[request->loop_count++] = text;
        return true;
    case IGNORE:
        request->ignored[request->options.ignored_count++] = text;
        return true;
    case METRIC:
        request->options.quantity =
            st_find_keyword(text, wall_names, ST_COUNT(wall_names)) < 0 ? st_trim(text) : NULL;
        return true;
    case FAIL_UNSURE:
        request->fail_unsure = true;
        return true;
    default:
        if (code == OLD || code == NEW)
            request->side = code == OLD ? ST_OLD : ST_NEW;
        if (text) {
            request->sides[request->file_count] = request->side;
            request->files[request->file_count++] = text;
        }
        return true;
    }
}

static bool settle_sides(struct request *request)
{
    size_t counts[ST_SIDES + 1] = {0};
    for (size_t i = 0; i < request->file_count; i++)
        counts[request->sides[i]]++;
    if (request->side == ST_SIDES && request->file_count == 2) {
        request->sides[0] = ST_OLD;
        request->sides[1] = ST_NEW;
    } else if (counts[ST_SIDES] || !counts[ST_OLD] || !counts[ST_NEW]) {
        st_complain("diff needs two files, OLD NEW, or else --old FILE... --new FILE...");
        return false;
    }
    return st_check_inputs(request->files, request->file_count);
}

static enum st_diff_format format_of(const struct request *request)
{
    const char *extension = strrchr(request->output, '.');
    if (request->format >= 0)
        return request->format;
    if (extension && st_same_keyword(extension, ".md"))
        return ST_DIFF_MARKDOWN;
    return extension && st_same_keyword(extension, ".json") ? ST_DIFF_JSON : ST_DIFF_TEXT;
}

static bool check_metric(const struct steptrace_profile *profile, const char *metric,
                         const char *path)
{
    uint32_t measured = 0;
    for (size_t i = 0; i < profile->loop_count; i++)
        for (size_t row = 0; row < profile->loops[i]->row_count; row++)
            measured |= profile->loops[i]->rows[row].figures.amounts.present;
    char list[1024] = ST_WALL_METRIC;
    ST_FOR_EACH_BIT (at, measured) {
        if (strcmp(profile->quantities[at].name, metric) == 0)
            return true;
        st_list_choice(list, sizeof list, profile->quantities[at].name);
    }
    st_complain("%s: there is no metric \"%s\"; the profile has %s", st_input_name(path), metric,
                list);
    return false;
}

static bool load(const struct request *request, size_t index, struct st_runs *runs)
{
    const char *path = request->files[index], *metric = request->options.quantity;
    struct steptrace_profile *profile = st_load_loops(path, request->loops, request->loop_count);
    if (!profile)
        return false;
    runs->items[runs->count++] = profile;
    return !metric || check_metric(profile, metric, path);
}

static bool check_side(const struct request *request, enum st_side side, const struct st_runs *runs)
{
    struct st_origin *origins = calloc(runs->count + 1, sizeof *origins);
    if (!origins) {
        st_complain("out of memory");
        return false;
    }
    for (size_t i = 0, run = 0; run < runs->count; i++) {
        if (request->sides[i] == side) {
            origins[run] = st_origin_of(request->files[i], &runs->items[run]->run);
            run++;
        }
    }
    st_check_runs(origins, runs->count);
    free(origins);
    return true;
}

static void check_ignored(const struct st_comparison *comparison, const char *pattern)
{
    for (size_t i = 0; i < comparison->tree->loop_count; i++)
        for (uint32_t row = 0; row < comparison->tree->loops[i]->row_count; row++)
            if (st_names_row(pattern, comparison->tree->loops[i], row))
                return;
    st_complain("--ignore \"%s\" matches no step or loop", pattern);
}

static int compare(const struct request *request, const struct st_runs runs[ST_SIDES])
{
    struct st_comparison comparison;
    struct st_print_options options = st_options_for(request->output);
    struct st_buffer report = {0};
    if (!st_compare(runs, &request->options, &comparison) ||
        !st_print_diff(&report, &comparison, format_of(request), &options))
        report.failed = true;
    for (size_t i = 0; !report.failed && i < request->options.ignored_count; i++)
        check_ignored(&comparison, request->ignored[i]);
    int status = st_deliver(&report, request->output);
    if (status == ST_EXIT_OK && (comparison.verdict == ST_VERDICT_SLOWER ||
                                 (comparison.verdict == ST_VERDICT_UNSURE && request->fail_unsure)))
        status = ST_EXIT_REGRESSION;
    st_comparison_free(&comparison);
    return status;
}

static int diff(struct request *request)
{
    if (!settle_sides(request))
        return ST_EXIT_ERROR;
    size_t count = request->file_count;
    struct steptrace_profile **profiles = calloc(ST_SIDES * count + 1, sizeof *profiles);
    if (!profiles)
        return st_complain("out of memory");
    struct st_runs runs[ST_SIDES] = {{profiles, 0}, {profiles + count, 0}};
    bool loaded = true;
    for (size_t i = 0; loaded && i < count; i++)
        loaded = load(request, i, &runs[request->sides[i]]);
    for (int side = 0; loaded && side < ST_SIDES; side++)
        loaded = check_side(request, side, &runs[side]);

    int status = loaded ? compare(request, runs) : ST_EXIT_ERROR;
    for (size_t i = 0; i < ST_SIDES * count; i++)
        st_profile_free(profiles[i]);
    free(profiles);
    return status;
}

int st_command_diff(int argc, char **argv)
{
    static const struct option options[] = {
        {"old", optional_argument, NULL, OLD},
        {"new", optional_argument, NULL, NEW},
        {"threshold", required_argument, NULL, THRESHOLD},
        {"min-percent", required_argument, NULL, MIN_PERCENT},
        {"loop", required_argument, NULL, LOOP},
        {"ignore", required_argument, NULL, IGNORE},
        {"metric", required_argument, NULL, METRIC},
        {"fail-unsure", no_argument, NULL, FAIL_UNSURE},
        {"format", required_argument, NULL, 'f'},
        {"json", no_argument, NULL, JSON},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const struct st_syntax syntax = {help, "-:hf:o:", options, take};
    struct request request = {.files = calloc(argc, sizeof *request.files),
                              .loops = calloc(argc, sizeof *request.loops),
                              .ignored = calloc(argc, sizeof *request.ignored),
                              .sides = calloc(argc, sizeof *request.sides),
                              .side = ST_SIDES,
                              .output = "-",
                              .format = -1,
                              .options = {.threshold = 0.05, .min_share = 0.001}};
    request.options.ignored = request.ignored;
    int status = request.files && request.loops && request.ignored && request.sides
                     ? st_read_arguments(&syntax, argc, argv, &request)
                     : st_complain("out of memory");
    if (status == ST_ARGUMENTS_GOOD)
        status = diff(&request);
    free(request.files);
    free(request.loops);
    free(request.ignored);
    free(request.sides);
    return status;
}
