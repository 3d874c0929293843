/* Loads any bytes as a profile. What loads must print in every format, merge, compare, and load
 * again from its own JSON. */
#include <cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "format/diff.h"
#include "format/explain_json.h"
#include "profile/merge.h"
#include "json/read.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static void need(bool met, const char *what)
{
    if (met)
        return;
    fprintf(stderr, "fuzz-reader: %s\n", what);
    abort();
}

static void print_all(const struct steptrace_profile *profile, bool reload)
{
    for (const struct st_format *format = st_formats; format < st_formats + ST_FORMAT_COUNT;
         format++) {
        size_t size;
        char *text = st_format_render(format, profile, &(struct st_print_options){0}, &size);
        need(text, format->name);
        if (reload && strcmp(format->name, "json") == 0) {
            struct st_error error;
            struct steptrace_profile *again = st_read_profile(text, size, &error);
            need(again, error.message);
            st_profile_free(again);
        }
        free(text);
    }
}

static void analyse(struct steptrace_profile *old, struct steptrace_profile *new)
{
    struct st_buffer out = {0};
    const struct st_print_options options = {.colour = true};
    need(st_print_explain_json(&out, new, &options), "cannot explain");

    struct steptrace_profile *repeats[] = {old, new};
    for (size_t count = 1; count <= ST_COUNT(repeats); count++) {
        struct st_runs runs[ST_SIDES] = {{repeats, count}, {repeats + 2 - count, count}};
        struct st_comparison comparison;
        need(st_compare(runs, &(struct st_compare_options){0.05, .min_share = 0.01}, &comparison),
             "cannot compare");
        for (int format = 0; format < ST_DIFF_FORMATS; format++)
            need(st_print_diff(&out, &comparison, format, &options), "cannot print a comparison");
        st_comparison_free(&comparison);
    }
    free(st_buffer_take(&out, NULL));
}

static void merge_twice(struct steptrace_profile *profile, enum st_merge mode)
{
    struct st_error error;
    struct steptrace_profile *all = st_profile_new();
    need(all, "no memory");
    if (!st_profile_merge(all, profile, mode, &error) &&
        !st_profile_merge(all, all, mode, &error)) {
        print_all(all, false);
        analyse(profile, all);
    }
    st_profile_free(all);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct st_error error = {0};
    struct st_read_options options = {.unknowns = &(struct st_unknowns){0}};
    struct steptrace_profile *profile =
        st_read_profile_with((const char *)data, size, options, &error);
    need(profile || (error.code && error.message[0]), "refused without a message");
    if (profile) {
        print_all(profile, true);
        merge_twice(profile, ST_MERGE_RUNS);
        merge_twice(profile, ST_MERGE_RANKS);
    }
    st_profile_free(profile);
    return 0;
}

/* Picks one of all the tree's nodes, each as likely as any other. */
struct pick {
    cJSON *parent, *node;
    unsigned seen, seed;
};

static void visit(struct pick *pick, cJSON *parent)
{
    for (cJSON *node = parent->child; node; node = node->next) {
        if (rand_r(&pick->seed) % ++pick->seen == 0) {
            pick->parent = parent;
            pick->node = node;
        }
        visit(pick, node);
    }
}

static void mutate_node(struct pick *pick)
{
    static const double numbers[] = {0,      1,    2,      3,      0.5,    -1,     255,
                                     512,    1e9,  0x1p31, 0x1p32, 0x1p53, 0x1p62, 0x1p63,
                                     1.8e19, 1e30, 1e-300, 1e299,  -1e299, 1.7e308};
    static const char *const texts[] = {"",     "0",        "mark",      "loop",
                                        "step", "begin",    "end",       "set",
                                        "hms",  "measured", "\x1b\n\"<", "99999999999999999999999"};
    cJSON *node = pick->node;
    unsigned action = rand_r(&pick->seed) % 6, choice = rand_r(&pick->seed);
    if (action > 0 && cJSON_IsNumber(node))
        cJSON_SetNumberHelper(node, numbers[choice % ST_COUNT(numbers)]);
    else if (action > 0 && cJSON_IsString(node))
        cJSON_SetValuestring(node, texts[choice % ST_COUNT(texts)]);
    else if (action > 0 && cJSON_IsBool(node))
        node->type = cJSON_IsTrue(node) ? cJSON_False : cJSON_True;
    else if (action > 3)
        cJSON_AddItemToArray(pick->parent, cJSON_Duplicate(node, true));
    else
        cJSON_Delete(cJSON_DetachItemViaPointer(pick->parent, node));
}

/* Changed bytes are seldom JSON, so most mutations change a node instead. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    cJSON *json = seed % 4 ? cJSON_ParseWithLength((const char *)data, size) : NULL;
    struct pick pick = {.seed = seed};
    if (json)
        visit(&pick, json);
    if (pick.node)
        mutate_node(&pick);
    char *text = pick.node ? cJSON_PrintUnformatted(json) : NULL;
    cJSON_Delete(json);
    size_t length = text ? strlen(text) : SIZE_MAX;
    if (text && length < max_size)
        memcpy(data, text, length + 1);
    cJSON_free(text);
    return length < max_size ? length : LLVMFuzzerMutate(data, size, max_size);
}
