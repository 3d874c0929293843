#include "json/read.h"

#include <errno.h>
#include <math.h>

#include "base/array.h"
#include "base/neutral.h"
#include "profile/common_iterations.h"
#include "profile/keep.h"
#include "json/read_parts.h"
#include "json/writer.h"

static bool check_version(const struct st_node *root)
{
    st_read_require(root, "version");
    double version = st_read_number(root, "version", 1, INFINITY, ST_JSON_VERSION);
    if (version > ST_JSON_VERSION) {
        st_fail(root->reader->error, ENOTSUP,
                "written by a newer steptrace: its format is version %g, and this release reads "
                "version %d",
                version, ST_JSON_VERSION);
        root->reader->failed = true;
    }
    return st_read_ok(root);
}

/* We write strings, but a number or a truth that somebody added is as good. */
static const char *meta_text(const cJSON *json, struct st_number *digits)
{
    if (cJSON_IsNumber(json) && isfinite(json->valuedouble)) {
        *digits = st_json_number_text(json->valuedouble);
        return digits->text;
    }
    if (cJSON_IsBool(json))
        return cJSON_IsTrue(json) ? "true" : "false";
    return cJSON_GetStringValue(json);
}

static void load_meta(const struct st_node *meta, struct steptrace_profile *profile)
{
    ST_FOR_EACH (entry, meta) {
        struct st_number digits;
        const char *text = meta_text(entry.json, &digits);
        if (!text) {
            st_read_note_unknown(meta, entry.json->string, NULL);
            continue;
        }
        const char *key = st_profile_string(profile, entry.json->string);
        const char *value = st_profile_string(profile, text);
        if (!key || !value || !st_profile_set_meta(profile, key, value))
            st_read_no_memory(meta);
    }
    if (!st_profile_order_meta(profile))
        st_read_no_memory(meta);
}

static void load_run(const struct st_node *node, struct st_run *run)
{
    run->program = st_read_string(node, "program");
    run->host = st_read_string(node, "host");
    run->clock = st_read_string(node, "clock");
    run->started = st_read_string(node, "started");
    run->id = st_read_string(node, "id");
    run->first_loop = st_read_string(node, "first_loop");
    run->complete = st_read_bool(node, "complete", true);
    run->unit = st_read_word(node, "unit", st_unit_names, ST_UNITS, ST_UNIT_AUTO, ST_UNIT_AUTO);
    run->window = st_read_integer(node, "window", ST_MAX_COUNT, 0);
    run->sources = st_read_integer(node, "sources", ST_MAX_COUNT, 1);
    run->rank = st_read_rank(node);
    run->ranks = st_read_integer(node, "ranks", ST_MAX_RANK, 0);
    run->ranks_by_position = st_read_bool(node, "ranks_by_position", false);
    run->world_size = st_read_integer(node, "world_size", ST_MAX_RANK, 0);
    run->records = st_read_integer(node, "records", UINT64_MAX, 0);
    run->elapsed_ns = st_read_amount(node, "elapsed_ns", UINT64_MAX, 0);
    run->overhead_ns = st_read_number(node, "overhead_ns", 0, (double)ST_MAX_TOTAL, NAN);
    run->worst_pause_ns = st_read_amount(node, "worst_pause_ns", UINT64_MAX, 0);
    run->peak_bytes = st_read_amount(node, "peak_resident_bytes", ST_MAX_COUNT, 0);
    run->peak_rank = (int64_t)st_read_integer(node, "peak_resident_rank", ST_MAX_RANK, UINT64_MAX);
    struct st_node samples = st_read_object(node, "samples");
    run->sampling =
        (struct st_sampling){st_read_integer(&samples, "taken", ST_MAX_COUNT, 0),
                             st_read_integer(&samples, "lost", ST_MAX_COUNT, 0),
                             st_read_integer(&samples, "unsampled_threads", ST_MAX_COUNT, 0)};
    if (!run->sources)
        st_read_fail(node, "sources", "must be at least 1");
    struct st_node meta = st_read_object(node, "meta");
    load_meta(&meta, node->reader->profile);
}

static void load_problems(const struct st_node *owner, struct st_problems *problems)
{
    struct st_node list = st_read_array(owner, "problems");
    ST_FOR_EACH (node, &list) {
        st_read_require(&node, "kind");
        int kind = st_read_word(&node, "kind", st_problem_names, ST_PROBLEM_KINDS, -1, -1);
        if (kind < 0)
            continue;
        struct st_problem problem = {.kind = kind};
        problem.cause =
            st_read_word(&node, "cause", st_cause_names, ST_CAUSES, ST_CAUSE_NONE, ST_CAUSE_NONE);
        problem.name = st_read_string(&node, "name");
        problem.count = st_read_integer(&node, "count", ST_MAX_COUNT, 1);
        problem.first_iteration = st_read_integer(&node, "first_iteration", UINT64_MAX, 0);
        struct st_node limits = st_read_array(&node, "limits");
        ST_FOR_EACH (word, &limits) {
            int limit = st_read_word(&word, NULL, st_limit_names, ST_LIMITS, -1, -1);
            problem.limits |= limit < 0 ? 0 : 1U << limit;
        }
        if (!st_problems_add(problems, &problem))
            st_read_no_memory(&node);
    }
}

static struct st_loop *add_loop(const struct st_node *node, struct steptrace_profile *profile)
{
    st_read_require(node, "name");
    const char *name = st_read_string(node, "name");
    bool implicit = st_read_bool(node, "implicit", false);
    if (st_read_ok(node) && st_profile_find_loop(profile, name, implicit))
        st_read_fail(node, NULL, "repeats the loop \"%.100s\"", name);
    struct st_loop *loop = st_read_ok(node) ? st_profile_loop(profile, name, implicit) : NULL;
    if (!loop)
        st_read_no_memory(node);
    return loop;
}

static void load_counts(const struct st_node *node, struct st_loop *loop)
{
    uint64_t calls = st_loop_iterations(loop);
    if (st_read_integer(node, "iterations", ST_MAX_COUNT, calls) != calls)
        st_read_fail(node, "iterations", "differs from the calls of the loop's first row");
    loop->warmup_iterations = st_read_integer(node, "warmup_iterations", ST_MAX_COUNT, 0);
    loop->warmup_ns = st_read_amount(node, "warmup_ns", ST_MAX_TOTAL, 0);
    loop->unfinished = st_read_integer(node, "unfinished_iterations", ST_MAX_COUNT, 0);
    if (loop->rows[0].common.total_ns.count)
        loop->common_iterations = st_read_integer(node, "common_iterations", calls, 0);
    loop->ended =
        st_read_integer(node, "ended_iterations", UINT64_MAX, calls + loop->warmup_iterations);
}

static void load_loop(const struct st_node *node, struct st_loop *loop)
{
    struct st_map ids = {0};
    bool detailed = !node->reader->figures_only;
    if (detailed) {
        st_read_history(node, &loop->history);
        st_read_sample(node, loop);
        st_read_bands(node, &loop->bands);
    }
    st_read_rows(node, loop, &ids);
    load_counts(node, loop);
    st_keep_whole_bands(loop);
    st_read_values(node, loop);
    st_read_pace(node, &loop->pace);
    if (detailed) {
        st_read_end_of_sample(node, loop);
        st_read_outliers(node, loop, &ids);
        st_read_traces(node, loop, &ids);
        st_read_memory(node, loop);
    }
    load_problems(node, &loop->problems);
    st_map_free(&ids);
    if (st_read_ok(node) && !st_loop_order(loop))
        st_read_no_memory(node);
}

/* For a file that does not say so: a row with `ranks` shows that it is a merge of ranks. */
static void infer_ranks(struct st_run *run, const struct st_loop *loop)
{
    for (size_t i = 0; i < loop->row_count; i++) {
        uint64_t count = loop->rows[i].ranks.total_ns.count;
        if (count > run->ranks)
            run->ranks = ST_MAX(count, ST_MIN(run->sources, ST_MAX_RANK));
    }
}

static void load_profile(const struct st_node *root, struct steptrace_profile *profile)
{
    st_read_note_unknown_fields(root);
    struct st_node run = st_read_object(root, "run");
    load_run(&run, &profile->run);
    bool infer_first_loop = !cJSON_GetObjectItemCaseSensitive(run.json, "first_loop");
    st_read_quantities(root);
    st_read_require(root, "loops");
    struct st_node loops = st_read_array(root, "loops");
    ST_FOR_EACH (node, &loops) {
        struct st_loop *loop = add_loop(&node, profile);
        if (!loop)
            return;
        load_loop(&node, loop);
        infer_ranks(&profile->run, loop);
        if (!loop->implicit && !profile->run.first_loop && infer_first_loop)
            profile->run.first_loop = loop->name;
    }
    for (size_t i = 0; profile->run.ranks && i < profile->loop_count; i++)
        if (!st_loop_merged_ranks(profile->loops[i]))
            st_loop_forget_sample(profile->loops[i]);
    if (profile->run.ranks)
        st_read_hosts(root, &profile->hosts);
    st_choose_comparisons(profile);
    load_problems(root, &profile->problems);

    if (root->reader->figures_only && !st_profile_note_figures_only(profile))
        st_read_no_memory(root);
}

static struct steptrace_profile *load(const cJSON *json, struct st_reader reader)
{
    reader.profile = st_profile_new();
    struct st_node root = {.json = json, .reader = &reader};
    if (!reader.profile)
        st_read_no_memory(&root);
    else if (check_version(&root))
        load_profile(&root, reader.profile);
    if (!reader.failed)
        return reader.profile;
    st_profile_free(reader.profile);
    return NULL;
}

struct steptrace_profile *st_read_profile_with(const char *text, size_t size,
                                               struct st_read_options options,
                                               struct st_error *error)
{
    struct st_neutral neutral;
    st_neutral_enter(&neutral);
    struct st_reader reader = {
        {text, text + size}, options.figures_only, options.unknowns, .error = error};
    cJSON *json = st_read_parse(reader.text, error);
    struct steptrace_profile *profile = json ? load(json, reader) : NULL;
    cJSON_Delete(json);
    st_neutral_leave(&neutral);
    return profile;
}

struct steptrace_profile *st_read_profile(const char *text, size_t size, struct st_error *error)
{
    return st_read_profile_with(text, size, (struct st_read_options){0}, error);
}
